"""Succinct proofs, with a set-up for each program."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from quatrain.api.backends import Compiled, EntrySyntax, Guarantee, Ranks
from quatrain.api.interface import Interface
from quatrain.api.proofs.family import Snark
from quatrain.api.proofs.statement import Layout
from quatrain.api.proofs.steps import ProvingKey, key_for_one_run, prove, verify
from quatrain.api.runner import Progress, Runner
from quatrain.api.stats import Stats
from quatrain.diagnostics import Diagnostic, Fix
from quatrain.native import runtime
from quatrain.types import Value

_SECURITY_BITS = {"bn254": 100, "bls12-381": 120, "mnt4-753": 110}


class Groth16(Snark):
    name = "groth16"
    ranks = Ranks.EVERY

    def refusals(self, entry: EntrySyntax) -> Iterator[Diagnostic]:
        prover = next((slot.party for _, slot in entry.shares() if slot.party), None)
        for index, slot in dict(entry.shares()).items():
            if slot.party not in (None, prover):
                side = "from" if index < len(entry.signature.parameters) else "to"
                message = f"`groth16` has one prover, `{prover}`, and `{slot.name}` is {side} `{slot.party}`"
                fix = Fix(f"write `{side} {prover}` to keep it secret, or `{side} all` to put it in the statement")
                yield Diagnostic("E0901", message, entry.type_span(index), fix=fix)

    def module_attributes(self, interface: Interface) -> list[str]:
        return [Layout(interface).attribute()]

    def predicted_seconds(self, counts: Mapping[str, int]) -> float:
        return counts["constraints"] * runtime.Prices.groth16_constraint

    def runner(self, program: Compiled) -> Runner:
        return _ProverAndVerifier(program)

    def guarantee(self, program: Compiled) -> Guarantee:
        curve = program.interface.curve
        return Guarantee(
            privacy="A proof shows the inputs `from all` and the outputs `to all`, and nothing else of the prover's.",
            failure="A run that fails has no proof. The prover learns which check it was.",
            roles=(
                "Anyone with the verifying key can check a proof.",
                "The prover checks a proving key from someone else, so its secrets do not rest on that key's maker.",
            ),
            assumptions=(
                "Whoever ran `setup` has forgotten its trapdoor, or one contributor to the key's ceremony has.",
                f"Groth16 is sound in the generic group model, on {curve}.",
                "A valid proof can be turned into another for the same statement.",
                "Timing is not hidden: proving takes a time that depends on the prover's inputs.",
            ),
            security_bits=_SECURITY_BITS[curve],
        )


class _ProverAndVerifier(Runner):
    def __init__(self, program: Compiled) -> None:
        self._program = program
        self._stats = Stats()
        self._key: ProvingKey | None = None

    def run(self, inputs: Mapping[str, Value], progress: Progress | None) -> dict[str, Value]:
        self._key = self._key or key_for_one_run(self._program, self.threads, self._stats)
        proved = prove(self._key, self._program, inputs, threads=self.threads, stats=self._stats)
        verify(self._key.verifying_key, proved.proof, proved.statement, stats=self._stats)
        return proved.outputs

    def stats(self) -> Stats:
        return self._stats
