"""Indexing a list, and the built-in functions that take or give one."""

from __future__ import annotations

import functools

from quatrain import types
from quatrain.check.building import Code, again, is_place, shown
from quatrain.check.coercion import coerce, promise, require, sequence_shape, unify
from quatrain.check.reporting import excerpt
from quatrain.check.scope import Declared, Scope
from quatrain.check.storage import (
    Rows,
    at_position,
    converted,
    dense_list,
    packed,
    packed_places,
    piecewise,
    sparse_list,
)
from quatrain.syntax.source import Span
from quatrain.typed import shapes, tree, walk
from quatrain.typed.shapes import NUMBER, UNKNOWN_LENGTH

_ANY_SIZE = 1 << 4097


def _rows(code: Code, node: tree.Expression, later: tree.Expression | None = None) -> Rows:
    """A place stays one, so that what conditions have shown of its length still counts."""
    sequence_shape(node)
    return Rows(node if is_place(node) and not (later and walk.effects(later).writes) else code.hold(node))


def _within(rows: Rows, start: tree.Expression, count: int) -> tree.Expression:
    """`start`, once `count` elements from there are proved to be present."""
    code = Code(start.span)
    text, length = excerpt(start.span), f"len({excerpt(rows.held.span)})"
    test = f"{text} < {length}" if count == 1 else f"{text} + {count} <= {length}"
    advice = f"guard it with `if {test}`, or let the run fail with `assert {test};`"
    start = start if is_place(start) else code.hold(start)
    problem = tree.Problem("E0403", "this may lie past the list's length", advice)
    code.promise(code.apply("-", rows.length(code), start), count, problem, _ANY_SIZE)
    return code.giving(start)


def element(scope: Scope, span: Span, base: tree.Expression, index: tree.Expression) -> tree.Expression:
    code = Code(span)
    if isinstance(base, tree.Read) and isinstance(index, tree.Read):
        key, shape = (base.variable, index.variable), sequence_shape(base).element
        if key in scope.elements:
            variable = scope.elements[key] or tree.Variable("_", span, shape, shape, False, elements_of=base.variable)
            scope.elements[key] = variable
            return tree.Read(span, shape, variable)
    rows = _rows(code, base, index)
    return code.giving(shown(at_position(scope, code, rows, _within(rows, index, 1))))


def sliced(scope: Scope, span: Span, base: tree.Expression, start: tree.Expression, length: int) -> tree.Expression:
    code = Code(span)
    rows = _rows(code, base, start)
    places, shape = packed_places(scope, code, rows), types.Array(rows.shape.element, max(length, 0))
    return code.giving(shown(tree.Slice(span, shape, again(places), _within(rows, start, length), length)))


def filled(span: Span, node: tree.Expression, neutral: int) -> tree.Expression:
    """An array for `sum`, `any` or `all`, with a value that changes nothing in each hidden place."""
    if not isinstance(node.shape, types.List):
        return node
    code = Code(span)
    return code.giving(
        Rows(code.hold(node)).filled(code, lambda each: each, tree.Constant(span, node.shape.element, neutral))
    )


def filled_for_extreme(scope: Scope, span: Span, name: str, node: tree.Expression) -> tree.Expression:
    """An array for `min` or `max`, with a value that cannot win in each hidden place."""
    code = Code(span)
    rows, test = _rows(code, node), f"len({excerpt(node.span)}) > 0"
    advice = f"guard it with `if {test}`, or let the run fail with `assert {test};`"
    code.promise(
        rows.length(code), 1, tree.Problem("E0403", f"`{name}` needs an element, but the list may be empty", advice)
    )
    rows = Rows(code.hold(rows.held if rows.capacity else converted(scope, rows.held, types.List.of(NUMBER, 1))))
    bound = "at_least" if name == "min" else "at_most"
    one = code.hold(code.apply(bound, scope.library(span, "some_element", rows.flags(code), rows.places(code))))
    # The range of each use may be narrower than the variable's, so each takes its own end.
    return code.giving(rows.filled(code, lambda each: each, code.apply(bound, one)))


def reverse(span: Span, node: tree.Expression) -> tree.Expression:
    code = Code(span)
    rows = Rows(code.hold(node))
    return code.giving(sparse_list(code, code.apply("reverse", rows.slots(code)), rows.length(code)))


def concat(scope: Scope, span: Span, nodes: list[tree.Expression], element: types.Type) -> tree.Expression:
    code, parts = Code(span), []
    for node in nodes:
        own = sequence_shape(node)
        parts.append(
            Rows(code.hold(coerce(scope, node, shapes.sequence(shapes.form_of(own), element, shapes.capacity_of(own)))))
        )
    length = functools.reduce(functools.partial(code.apply, "+"), [rows.length(code) for rows in parts])
    if all(isinstance(rows.shape, types.Array) for rows in parts[:-1]) and not shapes.has_gaps(parts[-1].shape):
        return code.giving(dense_list(code, length, code.joined([rows.places(code) for rows in parts])))
    return code.giving(sparse_list(code, code.joined([rows.slots(code) for rows in parts]), length))


