"""What a batch costs under `ginger` on this machine, and whether handing it out pays."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from quatrain.api.backends import Compiled
from quatrain.inputs.ports import assemble
from quatrain.native import compiler, public_errors, runtime
from quatrain.recursion import deep
from quatrain.signatures import bounds_of
from quatrain.types import Leaf, Value, leaves

_SAMPLES = 32
_SECONDS_A_TIMING = 0.03


@dataclass(frozen=True, slots=True)
class Forecast:
    """In CPU seconds, summed over threads. A side pays for the batch once, and then for each instance."""

    plain_instance: float
    verifier_batch: float
    verifier_instance: float
    prover_batch: float
    prover_instance: float
    rates: Mapping[str, float]
    """`encrypt` and `commit` for an entry of the proof vector; `query` and `answer` for an element of a query."""
    sample_fails: bool
    """No input that was tried passes the program's checks, so `plain` may take longer than it seems to."""

    @property
    def break_even_batch(self) -> int | None:
        """The least batch for which the verifier works less than `plain` does. None if there is none."""
        saving = self.plain_instance - self.verifier_instance
        return math.floor(self.verifier_batch / saving) + 1 if saving > 0 else None

    def verifier(self, batch: int) -> float:
        """CPU seconds for a batch of that size."""
        return self.verifier_batch + batch * self.verifier_instance

    def prover(self, batch: int) -> float:
        """CPU seconds for a batch of that size."""
        return self.prover_batch + batch * self.prover_instance


def _seconds_of(work: Callable[[], object]) -> float:
    start, runs = time.process_time(), 0
    while (spent := time.process_time() - start) < _SECONDS_A_TIMING and runs < 64:
        work()
        runs += 1
    return spent / runs


def _samples(program: Compiled) -> Iterator[dict[str, Value]]:
    """Uniform inputs first. In later ones some parameters are small or 0, which more assertions let through."""
    import random

    generator = random.Random(0)

    def numerators(leaf: Leaf, reach: float) -> tuple[list[int], int]:
        bounds = bounds_of(leaf.scalar)
        lo, hi, bits = bounds.lo, bounds.hi, bounds.fraction_bits
        least, greatest = (int(min(max(end, lo), hi)) for end in (-reach, reach))
        return [generator.randint(least, greatest) for _ in range(leaf.count)], bits

    for attempt in range(_SAMPLES):
        sample = {}
        for slot in program.signature.parameters:
            reach = generator.choice((math.inf, math.inf, 15, 0)) if attempt else math.inf
            sample[slot.name] = assemble((numerators(leaf, reach) for leaf in leaves(slot.type)), slot.type)[0]
        yield sample


def measure(program: Compiled, inputs: Mapping[str, object] | None) -> Forecast:
    built = program.built
    plain = compiler.NativeProgram(built.data)
    with deep(), public_errors():
        for sample in _samples(program) if inputs is None else [program.read_inputs(inputs)]:
            words = built.pack(sample)
            if not isinstance(outputs := plain.run(words), int):
                break
        # Whoever runs a program from Python converts its values, on any back end.
        reading = _seconds_of(lambda: built.pack(program.read_inputs(sample)))
        writing = 0.0 if isinstance(outputs, int) else _seconds_of(lambda: built.unpack(outputs))
        model = runtime.ginger_model(built.native, words)
        return Forecast(
            _seconds_of(lambda: plain.run(words)) + reading + writing,
            model.pop("verifier_batch"),
            model.pop("verifier_instance") + reading + writing,
            model.pop("prover_batch"),
            model.pop("prover_instance") + writing,
            model,
            isinstance(outputs, int),
        )
