"""Values to and from the words of a compiled program's ports: one port for each leaf of a type."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from typing import Any, Protocol

from quatrain.inputs.scalars import at_scale
from quatrain.types import Array, Bool, Number, Struct, Tuple, Type, Value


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


def flatten(values: list[Any], type_: Type) -> Iterator[list[int]]:
    """For each leaf of `type_`, the numerators that `values` hold there, in row-major order."""
    match type_:
        case Array(element):
            yield from flatten([item for value in values for item in value], element)
        case Tuple(parts):
            for index, part in enumerate(parts):
                yield from flatten([value[index] for value in values], part)
        case Struct(_, fields):
            for name, field in fields:
                yield from flatten([value[name] for value in values], field)
        case Number(fraction_bits=bits) if bits:
            yield [(value.numerator << bits) // value.denominator for value in values]
        case _:
            yield values


def assemble(leaves: Iterator[tuple[list[int], int]], type_: Type, count: int = 1) -> list[Value]:
    """`count` values of `type_`, from the numerators and fraction bits of each of its leaves in turn."""
    match type_:
        case Array(element, length):
            items = assemble(leaves, element, count * length)
            return [items[at * length : (at + 1) * length] for at in range(count)]
        case Tuple(parts):
            columns = [assemble(leaves, part, count) for part in parts]
            return [tuple(column[at] for column in columns) for at in range(count)]
        case Struct(_, fields):
            named = {name: assemble(leaves, field, count) for name, field in fields}
            return [{name: column[at] for name, column in named.items()} for at in range(count)]
        case Bool():
            return [bool(bit) for bit in next(leaves)[0]]
        case _:
            numerators, bits = next(leaves)
            return [at_scale(numerator, bits) for numerator in numerators] if bits else list(numerators)
