"""How arrays, lists and optionals are stored, and the code that turns one way of storing a value into another."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass

from quatrain import types
from quatrain.check.building import Code, shown
from quatrain.check.scope import Scope
from quatrain.typed import shapes, tree
from quatrain.typed.exact import from_value
from quatrain.typed.shapes import NUMBER, Sparse


@dataclass(frozen=True, slots=True)
class Rows:
    """An array or list that can be read any number of times."""

    held: tree.Expression

    @property
    def shape(self) -> shapes.Sequence:
        assert isinstance(self.held.shape, shapes.Sequence)
        return self.held.shape

    @property
    def capacity(self) -> int:
        return shapes.capacity_of(self.shape)

    def length(self, code: Code) -> tree.Expression:
        if isinstance(self.shape, types.List):
            return code.part(self.held, 0)
        return tree.Invalid(code.span, NUMBER) if self.capacity == shapes.UNKNOWN_LENGTH else code.number(self.capacity)

    def is_present(self, code: Code, position: tree.Expression) -> tree.Expression:
        if isinstance(self.shape, Sparse):
            return code.part(code.element(code.part(self.held, 1), position), 0)
        return code.apply("<", position, self.length(code)) if isinstance(self.shape, types.List) else code.truth(True)

    def stored(self, code: Code, position: tree.Expression) -> tree.Expression:
        """What stands in a place, hidden or not."""
        if isinstance(self.shape, types.Array):
            return code.element(self.held, position)
        place = code.element(code.part(self.held, 1), position)
        return code.part(place, 1) if isinstance(self.shape, Sparse) else place

    def flags(self, code: Code) -> tree.Expression:
        return code.array(self.capacity, self.is_present)

    def places(self, code: Code) -> tree.Expression:
        if isinstance(self.shape, Sparse):
            return code.array(self.capacity, self.stored)
        return code.part(self.held, 1) if isinstance(self.shape, types.List) else self.held

    def slots(self, code: Code) -> tree.Expression:
        """An optional for each place."""
        if isinstance(self.shape, Sparse):
            return code.part(self.held, 1)
        shape = types.Optional.of(self.shape.element)
        return code.array(self.capacity, lambda at, k: at.record(shape, self.is_present(at, k), self.stored(at, k)))

    def filled(
        self, code: Code, change: Callable[[tree.Expression], tree.Expression], filler: tree.Expression
    ) -> tree.Expression:
        """An array with each element changed, and the filler in every hidden place."""
        return code.array(
            self.capacity, lambda at, k: at.choose(self.is_present(at, k), change(shown(self.stored(at, k))), filler)
        )


def dense_list(code: Code, length: tree.Expression, places: tree.Expression) -> tree.Expression:
    return code.record(types.List.of(shapes.element_of(places.shape), shapes.length_of(places.shape)), length, places)


def sparse_list(code: Code, slots: tree.Expression, length: tree.Expression | None = None) -> tree.Expression:
    """`slots` is an array of optionals. Those present are counted, unless the length is given."""
    capacity, element = shapes.length_of(slots.shape), shapes.parts_of(shapes.element_of(slots.shape))[1]
    if length is None:
        held = slots = code.hold(slots)
        counted = code.array(capacity, lambda at, k: at.apply("int", at.part(at.element(held, k), 0), shape=NUMBER))
        length = code.apply("sum", counted, shape=NUMBER)
    return code.record(Sparse.of(element, capacity), length, slots)


def packed_list(code: Code, length: tree.Expression, slots: tree.Expression) -> tree.Expression:
    """`slots` is an array of optionals, of which just the first `length` are present."""
    element = shapes.parts_of(shapes.element_of(slots.shape))[1]
    return code.record(shapes.Packed.of(element, shapes.length_of(slots.shape)), length, slots)


def _moved(scope: Scope, code: Code, rows: Rows) -> tree.Expression:
    if not shapes.has_gaps(rows.shape):
        return rows.places(code)
    return scope.library(code.span, "compacted", rows.flags(code), rows.places(code))


def packed_places(scope: Scope, code: Code, rows: Rows) -> tree.Expression:
    """The places, with the elements moved to the front. A variable's are moved once, where it is declared."""
    variable = rows.held.variable if isinstance(rows.held, tree.Read) else None
    if variable is None or variable not in scope.packed:
        return _moved(scope, code, rows)
    if not (let := scope.packed[variable]):
        moved = _moved(scope, code, rows)
        places = tree.Variable("_", code.span, moved.shape, moved.shape, mutable=False, elements_of=variable)
        let = scope.packed[variable] = tree.Let(code.span, shapes.UNIT, places, moved)
    assert isinstance(let.pattern, tree.Variable)
    return tree.Read(code.span, let.pattern.shape, let.pattern)


def at_position(scope: Scope, code: Code, rows: Rows, position: tree.Expression) -> tree.Expression:
    """The element that has this many before it, or a hidden value."""
    if shapes.has_gaps(rows.shape):
        return code.element(packed_places(scope, code, rows), position)
    return rows.stored(code, position)


