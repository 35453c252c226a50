"""Values to and from the words of a compiled program's ports: one port for each leaf of a type."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from typing import Any, Protocol

from quatrain.inputs.scalars import at_scale, is_decimal, shortest, with_places
from quatrain.types import (
    Array,
    Bool,
    Date,
    Decimal,
    Enum,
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


class Port(Protocol):
    @property
    def signed(self) -> bool: ...
    @property
    def words(self) -> int: ...
    @property
    def count(self) -> int: ...


def pack(numerators: list[int], port: Port) -> bytes:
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


def flatten(values: list[Any], type_: Type) -> Iterator[list[int]]:
    """For each leaf of `type_`, the numerators that `values` hold there, in row-major order."""
    match type_:
        case Array(element):
            yield from flatten([item for value in values for item in value], element)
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


def _padded(rows: list[Any], element: Type, room: int) -> Iterator[list[int]]:
    """As `flatten` gives for arrays of length `room`, with blanks after the elements of each of `rows`."""
    present = flatten([item for row in rows for item in row], element)
    for leaf, numerators in zip(leaves(element), present, strict=True):
        size, taken = leaf.count, 0
        padded = [blank(leaf.scalar)] * (len(rows) * room * size)
        for index, row in enumerate(rows):
            start, count = index * room * size, len(row) * size
            padded[start : start + count] = numerators[taken : taken + count]
            taken += count
        yield padded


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
