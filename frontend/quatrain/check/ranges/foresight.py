"""Looks ahead in a long loop, so that one that will pass a limit is refused without doing the work up to it."""

from __future__ import annotations

import math
from dataclasses import replace

from quatrain.check.ranges.intervals import magnitude_bits
from quatrain.check.ranges.iteration import Loop
from quatrain.check.ranges.state import BlurredTrips, State, Unknowable
from quatrain.check.ranges.values import LOOPS, Scalar
from quatrain.typed import tree, walk
from quatrain.typed.exact import fraction_bits

_PASSES_BEFORE_A_LOOK = 1 << 11
_NEVER_SHRINK = ("+", "-", "*", "<<")


class Growth:
    """Watches the variables of a loop that is taken one iteration at a time.

    It measures their growth over one stretch of iterations, and carries that forward to where one should reach the
    limit on bits. There it runs a stretch as long, which shows whether the growth has stopped or slowed by then.
    """

    def __init__(self, loop: Loop, first: int) -> None:
        self._loop, self._first, self._passes = loop, first, loop.analysis.passes
        self._mark: tuple[int, State] | None = None

    def doomed(self, position: int) -> tree.Variable | None:
        """The variable that will pass the limit, if one is foreseen before the iteration at `position`."""
        analysis = self._loop.analysis
        if not self._mark:
            if analysis.passes - self._passes >= _PASSES_BEFORE_A_LOOK:
                self._mark = position, analysis.state.copy()
            return None
        marked, earlier = self._mark
        if position - marked < marked - self._first:
            return None
        self._mark, stretch = (position, analysis.state.copy()), position - marked
        for name, (old, new) in (changes := self._changes(earlier)).items():
            if (growth := _width(new) - _width(old)) <= 0 or not _only_grows(self._loop, name):
                continue
            stretches = (analysis.limits.bits - _width(new) - growth // 2) // growth
            if stretches > 1 and position + (stretches + 1) * stretch <= self._loop.trips.lo:
                state = analysis.state.copy()
                state.variables |= {each: _carried(*pair, stretches) for each, pair in changes.items()}
                if self._reaches_limit(name, state, position + stretches * stretch, 2 * stretch):
                    return name
        return None

    def _changes(self, earlier: State) -> dict[tree.Variable, tuple[Scalar, Scalar]]:
        now = self._loop.analysis.state.variables
        pairs = {name: (earlier.variables.get(name), now.get(name)) for name in self._loop.use.written}
        return {n: (a, b) for n, (a, b) in pairs.items() if isinstance(a, Scalar) and isinstance(b, Scalar)}

    def _reaches_limit(self, name: tree.Variable, state: State, start: int, count: int) -> bool:
        real = self._loop.analysis
        trial = real.for_trial()
        trial.state, trial.frame = state, real.frame
        loop = replace(self._loop, analysis=trial)
        try:
            for position in range(start, min(start + count, loop.trips.lo)):
                if (end := loop.iterate(Scalar(position, position))[0]) is None:
                    return False
                trial.state = end
        except (BlurredTrips, Unknowable):
            return False
        value = trial.state.variables.get(name)
        return isinstance(value, Scalar) and _width(value) >= real.limits.bits and not value.sources & LOOPS


def _width(value: Scalar) -> int:
    return max(magnitude_bits(value), fraction_bits(value.scale))


def _carried(old: Scalar, new: Scalar, stretches: int) -> Scalar:
    """After so many more stretches like the last. What gained more than a counter's few bits gains them again."""

    def bound(before: int, after: int) -> int:
        gained = after.bit_length() - before.bit_length()
        return after << gained * stretches if gained > 2 else after + (after - before) * stretches

    lo, hi = sorted((bound(old.lo, new.lo), bound(old.hi, new.hi)))
    return Scalar(lo, hi, new.scale * (new.scale // math.gcd(old.scale, new.scale)) ** stretches, new.sources)


def _only_grows(loop: Loop, name: tree.Variable) -> bool:
    """Whether each assignment to the variable is like `x = 2 * x + e`. Any other could shrink it between two looks."""

    def keeps(node: tree.Expression) -> bool:
        if isinstance(node, tree.Apply):
            return node.operation in _NEVER_SHRINK and any([keeps(operand) for operand in node.operands])  # noqa: C419
        return isinstance(node, tree.Read) and node.variable is name

    assignments = [each for each in walk.descendants(loop.node) if isinstance(each, tree.Assign)]
    return all(keeps(walk.bare(each.value)) for each in assignments if name in walk.effects(each).writes)
