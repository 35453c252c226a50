"""What the analysis knows at one point of a function, and what it keeps for one call of it."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from quatrain.check.ranges.values import Scalar, Term, Value, join_scalars
from quatrain.typed.tree import Expression, Function, Variable


class Unreachable(Exception):
    """No run goes on from here: it has left by an exit, or has failed."""


class BlurredTrips(Exception):
    """A loop must be taken one iteration at a time, and the summaries of these loops leave its trips open.

    They give way: in a nest of `h` by `n / h` trips, the two hulls would make `n * n` iterations of `n`.
    """

    def __init__(self, loops: int) -> None:
        self.loops = loops


class Unknowable(Exception):
    """The value depends on code that has an error of names or shapes."""


@dataclass(slots=True, frozen=True)
class Subscript:
    index: Scalar
    length: int | None
    """Of a slice, which is always the last selector."""


Selector: TypeAlias = int | Subscript
"""A part's position, or an index."""


@dataclass(slots=True, frozen=True)
class KnownPlace:
    """What a condition or an assignment showed of a place with indices, or of the difference of two places."""

    variable: Variable
    selectors: tuple[Selector, ...]
    in_indices: frozenset[Variable]
    value: Scalar
    counters: tuple[Variable | None, ...] = ()
    """As `Place` has them. Where one is None, the value holds for every element that its selector may pick."""

    def joined(self, other: KnownPlace) -> KnownPlace:
        """What is known where two paths meet. Each may have known the indices better than both do."""
        selectors = [
            a if isinstance(a, int) or isinstance(b, int) else Subscript(join_scalars(a.index, b.index), a.length)
            for a, b in zip(self.selectors, other.selectors, strict=True)
        ]
        return replace(self, selectors=tuple(selectors), value=join_scalars(self.value, other.value))


@dataclass(slots=True, eq=False)
class State:
    variables: dict[Variable, Value]
    places: dict[Hashable, KnownPlace]
    """By `walk.spelling`, or by a pair of them for a difference."""
    changes: dict[Variable, Value]
    """What has been added to each accumulator since the iteration of the nearest summarised loop began."""
    path: Term | None
    """The conditions in force, in a round that records terms."""

    def copy(self) -> State:
        return State(self.variables.copy(), self.places.copy(), self.changes.copy(), self.path)


@dataclass(slots=True, eq=False)
class Target:
    """A loop or a function, as its exits see it."""

    start: int
    """On the frame's clock."""
    broken: State | None = None
    continued: State | None = None


@dataclass(slots=True, eq=False)
class Partition:
    """A variable that a summarised loop writes only at its counter, so that no two iterations touch one element.

    The variable itself is what one iteration sees at its own index. `others` is what it may see elsewhere.
    """

    variable: Variable
    counter: Variable
    position: int
    others: Value


@dataclass(slots=True, eq=False)
class Frame:
    """Also tracks which conditions control an assignment: those that arose after the variable was declared."""

    function: Function
    returned: tuple[Value, Term | None] | None = None
    loops: list[Target] = field(default_factory=list)
    partitions: list[Partition] = field(default_factory=list)
    summary_depth: int = 0
    guesses: dict[tuple[Expression, Variable], Value] = field(default_factory=dict)
    """The last change found for each loop and accumulator."""
    clock: int = 0
    declared: dict[Variable, int] = field(default_factory=dict)
    conditions: list[tuple[int, int, int]] = field(default_factory=list)
    """Enclosing ones: when each arose, its sources, and those together with all the earlier ones'."""
    exits: dict[tuple[Target | None, str], tuple[int, int]] = field(default_factory=dict)
    """Exits that may have been taken, and would have skipped this point: when, and under which sources."""

    def tick(self) -> int:
        self.clock += 1
        return self.clock

    def enter_condition(self, sources: int) -> None:
        self.conditions.append((self.tick(), sources, sources | (self.conditions[-1][2] if self.conditions else 0)))

    def note_exit(self, target: Target | None, kind: str, sources: int = 0) -> None:
        sources |= self.control_since(target.start if target else 0)
        if sources:
            self.exits[target, kind] = self.tick(), sources

    def control_since(self, time: int) -> int:
        """The sources of the conditions, later than `time`, that decide whether this point is reached."""
        sources = 0
        for when, own, so_far in reversed(self.conditions):
            if when <= time or sources | so_far == sources:
                break
            sources |= own
        for when, own in self.exits.values():
            if when > time:
                sources |= own
        return sources
