"""Analyses all the iterations of a loop at once, in time that does not depend on how many there are.

It looks for ranges at the loop's head that every iteration stays within. A variable that is only added to is bounded
by the trips times what one iteration adds. Any other grows with what is assigned to it, and is widened if it keeps
growing. Each try is one pass over the body, and only the last pass's log is kept.
"""

from __future__ import annotations

import functools
from collections.abc import Callable

from quatrain import types
from quatrain.check.ranges import elements, hiding, intervals, obligations, places, values
from quatrain.check.ranges.intervals import down, magnitude_bits, up
from quatrain.check.ranges.iteration import Loop
from quatrain.check.ranges.state import BlurredTrips, Partition, State
from quatrain.check.ranges.values import (
    INPUTS,
    OVERWRITTEN,
    Parts,
    Scalar,
    Value,
    combined,
    join,
    leaves,
    tainted,
    where_changed,
)
from quatrain.typed import shapes, walk
from quatrain.typed.tree import Variable

_MOST_PASSES = 24
_MOST_NARROWING_PASSES = 3
_MOST_PLAIN_GROWTHS = 5
# From this depth on, an accumulator starts from what it last added, or the passes would double with each level.
_DEPTH_FOR_GUESSES = 3


def _after(first: Scalar, change: Scalar, least: int, most: int) -> Scalar:
    """An accumulator after `least..=most` iterations."""
    total = intervals.add(first, intervals.multiply(change, Scalar(least, most)))
    if not first.shown or first.shown is values.NEVER_SHOWN:
        return total
    return _with_shown(total, _after(first.shown, change, least, most))


def _with_shown(a: Scalar, shown: Scalar | None) -> Scalar:
    return Scalar(a.lo, a.hi, a.scale, a.sources, a.nonzero, shown)


def _overlap(a: Scalar, b: Scalar, sources: int) -> Scalar:
    a, b = intervals.aligned(a, b)
    both = hiding.both(a, b)
    return Scalar(both.lo, both.hi, both.scale, sources, both.nonzero, both.shown)


