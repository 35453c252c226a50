"""Interval arithmetic. Each function is total: for operands outside its domain, it gives some range."""

from __future__ import annotations

import math
from collections.abc import Callable

from quatrain.check.ranges.values import LOOPS, Scalar, refined, tainted
from quatrain.types import Number

LONGEST_SHIFT = 4096


def point(value: int) -> Scalar:
    return Scalar(value, value)


def aligned(a: Scalar, b: Scalar) -> tuple[Scalar, Scalar]:
    if a.scale == b.scale:
        return a, b
    scale = math.lcm(a.scale, b.scale)
    return refined(a, scale), refined(b, scale)


def narrowed(a: Scalar, lo: int, hi: int, sources: int = 0, nonzero: bool = False) -> Scalar | None:
    """What is left of `a` between two numerators, with the same `term`. None if nothing is."""
    lo, hi, nonzero = max(a.lo, lo), min(a.hi, hi), nonzero or a.nonzero
    if nonzero:
        lo, hi = lo or 1, hi or -1
    if lo > hi:
        return None
    if (lo, hi, nonzero, sources | a.sources) == (a.lo, a.hi, a.nonzero, a.sources):
        return a
    result = Scalar(lo, hi, a.scale, a.sources | sources, nonzero)
    result.term = a.term
    return result


def down(numerator: int, scale: int, wanted: int) -> int:
    """The numerator at another scale, rounded down."""
    return numerator if scale == wanted else numerator * wanted // scale


def up(numerator: int, scale: int, wanted: int) -> int:
    return -down(-numerator, scale, wanted)


def meet(a: Scalar, b: Scalar, sources: int = 0) -> Scalar | None:
    return narrowed(a, up(b.lo, b.scale, a.scale), down(b.hi, b.scale, a.scale), sources, b.nonzero)


def such_that(a: Scalar, relation: str, b: Scalar) -> Scalar | None:
    """What is left of `a` if it stands in that relation to `b`."""
    blame = b.sources & LOOPS
    match relation:
        case "<":
            return narrowed(a, a.lo, up(b.hi, b.scale, a.scale) - 1, blame)
        case "<=":
            return narrowed(a, a.lo, down(b.hi, b.scale, a.scale), blame)
        case ">":
            return narrowed(a, down(b.lo, b.scale, a.scale) + 1, a.hi, blame)
        case ">=":
            return narrowed(a, up(b.lo, b.scale, a.scale), a.hi, blame)
        case "==":
            return meet(a, b, blame)
    excluded = down(b.lo, b.scale, a.scale)
    if b.lo != b.hi or excluded != up(b.lo, b.scale, a.scale):
        return tainted(a, blame)
    return narrowed(a, a.lo + (a.lo == excluded), a.hi - (a.hi == excluded), blame, nonzero=excluded == 0)


def coarsened(a: Scalar, scale: int) -> Scalar:
    """For numbers that are known to be multiples of `1 / scale`."""
    if not scale % a.scale:
        return a
    scale = math.gcd(scale, a.scale)
    result = Scalar(down(a.lo, a.scale, scale), up(a.hi, a.scale, scale), scale, a.sources, a.nonzero)
    result.term = a.term
    return result


def magnitude_bits(a: Scalar) -> int:
    return max(a.lo.bit_length(), a.hi.bit_length())


def add(a: Scalar, b: Scalar) -> Scalar:
    if a.scale != b.scale:
        a, b = aligned(a, b)
    return Scalar(a.lo + b.lo, a.hi + b.hi, a.scale, a.sources | b.sources)


def negate(a: Scalar) -> Scalar:
    return Scalar(-a.hi, -a.lo, a.scale, a.sources, a.nonzero)


def subtract(a: Scalar, b: Scalar) -> Scalar:
    if a.scale != b.scale:
        a, b = aligned(a, b)
    return Scalar(a.lo - b.hi, a.hi - b.lo, a.scale, a.sources | b.sources, b.nonzero and a.lo == a.hi == 0)