def packed(scope: Scope, code: Code, rows: Rows) -> Rows:
    """The same elements, with no hidden place before any."""
    if not isinstance(rows.shape, Sparse):
        return rows
    return Rows(code.hold(dense_list(code, rows.length(code), packed_places(scope, code, rows))))


def is_stored_alike(given: types.Type, wanted: types.Type) -> bool:
    if given == wanted:
        return True
    if isinstance(given, types.Array) and isinstance(wanted, types.Array):
        return is_stored_alike(given.element, wanted.element)
    if not shapes.has_hidden_places(wanted):
        return shapes.leaf_count(given) == shapes.leaf_count(wanted)
    if type(given) is not type(wanted):
        return False
    if isinstance(given, types.List) and isinstance(wanted, types.List) and given.capacity != wanted.capacity:
        return False
    return False not in map(is_stored_alike, shapes.parts_of(given), shapes.parts_of(wanted))


def piecewise(
    code: Code,
    held: tree.Expression,
    type_: types.Type,
    change: Callable[[tree.Expression, types.Type], tree.Expression],
) -> tree.Expression:
    """An array, tuple or struct, with each element or part changed. `change` also takes the type's piece there."""
    if isinstance(type_, types.Array):
        return code.array(shapes.length_of(held.shape), lambda at, k: change(at.element(held, k), type_.element))
    parts = [change(code.part(held, k), part) for k, part in enumerate(shapes.parts_of(type_))]
    return code.record(shapes.shape_of(type_), *parts)


def converted(scope: Scope, node: tree.Expression, shape: types.Type) -> tree.Expression:
    """A value that fits a shape, stored as that shape is. Hidden places are converted too, and stay hidden."""
    if is_stored_alike(node.shape, shape):
        return node
    code = Code(node.span)
    if (
        isinstance(shape, types.Optional)
        and node.shape is not shapes.NEVER
        and not isinstance(node.shape, types.Optional)
    ):
        return code.record(shape, code.truth(True), converted(scope, node, shape.value))
    held = code.hold(node)
    value: tree.Expression
    if node.shape is shapes.NEVER:
        value = code.hidden(shape)
    elif isinstance(shape, types.Optional) and shapes.contents_of(node.shape) is shapes.NEVER:
        value = code.none(shape.value)
    elif isinstance(shape, types.List):
        value = _as_list(scope, code, Rows(held), shape)
    elif isinstance(shape, types.Array):
        value = _each_converted(scope, code, held, shape.element)
    else:
        value = piecewise(code, held, shape, lambda part, type_: converted(scope, part, shapes.shape_of(type_)))
    return tree.Block(node.span, shape, tuple(code.statements), value)


def _each_converted(scope: Scope, code: Code, array: tree.Expression, element: types.Type) -> tree.Expression:
    length = shapes.length_of(array.shape)
    if not length:
        return tree.Elements(code.span, types.Array(element, 0), ())
    if is_stored_alike(shapes.element_of(array.shape), element):
        return array
    return piecewise(code, code.hold(array), types.Array(element, length), functools.partial(converted, scope))


def _as_list(scope: Scope, code: Code, rows: Rows, shape: types.List) -> tree.Expression:
    is_sparse, place = isinstance(shape, Sparse), shape.places.element
    if isinstance(shape, shapes.Packed) and shapes.has_gaps(rows.shape):
        rows = packed(scope, code, rows)
    places = _each_converted(scope, code, rows.slots(code) if is_sparse else packed_places(scope, code, rows), place)
    if rows.capacity < shape.capacity and rows.capacity != shapes.UNKNOWN_LENGTH:
        extra = shape.capacity - rows.capacity
        filler = code.none(shape.element) if is_sparse else code.hidden(place)
        places = code.apply(
            "concat", places, tree.Repeat(code.span, types.Array(place, extra), filler, extra), shape=shape.places
        )
    return code.record(shape, rows.length(code), places)


def revealed(node: tree.Expression, type_: types.Type) -> tree.Expression:
    """A result, with `types.filler` in every hidden place. Its lists have no hidden place before an element."""
    if not shapes.has_hidden_places(type_):
        return node
    code = Code(node.span)
    held, shape = code.hold(node), shapes.shape_of(type_)

    def filler(inner: types.Type) -> tree.Expression:
        return tree.Constant(node.span, shapes.shape_of(inner), from_value(types.filler(inner), inner))

    match type_:
        case types.Optional(value=inner):
            contents = code.choose(code.part(held, 0), revealed(shown(code.part(held, 1)), inner), filler(inner))
            value = code.record(shape, code.part(held, 0), contents)
        case types.List(element=inner):
            places = Rows(held).filled(code, lambda each: revealed(each, inner), filler(inner))
            value = code.record(shape, code.part(held, 0), places)
        case _:
            value = piecewise(code, held, type_, revealed)
    return code.giving(value)
