"""The interfaces of the back ends that prove a run, as constraints over a field."""

from __future__ import annotations

import weakref
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from quatrain import cluster
from quatrain.api.backends import Compiled, NativeBackend, Ranks, backends_of
from quatrain.api.built import Built
from quatrain.api.proofs.batches import PROVER, VERIFIER, BatchLink, prover_ranks
from quatrain.api.proofs.forecast import Forecast
from quatrain.api.protocols.family import Protocol
from quatrain.errors import InputError, UsageError

_forecasts: weakref.WeakKeyDictionary[Built, Forecast] = weakref.WeakKeyDictionary()


class Snark(NativeBackend):
    """A proof is a file, which anyone with the verifying key can check."""

    main_count = "constraints"
    why_no_link = "needs no link: `prove` writes a proof, and `verify` checks it"


def require_snark(program: Compiled) -> None:
    if not isinstance(program.target, Snark):
        takers = " or ".join(f"`{name}`" for name in backends_of(Snark))
        raise InputError(f"the program is built for `{program.backend}`, and proofs need {takers}")


class BatchProof(Protocol):
    """A verifier hands a batch to a prover, and takes no output before the whole batch is proved."""

    main_count = "constraints"
    ranks = Ranks.ASSISTED
    link_type = BatchLink
    leader = VERIFIER

    @contextmanager
    def sharing_ranks(self, program: Compiled, role: str, threads: int) -> Iterator[bool]:
        if role == PROVER:
            with prover_ranks(program.built, threads) as is_leader:
                yield is_leader
        else:
            yield cluster.place().is_leader

    @abstractmethod
    def measure(self, program: Compiled, inputs: Mapping[str, object] | None) -> Forecast:
        """As the function `forecast`."""

    def forecast(self, program: Compiled) -> Forecast:
        """Measured once, so that all of a program's figures agree."""
        if program.built not in _forecasts:
            _forecasts[program.built] = self.measure(program, None)
        return _forecasts[program.built]


def forecast(program: Compiled, inputs: Mapping[str, object] | None = None) -> Forecast:
    """Times the protocol's kernels and `plain` for a moment each, on `inputs` or else on random ones."""
    if not isinstance(program.target, BatchProof):
        takers = " or ".join(f"`{name}`" for name in backends_of(BatchProof))
        raise UsageError(f"a forecast is for {takers}, and the program is built for `{program.backend}`")
    return program.target.measure(program, inputs)
