"""Makes an expression have a shape or meet a type: constants become `field`, and promises are marked."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from quatrain.check.reporting import Refused, excerpt, refusal
from quatrain.check.scope import Declared, Scope
from quatrain.check.storage import converted, revealed
from quatrain.diagnostics import Edit, Fix, Label
from quatrain.syntax.source import Span
from quatrain.typed import shapes, tree, walk
from quatrain.typed.exact import Exact, Fixed
from quatrain.types import Array, Enum, Field, Instance, List, Modular, Optional, Tuple, Type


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
    if not shapes.fits(node.shape, shape):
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
    if shape == shapes.NONE:
        fix = "`none` alone does not say what it may hold: give it a type, as in `let mut x: int? = none;`"
    elif shape == Array(shapes.NEVER, 0):
        fix = "`[]` alone is an empty array: give a list its type, as in `let mut l: [int; ..=8] = [];`"
    elif shape == shapes.NUMBER and re.fullmatch(r'"\d{4}-\d\d-\d\d"', node.span.text):
        fix = rewritten("a date is written `{}`", "date({})")
    elif isinstance(shape, Enum) and (name := node.span.text.strip('"')) in shape.variants and name != node.span.text:
        fix = f"a variant is written `{shape}::{name}`"
    elif shape == shapes.NUMBER and found == shapes.BOOL:
        fix = rewritten("a `bool` is not a number: `{}` gives 0 or 1", "int({})")
    elif shape == shapes.NUMBER and isinstance(found, Field):
        fix = rewritten("`{}` gives the representative from 0 up", "int({})")
    elif isinstance(shape, Field) and found == shapes.NUMBER:
        fix = rewritten("only a constant becomes a `field` by itself: write `{}`", "field({})")
    elif shape == shapes.NUMBER and isinstance(found, Enum | Modular):
        fix = rewritten("`{}` gives it as an integer from 0 up", "int({})")
    elif isinstance(shape, Modular) and found == shapes.NUMBER:
        fix = "only a constant becomes a `modular` by itself: with `type Fp = modular<…>;`, write `Fp(x)`"
    elif isinstance(found, Optional) and shapes.fits(found.value, shape):
        fix = f"say what stands for `none`: `{text} ?? …`"
    elif isinstance(found, List) and isinstance(shape, Array):
        fix = f"`pad({text}, …)` makes an array of a list"
    elif isinstance(shape, List) and isinstance(found, shapes.Sequence) and shapes.capacity_of(found) > shape.capacity:
        most = shape.capacity
        fix = f"`take({text}, {most})` drops the rest, and `checked([…; ..={most}], {text})` fails if there is more"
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
    if rebuilt := _inward(node, shape, lambda part, wanted: coerce(scope, part, shapes.shape_of(wanted), *labels)):
        rebuilt.shape = shape
        return rebuilt
    if shapes.fits(node.shape, shape):
        return converted(scope, node, shape)
    if not shapes.fits(node.shape, shape, to_field=True):
        raise mismatch(node, shape, *labels)
    if isinstance(shape, Optional) and not isinstance(node.shape, Optional):
        return converted(scope, _coerce(scope, node, shape.value, labels), shape)
    if isinstance(shape, List) and isinstance(node.shape, Array):
        return converted(scope, _coerce(scope, node, Array(shape.element, node.shape.length), labels), shape)
    if walk.free_reads(node):
        raise mismatch(node, shape, *labels)
    if isinstance(shape, Field):
        return to_field(scope, node)
    value = scope.evaluate(converted(scope, node, shape))
    if value is None:
        return tree.Invalid(node.span, shape)
    return tree.Constant(node.span, shape, _value_in_field(value, shape, node.span))


def to_field(scope: Scope, node: tree.Expression) -> tree.Expression:
    field = scope.checker.field
    if isinstance(node, tree.Constant):
        return tree.Constant(node.span, field, _value_in_field(node.value, field, node.span))
    return tree.Apply(node.span, field, "field", (node,))


def _value_in_field(value: Exact, shape: Type, span: Span) -> Exact:
    match shape:
        case Field() | Modular():
            if isinstance(value, Fixed):
                raise refusal("E0402", f"only an integer becomes a `{shape}`", span, "this has a fraction")
            return value % (shape.prime if isinstance(shape, Field) else shape.modulus or 1)
        case Array(element):
            return [_value_in_field(each, element, span) for each in value]
        case Tuple() | Instance():
            return [_value_in_field(*pair, span) for pair in zip(value, shapes.parts_of(shape), strict=True)]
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
        case tree.Record(), _ if shapes.are_alike(node.shape, type_):
            parts = [shapes.parts_of(type_)[position] for position in node.positions]
            return replace(node, parts=tuple([change(*pair) for pair in zip(node.parts, parts, strict=True)]))
        case _, Array(element, length) if shapes.fits(node.shape, Array(shapes.NEVER, length)):
            if isinstance(node, tree.Elements):
                return replace(node, elements=tuple([change(each, element) for each in node.elements]))
            if isinstance(node, tree.Repeat):
                return replace(node, element=change(node.element, element))
            if isinstance(node, tree.For):
                return replace(node, body=change(node.body, element))
    return None


def unify(
    scope: Scope, nodes: Sequence[tree.Expression], noun: str, *, dense: bool = False, ragged: Callable[[], bool] = bool
) -> tuple[list[tree.Expression], Type]:
    """Gives operands, arms or elements one shape.

    With `dense`, each list in it has its elements at its front. `ragged` says whether arrays may differ in length.
    """
    shape: Type = shapes.NEVER
    first = None
    for node in [node for node in nodes if not walk.always_exits(node)] or nodes[:1]:
        if node.shape is shapes.INVALID:
            continue
        shared = shapes.common(shape, node.shape, to_field=True)
        if shared is None and ragged():
            shared = shapes.common(shape, node.shape, to_field=True, ragged=True)
        if shared is None:
            assert first
            label = Label(_result(first).span, f"this {noun} is {shapes.describe(shape)}")
            raise mismatch(_result(node), shape, label)
        shape, first = shared, first if first and first.shape is not shapes.NEVER else node
    if shape is shapes.NEVER:
        valid(*nodes)
    shape = shapes.dense(shape) if dense else shape
    return [coerce(scope, node, shape) for node in nodes], shape


def _result(node: tree.Expression) -> tree.Expression:
    while isinstance(node, tree.Block) and node.shape != shapes.UNIT:
        node = node.value
    return node


def meet(scope: Scope, node: tree.Expression, declared: Declared) -> tree.Expression:
    """The value where it meets a declared type."""
    labels = [Label(declared.span, "declared here")] if declared.span else []
    shape = shapes.shape_of(declared.type)
    if isinstance(declared.type, List) and isinstance(node, tree.Elements) and shapes.fits(node.shape, shape):
        # An error then stands at its element.
        node = meet(
            scope, node, replace(declared, type=Array(declared.type.element, len(node.elements)), is_revealed=False)
        )
    # A sorted list is masked by the flags that the loops over it read, so that two masks can be one.
    stored = shapes.adapted(declared.type, node.shape, keeps_gaps=False) if declared.is_revealed else declared.type
    node = promise(coerce(scope, node, shapes.shape_of(stored), *labels), replace(declared, type=stored))
    return revealed(node, declared.type) if declared.is_revealed and not walk.always_exits(node) else node


def promise(node: tree.Expression, declared: Declared) -> tree.Expression:
    """Marks each piece apart, so that an error stands at the piece, and Z3 sees the conditions around it."""
    if not shapes.promises_anything(declared.type) or walk.always_exits(node) or node.shape is shapes.INVALID:
        return node
    inner = _inward(node, declared.type, lambda part, type_: promise(part, replace(declared, type=type_)))
    return inner or tree.Promise(node.span, node.shape, node, declared.type, declared.subject, declared.span)


def sequence_shape(node: tree.Expression) -> shapes.Sequence:
    valid(node)
    if not isinstance(node.shape, shapes.Sequence):
        fix = None
        if shapes.parts_of(node.shape) and shapes.is_tuple(node.shape):
            fix = "a tuple's parts are `.0`, `.1` and so on"
        elif isinstance(shapes.contents_of(node.shape), shapes.Sequence):
            fix = f"say what stands for `none`: `{excerpt(node.span)} ?? []`"
        raise refusal("E0201", f"expected an array, found {shapes.describe(node.shape)}", node.span, "", fix)
    return node.shape
