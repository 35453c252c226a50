"""Many numbers at once, in NumPy. Only what is certain is settled here, and the rest is left to `read_number`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy

from quatrain.inputs.ports import dtype_of
from quatrain.signatures import bounds_of
from quatrain.types import Decimal, Field, Number

_GREATEST = (1 << 63) - 1
MOST_DIGITS = 18
"""Any number of this many digits fits a signed word."""
_POWERS = 10 ** numpy.arange(MOST_DIGITS + 1, dtype=numpy.int64)
# Below this, a double holds every multiple of a half.
_EXACT = 2.0**51


@dataclass(slots=True)
class Numbers:
    """Three arrays of one length. Only where `is_settled` do the others mean anything."""

    numerators: Any
    is_settled: Any
    is_moved: Any

    @staticmethod
    def of(numerators: Any, is_settled: Any, is_moved: Any, type_: Number | Field) -> Numbers:
        lo, hi = bounds_of(type_).lo, bounds_of(type_).hi
        held = numpy.iinfo(numerators.dtype)
        if lo > held.max or hi < held.min:
            is_settled = numpy.zeros(len(numerators), bool)
        else:
            least, greatest = (numerators.dtype.type(end) for end in (max(lo, held.min), min(hi, held.max)))
            is_settled = is_settled & (numerators >= least) & (numerators <= greatest)
        return Numbers(numerators.astype(dtype_of(type_)), is_settled, is_settled & is_moved)


def rounds(type_: Number | Field) -> bool:
    return type(type_) is Number and (type_.is_fixed or type_.fraction_bits > 0)


def from_integers(integers: Any, type_: Number | Field) -> Numbers:
    if isinstance(type_, Field) or not type_.fraction_bits:
        return Numbers.of(integers, True, False, type_)
    words = integers.astype(numpy.int64)
    numbers = from_digits(words, numpy.zeros(len(words), numpy.int8), type_)
    numbers.is_settled &= (words < 0) == (integers < 0)
    return numbers


def from_digits(digits: Any, places: Any, type_: Number | Field) -> Numbers:
    """Each is `digits / 10^places`, with at most `MOST_DIGITS` places."""
    scale = type_.fraction_bits if isinstance(type_, Number) else 0
    steps = 10**scale if isinstance(type_, Decimal) else 1 << scale
    if steps > _GREATEST:
        return Numbers.of(digits, False, False, type_)
    most = _GREATEST // steps
    power = _POWERS[places]
    numerators, rest = numpy.divmod(digits * numpy.int64(steps), power)
    fits = (digits >= -most) & (digits <= most)
    if not rounds(type_):
        return Numbers.of(numerators, fits & (rest == 0), False, type_)
    return Numbers.of(numerators + (2 * rest >= power), fits, rest != 0, type_)


def from_floats(floats: Any, type_: Number | Field, *, are_exact: bool) -> Numbers:
    """Not for a `decimal`. Unless they `are_exact`, each is the double nearest to the true number.

    Rounding to a double keeps order, so one that lies strictly between two half steps stands for a number that does.
    """
    with numpy.errstate(all="ignore"):
        steps = numpy.ldexp(floats.astype(numpy.float64), type_.fraction_bits if isinstance(type_, Number) else 0)
        is_small = numpy.abs(steps) < _EXACT
    steps = numpy.where(is_small, steps, 0.0)
    below = numpy.floor(steps)
    is_moved = steps != below
    is_sure = is_small if are_exact else is_small & (2 * steps != numpy.floor(2 * steps)) & (abs(floats) > 1e-300)
    nearest = below.astype(numpy.int64) + (steps - below >= 0.5)
    return Numbers.of(nearest, is_sure if rounds(type_) else is_sure & ~is_moved, is_moved, type_)
