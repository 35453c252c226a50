"""Reads one number exactly, whatever form it came in."""

from __future__ import annotations

import re
from decimal import Decimal
from fractions import Fraction

from quatrain.inputs.json_text import parse_decimal
from quatrain.types import Decimal as DecimalType
from quatrain.types import Field, Modular, Number, Unbounded, places_of

DECIMAL = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
HEXADECIMAL = re.compile(r"[-+]?0[xX][0-9a-fA-F]+")
_NUMBERS = (int, float, Decimal, Fraction)


class Misfit(Exception):
    """A value is not of its type. The message says how, without the value."""


def kind_of(raw: object) -> str:
    if raw is None:
        return "null"
    for kinds, name in (
        (bool, "a bool"),
        (_NUMBERS, "a number"),
        (str, "a string"),
        (list | tuple, "a list"),
        (dict, "an object"),
    ):
        if isinstance(raw, kinds):
            return name
    return f"a Python `{type(raw).__name__}`"


def range_text(type_: Number | Field) -> str:
    if isinstance(type_, Field):
        return "`field`, which holds 0 to its prime less one"
    if isinstance(type_, Modular):
        return "`modular`, which holds 0 to its modulus less one"
    if type_.bits > 128:
        return f"`{type_}`"
    least, greatest = (number_text(Fraction(end, type_.denominator)) for end in (type_.lo, type_.hi))
    return f"`{type_}`, which holds {least}..={greatest}"


def with_places(numerator: int, places: int) -> Decimal:
    """`numerator / 10^places`, whatever the precision of the thread's context."""
    sign, digits, _ = Decimal(numerator).as_tuple()
    return Decimal((sign, digits, -places))


def shortest(number: int | Fraction | Decimal) -> Decimal:
    """A decimal fraction, with no zero at the end of its places."""
    numerator, denominator = number.as_integer_ratio()
    places = places_of(denominator)
    return with_places(numerator * 10**places // denominator, places)


def number_text(number: int | Fraction | Decimal) -> str:
    return format(shortest(number), "f")


def read_number(
    raw: object, type_: Number | Field | Unbounded, most_bits: int
) -> tuple[int | Fraction | Decimal, bool]:
    """The value, and whether rounding moved it. An unbounded type takes numbers of up to `most_bits` bits."""
    if isinstance(raw, float) and is_decimal(type_):
        raw = Decimal(repr(raw))
    if isinstance(type_, DecimalType):
        return _read_decimal(raw, type_), False
    if isinstance(type_, Unbounded):
        return _read_unbounded(raw, type_, most_bits), False
    bounds = type_ if isinstance(type_, Number) else Number(0, type_.prime - 1)
    ratio = _ratio(raw, type_, bounds.bits, bounds.fraction_bits)
    if ratio is not None:
        steps, rest = divmod(ratio[0] << bounds.fraction_bits, ratio[1])
        if rest and not (bounds.is_fixed or bounds.fraction_bits):
            raise Misfit(f"expected an integer for {range_text(type_)}, found a fraction")
        steps += 2 * rest >= ratio[1]
        if bounds.lo <= steps <= bounds.hi:
            return at_scale(steps, bounds.fraction_bits), rest != 0
    raise Misfit(f"the value is outside {range_text(type_)}")


def is_decimal(type_: object) -> bool:
    return isinstance(type_, DecimalType) or (isinstance(type_, Unbounded) and type_.is_decimal)


def _read_decimal(raw: object, type_: DecimalType) -> Decimal:
    if ratio := _ratio(raw, type_, type_.bits, type_.places):
        steps, rest = divmod(ratio[0] * type_.denominator, ratio[1])
        if rest:
            raise Misfit(f"the number has too many decimal places for `{type_}`, which has {type_.places}")
        if type_.lo <= steps <= type_.hi:
            return with_places(steps, type_.places)
    raise Misfit(f"the value is outside {range_text(type_)}")


def at_scale(numerator: int, fraction_bits: int) -> int | Fraction:
    """`numerator / 2^fraction_bits`, as an `int` if it is whole."""
    whole = numerator >> fraction_bits
    return whole if whole << fraction_bits == numerator else Fraction(numerator, 1 << fraction_bits)


def _read_unbounded(raw: object, type_: Unbounded, most_bits: int) -> int | Fraction | Decimal:
    ratio = _ratio(raw, type_, most_bits, most_bits)
    exact = Fraction(*ratio) if ratio else None
    if exact is not None and exact.denominator != 1 and not type_.is_fixed:
        raise Misfit("expected an integer, found a fraction")
    if exact is not None and exact.denominator.bit_count() != 1 and not type_.is_decimal:
        raise Misfit("the value is not a binary fraction, such as 0.5 or 1.125")
    if exact is None or max(abs(exact.numerator), exact.denominator - 1).bit_length() > most_bits:
        raise Misfit(f"the value has more than {most_bits} bits; `--limit bits=VALUE` raises the limit")
    if type_.is_decimal:
        if pow(10, exact.denominator.bit_length(), exact.denominator):
            raise Misfit("the value is not a decimal fraction, such as 0.05")
        return shortest(exact)
    return exact.numerator if exact.denominator == 1 else exact


def _ratio(raw: object, type_: object, bits: int, fraction_bits: int) -> tuple[int, int] | None:
    """A numerator and a positive denominator, or None if the magnitude is far above `2^bits`."""
    if isinstance(raw, str):
        if HEXADECIMAL.fullmatch(raw):
            return int(raw, 16), 1
        if not DECIMAL.fullmatch(raw):
            raise Misfit(f"expected a number for `{type_}`, found text that is no decimal or `0x…` number")
        raw = parse_decimal(raw)
    if isinstance(raw, bool) or not isinstance(raw, _NUMBERS):
        raise Misfit(f"expected a number for `{type_}`, found {kind_of(raw)}")
    if isinstance(raw, Decimal) and raw.is_finite():
        return _shortened(raw, bits, fraction_bits)
    try:
        return raw.as_integer_ratio()
    except (ValueError, OverflowError):
        raise Misfit(f"expected a number for `{type_}`, found NaN or an infinity") from None


def _shortened(number: Decimal, bits: int, fraction_bits: int) -> tuple[int, int] | None:
    """`number`, or a short one that lies strictly between the same two half steps, so that work is bounded."""
    if not number:
        return 0, 1
    if number.adjusted() > bits // 3 + 1:
        return None
    sign, digits, exponent = number.as_tuple()
    assert isinstance(exponent, int)
    # Every multiple of half a step ends within this many decimal places.
    places = fraction_bits + 1
    excess = -exponent - places
    if excess > 1:
        digits, exponent = (*digits[:-excess], int(any(digits[-excess:]))), -places - 1
    return Decimal((sign, digits, exponent)).as_integer_ratio()
