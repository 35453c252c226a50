"""Declared types with every name and constant resolved, and the signature of an entry."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

BN254_PRIME = 21888242871839275222246405745257275088548364400416034343698204186575808495617

Value: TypeAlias = "bool | int | Fraction | list[Value] | tuple[Value, ...] | dict[str, Value]"
"""An array is a list, a struct a dict in declaration order, and a `field` element an int from 0 up."""


@dataclass(frozen=True, slots=True)
class Bool:
    def __str__(self) -> str:
        return "bool"


@dataclass(frozen=True, slots=True)
class Number:
    """`k / 2^fraction_bits` for `k` in `lo..=hi`: the bounds are numerators."""

    lo: int
    hi: int
    fraction_bits: int = 0
    is_fixed: bool = False
    """Written `fixed<W, F>`: an input is rounded to a step even if `F` is 0."""

    @staticmethod
    def unsigned(width: int) -> Number:
        return Number(0, (1 << width) - 1)

    @staticmethod
    def signed(width: int) -> Number:
        return Number(-(1 << width - 1), (1 << width - 1) - 1)

    @staticmethod
    def fixed(width: int, fraction_bits: int) -> Number:
        return Number(-(1 << width - 1), (1 << width - 1) - 1, fraction_bits, is_fixed=True)

    @property
    def bits(self) -> int:
        """The width of the narrowest `uN`, or `iN` if `lo` is negative, that holds every numerator."""
        if self.lo >= 0:
            return max(1, self.hi.bit_length())
        return max((~self.lo).bit_length(), max(self.hi, 0).bit_length()) + 1

    def __str__(self) -> str:
        if self.is_fixed or self.fraction_bits:
            return f"fixed<{self.bits}, {self.fraction_bits}>"
        if self == Number.unsigned(self.bits):
            return f"u{self.bits}"
        if self == Number.signed(self.bits):
            return f"i{self.bits}"
        return f"int<{decimal_text(self.lo)}..={decimal_text(self.hi)}>"


@dataclass(frozen=True, slots=True)
class Unbounded:
    """`int`, or `fixed` if `is_fixed`."""

    is_fixed: bool = False

    def __str__(self) -> str:
        return "fixed" if self.is_fixed else "int"


@dataclass(frozen=True, slots=True)
class Field:
    prime: int = BN254_PRIME

    def __str__(self) -> str:
        return "field"


@dataclass(frozen=True, slots=True)
class Array:
    element: Type
    length: int

    def __str__(self) -> str:
        return f"[{self.element}; {self.length}]"


@dataclass(frozen=True, slots=True)
class Tuple:
    parts: tuple[Type, ...]

    def __str__(self) -> str:
        return f"({', '.join(map(str, self.parts))}{',' if len(self.parts) == 1 else ''})"


@dataclass(frozen=True, slots=True)
class Struct:
    name: str
    fields: tuple[tuple[str, Type], ...]

    def __str__(self) -> str:
        return self.name


Scalar: TypeAlias = Bool | Number | Unbounded | Field
Type: TypeAlias = Scalar | Array | Tuple | Struct


@dataclass(frozen=True, slots=True)
class Leaf:
    """One scalar of a type, with a dimension for each array around it. Each leaf of a signature is one port."""

    scalar: Scalar
    dimensions: tuple[int, ...]

    @property
    def count(self) -> int:
        return math.prod(self.dimensions)


def leaves(type_: Type, dimensions: tuple[int, ...] = ()) -> Iterator[Leaf]:
    """Depth first, with tuple parts and struct fields in declaration order. Empty arrays count."""
    match type_:
        case Array(element, length):
            yield from leaves(element, (*dimensions, length))
        case Tuple(parts):
            for part in parts:
                yield from leaves(part, dimensions)
        case Struct(_, fields):
            for _, field in fields:
                yield from leaves(field, dimensions)
        case _:
            yield Leaf(type_, dimensions)


@dataclass(frozen=True, slots=True)
class Slot:
    """A parameter with its owner, or a result with its recipient. `party` is None for `all`."""

    name: str
    type: Type
    party: str | None


@dataclass(frozen=True, slots=True)
class Signature:
    entry: str
    parties: tuple[str, ...]
    parameters: tuple[Slot, ...]
    results: tuple[Slot, ...]


def decimal_text(number: int | Fraction) -> str:
    """Every digit of an integer or binary fraction. Unlike `str`, it has no limit on the number of digits."""
    from decimal import Decimal

    places = number.denominator.bit_length() - 1
    sign, digits, _ = Decimal(number.numerator * 5**places).as_tuple()
    return format(Decimal((sign, digits, -places)), "f")
