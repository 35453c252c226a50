"""The language's arithmetic as Z3 formulas, over integers or over bit-vectors of one width."""

from __future__ import annotations

import functools
import math
import operator
from typing import Any, TypeAlias

import z3

from quatrain.check.ranges.values import Scalar
from quatrain.typed.exact import fraction_bits
from quatrain.types import Number

Formula: TypeAlias = Any
Scaled: TypeAlias = tuple[Formula, int]
"""A numerator and its denominator."""

_HIGHEST_POWER = 8
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
_ON_VECTORS = {"&": operator.and_, "|": operator.or_, "^": operator.xor, "<<": operator.lshift, ">>": operator.rshift}


def literal(formula: Formula) -> int | None:
    if z3.is_int_value(formula):
        return int(formula.as_long())
    return int(formula.as_signed_long()) if z3.is_bv_value(formula) else None


def _width(factor: int) -> int:
    """The bits that a product by it may add."""
    return (factor - 1).bit_length()


class Formulas:
    """Each operation gives None if it has no formula here. Vectors are signed, and too wide for any overflow."""

    def __init__(self, prime: int, width: int | None) -> None:
        """With no width, numbers are integers."""
        self.prime, self.width = prime, width
        # A context of its own keeps each answer independent of earlier queries and of other threads.
        self.context = z3.Context()
        self.sort = z3.BitVecSort(width, self.context) if width else z3.IntSort(self.context)
        self.wants_vectors = False
        """Whether vectors might decide what integers leave open."""
        self.widest = 16
        """The bits of any number met so far."""
        self.finest = 0
        """The bits by which one of those may be shifted, beyond its range."""

    def constant(self, number: int) -> Formula:
        self.widest = max(self.widest, number.bit_length())
        if number.bit_length() > 8192:
            # Python refuses to write such a number in decimal, which is how Z3 takes it.
            return self.constant(number >> 8000) * self.constant(1 << 8000) + self.constant(number % (1 << 8000))
        return z3.BitVecVal(number, self.width, self.context) if self.width else z3.IntVal(number, self.context)

    def number(self, condition: Formula) -> Scaled:
        return z3.If(condition, self.constant(1), self.constant(0)), 1

    def within(self, formula: Formula, known: Scalar) -> Formula:
        bounds = [formula >= self.constant(known.lo), formula <= self.constant(known.hi)]
        return z3.And([*bounds, formula != 0] if known.nonzero else bounds)

    def rescaled(self, number: Scaled, scale: int) -> Formula:
        """The numerator at another scale, rounded down."""
        formula, own = number
        self.finest = max(self.finest, _width(math.lcm(scale, own)))
        common = math.gcd(scale, own)
        return self._over(self._times(formula, scale // common), own // common)

    def _times(self, formula: Formula, factor: int) -> Formula:
        return formula if factor == 1 else formula * self.constant(factor)

    def _over(self, formula: Formula, divisor: int) -> Formula:
        if divisor == 1:
            return formula
        if divisor.bit_count() == 1:
            return self._over_power(formula, fraction_bits(divisor))
        constant = self.constant(divisor)
        return self._quotient(formula, constant) if self.width else formula / constant

    def _over_power(self, formula: Formula, exponent: int) -> Formula:
        divisor = self.constant(1 << exponent)
        return formula >> exponent if self.width else formula / divisor

    def aligned(self, a: Scaled, b: Scaled) -> tuple[Formula, Formula, int]:
        scale = math.lcm(a[1], b[1])
        return self.rescaled(a, scale), self.rescaled(b, scale), scale

    def either(self, condition: Formula, a: Scaled, b: Scaled) -> Scaled:
        first, second, scale = self.aligned(a, b)
        return z3.If(condition, first, second), scale

    def wrapped(self, formula: Formula, type_: Number) -> Formula:
        return (formula - self.constant(type_.lo)) % self.constant(type_.hi - type_.lo + 1) + self.constant(type_.lo)

    def digit(self, a: Scaled, position: int, size: int) -> Scaled:
        return self._over_power(self.rescaled(a, 1), position * size) % self.constant(1 << size), 1

    def unary(self, operation: str, a: Scaled, type_: Number) -> Scaled | None:
        match operation:
            case "!":
                return self.number(a[0] == 0)
            case "~":
                return -self.rescaled(a, 1) - 1, 1
            case "abs":
                return z3.If(a[0] < 0, -a[0], a[0]), a[1]
            case "field":
                return self.rescaled(a, 1) % self.constant(self.prime), 1
            case "wrap":
                return self.wrapped(self.rescaled(a, type_.denominator), type_), type_.denominator
            case "saturate":
                x, lo, hi = self.rescaled(a, type_.denominator), self.constant(type_.lo), self.constant(type_.hi)
                return z3.If(x < lo, lo, z3.If(x > hi, hi, x)), type_.denominator
            case "popcount" if self.width:
                return sum(self.rescaled(a, 1) >> k & 1 for k in range(self.width - 1)), 1
        self.wants_vectors |= operation == "popcount"
        return None

    def rounded(self, operation: str, operands: list[Scaled], scale: int) -> Scaled:
        number = operands[0]
        if operation == "div":
            a, b, common = self.aligned(number, operands[1])
            self.finest = max(self.finest, _width(common * scale))
            return self._quotient(self._times(a, scale), b), scale
        if operation == "round" and scale % number[1]:
            common = math.lcm(number[1], 2 * scale)
            number = self.rescaled(number, common) + self.constant(common // (2 * scale)), common
        return self.rescaled(number, scale), scale

    def rotated(self, operation: str, a: Scaled, count: Scaled, type_: Number) -> Scaled | None:
        fixed = literal(count[0])
        if fixed is None:
            return None
        left = (fixed if operation == "rotl" else -fixed) % type_.bits
        x, kept = self.rescaled(a, 1), type_.bits - left
        return self._times(x % self.constant(1 << kept), 1 << left) + self._over_power(x, kept), 1

    def _quotient(self, a: Formula, b: Formula) -> Formula:
        return (a - a % b) / b if self.width else z3.If(b > 0, a / b, -a / -b)

    def binary(self, operation: str, left: Scaled, right: Scaled) -> Scaled | None:
        match operation:
            case "*":
                return left[0] * right[0], left[1] * right[1]
            case "**":
                exponent = literal(right[0])
                if not exponent or exponent > _HIGHEST_POWER:
                    return None
                return functools.reduce(operator.mul, [left[0]] * exponent), left[1] ** exponent
            case "field+" | "field-":
                total = left[0] + right[0] if operation == "field+" else left[0] - right[0]
                return total % self.constant(self.prime), 1
            case "/" | "%" | "<<" | ">>" | "&" | "|" | "^":
                result = self._on_integers(operation, self.rescaled(left, 1), self.rescaled(right, 1))
                return None if result is None else (result, 1)
        a, b, scale = self.aligned(left, right)
        match operation:
            case "+" | "-":
                return a + b if operation == "+" else a - b, scale
            case "min" | "max":
                return z3.If(a < b if operation == "min" else a > b, a, b), scale
        return self.number(_COMPARISONS[operation](a, b)) if operation in _COMPARISONS else None

    def _on_integers(self, operation: str, a: Formula, b: Formula) -> Formula | None:
        fixed = literal(b)
        if operation == "/":
            return self._quotient(a, b)
        if operation == "%":
            return a % b if self.width else z3.If(b > 0, a % b, -(-a % -b))
        if self.width:
            return _ON_VECTORS[operation](a, b)
        if fixed is not None and fixed >= 0:
            if operation == "&" and (fixed + 1).bit_count() == 1:
                return a % self.constant(fixed + 1)
            if operation in ("<<", ">>") and fixed <= 4096:
                return self._times(a, 1 << fixed) if operation == "<<" else self._over_power(a, fixed)
        self.wants_vectors = True
        return None
