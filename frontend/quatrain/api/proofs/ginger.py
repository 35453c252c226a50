"""Verified outsourcing of a batch, with no trusted set-up."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from quatrain import cluster
from quatrain.api.backends import Compiled, EntrySyntax, Guarantee
from quatrain.api.built import Built
from quatrain.api.proofs.batches import PROVER, VERIFIER, Outcome, Packed, as_one_batch, by_instances, prover_ranks
from quatrain.api.proofs.family import BatchProof
from quatrain.api.proofs.forecast import Forecast, measure
from quatrain.api.runner import Progress, Runner
from quatrain.api.stats import Stats
from quatrain.diagnostics import Diagnostic, Fix
from quatrain.native import public_errors, runtime
from quatrain.types import Signature, Value

_ENCODINGS = ("quadratic", "linear")
_GROUP_BITS = 100


class Ginger(BatchProof):
    name = "ginger"
    options = ("statistical_security", "encoding")

    def roles(self, signature: Signature) -> tuple[str, ...]:
        return VERIFIER, PROVER

    def refusals(self, entry: EntrySyntax) -> Iterator[Diagnostic]:
        for index, slot in enumerate((*entry.signature.parameters, *entry.signature.results)):
            if slot.party:
                side = "from" if index < len(entry.signature.parameters) else "to"
                message = f"`ginger` hides nothing, and `{slot.name}` is {side} `{slot.party}`"
                fix = Fix(f"write `{side} all`, or use `groth16` for a prover with secrets")
                yield Diagnostic("E0901", message, entry.type_span(index), fix=fix)

    def measure(self, program: Compiled, inputs: Mapping[str, object] | None) -> Forecast:
        return measure(program, inputs)

    def reported_cost(self, program: Compiled, counts: dict[str, int]) -> dict[str, Any]:
        return {
            **counts,
            "encoding": _ENCODINGS[counts["encoding"]],
            "break_even_batch": self.forecast(program).break_even_batch,
        }

    def runner(self, program: Compiled) -> Runner:
        return _BothSides(program.built)

    def guarantee(self, program: Compiled) -> Guarantee:
        with public_errors():
            bits = program.built.native.cost().counts["soundness_bits"]
        return Guarantee(
            privacy="None: the prover sees every input, and both sides see every output.",
            failure="A run that fails has no proof, and ends its batch. Both sides learn which check it was.",
            roles=("verifier hands out a batch, and checks its outputs.", "prover computes them."),
            assumptions=(
                f"A wrong output passes the verifier's tests with a chance of at most 2^-{bits}.",
                f"Decisional Diffie-Hellman is hard on bn254, at about {_GROUP_BITS} bits, so that ElGamal hides the "
                "verifier's vector.",
                "AES-128 is pseudorandom, as it expands the queries.",
                "A proof convinces only this verifier, whose secrets serve one batch. There is no trusted set-up.",
                "A verifier that uses a GPU does not share it with the prover.",
            ),
            security_bits=min(bits, _GROUP_BITS),
        )


class _BothSides(Runner):
    def __init__(self, built: Built) -> None:
        self._built = built
        with public_errors():
            self._native = runtime.GingerLocalRun(built.native)

    def run(self, inputs: Mapping[str, Value], progress: Progress | None) -> dict[str, Value]:
        (outputs,) = self.run_batch([inputs], progress)
        return outputs

    def run_batch(self, batch: Iterable[Mapping[str, Value]], progress: Progress | None) -> Iterator[dict[str, Value]]:
        def prove(packed: Packed) -> Outcome:
            outcome: Outcome = [], None
            with prover_ranks(self._built, self.threads) as is_leader, public_errors():
                if is_leader and packed:
                    outcome = self._native.run_batch(packed, self.threads, by_instances(progress, len(packed)))
            return cluster.from_leader(lambda: outcome)

        return as_one_batch(self._built, batch, prove)

    def stats(self) -> Stats:
        measured = self._native.stats
        return Stats(measured.seconds, measured.bytes)
