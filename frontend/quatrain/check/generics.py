"""Infers the generic arguments of a function or a struct from the shapes of the values that it is given."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from quatrain import types
from quatrain.check.modules import Module
from quatrain.check.reporting import refusal
from quatrain.check.scope import Generic, Size, TypeParameter
from quatrain.check.syntax_walk import descendants
from quatrain.diagnostics import Label
from quatrain.syntax import tree as syntax
from quatrain.typed import shapes, tree

_DEEPEST_STRUCT = 64


def _capacity(shape: shapes.Sequence | None, is_list: bool) -> Size:
    length = shapes.capacity_of(shape) if shape else None
    return Size(None if length == shapes.UNKNOWN_LENGTH else length, is_capacity=is_list)


def _lone_name(node: syntax.Node) -> str | None:
    is_lone = isinstance(node, syntax.Name) or (isinstance(node, syntax.NamedType) and not node.generic)
    return node.name if is_lone and isinstance(node, syntax.Name | syntax.NamedType) and not node.module else None


def occurrences(
    module: Module, written: syntax.Type, shape: types.Type | None, depth: int = 0
) -> Iterator[tuple[str, Generic]]:
    """The names that stand alone as a length or a type, with what an argument of this shape makes them.

    With no shape, each is a placeholder.
    """
    match written:
        case syntax.NamedType(generic=syntax.Generic(arguments=arguments)):
            yield from _in_arguments(module, written, arguments, shape, depth)
        case syntax.NamedType(module=None):
            yield written.name, TypeParameter(shape or shapes.opaque(written.name))
        case syntax.ArrayType() if shape is None or isinstance(
            shape, shapes.Sequence if written.is_list else types.Array
        ):
            assert shape is None or isinstance(shape, shapes.Sequence)
            if name := _lone_name(written.length):
                yield name, _capacity(shape, written.is_list)
            yield from occurrences(module, written.element, shape and shape.element, depth)
        case syntax.OptionalType():
            yield from occurrences(module, written.value, shape and shapes.contents_of(shape), depth)
        case syntax.TupleType() if shape is None or shapes.is_tuple(shape):
            parts = shapes.parts_of(shape) if shape else [None] * len(written.parts)
            for part, part_shape in zip(written.parts, parts, strict=False):
                yield from occurrences(module, part, part_shape, depth)
        case syntax.FunctionType() if written.result:
            yield from occurrences(module, written.result, shape, depth)


def _in_arguments(
    module: Module,
    written: syntax.NamedType,
    arguments: Sequence[syntax.Type | syntax.Expression],
    shape: types.Type | None,
    depth: int,
) -> Iterator[tuple[str, Generic]]:
    found = module.find(written)
    if found and isinstance(struct := found[1], syntax.Struct) and depth < _DEEPEST_STRUCT:
        own = placeholders(found[0], struct.generics, [field.type for field in struct.fields], depth + 1)
        given = shape.arguments if isinstance(shape, types.Instance) else [None] * len(arguments) * (shape is None)
        for generic, argument, value in zip(struct.generics, arguments, given, strict=False):
            if isinstance(own.get(generic.text), TypeParameter):
                if isinstance(argument, syntax.Type) and not isinstance(value, int):
                    yield from occurrences(module, argument, value, depth)
            elif (name := _lone_name(argument)) and (value is None or isinstance(value, int)):
                is_capacity = isinstance(inner := own.get(generic.text), Size) and inner.is_capacity
                yield name, Size(None if value is None else int(value), is_capacity=is_capacity)
    elif not found and (name := _lone_name(arguments[0])):
        if written.name == "text" and (shape is None or isinstance(shape, shapes.Sequence)):
            yield name, _capacity(shape, is_list=True)
        elif written.name == "modular" and (shape is None or isinstance(shape, types.Modular)):
            yield name, Size((shape and shape.modulus) or None)


def placeholders(
    module: Module, generics: Sequence[syntax.Identifier], written: Iterable[syntax.Type], depth: int = 0
) -> dict[str, Generic]:
    """For those generics that can be inferred."""
    found: dict[str, Generic] = {}
    for type_ in written:
        for name, local in occurrences(module, type_, None, depth):
            found.setdefault(name, local)
    return {each.text: found[each.text] for each in generics if each.text in found}


def capacities(module: Module, struct: syntax.Struct) -> set[str]:
    """The names that the struct's fields mention as capacities alone."""
    written = [field.type for field in struct.fields]
    found = [pair for type_ in written for pair in occurrences(module, type_, None)]
    as_capacity = Counter([name for name, local in found if isinstance(local, Size) and local.is_capacity])
    mentions = Counter([_lone_name(node) for type_ in written for node in descendants(type_)])
    return {name for name, count in as_capacity.items() if count == mentions[name]}


class Inference:
    """A capacity is the greatest that is given. Where other values disagree, the first wins."""

    def __init__(self, module: Module, generics: Sequence[syntax.Identifier], is_ragged: bool = False) -> None:
        """With `is_ragged`, arrays of different lengths make a type a list."""
        self._module, self._is_ragged = module, is_ragged
        self._generics = [each.text for each in generics]
        self._found: dict[str, Generic] = {}

    @property
    def found(self) -> dict[str, Generic]:
        return {name: self._found[name] for name in self._generics if name in self._found}

    @property
    def is_complete(self) -> bool:
        return len(self.found) == len(set(self._generics))

    def learn(self, written: syntax.Type, shape: types.Type) -> None:
        for name, local in occurrences(self._module, written, shape):
            earlier = self._found.setdefault(name, local)
            if isinstance(earlier, Size) and isinstance(local, Size) and earlier.is_capacity:
                is_roomier = local.value is None or (earlier.value is not None and local.value > earlier.value)
                self._found[name] = local if is_roomier or not local.is_capacity else earlier
            elif isinstance(earlier, TypeParameter) and isinstance(local, TypeParameter):
                self._found[name] = TypeParameter(
                    shapes.common(earlier.shape, local.shape, to_field=True, ragged=self._is_ragged) or earlier.shape
                )

    def require_learnt(self, written: syntax.Type, value: tree.Expression) -> None:
        """Refuses a value whose shape left open a generic that its type mentions."""
        if any(
            name in self._generics and name not in self._found for name, _ in occurrences(self._module, written, None)
        ):
            message = f"expected `{written.span.text}`, found {shapes.describe(value.shape)}"
            raise refusal("E0201", message, value.span, "", None, Label(written.span, "declared here"))
