"""How each value was computed, recorded for Z3 in the rounds that use it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from quatrain.check.ranges.values import Value
from quatrain.types import Type


@dataclass(slots=True, eq=False)
class Term:
    """`operation` is a `tree.Apply`'s, or one of these; `solver` takes any that it does not know as an unknown.

    | Operation | Operands | `detail` |
    |---|---|---|
    | `known` | none: `value` says all that is known | |
    | `free` | none: any of `value`, exactly | |
    | `same` | a condition, whose truth is the value | |
    | `select` | a value, and an operand for each index | a `Route` |
    | `store` | a value, the new part, and an operand for each index | a `Route` |
    | `parts`, `elements`, `repeat` | the pieces | |
    | `each` | an element, its free position, and the path at its end | the first serial of the loop's body |
    | `if` | a condition and two values | |
    | `and`, `or`, `not` | conditions; `and` of none is true | |
    """

    serial: int
    operation: str
    operands: tuple[Term, ...]
    value: Value | None = None
    """Holds whenever `guard` does. None for a condition."""
    guard: Term | None = None
    detail: Any = None
    name: tuple[str, Type] | None = None
    """What a counterexample calls it."""


Route = tuple[int | tuple[int] | None, ...]
"""A part's position, None for an index, or a slice's length in a tuple."""
