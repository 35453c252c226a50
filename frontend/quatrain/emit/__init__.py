"""Writes a checked entry as MLIR text in the `quat` dialect, as docs/quat-dialect.md describes it."""

from __future__ import annotations

from dataclasses import dataclass

from quatrain.check import Program
from quatrain.emit.module import ModuleWriter
from quatrain.recursion import deep

__all__ = ["Emitted", "emit"]


@dataclass(frozen=True, slots=True)
class Emitted:
    mlir: str
    result_fraction_bits: tuple[int, ...]
    """For each output port, the scale of its numerators: as declared, or as inferred for an unbounded `fixed`."""
    can_fail: bool
    """Whether any check is left that the front end did not prove."""


def emit(program: Program, entry: str) -> Emitted:
    """The module of one entry of a valid program.

    Ports are the leaves (`types.leaves`) of the parameters in order, and likewise of the results.
    """
    with deep():
        writer = ModuleWriter(program)
        scales = writer.write_entry(program.entries[entry])
        return Emitted(writer.text(), scales, writer.can_fail)
