"""`initialize` and `obfuscate`, for `ggh15`, which has a published attack. 0 `threads` means all."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from quatrain.api.backends import Inputs
from quatrain.api.program import Program, load
from quatrain.api.runner import MOST_THREADS, Progress, by_gates
from quatrain.api.stats import Stats
from quatrain.errors import InputError, UsageError
from quatrain.inputs.given import ReadInputs
from quatrain.native import public_errors, runtime
from quatrain.overwrites import note_folder
from quatrain.paths import PathLike
from quatrain.recursion import deep
from quatrain.types import Value


class Needs(NamedTuple):
    """In bytes."""

    disk: int
    memory: int


class StageInputs(Program):
    """A program as one stage reads its inputs: the hidden ones, or those from all."""

    def __init__(self, program: Program, hidden: bool) -> None:
        slots = program.signature.parameters
        own = tuple(slot for slot in slots if (slot.party is not None) == hidden)
        interface = replace(program.interface, signature=replace(program.signature, parameters=own))
        super().__init__(program.target, interface, program.limits, program.stats)
        self._others = [slot.name for slot in slots if slot not in own]
        self._other_stage = "evaluate" if hidden else "obfuscate"

    def read_inputs(
        self,
        inputs: Inputs,
        party: str | None = None,
        *,
        partial: bool = False,
        warn: Callable[[str], None] = warnings.warn,
    ) -> ReadInputs:
        if name := next((name for name in self._others if name in inputs), None):
            raise InputError(f"`{name}` is given to `{self._other_stage}`, and not here")
        return super().read_inputs(inputs, party, partial=partial, warn=warn)


class Obfuscated:
    """A finished public folder. It holds no key, and threads may share it."""

    def __init__(self, folder: PathLike) -> None:
        self.folder = Path(folder)
        note_folder(folder)
        if not (self.folder / "finished").is_file():
            raise InputError(f"{self.folder} holds no finished obfuscation; `obfuscate` makes one, or goes on with it")
        self.program = load(self.folder / "program.qc")

    def evaluate(
        self, inputs: Inputs | None, *, threads: int = 0, stats: Stats | None = None, progress: Progress | None = None
    ) -> dict[str, Value]:
        """Takes the inputs from all, and gives the result by name."""
        built = self.program.built
        values = StageInputs(self.program, hidden=False).read_inputs(inputs or {})
        with (stats or Stats()).timing("evaluate"), deep(), public_errors():
            outputs = runtime.evaluate_obfuscated(
                built.native,
                os.fsencode(self.folder),
                built.pack_some(values),
                min(threads, MOST_THREADS),
                by_gates(progress, built),
            )
        return built.unpack(outputs)


def needs(program: Program, *, threads: int = 0) -> dict[str, Needs]:
    """What each of the stages `initialize`, `obfuscate` and `evaluate` writes, and holds at the most."""
    with public_errors():
        stages = runtime.obfuscation_needs(program.built.native, min(threads, MOST_THREADS))
    return {stage: Needs(*sizes) for stage, sizes in stages.items()}


def initialize(
    program: Program,
    keys: PathLike,
    *,
    force: bool = False,
    threads: int = 0,
    stats: Stats | None = None,
    progress: Progress | None = None,
) -> None:
    """Makes the secret folder `keys`, or finishes it. Without `force` it overwrites no keys."""
    note_folder(keys)
    with (stats or Stats()).timing("initialize"), public_errors():
        report = by_gates(progress, program.built)
        runtime.initialize(program.built.native, os.fsencode(keys), force, min(threads, MOST_THREADS), report)


def obfuscate(
    program: Program,
    keys: PathLike,
    inputs: Inputs | None,
    output: PathLike,
    *,
    threads: int = 0,
    stats: Stats | None = None,
    progress: Progress | None = None,
) -> Obfuscated:
    """Hides the owner's inputs in the public folder `output`, or finishes that. It uses the keys up."""
    secret, public = Path(os.path.realpath(keys)), Path(os.path.realpath(output))
    if secret.is_relative_to(public) or public.is_relative_to(secret):
        raise UsageError("the keys are secret and the obfuscation is public, so neither folder may lie in the other")
    note_folder(keys)
    built = program.built
    values = StageInputs(program, hidden=True).read_inputs(inputs or {})
    with (stats or Stats()).timing("obfuscate"), deep(), public_errors():
        runtime.obfuscate(
            built.native,
            os.fsencode(keys),
            built.pack_some(values),
            os.fsencode(output),
            min(threads, MOST_THREADS),
            by_gates(progress, built),
        )
    return Obfuscated(output)
