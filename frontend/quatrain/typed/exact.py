"""Exact values, as constants hold them and the interpreter computes them."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias, cast

from quatrain import types
from quatrain.typed.shapes import Sparse

Exact: TypeAlias = Any
"""A `bool`; an `int` (an integer or a `field` element); a `Fixed`; or a list (an array, a tuple or a struct).

The shape of the expression says which.
"""


@dataclass(frozen=True, slots=True, eq=False)
class Fixed:
    """`numerator / 2^bits`, where `bits` is positive and follows the language's rules, so need not be the fewest."""

    numerator: int
    bits: int

    def __eq__(self, other: Exact) -> bool:
        mine, theirs, _ = aligned(self, other)
        return mine == theirs

    def __lt__(self, other: Exact) -> bool:
        mine, theirs, _ = aligned(self, other)
        return mine < theirs

    def __gt__(self, other: Exact) -> bool:
        mine, theirs, _ = aligned(self, other)
        return mine > theirs

    def __le__(self, other: Exact) -> bool:
        return not self > other

    def __ge__(self, other: Exact) -> bool:
        return not self < other

    def __add__(self, other: Exact) -> Exact:
        mine, theirs, bits = aligned(self, other)
        return Fixed(mine + theirs, bits)

    def __neg__(self) -> Fixed:
        return Fixed(-self.numerator, self.bits)

    def __abs__(self) -> Fixed:
        return Fixed(abs(self.numerator), self.bits)

    def __sub__(self, other: Exact) -> Exact:
        return self + -other

    def __rsub__(self, other: Exact) -> Exact:
        return -self + other

    def __mul__(self, other: Exact) -> Exact:
        numerator, bits = split(other)
        return Fixed(self.numerator * numerator, self.bits + bits)

    __radd__ = __add__
    __rmul__ = __mul__


def scaled(numerator: int, bits: int) -> Exact:
    return Fixed(numerator, bits) if bits else numerator


def split(number: Exact) -> tuple[int, int]:
    """A number's numerator and fraction bits."""
    return (number.numerator, number.bits) if type(number) is Fixed else (number, 0)


def aligned(first: Exact, second: Exact) -> tuple[int, int, int]:
    """Both numerators at the larger count of fraction bits, and that count."""
    (a, a_bits), (b, b_bits) = split(first), split(second)
    bits = max(a_bits, b_bits)
    return a << bits - a_bits, b << bits - b_bits, bits


def from_fraction(number: int | Fraction, bits: int = 0) -> Exact:
    """A binary fraction, with at least `bits` fraction bits."""
    own = number.denominator.bit_length() - 1
    bits = max(bits, own)
    return scaled(number.numerator << bits - own, bits)


def from_value(value: Any, type_: types.Type, *, fewest_bits: bool = False) -> Exact:
    """Takes in a `types.Value`. A number has its type's fraction bits, as an input does, or else the fewest."""
    match type_:
        case types.Array(element):
            return [from_value(each, element, fewest_bits=fewest_bits) for each in value]
        case types.Tuple(parts):
            pairs = zip(type_.encode(value), parts, strict=True)
            return [from_value(each, part, fewest_bits=fewest_bits) for each, part in pairs]
        case types.Struct(_, fields):
            return [from_value(value[name], field, fewest_bits=fewest_bits) for name, field in fields]
        case types.Number():
            return from_fraction(type_.encode(value), 0 if fewest_bits else type_.fraction_bits)
        case types.Unbounded():
            return from_fraction(value)
    return value


def to_value(value: Exact, type_: types.Type) -> types.Value:
    match type_:
        case types.Optional():
            return to_value(value[1], type_.value) if value[0] else None
        case types.List():
            return cast(types.Value, type_.decode((value[0], to_value(value[1][: value[0]], type_.places))))
        case types.Array(element):
            return [to_value(each, element) for each in value]
        case types.Tuple(parts):
            return tuple([to_value(each, part) for each, part in zip(value, parts, strict=True)])
        case types.Struct(_, fields):
            return {name: to_value(each, field) for each, (name, field) in zip(value, fields, strict=True)}
    if type(value) is Fixed:
        fraction = Fraction(value.numerator, 1 << value.bits)
        value = fraction.numerator if fraction.denominator == 1 else fraction
    return cast(types.Value, type_.decode(value) if isinstance(type_, types.Number) else value)


def show(value: Exact, type_: types.Type) -> str:
    """The value as a program would write it."""
    match type_:
        case types.Bool():
            return "true" if value else "false"
        case types.Enum():
            return f"{type_}::{type_.variants[value]}"
        case types.Optional():
            return show(value[1], type_.value) if value[0] else "none"
        case Sparse():
            return show([each for is_present, each in value[1] if is_present], types.Array(type_.element, 0))
        case types.List():
            return show(value[1][: value[0]], type_.places)
        case types.Array(element):
            return f"[{', '.join([show(each, element) for each in value])}]"
        case types.Tuple(parts):
            shown = [show(each, part) for each, part in zip(value, parts, strict=True)]
            return f"({', '.join(shown)}{',' if len(shown) == 1 else ''})"
        case types.Struct(name, fields):
            shown = [f"{label}: {show(each, field)}" for each, (label, field) in zip(value, fields, strict=True)]
            return f"{name}({', '.join(shown)})"
    numerator, bits = split(value)
    return types.decimal_text(Fraction(numerator, 1 << bits))