def multiply(a: Scalar, b: Scalar) -> Scalar:
    if a.lo >= 0 and b.lo >= 0:
        lo, hi = a.lo * b.lo, a.hi * b.hi
    else:
        corners = a.lo * b.lo, a.lo * b.hi, a.hi * b.lo, a.hi * b.hi
        lo, hi = min(corners), max(corners)
    return Scalar(lo, hi, a.scale * b.scale, a.sources | b.sources, a.nonzero and b.nonzero)


def absolute(a: Scalar) -> Scalar:
    lo = max(a.lo, -a.hi, int(a.nonzero))
    return Scalar(lo, max(a.hi, -a.lo), a.scale, a.sources)


def power(a: Scalar, exponent: int) -> Scalar:
    base = a if exponent % 2 else absolute(a)
    return Scalar(base.lo**exponent, base.hi**exponent, a.scale**exponent, a.sources, a.nonzero)


def divide(a: Scalar, b: Scalar) -> Scalar:
    divisors = [d for d in (b.lo, b.hi, -1, 1) if d and b.lo <= d <= b.hi] or [1]
    corners = [x // d for x in (a.lo, a.hi) for d in divisors]
    return Scalar(min(corners), max(corners), 1, a.sources | b.sources)


def remainder(a: Scalar, b: Scalar) -> Scalar:
    sources = a.sources | b.sources
    if b.lo == b.hi != 0 and a.lo // b.lo == a.hi // b.lo:
        return Scalar(a.lo % b.lo, a.hi % b.lo, 1, sources)
    if a.lo >= 0 and a.hi < b.lo:
        return Scalar(a.lo, a.hi, 1, sources)
    lo, hi = min(b.lo + 1, 0), max(b.hi - 1, 0)
    return Scalar(max(lo, a.lo) if a.hi <= 0 else lo, min(hi, a.hi) if a.lo >= 0 else hi, 1, sources)


def _shifts(k: Scalar) -> tuple[int, int]:
    """The emitter shifts by constants of any size, and by variables up to twice a type's width."""
    most = k.hi if k.lo == k.hi else min(k.hi, 2 * LONGEST_SHIFT)
    return max(min(k.lo, most), 0), max(most, 0)


def shift_left(a: Scalar, k: Scalar) -> Scalar:
    least, most = _shifts(k)
    lo, hi = a.lo << (most if a.lo < 0 else least), a.hi << (least if a.hi < 0 else most)
    return Scalar(lo, hi, 1, a.sources | k.sources, a.nonzero)


def shift_right(a: Scalar, k: Scalar) -> Scalar:
    least, most = _shifts(k)
    return Scalar(
        a.lo >> (least if a.lo < 0 else most), a.hi >> (most if a.hi < 0 else least), 1, a.sources | k.sources
    )


def complement(a: Scalar) -> Scalar:
    return Scalar(~a.hi, ~a.lo, 1, a.sources)


def _all_ones(a: Scalar, b: Scalar) -> int:
    """The least `2^n - 1` for which both lie in `-2^n..2^n`."""
    return (1 << max(a.hi, ~a.lo, b.hi, ~b.lo).bit_length()) - 1


def bit_and(a: Scalar, b: Scalar) -> Scalar:
    sources = a.sources | b.sources
    if a.lo == a.hi and b.lo == b.hi:
        return Scalar(a.lo & b.lo, a.lo & b.lo, 1, sources)
    if a.lo >= 0 or b.lo >= 0:
        return Scalar(0, min(each.hi for each in (a, b) if each.lo >= 0), 1, sources)
    return Scalar(~_all_ones(a, b), min(a.hi, b.hi) if max(a.hi, b.hi) < 0 else max(a.hi, b.hi), 1, sources)


def bit_or(a: Scalar, b: Scalar) -> Scalar:
    if a.lo >= 0 and b.lo >= 0 and (a.lo != a.hi or b.lo != b.hi):
        return Scalar(max(a.lo, b.lo), min(_all_ones(a, b), a.hi + b.hi), 1, a.sources | b.sources)
    result = complement(bit_and(complement(a), complement(b)))
    return Scalar(result.lo, result.hi, 1, result.sources, a.nonzero or b.nonzero)


def bit_xor(a: Scalar, b: Scalar) -> Scalar:
    sources = a.sources | b.sources
    if a.lo == a.hi and b.lo == b.hi:
        return Scalar(a.lo ^ b.lo, a.lo ^ b.lo, 1, sources)
    if a.hi < 0 or b.hi < 0:
        return complement(bit_xor(complement(a), b) if a.hi < 0 else bit_xor(a, complement(b)))
    ones = _all_ones(a, b)
    return Scalar(0, min(ones, a.hi + b.hi), 1, sources) if min(a.lo, b.lo) >= 0 else Scalar(~ones, ones, 1, sources)


def minimum(a: Scalar, b: Scalar) -> Scalar:
    a, b = aligned(a, b)
    return Scalar(min(a.lo, b.lo), min(a.hi, b.hi), a.scale, a.sources | b.sources, a.nonzero and b.nonzero)


def maximum(a: Scalar, b: Scalar) -> Scalar:
    a, b = aligned(a, b)
    return Scalar(max(a.lo, b.lo), max(a.hi, b.hi), a.scale, a.sources | b.sources, a.nonzero and b.nonzero)


def less(a: Scalar, b: Scalar) -> Scalar:
    a, b = aligned(a, b)
    return Scalar(int(a.hi < b.lo), int(a.lo < b.hi), 1, a.sources | b.sources)


def equal(a: Scalar, b: Scalar) -> Scalar:
    a, b = aligned(a, b)
    may = a.lo <= b.hi and b.lo <= a.hi and not ((a.nonzero and b.lo == b.hi == 0) or (b.nonzero and a.lo == a.hi == 0))
    return Scalar(int(a.lo == a.hi == b.lo == b.hi), int(may), 1, a.sources | b.sources)


def logical_not(a: Scalar) -> Scalar:
    return Scalar(1 - a.hi, 1 - a.lo, 1, a.sources)


def popcount(a: Scalar) -> Scalar:
    if a.lo == a.hi:
        return Scalar(a.lo.bit_count(), a.lo.bit_count(), 1, a.sources)
    return Scalar(int(a.lo > 0), max(a.hi, 0).bit_length(), 1, a.sources)


def square_root(a: Scalar) -> Scalar:
    return Scalar(math.isqrt(max(a.lo, 0)), math.isqrt(max(a.hi, 0)), 1, a.sources)


def floor(a: Scalar, scale: int) -> Scalar:
    lo, hi = down(a.lo, a.scale, scale), down(a.hi, a.scale, scale)
    return Scalar(lo, hi, scale, a.sources, a.nonzero and not scale % a.scale)


def rest(a: Scalar, scale: Scalar) -> Scalar:
    """What `floor` drops."""
    a = refined(a, math.lcm(a.scale, scale.lo))
    return wrap(a, Number(0, a.scale // scale.lo - 1))


def wrap(a: Scalar, type_: Number) -> Scalar:
    """For `a` at the type's scale."""
    span = type_.hi - type_.lo + 1
    turns = (a.lo - type_.lo) // span
    if a.hi - turns * span > type_.hi:
        return Scalar(type_.lo, type_.hi, a.scale, a.sources)
    return Scalar(a.lo - turns * span, a.hi - turns * span, a.scale, a.sources, a.nonzero and not turns)


BINARY: dict[str, Callable[[Scalar, Scalar], Scalar]] = {
    "+": add,
    "-": subtract,
    "*": multiply,
    "/": divide,
    "%": remainder,
    "<<": shift_left,
    ">>": shift_right,
    "&": bit_and,
    "|": bit_or,
    "^": bit_xor,
    "min": minimum,
    "max": maximum,
    "<": less,
    ">": lambda a, b: less(b, a),
    "<=": lambda a, b: logical_not(less(b, a)),
    ">=": lambda a, b: logical_not(less(a, b)),
    "==": equal,
    "!=": lambda a, b: logical_not(equal(a, b)),
}
