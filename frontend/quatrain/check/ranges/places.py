"""Reading, writing and narrowing a variable under any indices, slices and fields."""

from __future__ import annotations

from collections.abc import Callable, Hashable

from quatrain.check.ranges import intervals, obligations, values
from quatrain.check.ranges.analysis import Analysis
from quatrain.check.ranges.state import KnownPlace, Selector, State, Subscript, Unknowable, Unreachable
from quatrain.check.ranges.syntax_cache import Place
from quatrain.check.ranges.values import (
    INPUTS,
    LOOPS,
    OVERWRITTEN,
    UNIT,
    Parts,
    Route,
    Row,
    Scalar,
    Value,
    join,
    tainted,
)
from quatrain.typed import shapes, tree

_PLACES = tree.Read, tree.Index, tree.Part


def read_variable(analysis: Analysis, node: tree.Read) -> Value:
    value = analysis.state.variables.get(node.variable)
    if type(value) is Scalar:
        return value
    return _variable(analysis, analysis.cache.place(node), node.variable)


def _variable(analysis: Analysis, place: Place, variable: tree.Variable) -> Value:
    value = analysis.state.variables.get(variable)
    if value is None:
        raise Unknowable
    for partition in analysis.frame.partitions:
        if partition.variable is variable and place.counter_at(partition.position) is not partition.counter:
            term, value = value.term, values.twin(join(value, partition.others))
            value.term = term
    return value


def read(analysis: Analysis, node: tree.Index | tree.Slice | tree.Part) -> Value:
    place = analysis.cache.place(node)
    base = _variable(analysis, place, place.variable) if place.variable else analysis.evaluate(place.base)
    selectors = analysis.selectors[node] = _selectors(analysis, place)
    value = select(analysis, base, selectors)
    if analysis.state.places and (known := analysis.state.places.get(place.spelling)):
        narrowed = intervals.meet(values.scalar(value), known.value, known.value.sources & LOOPS)
        if narrowed is None:
            raise Unreachable
        return narrowed
    return value


def _selectors(analysis: Analysis, place: Place) -> tuple[Selector, ...]:
    selectors: list[Selector] = []
    for step in place.steps:
        if isinstance(step, tree.Part):
            selectors.append(step.position)
            continue
        index = obligations.in_bounds(analysis, step)
        if selectors and isinstance(outer := selectors[-1], Subscript) and outer.length is not None:
            selectors.pop()
            index = analysis.tag(intervals.add(outer.index, index), "+", outer.index, index)
        selectors.append(Subscript(index, max(step.length, 0) if isinstance(step, tree.Slice) else None))
    return tuple(selectors)


def _route(selectors: tuple[Selector, ...]) -> tuple[Route, list[Scalar]]:
    route = [each if isinstance(each, int) else None if each.length is None else (each.length,) for each in selectors]
    return tuple(route), [each.index for each in selectors if isinstance(each, Subscript)]


def select(analysis: Analysis, whole: Value, selectors: tuple[Selector, ...]) -> Value:
    value = whole
    for selector in selectors:
        value = values.parts(value)[selector] if isinstance(selector, int) else _element(values.row(value), selector)
    if not analysis.effort.with_terms:
        return value
    route, indices = _route(selectors)
    return analysis.tag(value, "select", whole, *indices, detail=route)


def _element(row: Row, subscript: Subscript) -> Value:
    index, length = subscript.index, subscript.length
    # Where all elements are alike, knowing the index better would tell nothing more.
    sources = index.sources if row.item is None else index.sources & INPUTS
    if length is None:
        return tainted(row.hull_of(index.lo, index.hi + 1), sources)
    if not length:
        return Row(0, values.combined(lambda _: intervals.point(0), row.hull))
    if index.lo == index.hi and index.lo + length <= row.length:
        return tainted(row.sliced(index.lo, index.lo + length), sources)
    return Row(length, tainted(row.hull_of(index.lo, index.hi + length), sources))


def _updated(value: Value, selectors: tuple[Selector, ...], change: Callable[[Value], Value]) -> Value:
    if not selectors:
        return change(value)
    first, rest = selectors[0], selectors[1:]
    if isinstance(first, int):
        parts = values.parts(value)
        return Parts((*parts[:first], _updated(parts[first], rest, change), *parts[first + 1 :]))
    row, index = values.row(value), first.index
    if first.length is None:
        if index.lo == index.hi:
            return row.changed(index.lo, index.lo + 1, lambda old: tainted(_updated(old, rest, change), index.sources))
        return row.changed(
            index.lo, index.hi + 1, lambda old: tainted(join(old, _updated(old, rest, change)), index.sources)
        )
    if not first.length:
        return row
    new = tainted(values.row(change(_element(row, first))), index.sources)
    if index.lo == index.hi:
        return row.spliced(index.lo, new)
    return row.changed(index.lo, index.hi + first.length, lambda old: join(old, new.hull))


def assign(analysis: Analysis, node: tree.Assign) -> Value:
    value, added = analysis.evaluate(node.value), None
    for addend in analysis.cache.addends(node) if analysis.state.changes else ():
        term = analysis.operands[addend.sum][addend.operand]
        added = intervals.BINARY[addend.sum.operation](added or intervals.point(0), term)
    _store(analysis, node.targets, value, added)
    return UNIT


