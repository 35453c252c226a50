"""Decides whether a program is legal: first names, shapes and constants, then ranges and secrecy."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from quatrain.check.coins import check_coins
from quatrain.check.items import Checker
from quatrain.check.modules import Loader
from quatrain.check.program import Entry, Program, Test
from quatrain.check.ranges.prove import prove
from quatrain.diagnostics import Diagnostic, has_errors, in_order
from quatrain.limits import DEFAULT_LIMITS, Limits
from quatrain.recursion import deep
from quatrain.syntax.source import Source
from quatrain.types import BN254_PRIME

__all__ = ["Editing", "Entry", "Program", "Test", "check"]


@dataclass(frozen=True, slots=True)
class Editing:
    """What an editor adds to a check."""

    unsaved: Mapping[Path, str]
    """The texts to use in place of modules' files, by resolved path."""
    on_early_errors: Callable[[list[Diagnostic]], None]
    """Takes any errors of names and shapes, before the ranges are proved."""


def check(
    source: Source,
    *,
    folder: Path | None = None,
    defines: Mapping[str, object] | None = None,
    limits: Limits = DEFAULT_LIMITS,
    prime: int = BN254_PRIME,
    editing: Editing | None = None,
) -> Program:
    """Parses and checks a main file. What is wrong with the program is in the result's `diagnostics`.

    `folder` is where `use` and `include` look; without one, only the standard library can be used. `defines` holds
    what `inputs.read_value` takes. Raises `InputError` for a define that names no constant or does not fit it.
    """
    program = Program(limits, prime)
    with deep():
        loader = Loader(program, editing.unsaved if editing else {})
        main = loader.load_main(source, folder)
        if main:
            Checker(program, loader, main, defines or {}).check_items()
            if editing and has_errors(program.diagnostics):
                editing.on_early_errors(in_order(each for each in program.diagnostics if each.severity == "error"))
            # What is near a limit may take long to analyse, and a refusal should come at once.
            if all(each.code != "E0800" for each in program.diagnostics):
                prove(program)
            if program.valid and "std/dp.quat" in program.sources:
                check_coins(program, main)
    if has_errors(program.diagnostics):
        # Code with an error can make its neighbours look unused or doomed.
        program.diagnostics = [each for each in program.diagnostics if each.severity == "error"]
    program.diagnostics = in_order(program.diagnostics)
    return program
