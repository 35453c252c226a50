"""Makes an expression have a shape or meet a type: constants become `field`, and promises are marked."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from quatrain.check.reporting import Refused, excerpt, refusal
from quatrain.check.scope import Declared, Scope
from quatrain.diagnostics import Edit, Fix, Label
from quatrain.syntax.source import Span
from quatrain.typed import shapes, tree, walk
from quatrain.typed.exact import Exact, Fixed
from quatrain.types import Array, Field, Tuple, Type


def unit(span: Span) -> tree.Expression:
    return tree.Record(span, shapes.UNIT, (), ())


def valid(*nodes: tree.Expression) -> None:
    """Gives up quietly on an operand that has an error."""
    if any(node.shape is shapes.INVALID for node in nodes):
        raise Refused


def require(node: tree.Expression, shape: Type, *labels: Label) -> tree.Expression:
    valid(node)
    if walk.always_exits(node):
        return _never(node, shape)
    if not shapes.common(node.shape, shape):
        raise mismatch(node, shape, *labels)
    return node


def _never(node: tree.Expression, shape: Type) -> tree.Expression:
    """An expression that always exits, under a shape that its user can work with."""
    return tree.Block(node.span, shape, (node,), tree.Record(node.span, shapes.NEVER, (), ()))


def dropped_bool(node: tree.Expression) -> Refused:
    form = "assert {}" if node.shape == shapes.BOOL else "assert all({})"
    advice = f"write `{form.format(excerpt(node.span))};`, or drop it on purpose with `let _ = …;`"
    subject = "this `bool`" if node.shape == shapes.BOOL else "this array of `bool`s"
    return refusal("E0206", f"{subject} is never used, so it checks nothing", node.span, "", advice)


def mismatch(node: tree.Expression, shape: Type, *labels: Label) -> Refused:
    found, text = node.shape, excerpt(node.span)
    if shape == shapes.UNIT and shapes.is_of_bools(found):
        return dropped_bool(node)

    def rewritten(advice: str, form: str) -> Fix:
        return Fix(advice.format(form.format(text)), (Edit(node.span, form.format(node.span.text)),))

    fix: Fix | str | None = None
    if shape == shapes.NUMBER and found == shapes.BOOL:
        fix = rewritten("a `bool` is not a number: `{}` gives 0 or 1", "int({})")
    elif shape == shapes.NUMBER and isinstance(found, Field):
        fix = rewritten("`{}` gives the representative from 0 up", "int({})")
    elif isinstance(shape, Field) and found == shapes.NUMBER:
        fix = rewritten("only a constant becomes a `field` by itself: write `{}`", "field({})")
    elif shape == shapes.BOOL and found == shapes.NUMBER:
        fix = rewritten("a number is not a `bool`: compare it, as in `{}`", "{} != 0")
    elif shape == shapes.UNIT:
        fix = "end it with `;` to drop the value"
    elif found == shapes.UNIT:
        fix = "a block's value is its last expression, with no `;`, and an `if` has one only with an `else`"
    message = f"expected {shapes.describe(shape)}, found {shapes.describe(found)}"
    return refusal("E0201", message, node.span, f"this is {shapes.describe(found)}", fix, *labels)


def coerce(scope: Scope, node: tree.Expression, shape: Type, *labels: Label) -> tree.Expression:
    """Gives the node the shape, or reports why not."""
    try:
        return _coerce(scope, node, shape, labels)
    except Refused as refused:
        scope.report(refused)
        return tree.Invalid(node.span, shape, walk.mentioned(node))


def _coerce(scope: Scope, node: tree.Expression, shape: Type, labels: tuple[Label, ...]) -> tree.Expression:
    if node.shape is shapes.INVALID and not isinstance(node, tree.Block):
        raise Refused
    if shape is shapes.INVALID or node.shape == shape:
        return node
    if walk.always_exits(node):
        return _never(node, shape)
    if rebuilt := _inward(node, shape, lambda part, wanted: coerce(scope, part, wanted, *labels)):
        rebuilt.shape = shape
        return rebuilt
    if shapes.common(node.shape, shape):
        return _with_empty_arrays_shaped(node, shape)
    shared = shapes.common(node.shape, shape, to_field=True)
    if shared and shapes.common(shared, shape) and not walk.free_reads(node):
        if isinstance(shape, Field):
            return to_field(scope, node)
        value = scope.evaluate(node)
        if value is None:
            return tree.Invalid(node.span, shape)
        return tree.Constant(node.span, shape, _value_in_field(value, shape, node.span))
    raise mismatch(node, shape, *labels)


def _with_empty_arrays_shaped(node: tree.Expression, shape: Type) -> tree.Expression:
    """Rebuilds a value that holds `[]`, so that every later phase sees the leaves of the shape it is used at."""
    if shapes.leaf_count(node.shape) == shapes.leaf_count(shape):
        return node
    held = tree.Variable("_", node.span, node.shape, node.shape, mutable=False)
    read = tree.Read(node.span, node.shape, held)
    value: tree.Expression
    if isinstance(shape, Array) and shape.length == 0:
        value = tree.Elements(node.span, shape, ())
    elif isinstance(shape, Array):
        inner = shapes.element_of(node.shape)
        each = tree.Variable("_", node.span, inner, inner, mutable=False)
        element = _with_empty_arrays_shaped(tree.Read(node.span, inner, each), shape.element)
        value = tree.For(node.span, shape, each, read, element, collects=True)
    else:
        pairs = enumerate(zip(shapes.parts_of(node.shape), shapes.parts_of(shape), strict=False))
        parts = [_with_empty_arrays_shaped(tree.Part(node.span, own, read, k), wanted) for k, (own, wanted) in pairs]
        value = tree.Record(node.span, shape, tuple(parts), tuple(range(len(parts))))
    return tree.Block(node.span, shape, (tree.Let(node.span, shapes.UNIT, held, node),), value)


def to_field(scope: Scope, node: tree.Expression) -> tree.Expression:
    field = scope.checker.field
    if isinstance(node, tree.Constant):
        return tree.Constant(node.span, field, _value_in_field(node.value, field, node.span))
    return tree.Apply(node.span, field, "field", (node,))


def _value_in_field(value: Exact, shape: Type, span: Span) -> Exact:
    match shape:
        case Field(prime):
            if isinstance(value, Fixed):
                raise refusal("E0402", "only an integer becomes a `field`", span, "this has a fraction")
            return value % prime
        case Array(element):
            return [_value_in_field(each, element, span) for each in value]
        case Tuple(parts):
            return [_value_in_field(each, part, span) for each, part in zip(value, parts, strict=True)]
    return value


def _inward(
    node: tree.Expression, type_: Type, change: Callable[[tree.Expression, Type], tree.Expression]
) -> tree.Expression | None:
    """A copy with `change` applied to each piece that the value is made of, if the node shows those pieces."""
    match node, type_:
        case tree.Block(), _ if node.shape != shapes.UNIT or not node.statements:
            return replace(node, value=change(node.value, type_))
        case tree.If(), _ if node.shape != shapes.UNIT:
            return replace(node, then=change(node.then, type_), otherwise=change(node.otherwise, type_))
        case tree.Record(shape=Tuple()), Tuple(parts) if len(parts) == len(node.parts):
            return replace(node, parts=tuple([change(*pair) for pair in zip(node.parts, parts, strict=True)]))
        case _, Array(element, length) if shapes.common(node.shape, Array(shapes.NEVER, length)):
            if isinstance(node, tree.Elements):
                return replace(node, elements=tuple([change(each, element) for each in node.elements]))
            if isinstance(node, tree.Repeat):
                return replace(node, element=change(node.element, element))
            if isinstance(node, tree.For):
                return replace(node, body=change(node.body, element))
    return None


def unify(scope: Scope, nodes: Sequence[tree.Expression], noun: str) -> tuple[list[tree.Expression], Type]:
    """Gives operands, arms or elements one shape."""
    shape: Type = shapes.NEVER
    first = None
    for node in [node for node in nodes if not walk.always_exits(node)] or nodes[:1]:
        if node.shape is shapes.INVALID:
            continue
        shared = shapes.common(shape, node.shape, to_field=True)
        if shared is None:
            assert first
            label = Label(_result(first).span, f"this {noun} is {shapes.describe(shape)}")
            raise mismatch(_result(node), shape, label)
        shape, first = shared, first if first and first.shape is not shapes.NEVER else node
    if shape is shapes.NEVER:
        valid(*nodes)
    return [coerce(scope, node, shape) for node in nodes], shape


def _result(node: tree.Expression) -> tree.Expression:
    while isinstance(node, tree.Block) and node.shape != shapes.UNIT:
        node = node.value
    return node


def meet(scope: Scope, node: tree.Expression, declared: Declared) -> tree.Expression:
    """The value where it meets a declared type."""
    labels = [Label(declared.span, "declared here")] if declared.span else []
    return promise(coerce(scope, node, shapes.shape_of(declared.type), *labels), declared)


def promise(node: tree.Expression, declared: Declared) -> tree.Expression:
    """Marks each piece apart, so that an error stands at the piece, and Z3 sees the conditions around it."""
    if not shapes.promises_anything(declared.type) or walk.always_exits(node) or node.shape is shapes.INVALID:
        return node
    inner = _inward(node, declared.type, lambda part, type_: promise(part, replace(declared, type=type_)))
    return inner or tree.Promise(node.span, node.shape, node, declared.type, declared.subject, declared.span)


def array_shape(node: tree.Expression) -> Array:
    valid(node)
    if not isinstance(node.shape, Array):
        fix = (
            "a tuple's parts are `.0`, `.1` and so on"
            if shapes.parts_of(node.shape) and isinstance(node.shape, Tuple)
            else None
        )
        raise refusal("E0201", f"expected an array, found {shapes.describe(node.shape)}", node.span, "", fix)
    return node.shape