class Summary:
    def __init__(self, loop: Loop, done: int) -> None:
        """Of the iterations after the first `done`."""
        self.loop, self.analysis, self.done = loop, loop.analysis, done
        self.least, self.most = max(loop.trips.lo - done, 0), loop.trips.hi - done
        self.entry = entry = loop.analysis.state
        self.first = {name: entry.variables[name] for name in loop.use.written if name in entry.variables}
        for place, fallback in loop.use.fallbacks:
            if place.variable in self.first:
                start = tainted(values.of_constant(fallback.value, fallback.shape), loop.use.bit)
                self.first[place.variable] = places.with_fallback(self.first[place.variable], place, start)
        # Only the elements that an iteration changes get the loop's bit, so that the rest of an array stays shared.
        self.head = {n: tainted(v, loop.use.bit) if isinstance(v, Scalar) else v for n, v in self.first.items()}
        """For a partitioned variable, this is what the other iterations leave."""
        self.places = entry.places
        # An exit from a comprehension goes to an outer loop, which measures changes from its own head.
        self.measures = not (loop.collects and walk.effects(loop.node).exits)
        self.tracked = [name for name in self.first if name in loop.use.accumulators or name in entry.changes]
        self.growths = dict.fromkeys(self.first, 0)
        self.outgrown: list[Variable] = []
        self.unbounded: list[Variable] = []
        """Those widened as far as the limit on bits."""

    def run(self, may_give_up: bool) -> bool:
        """Leaves the outcome in the loop. False, with nothing changed, if it must be taken an iteration at a time."""
        loop, analysis, frame = self.loop, self.analysis, self.analysis.frame
        outer = [(target, target.broken, target.continued) for target in (*frame.loops, loop.target)]
        before = len(analysis.log), analysis.iterations, frame.returned, frame.exits
        self._start_from_guesses()

        def undo() -> None:
            first_line, analysis.iterations, frame.returned, exits = before
            frame.exits = exits.copy()
            del analysis.log[first_line:]
            for target, broken, continued in outer:
                target.broken, target.continued = broken and broken.copy(), continued and continued.copy()

        narrowings, settled = 0, False
        for passes in range(1, _MOST_PASSES + 1):
            undo()
            loop.target.broken = None
            try:
                end, element = self._pass()
            except BlurredTrips as blurred:
                if not blurred.loops & loop.use.bit:
                    raise
                undo()
                analysis.state = self.entry
                return False
            if end is None or passes >= self.most:
                settled = True
                break
            needed = self._needed(end)
            settled = settled or self._covers(needed, end)
            if not settled:
                if self._grow(end) and may_give_up:
                    break
            elif narrowings == _MOST_NARROWING_PASSES or all(
                join(needed[n], v) is needed[n] for n, v in self.head.items()
            ):
                break
            else:
                self.head, narrowings = needed, narrowings + 1

        growing = self._still_growing(settled)
        if growing and may_give_up:
            undo()
            analysis.state = self.entry
            return False
        if growing:
            analysis.fail(loop.node, "growth", tainted(intervals.point(0), loop.use.bit), subject=growing.name)
        self._finish(end, element, outer[-1][1])
        return True

    def _still_growing(self, settled: bool) -> Variable | None:
        if not settled:
            return max(self.growths, key=self.growths.__getitem__, default=None)
        half = self.analysis.limits.bits // 2
        for name in self.unbounded:
            if name in self.head and _width(self.head[name]) > half >= _width(self.first[name]):
                return name
        return None

    def _start_from_guesses(self) -> None:
        frame = self.analysis.frame
        for name in self.tracked if frame.summary_depth >= _DEPTH_FOR_GUESSES else ():
            guess = frame.guesses.get((self.loop.node, name))
            if guess and name not in self.loop.use.partitioned:
                bound = combined(self._guessed, self.first[name], self.head[name], guess)
                self.head[name] = join(self.head[name], obligations.capped(bound, name.type))

    def _pass(self) -> tuple[State | None, Value | None]:
        loop, analysis, frame = self.loop, self.analysis, self.analysis.frame
        state = analysis.state = self.entry.copy()
        state.places = self.places.copy()
        positions = analysis.free(Scalar(self.done, loop.trips.hi - 1, 1, loop.use.bit))
        analysis.assume(analysis.condition("<", positions, loop.trips))
        if loop.use.may_stop:
            analysis.assume_unknown()
        height = len(frame.partitions)
        for name, value in self.head.items():
            if name in loop.use.partitioned:
                assert loop.use.counter
                frame.partitions.append(Partition(name, loop.use.counter, loop.use.partitioned[name], value))
                value = self.first[name]
            state.variables[name] = analysis.tag(value, "known")
        for name in self.tracked:
            state.changes[name] = tainted(values.zero(name.shape), 0 if self.measures else OVERWRITTEN)
        frame.summary_depth += 1
        try:
            end, element = loop.iterate(positions)
        finally:
            frame.summary_depth -= 1
            del frame.partitions[height:]
        if end and element and positions.term and not walk.effects(loop.node).exits and not self.done:
            loop.element_term = element, positions, end.path, positions.term.serial
        if end:
            self._note_end(end)
        return end, element

    def _note_end(self, end: State) -> None:
        frame = self.analysis.frame
        # The next iteration happens only if no exit was taken.
        sources = frame.control_since(self.loop.target.start) | self.loop.use.bit
        for name in list(self.head):
            if name in end.variables:
                end.variables[name] = where_changed(
                    lambda _, new: tainted(new, sources), self.first[name], end.variables[name]
                )
            else:
                del self.head[name], self.first[name], self.entry.variables[name]
        for name in self.tracked:
            frame.guesses[self.loop.node, name] = end.changes[name]

    def _bound(self, first: Scalar, otherwise: Scalar, change: Scalar) -> Scalar:
        """What the trips allow an accumulator at the head."""
        if change.sources & OVERWRITTEN:
            return otherwise
        bound = _after(first, change, 0, self.most - 1)
        return tainted(_with_shown(obligations.largest(self.analysis, bound), bound.shown), otherwise.sources)

    def _guessed(self, first: Scalar, otherwise: Scalar, change: Scalar) -> Scalar:
        return tainted(self._bound(first, otherwise, change), self.loop.use.bit)

    def _accumulates(self, name: Variable) -> bool:
        return name in self.tracked and name not in self.loop.use.partitioned

    def _needed(self, end: State) -> dict[Variable, Value]:
        """Ranges that hold at the head of an iteration if the present ones held in all those before it."""

        def tightest(first: Scalar, reached: Scalar, change: Scalar) -> Scalar:
            return _overlap(reached, self._bound(first, reached, change), reached.sources)

        needed = {}
        for name, first in self.first.items():
            if name in self.loop.use.partitioned and name not in self.loop.use.read_elsewhere:
                needed[name] = self.head[name]
                continue
            needed[name] = join(first, end.variables[name])
            if self._accumulates(name):
                needed[name] = where_changed(tightest, first, needed[name], end.changes[name])
        return needed

    def _covers(self, needed: dict[Variable, Value], end: State) -> bool:
        kept = {
            key: known
            for key, known in self.places.items()
            if key in end.places and known.joined(end.places[key]) == known
        }
        places_hold, self.places = len(kept) == len(self.places), kept
        self.outgrown = [name for name, value in self.head.items() if join(value, needed[name]) is not value]
        return places_hold and not self.outgrown

    def _grow(self, end: State) -> bool:
        """True if the step of some variable keeps getting finer."""
        allowed, hopeless = min(1 + len(self.head), _MOST_PLAIN_GROWTHS), False
        for name in self.outgrown:
            old, reached = self.head[name], end.variables[name]
            if self._accumulates(name):
                reached = where_changed(self._bound, self.first[name], reached, end.changes[name])
            new = join(old, obligations.capped(reached, name.type))
            self.growths[name] += 1
            if self.growths[name] > allowed:
                hopeless |= any(a.scale != b.scale for a, b in zip(leaves(old), leaves(new), strict=True))
                to_the_limit = self.growths[name] > allowed + 1
                new = self._widened(old, new, name.type, to_the_limit)
                if to_the_limit:
                    self.unbounded.append(name)
            self.head[name] = new
        return hopeless

    def _widened(self, old: Value, new: Value, type_: types.Type, to_the_limit: bool) -> Value:
        if isinstance(new, Scalar) and new.shown and new.shown is not values.NEVER_SHOWN:
            old = values.scalar(old)
            whole = values.scalar(self._widened(values.bare(old), values.bare(new), type_, to_the_limit))
            shown = values.scalar(self._widened(old.shown or old, new.shown, type_, to_the_limit))
            return Scalar(whole.lo, whole.hi, whole.scale, whole.sources, shown=shown)
        if isinstance(new, Scalar) and new.shown:
            return new
        if isinstance(new, Parts):
            pieces = zip(values.parts(old), new.parts, shapes.parts_of(type_), strict=True)
            return Parts(tuple([self._widened(a, b, part, to_the_limit) for a, b, part in pieces]))
        if not isinstance(new, Scalar):
            # Its elements are widened alike, or they might take turns to grow.
            element = self._widened(values.row(old).hull, new.hull, shapes.element_of(type_), to_the_limit)
            return values.Row(new.length, element)
        old = values.refined(values.scalar(old), new.scale)
        top = (1 << (self.analysis.limits.bits if to_the_limit else magnitude_bits(new) + 1)) - 1
        lo, hi = (0 if new.lo >= 0 else -top), (0 if new.hi <= 0 else top)
        if not isinstance(type_, types.Unbounded):
            whole = values.scalar(values.of_type(type_, 0))
            lo, hi = max(lo, up(whole.lo, whole.scale, new.scale)), min(hi, down(whole.hi, whole.scale, new.scale))
        lo, hi = (min(lo, new.lo) if new.lo < old.lo else new.lo), (max(hi, new.hi) if new.hi > old.hi else new.hi)
        return obligations.largest(self.analysis, Scalar(lo, hi, new.scale, new.sources))

    def _finish(self, end: State | None, element: Value | None, broken_before: State | None) -> None:
        loop, analysis = self.loop, self.analysis
        if element and loop.collects:
            loop.elements.append((self.most, element))
        broken = loop.target.broken
        if broken:
            self._leave_early(broken, end)
        loop.target.broken = analysis.merge(broken_before, broken and self._detached(broken))
        if end:
            self._leave_at_end(end)
            elements.note_item(loop, self.most, end)
            elements.narrow_at_counter(loop, end)
        finished = analysis.merge(end, None if self.least else self.entry.copy())
        loop.finished = analysis.merge(loop.finished, finished and self._detached(finished))

    def _leave_at_end(self, end: State) -> None:
        loop, least, most = self.loop, max(self.least, 1), self.most
        exact = not loop.use.leaves_early and least == most

        def total(first: Scalar, reached: Scalar, change: Scalar) -> Scalar:
            if change.sources & OVERWRITTEN:
                return reached
            # The bound is all that the iterations, taken one at a time, would show; unless what they add is blurred.
            sources = first.sources | change.sources | reached.sources & (INPUTS if exact else -1)
            return _overlap(reached, _after(first, change, least, most), sources)

        for name, first in self.first.items():
            if name in loop.use.partitioned:
                end.variables[name] = join(end.variables[name], first)
            elif name in self.tracked:
                end.variables[name] = where_changed(total, first, end.variables[name], end.changes[name])
        self._pass_changes_out(end, functools.partial(self._total_change, end, least, most))

    def _leave_early(self, broken: State, end: State | None) -> None:
        def total(name: Variable) -> Value:
            earlier = self._total_change(end, 0, self.most - 1, name) if end else values.zero(name.shape)
            both = join if name in self.loop.use.partitioned else functools.partial(combined, intervals.add)
            return tainted(both(earlier, broken.changes[name]), self.loop.use.bit)

        for name in self.loop.use.partitioned if end else ():
            if end and name in self.first and name in broken.variables:
                broken.variables[name] = join(broken.variables[name], end.variables[name])
        self._pass_changes_out(broken, total)

    def _total_change(self, end: State, least: int, most: int, name: Variable) -> Value:
        if name in self.loop.use.partitioned:
            least, most = 0, 1
        return combined(lambda change: intervals.multiply(change, Scalar(least, most)), end.changes[name])

    def _pass_changes_out(self, state: State, total: Callable[[Variable], Value]) -> None:
        changes = self.entry.changes.copy()
        for name in self.tracked:
            if name in changes:
                changes[name] = combined(intervals.add, changes[name], total(name))
        state.changes = changes

    def _detached(self, state: State) -> State:
        """Drops the terms of one iteration from a state after the loop."""
        analysis = self.analysis
        if analysis.effort.with_terms:
            analysis.state, state.path = state, self.entry.path
            if self.loop.use.may_stop or self.loop.trips.lo < self.loop.trips.hi:
                analysis.assume_unknown()
            for name, value in state.variables.items():
                if name in self.first:
                    state.variables[name] = analysis.tag(value, "known")
        return state


def _width(value: Value) -> int:
    return max(map(magnitude_bits, leaves(value)), default=0)
