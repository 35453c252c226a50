"""The real constants and the tables of polynomials that `std::math` and `std::dp` are built from.

They become part of compiled code, so nothing here uses a float, and any change here changes programs' results.
"""

from __future__ import annotations

import decimal
import functools
import itertools
import math
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

MOST_FRACTION_BITS = 256
_MOST_PIECES = 512
# In steps of 2^-F. Rounding takes 1/2, a caller's own steps 1/16, and the rounding of `Decimal` far under 1/64.
_ALLOWED_ERROR = Fraction(27, 64)


def _precision(bits: int) -> AbstractContextManager[object]:
    """Over 64 bits more than these, whatever the caller's context."""
    digits = (bits + 64) // 3
    traps = [decimal.InvalidOperation, decimal.DivisionByZero, decimal.Overflow]
    return decimal.localcontext(decimal.Context(digits, decimal.ROUND_HALF_EVEN, -(10**6), 10**6, 1, 0, [], traps))


def _series(first: Decimal, ratio: Callable[[int], Decimal]) -> Decimal:
    """The sum of terms, each `ratio(k)` times the last for k from 1, until they no longer change it."""
    total, term, k = Decimal(0), first, 0
    while total + term != total:
        total, k = total + term, k + 1
        term *= ratio(k)
    return total


