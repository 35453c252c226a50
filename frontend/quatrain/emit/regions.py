"""Conditionals and loops over assignable scalars, written as `scf` regions that yield what they change.

After an exit that may have been taken, the code that follows goes inside a *guard*: an `scf.if` that stays open until
its region ends. So whatever is written runs only when the source would run it.
"""

from __future__ import annotations

import contextlib
import itertools
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from quatrain.check.ranges.values import Scalar, join_scalars
from quatrain.emit.builder import INT, ONE, ZERO, Builder, Lines, Operand, constant, numerators


class Dead(Exception):
    """No run gets past this point, so nothing more of the region is written."""


@dataclass(frozen=True, slots=True, eq=False)
class Cell:
    """An assignable scalar. Where it has no value in `Regions.cells`, nothing will look at it."""

    serial: int
    outlives_return: bool = False


@dataclass(frozen=True, slots=True)
class Arm:
    lines: Lines
    cells: dict[Cell, Operand]


@dataclass(frozen=True, slots=True)
class _Fork:
    """What stands before an `scf.if` whose arms are being written."""

    condition: Operand
    lines: Lines
    cells: dict[Cell, Operand]
    first_inner_cell: int
    location: str


class Regions(Builder):
    def __init__(self, locate: Callable[[], str]) -> None:
        super().__init__(locate)
        self.cells: dict[Cell, Operand] = {}
        self.guards: list[tuple[_Fork, bool, Arm]] = []
        """With the outcome that is still being written, and the arm for the other."""
        self._serials = itertools.count()

    def cell(self, value: Operand | None = None, *, outlives_return: bool = False) -> Cell:
        cell = Cell(next(self._serials), outlives_return)
        if value:
            self.cells[cell] = value
        return cell

    def arm(self, body: Callable[[], object]) -> Arm:
        """Writes a region apart, and leaves everything else as it was."""
        outer = self.lines, self.cells, self.guards
        self.lines, self.cells, self.guards = [], self.cells.copy(), []
        with contextlib.suppress(Dead):
            body()
        self.close_guards(0)
        arm = Arm(self.lines, self.cells)
        self.lines, self.cells, self.guards = outer
        return arm

    def _fork(self, condition: Operand) -> _Fork:
        return _Fork(condition, self.lines, self.cells, next(self._serials), self.locate())

    def branch(
        self, condition: Operand, then: Callable[[], object], otherwise: Callable[[], object] = lambda: None
    ) -> None:
        fork = self._fork(condition)
        if condition.constant is None:
            self._join(fork, self.arm(then), self.arm(otherwise))
        else:
            arm = self.arm(then if condition.constant else otherwise)
            self.lines += arm.lines
            self.cells = {cell: value for cell, value in arm.cells.items() if cell.serial < fork.first_inner_cell}

    def guard(self, condition: Operand, outcome: bool, other: Callable[[], object] = lambda: None) -> None:
        """Goes on only where the condition has this outcome."""
        self.guards.append((self._fork(condition), outcome, self.arm(other)))
        self.lines, self.cells = [], self.cells.copy()

    def close_guards(self, height: int) -> None:
        while len(self.guards) > height:
            fork, outcome, other = self.guards.pop()
            own = Arm(self.lines, self.cells)
            self._join(fork, *((own, other) if outcome else (other, own)))

    def _join(self, fork: _Fork, then: Arm, otherwise: Arm) -> None:
        cells: dict[Cell, Operand] = {}
        yields: list[tuple[Operand, Operand]] = []
        results = []
        for cell in {**then.cells, **otherwise.cells}:
            if cell.serial > fork.first_inner_cell:
                continue
            a, b = then.cells.get(cell), otherwise.cells.get(cell)
            only = a or b
            assert only
            filler = fork.cells.get(cell) if only.constant is None else only
            filler = filler or constant(min(max(0, only.range.lo), only.range.hi), only.scale)
            a, b = a or filler, b or filler
            if a is b or (a.constant is not None and (a.constant, a.scale) == (b.constant, b.scale)):
                cells[cell] = a
                continue
            scale = math.lcm(a.scale, b.scale)
            a, b = self._rescaled_in(then.lines, a, scale), self._rescaled_in(otherwise.lines, b, scale)
            cells[cell] = Operand(self.fresh_name(), join_scalars(a.range, b.range), scale)
            if cells[cell].constant is None:
                yields.append((a, b))
                results.append(cells[cell].name)
        self.lines, self.cells = fork.lines, cells
        if not yields and not then.lines and not otherwise.lines:
            return
        flag = self.fresh_name()
        self.lines.append(f"{flag} = quat.cast {fork.condition.name} : {INT} to i1 {fork.location}")
        head = f"{', '.join(results)} = scf.if {flag} -> ({_types(len(results))}) {{" if yields else f"scf.if {flag} {{"
        self._yield(then.lines, [a for a, _ in yields])
        self._yield(otherwise.lines, [b for _, b in yields])
        self.lines += [head, then.lines]
        if otherwise.lines:
            self.lines += ["} else {", otherwise.lines]
        self.lines.append(f"}} {fork.location}")

    def _rescaled_in(self, lines: Lines, value: Operand, scale: int) -> Operand:
        self.lines = lines
        return self.rescale(value, scale)

    def _yield(self, lines: Lines, values: list[Operand]) -> None:
        if values:
            lines.append(f"scf.yield {self.names(values)} : {_types(len(values))}")

    def loop(
        self, trips: Operand, body: Callable[[Operand], object], carried: Mapping[Cell, Scalar] | None = None
    ) -> None:
        """`body` takes the position, from 0. `carried` has the cells that it assigns, and all that it assigns them."""
        if trips.range.hi <= 0:
            return
        location, hulls, initial = self.locate(), {}, []
        for cell, assigned in (carried or {}).items():
            first = self.cells.get(cell) or constant(assigned.lo, assigned.scale)
            hull = join_scalars(assigned, Scalar(first.range.lo, first.range.hi, first.scale, first.range.sources))
            if hull.lo == hull.hi:
                self.cells[cell] = first
            else:
                hulls[cell] = hull
                initial.append(self.name(self.rescale(first, hull.scale)))
        bounds = f"{self.index(ZERO)} to {self.index(trips)} step {self.index(ONE)}"
        counter, arguments = self.fresh_name(), [self.fresh_name() for _ in hulls]
        heads: dict[Cell, Operand] = {}

        def iteration() -> None:
            position = Operand(self.define(f"quat.cast {counter} : index to {INT}"), Scalar(0, trips.range.hi - 1))
            for name, (cell, hull) in zip(arguments, hulls.items(), strict=True):
                self.cells[cell] = heads[cell] = self.known(name, numerators(hull, hull.scale), hull.scale)
            body(position)

        arm, outer = self.arm(iteration), self.lines
        ends = [self._rescaled_in(arm.lines, arm.cells.get(cell, head), head.scale) for cell, head in heads.items()]
        self._yield(arm.lines, ends)
        self.lines, head = outer, f"scf.for {counter} = {bounds}"
        results = {cell: Operand(self.fresh_name(), value.range, value.scale) for cell, value in heads.items()}
        if hulls:
            pairs = ", ".join(f"{name} = {value}" for name, value in zip(arguments, initial, strict=True))
            head = f"{self.names(list(results.values()))} = {head} iter_args({pairs}) -> ({_types(len(hulls))})"
        self.lines += [f"{head} {{", arm.lines, f"}} {location}"]
        # Without this the compiler would allow for one more trip than there are.
        self.cells |= {cell: self.known(each.name, each.range, each.scale) for cell, each in results.items()}

    def count(
        self, trips: int, body: Callable[[Operand], object], carried: Mapping[Cell, Scalar] | None = None
    ) -> None:
        """A loop of the emitter's own, with no exits."""
        if trips == 1:
            body(ZERO)
        else:
            self.loop(constant(trips), body, carried)


def _types(count: int) -> str:
    return ", ".join([INT] * count)
