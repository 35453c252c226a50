"""Values to and from the words of a compiled program's ports: one port for each leaf of a type."""

from __future__ import annotations

import itertools
import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

from quatrain.inputs.scalars import at_scale, is_decimal, shortest, with_places
from quatrain.types import (
    Array,
    Bool,
    Date,
    Decimal,
    Enum,
    Field,
    List,
    Number,
    Optional,
    Scalar,
    Struct,
    Text,
    Tuple,
    Type,
    Value,
    leaves,
)

Numerators: TypeAlias = Any
"""A list of ints, or a NumPy array of one dimension."""


@dataclass(frozen=True, slots=True, eq=False)
class Table:
    """The elements of a long array or list, held as their ports will hold them."""

    element: Type
    count: int
    columns: list[Any]
    """A NumPy array for each leaf of `element`."""

    def __len__(self) -> int:
        return self.count


@dataclass(frozen=True, slots=True)
class Converted:
    """What reading by column gives."""

    columns: list[Any]
    moved: Any
    """For each row, how many of its numbers rounding has moved."""
    first_refused: int | None
    """The first row that could not be converted. If there is one, the rest means nothing."""


def dtype_of(scalar: Scalar) -> str:
    """The narrowest of NumPy's types that holds its numerators."""
    number = scalar if isinstance(scalar, Number) else Number(0, scalar.prime if isinstance(scalar, Field) else 1)
    size = next((size for size in (1, 2, 4, 8) if number.bits <= 8 * size), None)
    return f"{'i' if number.lo < 0 else 'u'}{size}" if size else "O"


class Port(Protocol):
    @property
    def signed(self) -> bool: ...
    @property
    def words(self) -> int: ...
    @property
    def count(self) -> int: ...


def pack(numerators: Numerators, port: Port, narrow: bool = False) -> bytes:
    """With `narrow`, a table's column keeps the few bytes that it has for each element."""
    if not isinstance(numerators, list):
        if port.words == 1:
            kind = "i" if port.signed else "u"
            size = numerators.itemsize if narrow and numerators.dtype.kind == kind else 8
            return bytes(numerators.astype(f"<{kind}{size}", copy=False).data)
        numerators = numerators.tolist()
    if port.words == 1:
        return struct.pack(f"<{len(numerators)}{'q' if port.signed else 'Q'}", *numerators)
    size, signed = 8 * port.words, port.signed
    return b"".join(numerator.to_bytes(size, "little", signed=signed) for numerator in numerators)


def unpack(data: bytes, port: Port) -> list[int]:
    if port.words == 1:
        return list(struct.unpack(f"<{port.count}{'q' if port.signed else 'Q'}", data))
    size, signed = 8 * port.words, port.signed
    return [int.from_bytes(data[at : at + size], "little", signed=signed) for at in range(0, len(data), size)]


def blank(scalar: Scalar) -> int:
    """The numerator of `types.filler`, which stands in hidden places."""
    return min(max(0, scalar.lo), scalar.hi) if isinstance(scalar, Number) else 0


def flatten(values: list[Any], type_: Type) -> Iterator[Numerators]:
    """For each leaf of `type_`, the numerators that `values` hold there, in row-major order."""
    match type_:
        case Array(element, length):
            yield from _padded(values, element, length)
        case List():
            if isinstance(type_, Text):
                values = [value.encode() if isinstance(value, str) else value for value in values]
            yield [len(value) for value in values]
            yield from _padded(values, type_.element, type_.capacity)
        case Optional():
            yield [value is not None for value in values]
            yield from _padded([() if value is None else (value,) for value in values], type_.value, 1)
        case Tuple(parts):
            for index, part in enumerate(parts):
                yield from flatten([value[index] for value in values], part)
        case Struct(_, fields):
            for name, field in fields:
                yield from flatten([value[name] for value in values], field)
        case Enum() | Date():
            yield list(map(type_.encode, values))
        case Number() if type_.fraction_bits or isinstance(type_, Decimal):
            steps = type_.denominator
            yield [above * steps // below for above, below in (value.as_integer_ratio() for value in values)]
        case _:
            yield values


def _padded(rows: list[Any], element: Type, room: int) -> Iterator[Numerators]:
    """As `flatten` gives for arrays of length `room`, with blanks after the elements of each of `rows`."""
    if any(isinstance(row, Table) for row in rows):
        parts = [row.columns if isinstance(row, Table) else list(flatten(list(row), element)) for row in rows]
        for leaf, pieces in zip(leaves(element), zip(*parts, strict=True), strict=True):
            yield _spread(pieces, room * leaf.count, leaf.scalar)
        return
    present = flatten([item for row in rows for item in row], element)
    for leaf, numerators in zip(leaves(element), present, strict=True):
        ends = itertools.accumulate((len(row) * leaf.count for row in rows), initial=0)
        if len(numerators) == len(rows) * room * leaf.count:
            yield numerators
        else:
            yield _spread([numerators[a:b] for a, b in itertools.pairwise(ends)], room * leaf.count, leaf.scalar)


def _spread(pieces: Sequence[Numerators], size: int, scalar: Scalar) -> Numerators:
    """Each piece starts a stretch of `size` numerators."""
    if len(pieces) == 1 and len(pieces[0]) == size:
        return pieces[0]
    if all(isinstance(piece, list) for piece in pieces):
        padded: Any = [blank(scalar)] * (len(pieces) * size)
    else:
        import numpy

        padded = numpy.full(len(pieces) * size, blank(scalar), dtype_of(scalar))
    for index, piece in enumerate(pieces):
        padded[index * size : index * size + len(piece)] = piece
    return padded


def assemble(ports: Iterator[tuple[list[int], int]], type_: Type, count: int = 1) -> list[Value]:
    """`count` values of `type_`, from the numerators of each of its leaves in turn, and their scale.

    A scale counts fraction bits, or for a `decimal` its places.
    """
    match type_:
        case Array(element, length):
            items = assemble(ports, element, count * length)
            return [items[at * length : (at + 1) * length] for at in range(count)]
        case Tuple(parts):
            columns = [assemble(ports, part, count) for part in parts]
            return [type_.decode(tuple([column[at] for column in columns])) for at in range(count)]
        case Struct(_, fields):
            named = {name: assemble(ports, field, count) for name, field in fields}
            return [{name: column[at] for name, column in named.items()} for at in range(count)]
        case Bool():
            return [bool(bit) for bit in next(ports)[0]]
        case Enum() | Date():
            return list(map(type_.decode, next(ports)[0]))
        case Decimal():
            return [with_places(numerator, type_.places) for numerator in next(ports)[0]]
        case _:
            numerators, bits = next(ports)
            if is_decimal(type_):
                return [shortest(with_places(numerator, bits)) for numerator in numerators]
            return [at_scale(numerator, bits) for numerator in numerators] if bits else list(numerators)


def expanded(held: Any) -> Any:
    """With a list of values in place of each `Table`."""
    if isinstance(held, Table):
        return assemble(
            (
                (column.tolist(), _scale(leaf.scalar))
                for column, leaf in zip(held.columns, leaves(held.element), strict=True)
            ),
            held.element,
            held.count,
        )
    if isinstance(held, dict):
        return {name: expanded(part) for name, part in held.items()}
    return type(held)([expanded(part) for part in held]) if isinstance(held, list | tuple) else held


def _scale(scalar: Scalar) -> int:
    return scalar.fraction_bits if isinstance(scalar, Number) else 0
