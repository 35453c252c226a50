"""What is known of a list's elements and an optional's value, apart from what stands in their hidden places."""

from __future__ import annotations

from quatrain import types
from quatrain.check.ranges import intervals, values
from quatrain.check.ranges.state import Unreachable
from quatrain.check.ranges.values import NEVER_SHOWN, Parts, Row, Scalar, Value
from quatrain.typed import shapes


def shown_scalar(a: Scalar) -> Scalar | None:
    """None if it is always hidden."""
    if not a.shown:
        return a
    return None if a.shown is NEVER_SHOWN else intervals.meet(values.bare(a), a.shown)


def shown(value: Value, shape: types.Type) -> Value:
    """The value of a place that is known not to be hidden. Its own hidden places stay so."""
    if isinstance(value, Scalar):
        if (known := shown_scalar(value)) is None:
            raise Unreachable
        return known
    if isinstance(value, Row):
        return value.changed(0, value.length, lambda each: shown(each, shapes.element_of(shape)))
    if isinstance(shape, types.Optional | types.List) and not isinstance(shape, shapes.Sparse):
        return Parts((shown(value.parts[0], shape.parts[0]), value.parts[1]))
    return Parts(tuple(map(shown, value.parts, shapes.parts_of(shape))))


def both(a: Scalar, b: Scalar) -> Scalar:
    """What is left of `a` if `b` holds of the same value."""
    whole = intervals.meet(a, b) or a
    if not a.shown and not b.shown:
        return whole
    first, second = shown_scalar(a), shown_scalar(b)
    known = (first and second and intervals.meet(first, second)) or NEVER_SHOWN
    return Scalar(whole.lo, whole.hi, whole.scale, whole.sources, whole.nonzero, known)


def kept(whole: Value, narrowed: Value) -> Value:
    """An element that a filter leaves in place. `narrowed` is that element wherever the filter keeps it."""

    def where_kept(a: Scalar, b: Scalar) -> Scalar:
        return Scalar(a.lo, a.hi, a.scale, a.sources, a.nonzero, b.shown or b)

    return values.combined(where_kept, whole, narrowed)
