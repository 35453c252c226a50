"""Reads one number exactly, whatever form it came in."""

from __future__ import annotations

import math
import re
from decimal import Decimal
from fractions import Fraction

from quatrain.inputs.json_text import parse_decimal
from quatrain.types import Field, Number, Unbounded, decimal_text

DECIMAL = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
HEXADECIMAL = re.compile(r"[-+]?0[xX][0-9a-fA-F]+")


class Misfit(Exception):
    """A value is not of its type. The message says how, without the value."""


def kind_of(raw: object) -> str:
    if raw is None:
        return "null"
    for kinds, name in (
        (bool, "a bool"),
        (int | float | Decimal | Fraction, "a number"),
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
    if type_.bits > 128:
        return f"`{type_}`"
    step = Fraction(1, 1 << type_.fraction_bits)
    return f"`{type_}`, which holds {decimal_text(type_.lo * step)}..={decimal_text(type_.hi * step)}"


def read_number(raw: object, type_: Number | Field | Unbounded, most_bits: int) -> tuple[int | Fraction, bool]:
    """The value, and whether rounding moved it. An unbounded type takes numbers of up to `most_bits` bits."""
    if isinstance(type_, Unbounded):
        return _read_unbounded(raw, type_, most_bits), False
    bounds = type_ if isinstance(type_, Number) else Number(0, type_.prime - 1)
    exact = _exact(raw, type_, bounds.bits, bounds.fraction_bits)
    if exact is not None:
        scaled = exact * (1 << bounds.fraction_bits)
        if scaled.denominator != 1 and not (bounds.is_fixed or bounds.fraction_bits):
            raise Misfit(f"expected an integer for {range_text(type_)}, found a fraction")
        numerator = (2 * scaled.numerator + scaled.denominator) // (2 * scaled.denominator)
        if bounds.lo <= numerator <= bounds.hi:
            return at_scale(numerator, bounds.fraction_bits), numerator != scaled
    raise Misfit(f"the value is outside {range_text(type_)}")


def at_scale(numerator: int, fraction_bits: int) -> int | Fraction:
    """`numerator / 2^fraction_bits`, as an `int` if it is whole."""
    whole = numerator >> fraction_bits
    return whole if whole << fraction_bits == numerator else Fraction(numerator, 1 << fraction_bits)


def _read_unbounded(raw: object, type_: Unbounded, most_bits: int) -> int | Fraction:
    exact = _exact(raw, type_, most_bits, most_bits)
    if exact is not None and exact.denominator != 1 and not type_.is_fixed:
        raise Misfit("expected an integer, found a fraction")
    if exact is not None and exact.denominator.bit_count() != 1:
        raise Misfit("the value is not a binary fraction, such as 0.5 or 1.125")
    if exact is None or max(abs(exact.numerator), exact.denominator - 1).bit_length() > most_bits:
        raise Misfit(f"the value has more than {most_bits} bits; `--limit bits=VALUE` raises the limit")
    return exact.numerator if exact.denominator == 1 else exact


def _exact(raw: object, type_: object, bits: int, fraction_bits: int) -> int | Fraction | None:
    """None if the magnitude is far above `2^bits`."""
    if isinstance(raw, str):
        if HEXADECIMAL.fullmatch(raw):
            return int(raw, 16)
        if not DECIMAL.fullmatch(raw):
            raise Misfit(f"expected a number for `{type_}`, found text that is no decimal or `0x…` number")
        raw = parse_decimal(raw)
    if isinstance(raw, bool) or not isinstance(raw, int | Fraction | Decimal | float):
        raise Misfit(f"expected a number for `{type_}`, found {kind_of(raw)}")
    if isinstance(raw, int | Fraction):
        return raw
    if not (raw.is_finite() if isinstance(raw, Decimal) else math.isfinite(raw)):
        raise Misfit(f"expected a number for `{type_}`, found NaN or an infinity")
    return _shortened(raw, bits, fraction_bits) if isinstance(raw, Decimal) else Fraction(raw)


def _shortened(number: Decimal, bits: int, fraction_bits: int) -> Fraction | None:
    """`number`, or a short one that lies strictly between the same two half steps, so that work is bounded."""
    if not number:
        return Fraction(0)
    if number.adjusted() > bits // 3 + 1:
        return None
    sign, digits, exponent = number.as_tuple()
    assert isinstance(exponent, int)
    # Every multiple of half a step ends within this many decimal places.
    places = fraction_bits + 1
    excess = -exponent - places
    if excess > 1:
        digits, exponent = (*digits[:-excess], int(any(digits[-excess:]))), -places - 1
    return Fraction(Decimal((sign, digits, exponent)))