def _store(analysis: Analysis, targets: tree.Targets, value: Value, added: Scalar | None) -> None:
    if isinstance(targets, tuple):
        for position, part in enumerate(targets):
            _store(analysis, part, select(analysis, value, (position,)), None)
        return
    if targets is None:
        return
    place = analysis.cache.place(targets)
    variable, selectors, state = place.variable, _selectors(analysis, place), analysis.state
    if variable is None or variable not in state.variables:
        raise Unknowable
    control = analysis.frame.control_since(analysis.frame.declared[variable])
    new = value = tainted(value, control)
    analysis.log.append((targets, value))
    if selectors:
        old = state.variables[variable]
        new = _updated(old, selectors, lambda _: value)
        if analysis.effort.with_terms:
            route, indices = _route(selectors)
            new = analysis.tag(new, "store", old, value, *indices, detail=route)
    state.variables[variable] = new
    if variable in state.changes:
        step = added and tainted(added, control)
        state.changes[variable] = _updated(state.changes[variable], selectors, lambda old: _changed(old, step))
    if state.places:
        forget(state, variable, selectors)
    if place.spelling and variable not in place.in_indices and not is_exact(selectors):
        state.places[place.spelling] = KnownPlace(variable, selectors, place.in_indices, values.scalar(value))


def _changed(change: Value, step: Scalar | None) -> Value:
    """After an assignment that adds `step` to a number or to an optional's value, or does something else."""
    if not step:
        return tainted(change, OVERWRITTEN)
    if isinstance(change, Parts):
        return Parts((_changed(change.parts[0], None), _changed(change.parts[1], step)))
    return intervals.add(values.scalar(change), step)


def with_fallback(whole: Value, place: Place, fallback: Value) -> Value:
    """Any optional that the place may name, and that may be `none`, may now also hold the fallback."""

    def widened(optional: Value) -> Value:
        flag, value = values.parts(optional)
        return optional if values.scalar(flag).lo else Parts((flag, join(value, fallback)))

    selectors = [
        step.position
        if isinstance(step, tree.Part)
        else Subscript(Scalar(0, shapes.length_of(step.base.shape) - 1), None)
        for step in place.steps
    ]
    return _updated(whole, tuple(selectors), widened)


def is_exact(selectors: tuple[Selector, ...]) -> bool:
    return all(isinstance(each, int) or each.index.lo == each.index.hi for each in selectors)


def forget(state: State, variable: tree.Variable, selectors: tuple[Selector, ...]) -> None:
    """Drops what was known of each place that a write here may change or move."""
    state.places = {
        key: known
        for key, known in state.places.items()
        if variable not in known.in_indices
        and (known.variable is not variable or any(map(_apart, known.selectors, selectors)))
    }


def _apart(a: Selector, b: Selector) -> bool:
    if isinstance(a, int) or isinstance(b, int):
        return a != b
    return a.index.hi + (a.length or 1) <= b.index.lo or b.index.hi + (b.length or 1) <= a.index.lo


def _difference_key(analysis: Analysis, left: tree.Expression, right: tree.Expression) -> Hashable | None:
    if not isinstance(left, _PLACES) or not isinstance(right, _PLACES):
        return None
    spellings = analysis.cache.place(left).spelling, analysis.cache.place(right).spelling
    return None if None in spellings else spellings


def note_difference(
    analysis: Analysis, state: State, left: tree.Expression, right: tree.Expression, difference: Scalar
) -> None:
    """Records the range of `left - right` after a comparison of two places, until any variable in them is assigned."""
    if key := _difference_key(analysis, left, right):
        a, b = analysis.cache.place(left), analysis.cache.place(right)
        assert a.variable and b.variable
        state.places[key] = KnownPlace(a.variable, (), a.in_indices | b.in_indices | {b.variable}, difference)


def known_difference(analysis: Analysis, node: tree.Apply) -> Scalar | None:
    left, right = node.operands
    known = analysis.state.places
    if found := known.get(_difference_key(analysis, left, right)):
        return found.value
    found = known.get(_difference_key(analysis, right, left))
    return intervals.negate(found.value) if found else None


def narrow(analysis: Analysis, state: State, node: tree.Expression, value: Scalar) -> None:
    """Records in `state` that the node, if it is a place and has just been read, has this value."""
    if type(node) is tree.Read:
        state.variables[node.variable] = value
        return
    if not isinstance(node, tree.Index | tree.Part):
        return
    place = analysis.cache.place(node)
    if not place.variable or not place.spelling:
        return
    selectors, whole = analysis.selectors[node], state.variables[place.variable]
    if is_exact(selectors) and all(each.variable is not place.variable for each in analysis.frame.partitions):
        new = state.variables[place.variable] = values.twin(_updated(whole, selectors, lambda _: value))
        new.term = whole.term
    else:
        state.places[place.spelling] = KnownPlace(place.variable, selectors, place.in_indices, value, place.counters)
