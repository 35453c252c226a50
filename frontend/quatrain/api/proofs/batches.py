"""A batch that is proved as a whole, in one process or over a link."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TypeAlias

from quatrain import cluster
from quatrain.api.built import Built
from quatrain.api.protocols.link import Link
from quatrain.api.runner import Progress
from quatrain.errors import InputError
from quatrain.inputs.ports import PortData
from quatrain.native import public_errors, runtime
from quatrain.recursion import deep
from quatrain.types import Value

VERIFIER, PROVER = "verifier", "prover"

Packed: TypeAlias = list[list[PortData]]
Outcome: TypeAlias = tuple[list[list[bytes | None]], int | None]
"""The outputs up to the first instance that fails, and where that one does."""


def outputs_of(built: Built, outcome: Outcome) -> Iterator[dict[str, Value]]:
    instances, failure = outcome
    for ports in instances:
        with deep():
            outputs = built.unpack(ports)
        yield outputs
    if failure is not None:
        raise built.failure_at(failure)


def as_one_batch(
    built: Built, batch: Iterable[Mapping[str, Value]], prove: Callable[[Packed], Outcome]
) -> Iterator[dict[str, Value]]:
    """As on any back end, the instances before the first that is refused still give their outputs."""
    packed, refusal = [], None
    try:
        for inputs in batch:
            with deep():
                packed.append(built.pack(inputs))
    except InputError as error:
        refusal = error
    yield from outputs_of(built, prove(packed))
    if refusal:
        raise refusal


def by_instances(progress: Progress | None, count: int) -> Callable[[int], object] | None:
    """A rank reports each instance of its share twice: when it has committed, and when it has answered."""
    return progress and (lambda done: progress(min(1.0, done * cluster.place().size / (2 * count))))


@contextmanager
def prover_ranks(built: Built, threads: int = 0) -> Iterator[bool]:
    """Gives true on rank 0, whose prover then hands instances to the others. Those enter once rank 0 has left."""
    if not cluster.place().is_leader:
        with public_errors():
            runtime.ginger_assist(built.native, threads)
        yield False
        return
    try:
        yield True
    finally:
        runtime.ginger_dismiss()


class BatchLink(Link):
    def run(self, inputs: Mapping[str, object] | None = None, progress: Progress | None = None) -> dict[str, Value]:
        *_, outputs = self.run_batch([inputs or {}] if inputs or self._role != PROVER else None, progress)
        return outputs

    def run_batch(
        self, batch: Iterable[Mapping[str, object]] | None = None, progress: Progress | None = None
    ) -> Iterator[dict[str, Value]]:
        def play(packed: Packed) -> Outcome:
            if not packed:
                return [], None
            with self._errors():
                return self._session.run_batch(packed, by_instances(progress, len(packed)))

        if batch is not None:
            return as_one_batch(self._program.built, map(self._program.read_inputs, batch), play)
        if self._role != PROVER:
            return super().run_batch(None)
        with self._errors():
            return outputs_of(self._program.built, self._session.run_batch(None))
