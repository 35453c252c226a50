"""What a loop that has run to its end has shown of the elements that it went through.

After `for x in a { assert x < 10; }`, or the same with `a[i]`, every element of the array or list `a` is below 10.
"""

from __future__ import annotations

from dataclasses import replace

from quatrain import types
from quatrain.check.ranges import hiding, places, values
from quatrain.check.ranges.iteration import Loop
from quatrain.check.ranges.state import KnownPlace, Selector, State, Subscript
from quatrain.check.ranges.values import UNIT, Parts, Row, Scalar, Value
from quatrain.typed import shapes, tree, walk


def find_list(loop: Loop) -> None:
    """Notes the places of the list that a loop goes through, if it is one exact place that stays as it is."""
    node, analysis = loop.node, loop.analysis
    if not isinstance(node, tree.For) or not node.listed or not loop.use.may_stop:
        return
    read = node.listed.place
    place = analysis.cache.place(read)
    if (
        place.variable not in analysis.state.variables
        or place.variable in loop.use.written
        or walk.effects(read).writes
    ):
        return
    parts = tuple([step.position for step in place.steps if isinstance(step, tree.Part)])
    selectors = parts if len(parts) == len(place.steps) else analysis.selectors[read]
    if places.is_exact(selectors):
        whole = analysis.state.variables[place.variable]
        loop.selectors, loop.list_places = selectors, values.row(places.select(analysis, whole, (*selectors, 1)))


def note_item(loop: Loop, count: int, end: State) -> None:
    """Records what the end of `count` iterations knows of the array's elements that they took."""
    if loop.array and loop.use.may_stop:
        assert isinstance(loop.node, tree.For)
        loop.items.append((count, _bound_to(loop.node.pattern, loop.array.hull, loop.use.written, end)))
    elif loop.list_places:
        assert isinstance(loop.node, tree.For) and loop.node.listed
        listed = loop.node.listed
        pattern = (None, listed.pattern) if isinstance(listed.place.shape, shapes.Sparse) else listed.pattern
        loop.items.append((count, _bound_to(pattern, loop.list_places.hull, loop.use.written, end)))


def _bound_to(pattern: tree.Pattern, otherwise: Value, written: list[tree.Variable], state: State) -> Value:
    if isinstance(pattern, tuple):
        pairs = zip(pattern, values.parts(otherwise), strict=True)
        return Parts(tuple([_bound_to(part, value, written, state) for part, value in pairs]))
    return state.variables.get(pattern, otherwise) if pattern and pattern not in written else otherwise


def narrow_array(loop: Loop, finished: State) -> None:
    if not loop.array or not loop.items or sum(count for count, _ in loop.items) != loop.array.length:
        return
    assert isinstance(loop.node, tree.For) and isinstance(loop.node.over, tree.Expression)
    place, items = loop.analysis.cache.place(loop.node.over), Row.of_runs(loop.items, UNIT)
    if not place.variable or place.variable in loop.use.written or walk.effects(loop.node.over).writes:
        return
    if places.is_exact(loop.selectors):
        _narrow(loop, finished, place.variable, loop.selectors, items)
    elif place.counters and isinstance(items.hull, Scalar):
        selectors = (*loop.selectors, Subscript(Scalar(0, items.length - 1), None))
        known = KnownPlace(place.variable, selectors, place.in_indices, items.hull, (*place.counters, None))
        if place.in_indices.isdisjoint(loop.use.written):
            finished.places[loop.node] = known


def narrow_list(loop: Loop, finished: State) -> None:
    """Only the range that holds where a place is not hidden gets narrower."""
    if not loop.list_places or not loop.items or sum(count for count, _ in loop.items) != loop.list_places.length:
        return
    assert isinstance(loop.node, tree.For) and loop.node.listed
    read, items = loop.node.listed.place, Row.of_runs(loop.items, UNIT)
    variable = walk.root(read)
    assert variable
    if shapes.has_gaps(read.shape):
        # The loop may have taken the elements by their positions, which are not their places.
        items = Row(items.length, items.hull)
    _narrow(loop, finished, variable, (*loop.selectors, 1), hiding.kept(loop.list_places, items))
    if isinstance(read.shape, shapes.Sparse):
        elements = Row(items.length, values.parts(items.hull)[1])
        for moved, value in finished.variables.items():
            if moved.elements_of is variable and moved.shape == types.Array(read.shape.element, items.length):
                _narrow(loop, finished, moved, (), hiding.kept(value, elements))


def narrow_at_counter(loop: Loop, end: State) -> None:
    """For the end of a summary, whose counter stands for each of its values in turn."""
    counter, start = loop.use.counter, loop.start
    if not counter or not start or start.lo != start.hi or loop.trips.lo != loop.trips.hi:
        return
    for key, known in list(end.places.items()):
        if counter not in known.counters or not {known.variable, *known.in_indices}.isdisjoint(loop.use.written):
            continue
        counters = tuple([None if each is counter else each for each in known.counters])
        if places.is_exact(tuple([step for step, each in zip(known.selectors, counters, strict=True) if each])):
            _narrow(loop, end, known.variable, known.selectors, known.value)
        else:
            # It holds along one row, and an outer loop may go through the rows.
            swept = known.selectors[known.counters.index(counter)]
            assert isinstance(swept, Subscript)
            row = replace(known, in_indices=known.in_indices - {counter}, counters=counters)
            end.places[key, counter, swept.index.lo, swept.index.hi] = row


def _narrow(loop: Loop, state: State, variable: tree.Variable, selectors: tuple[Selector, ...], known: Value) -> None:
    """Narrows every element that the selectors may pick."""
    if variable in state.variables and all(each.variable is not variable for each in loop.analysis.frame.partitions):
        whole = state.variables[variable]
        new = state.variables[variable] = values.twin(_narrowed(whole, selectors, known))
        new.term = whole.term


def _narrowed(value: Value, selectors: tuple[Selector, ...], known: Value) -> Value:
    if not selectors:
        return values.combined(hiding.both, value, known)
    first, rest = selectors[0], selectors[1:]
    if isinstance(first, int):
        parts = values.parts(value)
        return Parts((*parts[:first], _narrowed(parts[first], rest, known), *parts[first + 1 :]))
    row, start = values.row(value), first.index.lo
    if first.length is None:
        return row.changed(start, first.index.hi + 1, lambda old: _narrowed(old, rest, known))
    return row.spliced(start, values.row(_narrowed(row.sliced(start, start + first.length), (), known)))
