"""Exact values, as constants hold them and the interpreter computes them."""

from __future__ import annotations

import decimal
import math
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
    """`numerator / scale`. The scale is `2^F * 5^G`, over 1, and follows the language's rules: it may not be least."""

    numerator: int
    scale: int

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
        mine, theirs, scale = aligned(self, other)
        return Fixed(mine + theirs, scale)

    def __neg__(self) -> Fixed:
        return Fixed(-self.numerator, self.scale)

    def __abs__(self) -> Fixed:
        return Fixed(abs(self.numerator), self.scale)

    def __sub__(self, other: Exact) -> Exact:
        return self + -other

    def __rsub__(self, other: Exact) -> Exact:
        return -self + other

    def __mul__(self, other: Exact) -> Exact:
        numerator, scale = split(other)
        return Fixed(self.numerator * numerator, self.scale * scale)

    __radd__ = __add__
    __rmul__ = __mul__


def scaled(numerator: int, scale: int) -> Exact:
    return numerator if scale == 1 else Fixed(numerator, scale)


def split(number: Exact) -> tuple[int, int]:
    """A number's numerator and scale."""
    return (number.numerator, number.scale) if type(number) is Fixed else (number, 1)


def aligned(first: Exact, second: Exact) -> tuple[int, int, int]:
    """Both numerators at the least scale that holds both, and that scale."""
    (a, a_scale), (b, b_scale) = split(first), split(second)
    if a_scale == b_scale:
        return a, b, a_scale
    scale = math.lcm(a_scale, b_scale)
    return a * (scale // a_scale), b * (scale // b_scale), scale


def fraction_bits(scale: int) -> int:
    """`F` for a scale of `2^F`. Any other counts as the power of two below it."""
    return scale.bit_length() - 1


def allowed_scale(type_: types.Number | types.Unbounded, scale: int) -> int:
    """A number of this scale fits the type's step just if its scale divides the result."""
    if isinstance(type_, types.Number):
        return type_.denominator
    return scale if type_.is_decimal else scale & -scale if type_.is_fixed else 1


def from_fraction(number: int | Fraction, scale: int = 1) -> Exact:
    """A decimal fraction, at the least multiple of `scale` that holds it."""
    scale = math.lcm(scale, number.denominator)
    return scaled(number.numerator * (scale // number.denominator), scale)


def from_value(value: Any, type_: types.Type, *, fewest_bits: bool = False) -> Exact:
    """Takes in a `types.Value`. A number has its type's scale, as an input does, or else the least."""
    match type_:
        case types.Array(element):
            return [from_value(each, element, fewest_bits=fewest_bits) for each in value]
        case types.Tuple(parts):
            pairs = zip(type_.encode(value), parts, strict=True)
            return [from_value(each, part, fewest_bits=fewest_bits) for each, part in pairs]
        case types.Struct(_, fields):
            return [from_value(value[name], field, fewest_bits=fewest_bits) for name, field in fields]
        case types.Number():
            return from_fraction(type_.encode(value), 1 if fewest_bits else type_.denominator)
        case types.Unbounded():
            return from_fraction(Fraction(value))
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
        fraction = Fraction(value.numerator, value.scale)
        value = fraction.numerator if fraction.denominator == 1 else fraction
    if isinstance(type_, types.Unbounded) and type_.is_decimal:
        return decimal.Decimal(types.decimal_text(value))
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
    return types.decimal_text(Fraction(*split(value)))
