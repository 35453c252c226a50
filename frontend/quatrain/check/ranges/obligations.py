"""What must be proved of a value. Each function logs a failure if need be, and gives the value as if it were proved."""

from __future__ import annotations

from quatrain import types
from quatrain.check.ranges import hiding, intervals, values
from quatrain.check.ranges.analysis import Analysis
from quatrain.check.ranges.facts import Kind
from quatrain.check.ranges.intervals import down, narrowed, up
from quatrain.check.ranges.values import INPUTS, Parts, Row, Scalar, Term, Value
from quatrain.typed import shapes, tree
from quatrain.typed.exact import allowed_scale


def integer(analysis: Analysis, node: tree.Expression, value: Scalar) -> Scalar:
    if value.scale != 1:
        analysis.fail(node, "integer", value)
        return intervals.coarsened(value, 1)
    return value


def between(analysis: Analysis, value: Scalar, wanted: types.Number) -> Term | None:
    lo, hi = [Scalar(bound, bound, wanted.denominator) for bound in (wanted.lo, wanted.hi)]
    return analysis.condition("and", analysis.condition("<=", lo, value), analysis.condition("<=", value, hi))


def _clamped(value: Scalar, wanted: types.Number) -> Scalar:
    value, scale = intervals.coarsened(value, wanted.denominator), wanted.denominator
    inside = narrowed(value, up(wanted.lo, scale, value.scale), down(wanted.hi, scale, value.scale))
    return inside or Scalar(wanted.lo, max(wanted.lo, wanted.hi), scale, value.sources)


def within(analysis: Analysis, node: tree.Expression, kind: Kind, value: Scalar, lo: int, hi: int) -> Scalar:
    value = integer(analysis, node, value)
    if lo <= value.lo and value.hi <= hi:
        return value
    wanted = types.Number(lo, hi)
    analysis.fail(node, kind, value, between(analysis, value, wanted), wanted)
    return _clamped(value, wanted)


def in_bounds(analysis: Analysis, step: tree.Index | tree.Slice) -> Scalar:
    length = shapes.length_of(step.base.shape)
    if isinstance(step, tree.Index):
        return within(analysis, step.index, "index", analysis.number(step.index), 0, length - 1)
    last = length - step.length if step.length >= 0 else -1
    start = integer(analysis, step.start, analysis.number(step.start))
    return within(analysis, step, "slice", start, 0, last)


def nonzero(analysis: Analysis, node: tree.Expression, value: Scalar) -> Scalar:
    if value.nonzero:
        return value
    analysis.fail(node, "divisor", value, analysis.condition("and", value))
    return narrowed(value, value.lo, value.hi, nonzero=True) or Scalar(1, 1, value.scale, value.sources)


def static(analysis: Analysis, node: tree.Expression) -> Scalar:
    value = integer(analysis, node, analysis.number(node))
    if value.sources & INPUTS:
        analysis.fail(node, "static", value)
    return value


def small_enough(analysis: Analysis, node: tree.Expression, value: Scalar) -> Scalar:
    most = analysis.limits.bits
    if value.hi.bit_length() <= most and value.lo.bit_length() <= most and value.scale.bit_length() <= most + 1:
        return value
    analysis.fail(node, "size", value)
    return largest(analysis, value)


def largest(analysis: Analysis, value: Scalar) -> Scalar:
    """The value, cut down to the limit on bits."""
    top = (1 << analysis.limits.bits) - 1
    lo, hi = min(max(value.lo, -top), top), min(max(value.hi, -top), top)
    return Scalar(lo, hi, value.scale if value.scale <= 2 * top + 1 else top + 1, value.sources)


def fraction_within(
    analysis: Analysis, node: tree.Expression, value: Scalar, wanted: types.Number | types.Unbounded, subject: str
) -> Scalar:
    scale = allowed_scale(wanted, value.scale)
    if scale % value.scale:
        analysis.fail(node, "fraction", value, None, wanted, subject)
    return intervals.coarsened(value, scale)


def promise(analysis: Analysis, node: tree.Promise) -> Value:
    value = analysis.evaluate(node.value)
    if _fits(value, node.type):
        return value
    _report(analysis, node, value, node.type)
    fitted = values.twin(capped(value, node.type))
    fitted.term = value.term
    return fitted