def flatten(span: Span, node: tree.Expression) -> tree.Expression:
    code = Code(span)
    if (element := sequence_shape(node).element) is shapes.NEVER:
        return node
    inner = sequence_shape(tree.Invalid(node.span, element))
    outer, width = Rows(code.hold(node)), shapes.capacity_of(inner)
    count = UNKNOWN_LENGTH if UNKNOWN_LENGTH in (outer.capacity, width) else outer.capacity * width
    is_array = shapes.form_of(outer.shape, inner) is types.Array

    def place(at: Code, k: tree.Expression) -> tree.Expression:
        i, j = [at.variable(at.apply(operator, k, at.number(max(width, 1)))) for operator in "/%"]
        row = Rows(outer.stored(at, i))
        if is_array:
            return row.stored(at, j)
        is_present = at.apply("&", outer.is_present(at, i), row.is_present(at, j))
        return at.record(types.Optional.of(inner.element), is_present, row.stored(at, j))

    places = code.array(count, place)
    return code.giving(places if is_array else sparse_list(code, places))


def cut(scope: Scope, span: Span, name: str, node: tree.Expression, count: tree.Expression) -> tree.Expression:
    """`take` or `skip`."""
    code, count = Code(span), require(count, NUMBER)
    shape = sequence_shape(node)
    is_constant = not walk.free_reads(count) and not walk.effects(count).exits
    known = scope.evaluate(count) if is_constant else None
    if is_constant and (known is None or shapes.capacity_of(shape) == UNKNOWN_LENGTH):
        result = types.List.of(shape.element, UNKNOWN_LENGTH)
        return tree.Block(span, result, (node, count), tree.Invalid(span, result))
    rows = packed(scope, code, Rows(code.hold(node)))
    problem = tree.Problem(
        "E0406", f"`{name}` takes no negative count, but this may be one", "clamp it with `max(…, 0)`"
    )
    count = promise(count, Declared(types.Unbounded(), "the count"))
    count = code.hold(tree.Promise(count.span, NUMBER, count, types.Number(0, _ANY_SIZE), "the count", None, problem))
    edge = min(known, rows.capacity) if type(known) is int and known >= 0 else None
    if name == "take":
        places = rows.places(code) if edge is None else code.slice(rows.places(code), 0, edge)
        return code.giving(dense_list(code, code.apply("min", rows.length(code), count), places))
    length = code.apply("max", code.apply("-", rows.length(code), count), code.number(0))
    if edge is not None:
        return code.giving(dense_list(code, length, code.slice(rows.places(code), edge, rows.capacity - edge)))

    def slot(at: Code, k: tree.Expression) -> tree.Expression:
        is_present = at.apply("&", at.apply(">=", k, count), rows.is_present(at, k))
        return at.record(types.Optional.of(shape.element), is_present, rows.stored(at, k))

    return code.giving(sparse_list(code, code.array(rows.capacity, slot), length))


def pad(scope: Scope, span: Span, node: tree.Expression, filler: tree.Expression) -> tree.Expression:
    code, shape = Code(span), sequence_shape(node)
    (_, filler), element = unify(scope, [tree.Invalid(node.span, shape.element), filler], "list's element")
    rows = Rows(code.hold(coerce(scope, node, types.List.of(element, shapes.capacity_of(shape)))))
    return code.giving(rows.filled(code, lambda each: each, code.hold(filler)))


def checked(scope: Scope, span: Span, node: tree.Expression, type_: types.Type) -> tree.Expression:
    """The value with a type's capacities and ranges. The run fails if it lies outside them."""
    code, shape = Code(span), shapes.shape_of(type_)
    if isinstance(type_, types.List):
        rows = packed(scope, code, Rows(code.hold(_shaped(node, type_))))
        length = rows.length(code)
        if UNKNOWN_LENGTH in (rows.capacity, type_.capacity):
            return code.giving(tree.Invalid(span, shape))
        if type_.capacity < rows.capacity:
            length = code.variable(length)
            fits = code.apply("<=", length, code.number(type_.capacity))
            code.statements.append(tree.Assert(span, shapes.UNIT, fits, f"the list is longer than {type_.capacity}"))
        kept = code.slice(rows.places(code), 0, min(rows.capacity, type_.capacity))
        rows, inner = Rows(code.hold(dense_list(code, length, kept))), type_.element
        places = rows.filled(code, lambda each: checked(scope, span, each, inner), code.hidden(shapes.shape_of(inner)))
        return converted(scope, code.giving(dense_list(code, length, places)), shape)
    if isinstance(type_, types.Optional) and isinstance(node.shape, types.Optional) and node.shape != shapes.NONE:
        held = code.hold(node)
        value = code.some(checked(scope, span, shown(code.part(held, 1)), type_.value))
        return code.giving(code.choose(code.part(held, 0), value, code.none(shapes.shape_of(type_.value))))
    if isinstance(type_, types.Optional) and node.shape != shapes.NONE:
        return code.some(checked(scope, span, node, type_.value))
    are_arrays = isinstance(type_, types.Array) and isinstance(node.shape, types.Array)
    if are_arrays or shapes.are_alike(node.shape, type_):
        node = code.giving(piecewise(code, code.hold(node), type_, functools.partial(checked, scope, span)))
    node = coerce(scope, node, shape)
    if isinstance(type_, types.Number) and shape == NUMBER:
        return tree.Apply(span, NUMBER, "checked", (node,), type_)
    if isinstance(type_, types.Unbounded) and shapes.promises_anything(type_):
        return tree.Promise(node.span, NUMBER, node, type_, "the argument of `checked`", None)
    return node


def _shaped(node: tree.Expression, type_: types.List) -> tree.Expression:
    """Gives `[]` the elements of the type."""
    if sequence_shape(node).element is not shapes.NEVER:
        return node
    empty = tree.Elements(node.span, types.Array(shapes.shape_of(type_.element), 0), ())
    return tree.Block(node.span, empty.shape, (node,), empty)