@functools.cache
def _pi_to(digits: int) -> Decimal:
    """By Machin's formula."""
    one: int = 10 ** (digits + 10)

    def arccotangent(n: int) -> int:
        total, power, k = 0, one // n, 0
        while power:
            total, power, k = total + (-1) ** k * (power // (2 * k + 1)), power // (n * n), k + 1
        return total

    return Decimal(16 * arccotangent(5) - 4 * arccotangent(239)) / one


def _pi() -> Decimal:
    return _pi_to(decimal.getcontext().prec)


def _sin(x: Decimal) -> Decimal:
    square = -x * x
    return _series(x, lambda k: square / (2 * k * (2 * k + 1)))


def _erf(x: Decimal) -> Decimal:
    twice_square = 2 * x * x
    return 2 * (-x * x).exp() / _pi().sqrt() * _series(x, lambda k: twice_square / (2 * k + 1))


def ln2(bits: int) -> int:
    """In units of `2^-bits`, rounded down, as are the next two."""
    with _precision(bits):
        return int(Decimal(2).ln() * (1 << bits))


def two_over_pi(bits: int) -> int:
    with _precision(bits):
        return int((2 << bits) / _pi())


def decay(x: Fraction, bits: int) -> int:
    """`e^-x`, for `x >= 0`."""
    with _precision(bits):
        return 0 if x > bits else int((Decimal(-x.numerator) / x.denominator).exp() * (1 << bits))


@dataclass(frozen=True, slots=True)
class _Function:
    """On the numbers from 0 up."""

    value: Callable[[Decimal], Decimal]
    derivative: Callable[[int], Fraction]
    """A bound on the size of the nth, for n from 1, up to `end`."""
    end: Callable[[int], Fraction]
    """Of the table, for a count of fraction bits."""
    limit: int | None = None
    """Less than a step from every value past the end, for a function that is used there."""


def _of_sigmoid(n: int) -> Fraction:
    """The poles are simple, at the odd multiples of `πi`, and the sum of `1 / k^2` over odd `k` is under 2.5."""
    return Fraction(5, 2) * math.factorial(n) / Fraction(314, 100) ** (n + 1)


def _of_erf(n: int) -> Fraction:
    """By Cramér's inequality for Hermite's polynomials."""
    return Fraction(123, 100) * Fraction(math.isqrt(math.factorial(n - 1) << n + 15) + 1, 256)


def _decayed(bits: int) -> Fraction:
    """From here on, `e^-x` is less than a step."""
    return Fraction(7 * bits + 1, 10)


FUNCTIONS = (
    _Function(lambda x: (-x).exp(), lambda _: Fraction(1), _decayed, 0),
    _Function(Decimal.exp, lambda _: Fraction(8_886_111), lambda _: Fraction(16)),
    _Function(lambda x: (1 + x).ln(), lambda n: Fraction(math.factorial(n - 1)), lambda _: Fraction(1)),
    _Function(lambda x: 1 / (1 + (-x).exp()), _of_sigmoid, _decayed, 1),
    _Function(
        lambda x: 2 / (1 + (-2 * x).exp()) - 1, lambda n: _of_sigmoid(n) * (2 << n), lambda f: _decayed(f + 1) / 2, 1
    ),
    # `1 - erf(x)` is at most `e^(-x^2)`.
    _Function(_erf, _of_erf, lambda f: Fraction(math.isqrt(int(64 * _decayed(f))) + 1, 8), 1),
    _Function(lambda x: _sin(x * _pi() / 2), lambda n: Fraction(1571, 1000) ** n, lambda _: Fraction(1)),
)
"""In the order of their numbers in std/math.quat."""


@dataclass(frozen=True, slots=True)
class Pieces:
    """Piece `i` is a polynomial in `t`, from 0 to 1, for the argument `(i + t) / 2^piece_bits`.

    Horner's rule runs in units of `2^-fraction_bits`, and rounds each product down. It gives the function plus half a
    step, to within 7/16 of a step.
    """

    piece_bits: int
    fraction_bits: int
    t_bits: list[int]
    """The fraction bits of `t` in each product in turn, and last the most of those."""
    coefficients: list[list[int]]
    """For each piece, from the highest power down. A function with a limit has one more piece, which is that."""


def _plan(function: _Function, bits: int, piece_bits: int) -> tuple[int, int, int, int]:
    """About how many AND gates pieces of this width take; and `piece_bits`, the degree and the fraction bits."""

    def taylor(n: int) -> Fraction:
        """A bound on the nth coefficient."""
        return function.derivative(n) / (math.factorial(n) << n * piece_bits)

    def slack(degree: int) -> Fraction:
        """What interpolation at Chebyshev's nodes leaves for the arithmetic."""
        return _ALLOWED_ERROR / (1 << bits) - taylor(degree + 1) * 2 / (4 << 2 * degree)

    degree = next(each for each in itertools.count() if slack(each) > _ALLOWED_ERROR / (4 << bits))
    # Coefficients are rounded up and products down, which together miss by under a unit. Cutting `t` costs another.
    fraction_bits = (math.ceil((2 * degree + 1) / slack(degree)) - 1).bit_length()
    widths = [math.ceil(taylor(n) * (1 << fraction_bits)).bit_length() for n in range(1, degree + 1)]
    table_bits = math.ceil(function.end(bits) * (1 << piece_bits)) * (fraction_bits + sum(widths))
    return math.isqrt(3 * table_bits) + sum(2 * each * each for each in widths), piece_bits, degree, fraction_bits


def _lagrange(nodes: list[Decimal]) -> list[tuple[Decimal, ...]]:
    """For each power from the highest down, the weight of the value at each node."""
    basis = []
    for node in nodes:
        polynomial = [Decimal(1)]
        for other in nodes:
            if other is not node:
                pairs = zip([*polynomial, Decimal(0)], [Decimal(0), *polynomial], strict=True)
                polynomial = [(a - other * b) / (node - other) for a, b in pairs]
        basis.append(polynomial)
    return list(zip(*basis, strict=True))


@functools.cache
def pieces(number: int, bits: int) -> Pieces:
    """The cheapest table for one of `FUNCTIONS`, where a step is `2^-bits`."""
    function = FUNCTIONS[number]
    choices = range(1, int(_MOST_PIECES / function.end(bits)).bit_length())
    _, piece_bits, degree, fraction_bits = min(_plan(function, bits, each) for each in choices)
    unit, half_step = 1 << fraction_bits, 1 << fraction_bits - bits - 1
    rows = []
    # The weights sum to less than `8^degree`, and the values are less than `2^24`.
    with _precision(fraction_bits + 3 * degree + 24):
        nodes = [_sin(_pi() * (2 * k + 1) / (4 * degree + 4)) ** 2 for k in range(degree + 1)]
        weights = _lagrange(nodes)
        for piece in range(math.ceil(function.end(bits) * (1 << piece_bits))):
            samples = [function.value((piece + node) / (1 << piece_bits)) * unit for node in nodes]
            rows.append([math.ceil(sum(map(Decimal.__mul__, each, samples))) for each in weights])
    if function.limit is not None:
        rows.append([0] * degree + [function.limit * unit])
    for row in rows:
        row[-1] += half_step
    t_bits = [max(sum(map(abs, row[: k + 1])) for row in rows).bit_length() for k in range(degree)]
    return Pieces(piece_bits, fraction_bits, [*t_bits, max(t_bits, default=0)], rows)