def _fits(value: Value, type_: types.Type) -> bool:
    if isinstance(type_, types.Number):
        assert type(value) is Scalar
        if value.shown:
            shown = hiding.shown_scalar(value)
            return shown is None or _fits(shown, type_)
        factor, rest = divmod(type_.denominator, value.scale)
        return not rest and type_.lo <= value.lo * factor and value.hi * factor <= type_.hi
    match type_:
        case types.Domain():
            return bool(intervals.BINARY[type_.relation](values.scalar(value), intervals.point(type_.bound)).lo)
        case types.Unbounded():
            scale = values.scalar(value).scale
            return allowed_scale(type_, scale) == scale
        case types.Array():
            return not type_.length or _fits(values.row(value).hull, type_.element)
        case types.List():
            return _fits(values.parts(value)[1], type_.places)
        case types.Tuple() | types.Instance():
            return all(map(_fits, values.parts(value), shapes.parts_of(type_)))
    return True


def _report(analysis: Analysis, node: tree.Promise, value: Value, type_: types.Type) -> None:
    if _fits(value, type_):
        return
    if isinstance(type_, types.Array):
        index = analysis.free(Scalar(0, type_.length - 1))
        element = analysis.tag(values.row(value).hull, "select", value, index, detail=(None,))
        _report(analysis, node, element, type_.element)
    elif isinstance(type_, types.Optional | types.List) and not isinstance(type_, shapes.Sparse):
        _report_shown(analysis, node, value, type_)
    elif isinstance(type_, types.Tuple | types.Struct):
        for position, (part, wanted) in enumerate(zip(values.parts(value), shapes.parts_of(type_), strict=True)):
            _report(analysis, node, analysis.tag(part, "select", value, detail=(position,)), wanted)
    elif isinstance(type_, types.Domain):
        holds = analysis.condition(type_.relation, value, intervals.point(type_.bound))
        analysis.fail(node, "range", values.scalar(value), holds, type_, node.subject)
    else:
        assert isinstance(type_, types.Number | types.Unbounded)
        subject = node.subject if shapes.is_scalar(node.type) else f"a part of {node.subject}"
        number = values.twin(hiding.shown_scalar(values.scalar(value)) or values.scalar(value))
        number.term = value.term
        fraction_within(analysis, node, number, type_, subject)
        if isinstance(type_, types.Number) and not _fits(intervals.coarsened(number, type_.denominator), type_):
            analysis.fail(node, "range", number, between(analysis, number, type_), type_, subject)


def _report_shown(analysis: Analysis, node: tree.Promise, value: Value, type_: types.Optional | types.List) -> None:
    """Nothing is promised of a hidden place."""
    is_shown, inner = [analysis.tag(part, "select", value, detail=(k,)) for k, part in enumerate(values.parts(value))]
    outer = analysis.state.path
    if isinstance(type_, types.List):
        index = analysis.free(Scalar(0, type_.capacity - 1))
        analysis.assume(analysis.condition("<", index, is_shown))
        element = analysis.tag(values.row(inner).hull, "select", inner, index, detail=(None,))
        _report(analysis, node, element, type_.element)
    else:
        analysis.assume(is_shown)
        _report(analysis, node, inner, type_.value)
    analysis.state.path = outer


def capped(value: Value, type_: types.Type, may_hide: bool = False) -> Value:
    """The value, less whatever lies outside a type that it is known to fit. A hidden place may hold anything."""
    if isinstance(value, Parts):
        hides = [may_hide, True] if isinstance(type_, types.Optional | types.List) else [may_hide] * len(value.parts)
        return Parts(tuple(map(capped, value.parts, shapes.parts_of(type_), hides)))
    if isinstance(value, Row):
        element = shapes.element_of(type_)
        return value.changed(0, value.length, lambda each: capped(each, element, may_hide))
    if may_hide and not _fits(value, type_):
        shown = values.scalar(capped(values.bare(value.shown or value), type_))
        return Scalar(value.lo, value.hi, value.scale, value.sources, value.nonzero, shown)
    if _fits(value, type_):
        return value
    if isinstance(type_, types.Domain):
        inside = intervals.such_that(value, type_.relation, intervals.point(type_.bound))
        return inside or intervals.point(type_.bound + (-1 if type_.relation == "<" else 1))
    if isinstance(type_, types.Unbounded):
        return intervals.coarsened(value, allowed_scale(type_, value.scale))
    assert isinstance(type_, types.Number)
    return _clamped(value, type_)
