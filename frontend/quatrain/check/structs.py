"""Building a struct, and reading the parts of structs and tuples."""

from __future__ import annotations

from quatrain import types
from quatrain.check import declared, ragged
from quatrain.check.building import step_into
from quatrain.check.coercion import meet, valid
from quatrain.check.generics import Inference
from quatrain.check.modules import declared_twice
from quatrain.check.reporting import Refused, excerpt, refusal
from quatrain.check.scope import Declared, Global, Scope, TypeParameter
from quatrain.syntax import tree as syntax
from quatrain.typed import shapes, tree


def build(
    scope: Scope, node: syntax.Expression, name: syntax.Name, fields: tuple[syntax.FieldValue, ...]
) -> tree.Expression:
    if (written := scope.module.find(name)) and isinstance(written[1], syntax.Struct):
        listed = {each.name.text for each in written[1].fields if ragged.has_list(written[0], each.type)}
        for field in fields:
            ragged.allow(scope, field.value, field.name.text in listed)
    values = [scope.expression(field.value) for field in fields]
    found = scope.find(name)
    if isinstance(found, Global) and isinstance(found.item, syntax.Struct) and found.item.generics:
        struct = _inferred(
            scope, node, found, found.item, {f.name.text: v for f, v in zip(fields, values, strict=True)}
        )
    else:
        struct = declared.named(scope, name)
    if not isinstance(struct, types.Struct) or (name.name in scope.locals and struct.name.startswith("<")):
        raise refusal("E0106", f"`{name.name}` is not a struct", name.span)
    names = [each for each, _ in struct.fields]
    given: dict[str, syntax.Identifier] = {}
    parts = []
    for field, value in zip(fields, values, strict=True):
        text = field.name.text
        if text in given:
            raise Refused(declared_twice(field.name, given[text].span, "field"))
        given[text] = field.name
        type_ = struct.fields[_field_position(scope, struct, field.name)][1]
        parts.append(meet(scope, value, Declared(type_, f"the field `{text}`")))
    _require_all(node, str(struct), names, given)
    return tree.Record(node.span, shapes.shape_of(struct), tuple(parts), tuple([names.index(each) for each in given]))


def _require_all(
    node: syntax.Expression,
    struct: str,
    names: list[str],
    given: dict[str, syntax.Identifier] | dict[str, tree.Expression],
) -> None:
    if missing := ", ".join(f"`{each}`" for each in names if each not in given):
        raise refusal("E0204", f"`{struct}` is built without {missing}", node.span, "", "give every field a value")


def _inferred(
    scope: Scope, node: syntax.Expression, found: Global, item: syntax.Struct, values: dict[str, tree.Expression]
) -> types.Type:
    valid(*values.values())
    _require_all(node, item.name.text, [field.name.text for field in item.fields], values)
    inference = Inference(found.module, item.generics, is_ragged=ragged.is_allowed(scope, node))
    for field in item.fields:
        inference.learn(field.type, values[field.name.text].shape)
    for field in item.fields:
        inference.require_learnt(field.type, values[field.name.text])
    if not inference.is_complete:
        fix = f"name the type first, as in `type Mine = {item.name.text}<…>;`, and build a `Mine`"
        raise refusal(
            "E0205", f"the arguments of `{item.name.text}` cannot be inferred from its fields", node.span, "", fix
        )
    arguments = [
        shapes.dense(each.shape) if isinstance(each, TypeParameter) else each.value for each in inference.found.values()
    ]
    return scope.checker.instance(found.module, item, tuple(arguments), node.span)


def _field_position(scope: Scope, struct: types.Struct, name: syntax.Identifier) -> int:
    names = [each for each, _ in struct.fields]
    if name.text not in names:
        listed = f"it has {', '.join(f'`{each}`' for each in names)}" if 0 < len(names) <= 20 else None
        fix = scope.checker.speller.did_you_mean(name.text, names, name.span) or listed
        raise refusal("E0204", f"{shapes.describe(struct)} has no field `{name.text}`", name.span, "", fix)
    return names.index(name.text)


def part(scope: Scope, node: syntax.Member | syntax.Part, base: tree.Expression) -> tree.Expression:
    valid(base)
    if isinstance(node, syntax.Member) and isinstance(base.shape, types.Struct):
        position = _field_position(scope, base.shape, node.name)
    elif (
        isinstance(node, syntax.Part)
        and shapes.is_tuple(base.shape)
        and node.position < len(shapes.parts_of(base.shape))
    ):
        position = node.position
    else:
        wanted = f"field `{node.name.text}`" if isinstance(node, syntax.Member) else f"part {node.position}"
        fix = None
        if isinstance(base.shape, shapes.Sequence) and wanted in ("field `len`", "field `length`"):
            fix = f"write `len({excerpt(base.span)})`"
        elif isinstance(base.shape, types.Optional):
            fix = f"say what stands for `none`: `({excerpt(base.span)} ?? …)`"
        raise refusal("E0204", f"{shapes.describe(base.shape)} has no {wanted}", node.span, "", fix)
    shape = shapes.shape_of(shapes.parts_of(base.shape)[position])
    if shape is shapes.INVALID:
        raise Refused
    return step_into(base, lambda inner: tree.Part(node.span, shape, inner, position))
