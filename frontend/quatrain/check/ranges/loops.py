"""Loops: their trips, and the choice between a summary and taking the iterations one at a time."""

from __future__ import annotations

from quatrain.check.ranges import conditions, elements, intervals, obligations, values
from quatrain.check.ranges.analysis import Analysis
from quatrain.check.ranges.facts import summarise
from quatrain.check.ranges.foresight import Growth
from quatrain.check.ranges.intervals import point
from quatrain.check.ranges.iteration import Loop
from quatrain.check.ranges.state import BlurredTrips, Selector, Target, Unreachable
from quatrain.check.ranges.summary import Summary
from quatrain.check.ranges.values import INPUTS, LOOPS, UNIT, Row, Scalar, Value, tainted
from quatrain.typed import tree, walk

MOST_ITERATIONS = 1 << 20
"""That are taken one at a time. Twice as many are allowed, since a nest's outer loops count and its size is a guess."""

_LONGEST_LOG = 1 << 14
# Taking this many iterations one at a time costs little more than the passes of a summary.
_SHORT_LOOP = 64
_OF_TABLES = ("table", "strings", "base64", "_networks", "_operations")


def run(analysis: Analysis, node: tree.For | tree.While) -> Value:
    loop, frame = _begin(analysis, node), analysis.frame
    frame.enter_condition(loop.trips.sources & LOOPS)
    if not loop.collects:
        frame.loops.append(loop.target)
    _measure(loop)
    elements.find_list(loop)
    try:
        _run(loop)
        if isinstance(node, tree.While):
            _check_limit(loop, node)
        if loop.finished:
            elements.narrow_array(loop, loop.finished)
            elements.narrow_list(loop, loop.finished)
    finally:
        analysis.nest.pop()
        frame.conditions.pop()
        frame.exits.pop((loop.target, "break"), None)
        if not loop.collects:
            frame.loops.pop()
    analysis.resume(analysis.merge(loop.finished, loop.target.broken))
    if not loop.collects:
        return UNIT
    if not loop.elements:
        return values.zero(node.shape)
    collected = Row.of_runs(loop.elements, UNIT)
    if loop.element_term and len(loop.elements) == 1:
        element, position, path, first_serial = loop.element_term
        return analysis.tag(collected, "each", element, position, path, detail=first_serial)
    if len(loop.elements) == collected.length:
        return analysis.tag(collected, "elements", *[element for _, element in loop.elements])
    return analysis.tag(collected, "known")


def _begin(analysis: Analysis, node: tree.For | tree.While) -> Loop:
    start = counters = array = None
    selectors: tuple[Selector, ...] = ()
    if isinstance(node, tree.While):
        trips = obligations.static(analysis, node.limit)
    elif isinstance(node.over, tree.Counting):
        over = node.over
        start, end = obligations.static(analysis, over.start), obligations.static(analysis, over.end)
        if over.inclusive:
            end = analysis.tag(intervals.add(end, point(1)), "+", end, point(1))
        trips = analysis.tag(intervals.subtract(end, start), "-", end, start)
        if over.count is not None:
            trips = tainted(point(over.count), trips.sources & INPUTS)
        counters = Scalar(start.lo, end.hi - 1, 1, (start.sources | trips.sources) & LOOPS)
        # One error is enough for a bound that depends on an input.
        term, start = start.term, Scalar(start.lo, start.hi, 1, start.sources & LOOPS)
        start.term = term
    else:
        array = values.row(analysis.evaluate(node.over))
        trips, selectors = point(array.length), analysis.selectors.get(node.over, ())
    if trips.hi > analysis.limits.trips and not trips.sources & INPUTS:
        analysis.fail(node, "trips", trips)
    term, trips = trips.term, intervals.maximum(trips, point(0))
    trips.term = term
    target = Target(analysis.frame.tick())
    return Loop(analysis, node, analysis.cache.loop(node), trips, target, counters, start, array, selectors)


def _is_over_like_rows(loop: Loop) -> bool:
    """Whether it is a library's loop over a table, or a long one that the checker wrote for a list.

    Taking such iterations one at a time would prove nothing more, and only delay the error for a false promise.
    """
    counter = loop.node.pattern if isinstance(loop.node, tree.For) else None
    is_long_list = isinstance(counter, tree.Variable) and counter.name == "_" and loop.trips.hi > _SHORT_LOOP
    return is_long_list or loop.analysis.frame.function.library in _OF_TABLES


