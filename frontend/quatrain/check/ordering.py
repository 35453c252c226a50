"""Equality and order of values that are more than a number. What stands in a hidden place never counts."""

from __future__ import annotations

from quatrain import types
from quatrain.check.building import Code, shown
from quatrain.check.coercion import unify
from quatrain.check.reporting import refusal
from quatrain.check.scope import Scope
from quatrain.check.storage import Rows
from quatrain.syntax.source import Span
from quatrain.typed import shapes, tree, walk
from quatrain.typed.shapes import BOOL, NUMBER


def compare(scope: Scope, span: Span, operator: str, left: tree.Expression, right: tree.Expression) -> tree.Expression:
    code, is_equality = Code(span), operator in ("==", "!=")
    for tested, other in ((left, right), (right, left)) if is_equality else ():
        if other.shape == shapes.NONE and isinstance(other, tree.Constant) and isinstance(tested.shape, types.Optional):
            return code.part(tested, 0) if operator == "!=" else code.apply("!", code.part(tested, 0))
    (first, second), shape = unify(
        scope,
        [left, right],
        "side",
        dense=True,
        ragged=lambda: not is_equality or any(map(walk.is_string, (left, right))),
    )
    if not is_equality and (unordered := _unordered_part(shape)):
        raise refusal(
            "E0203", f"{shapes.describe(unordered)} has no order", span, "", "`int(x)` gives its representative"
        )
    if isinstance(shape, types.Enum) or (is_equality and not shapes.has_hidden_places(shape)):
        return tree.Apply(span, BOOL, operator, (first, second))
    a, b = code.hold(first), code.hold(second)
    # Past the lesser capacity, only the lengths can differ.
    capacities = [shapes.capacity_of(each.shape) for each in (left, right) if isinstance(each.shape, shapes.Sequence)]
    places = min(capacities, default=None)
    if is_equality:
        value = _equal(code, a, b, places)
        value = value if operator == "==" else code.apply("!", value)
    else:
        value = _precedes(code, *((a, b) if "<" in operator else (b, a)), code.truth("=" in operator), places)
    result = code.giving(value)
    scope.compared[result] = a, b
    return result


def _unordered_part(shape: types.Type) -> types.Type | None:
    if isinstance(shape, types.Field | types.Modular):
        return shape
    parts = (shape.element,) if isinstance(shape, types.Array) else shapes.parts_of(shape)
    return next(filter(None, map(_unordered_part, parts)), None)


def _equal(code: Code, a: tree.Expression, b: tree.Expression, places: int | None = None) -> tree.Expression:
    if not shapes.has_hidden_places(a.shape):
        return code.apply("==", a, b)
    if isinstance(a.shape, shapes.Sequence):
        first, second = Rows(a), Rows(b)

        def agrees(at: Code, k: tree.Expression) -> tree.Expression:
            same = _equal(at, first.stored(at, k), second.stored(at, k))
            return at.apply("|", at.apply("!", first.is_present(at, k)), same)

        every = code.apply("all", code.array(first.capacity if places is None else places, agrees), shape=BOOL)
        return code.apply("&", code.apply("==", first.length(code), second.length(code)), every)
    same, *others = [_equal(code, code.part(a, k), code.part(b, k)) for k in range(len(shapes.parts_of(a.shape)))]
    if isinstance(a.shape, types.Optional):
        others = [code.apply("|", code.apply("!", code.part(a, 0)), *others)]
    for other in others:
        same = code.apply("&", same, other)
    return same


def _precedes(
    code: Code, a: tree.Expression, b: tree.Expression, on_tie: tree.Expression, places: int | None = None
) -> tree.Expression:
    """Whether `a` is less than `b`, and `on_tie` if they are equal. Later parts are compared first."""
    shape = a.shape
    if shapes.is_scalar(shape):
        if shape == BOOL:
            a, b = code.apply("int", a, shape=NUMBER), code.apply("int", b, shape=NUMBER)
        if isinstance(on_tie, tree.Constant):
            return code.apply("<=" if on_tie.value else "<", a, b)
        return code.apply("precedes", a, b, on_tie, shape=BOOL)
    if isinstance(shape, shapes.Sequence):
        return _sequence_precedes(code, Rows(a), Rows(b), on_tie, places)
    if isinstance(shape, types.Optional):
        on_tie = code.hold(on_tie)
        by_value = code.hold(_precedes(code, code.part(a, 1), code.part(b, 1), on_tie))
        return _precedes(code, code.part(a, 0), code.part(b, 0), code.choose(code.part(a, 0), by_value, on_tie))
    for k in reversed(range(len(shapes.parts_of(shape)))):
        on_tie = code.hold(_precedes(code, code.part(a, k), code.part(b, k), on_tie))
    return on_tie


def _sequence_precedes(code: Code, a: Rows, b: Rows, on_tie: tree.Expression, places: int | None) -> tree.Expression:
    is_list, count = isinstance(a.shape, types.List), a.capacity if places is None else places
    so_far = code.variable(_precedes(code, a.length(code), b.length(code), on_tie) if is_list else on_tie, mutable=True)
    shared = code.hold(code.apply("min", a.length(code), b.length(code))) if is_list else None

    def step(at: Code, k: tree.Expression) -> tree.Expression:
        position = at.variable(at.apply("-", at.number(count - 1), k))
        decided = at.variable(_precedes(at, a.stored(at, position), b.stored(at, position), so_far))
        return at.assign(so_far, at.choose(at.apply("<", position, shared), decided, so_far) if shared else decided)

    code.statements.append(code.loop(count, step))
    return code.variable(so_far)


def otherwise(scope: Scope, span: Span, left: tree.Expression, right: tree.Expression) -> tree.Expression:
    """`left ?? right`."""
    if not isinstance(left.shape, types.Optional):
        message = f"`??` takes an optional on its left, not {shapes.describe(left.shape)}"
        raise refusal("E0203", message, left.span, "this is never `none`")
    code = Code(span)
    held = code.hold(left)
    if left.shape == shapes.NONE:
        return code.giving(right)
    (value, right), shape = unify(scope, [shown(Code(left.span).part(held, 1)), right], "side")
    return code.giving(tree.If(span, shape, code.part(held, 0), value, right))
