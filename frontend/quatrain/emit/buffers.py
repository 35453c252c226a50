"""Values as lists of leaves. A leaf inside an array is a view of a buffer; any other is an operand."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from quatrain import types
from quatrain.check.ranges import intervals
from quatrain.check.ranges.values import Scalar
from quatrain.emit.builder import INT, ZERO, Operand, constant, literal, numerators
from quatrain.emit.regions import Cell, Regions
from quatrain.typed import shapes
from quatrain.typed.exact import Exact, split
from quatrain.typed.tree import Variable


@dataclass(frozen=True, slots=True, eq=False)
class Buffer:
    name: str
    dimensions: tuple[int, ...]

    @property
    def type(self) -> str:
        return f"memref<{''.join(f'{length}x' for length in self.dimensions)}{INT}>"


@dataclass(frozen=True, slots=True, eq=False)
class View:
    """The elements of a buffer under some first indices, from an offset in the next dimension on."""

    buffer: Buffer | None
    """None where there are no elements, or they all are one constant."""
    dimensions: tuple[int, ...]
    range: Scalar
    """Of the numerators."""
    scale: int
    indices: tuple[Operand, ...] = ()
    offset: Operand = ZERO
    owner: Variable | None = None
    """The `mut` variable through which the elements may change."""
    is_fresh: bool = False
    """Whether this is the only view of a whole buffer, so that a variable may take it over."""


Leaf: TypeAlias = Operand | View
Leaves: TypeAlias = list[Leaf]
Storage: TypeAlias = list[Cell | Leaf]
"""Where the leaves of a value are put. A leaf that is known to be one constant needs no place."""


def needs_buffer(dimensions: tuple[int, ...], fact: Scalar) -> bool:
    return fact.lo != fact.hi and 0 not in dimensions


def uniform(dimensions: tuple[int, ...], fact: Scalar) -> Leaf:
    """A leaf whose every element is the least value of `fact`."""
    if not dimensions:
        return constant(fact.lo, fact.scale)
    return View(None, dimensions, intervals.point(fact.lo), fact.scale)


def dimensions_of(shape: types.Type) -> list[tuple[int, ...]]:
    return [leaf.dimensions for leaf in types.leaves(shape)]


class Buffers(Regions):
    def __init__(self, locate: Callable[[], str]) -> None:
        super().__init__(locate)
        self._tables: dict[tuple[int, types.Type], tuple[Leaves, Exact]] = {}

    def allocate(self, dimensions: tuple[int, ...], fact: Scalar) -> View:
        buffer = Buffer(self.fresh_name(), dimensions)
        self.write(f"{buffer.name} = memref.alloc() : {buffer.type}")
        return View(buffer, dimensions, numerators(fact, fact.scale), fact.scale, is_fresh=True)

    def storage(self, shape: types.Type, facts: Sequence[Scalar]) -> Storage:
        """For a value that will be put there later."""
        return [
            uniform(dimensions, fact)
            if not needs_buffer(dimensions, fact)
            else self.allocate(dimensions, fact)
            if dimensions
            else self.cell()
            for dimensions, fact in zip(dimensions_of(shape), facts, strict=True)
        ]

    def put(self, storage: Sequence[Cell | Leaf], value: Leaves) -> None:
        for place, leaf in zip(storage, value, strict=True):
            if isinstance(place, Cell):
                assert isinstance(leaf, Operand)
                self.cells[place] = leaf
            elif isinstance(place, View):
                self.copy(place, leaf)

    def get(self, storage: Sequence[Cell | Leaf]) -> Leaves:
        return [self.cells.get(place, ZERO) if isinstance(place, Cell) else place for place in storage]

    def at(self, view: View, index: Operand) -> View:
        if not view.buffer:
            return replace(view, dimensions=view.dimensions[1:])
        indices = *view.indices, self.binary("+", view.offset, index)
        return replace(view, dimensions=view.dimensions[1:], indices=indices, offset=ZERO, is_fresh=False)

    def sliced(self, view: View, start: Operand, length: int) -> View:
        offset = self.binary("+", view.offset, start) if view.buffer else ZERO
        return replace(view, dimensions=(length, *view.dimensions[1:]), offset=offset, is_fresh=False)

    def element(self, view: Leaf, index: Operand) -> Leaf:
        assert isinstance(view, View)
        return self.loaded(self.at(view, index))

    def loaded(self, view: View) -> Leaf:
        """The operand, if the view is of one element."""
        if view.dimensions:
            return view
        if not view.buffer or view.range.lo == view.range.hi:
            return constant(view.range.lo, view.scale)
        name = self.define(f"quat.load {view.buffer.name}[{self.names(view.indices)}] : {view.buffer.type}")
        if not view.buffer.dimensions:
            return Operand(name, view.range, view.scale)
        # An input or a table too: to the compiler, all the buffers that one parameter may name have one range.
        return self.known(name, view.range, view.scale)

    def copy(self, destination: View, source: Leaf) -> None:
        if not destination.buffer or 0 in destination.dimensions:
            return
        if isinstance(source, View):
            self.count(source.dimensions[0], lambda k: self.copy(self.at(destination, k), self.element(source, k)))
        else:
            value, buffer = self.name(self.rescale(source, destination.scale)), destination.buffer
            self.write(f"quat.store {value}, {buffer.name}[{self.names(destination.indices)}] : {buffer.type}")

    def detached(self, leaf: Leaf) -> Leaf:
        """A copy that no later assignment can change."""
        if isinstance(leaf, Operand):
            return leaf
        fact = Scalar(leaf.range.lo, leaf.range.hi, leaf.scale, leaf.range.sources)
        if not leaf.buffer or not needs_buffer(leaf.dimensions, fact):
            return uniform(leaf.dimensions, fact)
        copy = self.allocate(leaf.dimensions, fact)
        self.copy(copy, leaf)
        return copy

    def fit_leaf(self, leaf: Leaf, fact: Scalar) -> Leaf:
        if isinstance(leaf, Operand):
            return self.fit(leaf, fact)
        if not needs_buffer(leaf.dimensions, fact):
            return uniform(leaf.dimensions, fact)
        return replace(leaf, range=numerators(fact, leaf.scale)) if leaf.buffer else leaf

    def for_each_scalar(
        self, leaves: Sequence[Leaf], visit: Callable[..., object], carried: Mapping[Cell, Scalar]
    ) -> None:
        """Calls `visit` with the operands at each position of leaves that have the same dimensions."""
        first = leaves[0]
        if isinstance(first, Operand):
            visit(*leaves)
        elif 0 not in first.dimensions:
            self.count(
                first.dimensions[0],
                lambda k: self.for_each_scalar([self.element(leaf, k) for leaf in leaves], visit, carried),
                carried,
            )

    def constants(self, value: Exact, shape: types.Type) -> Leaves:
        if shapes.is_scalar(shape):
            return [constant(*split(value))]
        key = id(value), shape
        if key not in self._tables:
            columns = zip(dimensions_of(shape), _columns([value], shape), strict=True)
            # Holding the value keeps its `id` from being used again.
            self._tables[key] = [self._table(dimensions, column) for dimensions, column in columns], value
        return self._tables[key][0]

    def _table(self, dimensions: tuple[int, ...], column: list[Exact]) -> Leaf:
        pairs = [split(number) for number in column]
        scale = math.lcm(*{own for _, own in pairs})
        numbers = [int(numerator) * (scale // own) for numerator, own in pairs]
        hull = Scalar(min(numbers, default=0), max(numbers, default=0))
        if hull.lo == hull.hi:
            return uniform(dimensions, Scalar(hull.lo, hull.lo, scale))
        buffer = Buffer(self.fresh_name(), dimensions)
        tensor = f"tensor<{math.prod(dimensions)}xsi{intervals.magnitude_bits(hull) + 1}>"
        listed = ", ".join(map(literal, numbers))
        self.prologue.append(f"{buffer.name} = quat.table dense<[{listed}]> : {tensor} -> {buffer.type}")
        return View(buffer, dimensions, hull, scale)


def _columns(values: list[Exact], shape: types.Type) -> list[list[Exact]]:
    """For each leaf, its scalars from all the values, row by row."""
    if isinstance(shape, types.Array):
        return _columns([element for value in values for element in value], shape.element)
    if shapes.is_scalar(shape):
        return [values]
    parts = enumerate(shapes.parts_of(shape))
    return [column for position, part in parts for column in _columns([value[position] for value in values], part)]