def _measure(loop: Loop) -> None:
    analysis = loop.analysis
    trips = 1 if loop.use.leaves_early else max((loop.trips.lo + loop.trips.hi) // 2, 1)
    size = trips * (analysis.nest[-1][1] if analysis.nest else 1)
    analysis.nest.append((loop.use.bit, size))
    for bit, _ in analysis.nest:
        analysis.nest_sizes[bit] = max(analysis.nest_sizes.get(bit, 0), size)


def _run(loop: Loop) -> None:
    analysis, effort = loop.analysis, loop.analysis.effort
    if loop.node not in analysis.always_unrolled:
        wanted = loop.trips.hi <= 1 or (effort.unrolled & loop.use.bit and not _is_over_like_rows(loop))
        done = _unroll(loop, 0, max(effort.iterations, 1)) if wanted else 0
        if done is None or _try_summary(loop, done):
            return
        analysis.always_unrolled.add(loop.node)
    else:
        done = 0
    if loop.trips.lo < loop.trips.hi and (to_blame := loop.trips.sources & analysis.short_summaries):
        raise BlurredTrips(to_blame)
    done = _unroll(loop, done, MOST_ITERATIONS)
    if done is not None:
        Summary(loop, done).run(may_give_up=False)


def _try_summary(loop: Loop, done: int) -> bool:
    analysis, outer = loop.analysis, loop.analysis.short_summaries
    may_give_up = _affords(loop, done, MOST_ITERATIONS)
    if may_give_up and loop.trips.hi - done <= _SHORT_LOOP:
        analysis.short_summaries |= loop.use.bit
    try:
        return Summary(loop, done).run(may_give_up)
    finally:
        analysis.short_summaries = outer


def _is_spent(analysis: Analysis, iterations: int) -> bool:
    """A round that is meant to be quick also counts the summaries inside its iterations."""
    return (analysis.iterations if iterations == MOST_ITERATIONS else analysis.passes) >= 2 * iterations


def _affords(loop: Loop, done: int, iterations: int) -> bool:
    """A loop that may leave early is worth starting however long it is."""
    analysis, trips = loop.analysis, loop.trips.hi - done
    if trips <= 1 or loop.use.leaves_early:
        return trips <= 1 or not _is_spent(analysis, iterations)
    return max(analysis.unrolled_trips * trips, analysis.iterations + trips) <= 2 * iterations


def _unroll(loop: Loop, done: int, iterations: int) -> int | None:
    """Takes iterations one at a time. Gives how many are done if some are left for a summary, and None if none are."""
    analysis, trips = loop.analysis, loop.trips
    if not _affords(loop, done, iterations):
        return done
    log, first_line, outer_trips = analysis.log, len(analysis.log), analysis.unrolled_trips
    analysis.unrolled_trips *= 1 if loop.use.leaves_early else max(trips.hi - done, 1)
    growth = Growth(loop, done) if analysis.unproved is None and not loop.use.leaves_early else None
    try:
        for position in range(done, trips.hi):
            if growth and (variable := growth.doomed(position)):
                analysis.refuse_growth(loop.node, variable)
            if trips.hi - position > 1 and _is_spent(analysis, iterations):
                return position
            if position >= trips.lo:
                _may_finish(loop, position)
            analysis.iterations += 1
            end, element = loop.iterate(Scalar(position, position))
            if end is None:
                return None
            analysis.state = end
            elements.note_item(loop, 1, end)
            if element and loop.collects:
                loop.elements.append((1, element))
            if len(log) - first_line > _LONGEST_LOG:
                log[first_line:] = [(None, summarise(log[first_line:]))]
    finally:
        analysis.unrolled_trips = outer_trips
    loop.finished = analysis.merge(loop.finished, analysis.state)
    return None


def _may_finish(loop: Loop, position: int) -> None:
    analysis = loop.analysis
    goes_on = analysis.condition("<", point(position), loop.trips)
    stopped = analysis.state.copy()
    stopped.path = analysis.condition("and", stopped.path, analysis.condition("not", goes_on))
    loop.finished = analysis.merge(loop.finished, stopped)
    analysis.assume(goes_on)


def _check_limit(loop: Loop, node: tree.While) -> None:
    analysis, at_limit = loop.analysis, loop.finished
    loop.finished = None
    if at_limit:
        analysis.state = at_limit
        try:
            branches = conditions.branch(analysis, node.condition)
        except Unreachable:
            return
        loop.finished = branches.false
        if branches.true:
            analysis.log.append((node, False))
    if loop.finished or loop.target.broken or walk.effects(node).exits:
        analysis.log.append((node, True))
