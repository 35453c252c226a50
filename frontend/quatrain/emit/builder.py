"""Writes the straight-line operations of one function, and knows the range of each result."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from quatrain.check.ranges import intervals
from quatrain.check.ranges.values import Scalar
from quatrain.types import Number, decimal_text

INT = "!quat.int"

Lines: TypeAlias = list["str | Lines"]
"""An inner list is the body of a region."""

_DEEPEST_INDENT = 24
_OPERATIONS = {
    "+": "add",
    "-": "sub",
    "*": "mul",
    "/": "div",
    "%": "mod",
    "<<": "shl",
    ">>": "shr",
    "&": "and",
    "|": "or",
    "^": "xor",
    "min": "min",
    "max": "max",
    "<": "less",
    "==": "equal",
}
_RIGHT_IDENTITIES = {"+": 0, "-": 0, "*": 1, "/": 1, "<<": 0, ">>": 0, "|": 0, "^": 0}
_LEFT_IDENTITIES = {"+": 0, "*": 1, "|": 0, "^": 0}


@dataclass(frozen=True, slots=True, eq=False)
class Operand:
    """The number `numerator / scale`. One whose range is a single value is a constant, and needs no name."""

    name: str
    range: Scalar
    """Of the numerator, wherever the run really gets."""
    scale: int = 1

    @property
    def constant(self) -> int | None:
        return self.range.lo if self.range.lo == self.range.hi else None

    def at_scale(self, scale: int) -> Operand:
        """The same numerator, read as another number."""
        return self if scale == self.scale else Operand(self.name, self.range, scale)


def constant(numerator: int, scale: int = 1) -> Operand:
    return Operand("", intervals.point(int(numerator)), scale)


ZERO, ONE = constant(0), constant(1)


def numerators(fact: Scalar, scale: int) -> Scalar:
    """The range of a fact's numerators at a scale that holds its values exactly."""
    lo, hi = intervals.down(fact.lo, fact.scale, scale), intervals.up(fact.hi, fact.scale, scale)
    return Scalar(lo, hi, 1, fact.sources)


def _split_twos(number: int) -> tuple[int, int]:
    """The exponent of 2 in a positive number, and its odd part."""
    twos = (number & -number).bit_length() - 1
    return twos, number >> twos


def literal(number: int) -> str:
    return str(number) if number.bit_length() < 2048 else decimal_text(number)


def quoted(text: str) -> str:
    data = text.encode(errors="replace")
    return (
        '"' + "".join(chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:02X}" for byte in data) + '"'
    )


def indented(lines: Lines, depth: int) -> Iterator[str]:
    pending = [iter(lines)]
    while pending:
        line = next(pending[-1], None)
        if line is None:
            pending.pop()
        elif isinstance(line, list):
            pending.append(iter(line))
        else:
            yield "  " * min(depth + len(pending) - 1, _DEEPEST_INDENT) + line


class Builder:
    def __init__(self, locate: Callable[[], str]) -> None:
        self.locate = locate
        self.prologue: Lines = []
        """Constants, which stand before the body so that every region sees them."""
        self.lines: Lines = []
        self.can_fail = False
        self._numbers = itertools.count()
        self._constants: dict[tuple[int, str], str] = {}

    def fresh_name(self) -> str:
        return f"%{next(self._numbers)}"

    def write(self, text: str) -> None:
        self.lines.append(f"{text} {self.locate()}")

    def define(self, text: str) -> str:
        name = self.fresh_name()
        self.write(f"{name} = {text}")
        return name

    def name(self, operand: Operand) -> str:
        value = operand.constant
        return operand.name if value is None else self._constant(value, "quat.constant {}")

    def names(self, operands: Sequence[Operand]) -> str:
        return ", ".join(map(self.name, operands))

    def index(self, operand: Operand) -> str:
        """The operand as an `index`, for the bounds of a loop."""
        if operand.constant is None:
            return self.define(f"quat.cast {operand.name} : {INT} to index")
        return self._constant(operand.constant, "arith.constant {} : index")

    def _constant(self, value: int, form: str) -> str:
        if (value, form) not in self._constants:
            name = self._constants[value, form] = self.fresh_name()
            self.prologue.append(f"{name} = {form.format(literal(value))}")
        return self._constants[value, form]

    def result(self, operation: str, operands: Sequence[Operand], known: Scalar, suffix: str = "") -> Operand:
        if known.lo == known.hi:
            return constant(known.lo)
        return Operand(self.define(f"quat.{operation} {self.names(operands)}{suffix}"), known)

    def binary(self, symbol: str, a: Operand, b: Operand, attributes: str = "") -> Operand:
        """On numerators. The result has scale 1."""
        if b.constant is not None and _RIGHT_IDENTITIES.get(symbol) == b.constant:
            return a.at_scale(1)
        if a.constant is not None and _LEFT_IDENTITIES.get(symbol) == a.constant:
            return b.at_scale(1)
        return self.result(_OPERATIONS[symbol], (a, b), intervals.BINARY[symbol](a.range, b.range), attributes)

    def aligned(self, symbol: str, a: Operand, b: Operand) -> Operand:
        """On two numbers, at the least scale that holds both."""
        scale = math.lcm(a.scale, b.scale)
        result = self.binary(symbol, self.rescale(a, scale), self.rescale(b, scale))
        return result if symbol in ("<", "==") else result.at_scale(scale)

    def negation(self, flag: Operand) -> Operand:
        return self.binary("^", flag, ONE)

    def rescale(self, a: Operand, scale: int) -> Operand:
        """Rounds down if the number is no multiple of `1 / scale`."""
        if scale == a.scale:
            return a
        common = math.gcd(scale, a.scale)
        twos, odd = _split_twos(a.scale // common)
        shifted = self.binary(">>", self.times(a, scale // common), constant(twos))
        return self.binary("/", shifted, constant(odd)).at_scale(scale)

    def times(self, a: Operand, factor: int) -> Operand:
        """A numerator times a positive constant, whose powers of two are a shift."""
        twos, odd = _split_twos(factor)
        return self.binary("<<", self.binary("*", a, constant(odd)), constant(twos))

    def wrap(self, a: Operand, type_: Number) -> Operand:
        """A numerator, modulo the type's span."""
        if type_.lo <= a.range.lo and a.range.hi <= type_.hi:
            return a.at_scale(1)
        span = type_.hi - type_.lo + 1
        if span > 1 and span.bit_count() == 1 and type_.lo in (0, -span // 2):
            suffix = f" to {'si' if type_.lo else 'ui'}{span.bit_length() - 1}"
            return self.result("wrap", (a,), intervals.wrap(a.range, type_), suffix)
        offset = self.binary("%", self.binary("-", a, constant(type_.lo)), constant(span))
        return self.binary("+", offset, constant(type_.lo))

    def narrow(self, a: Operand, lo: int, hi: int) -> Operand:
        """Tells the compiler what was proved of a numerator, if that is news."""
        if lo <= a.range.lo and a.range.hi <= hi:
            return a
        inside = intervals.narrowed(a.range, lo, hi)
        return self.known(a.name, inside, a.scale) if inside else constant(lo, a.scale)

    def known(self, name: str, proved: Scalar, scale: int = 1) -> Operand:
        """A value that the compiler may know nothing of: one that comes round a loop, from a buffer or by a call."""
        if proved.lo == proved.hi:
            return constant(proved.lo, scale)
        return Operand(
            self.define(f"quat.narrow {name} in [{literal(proved.lo)}, {literal(proved.hi)}]"), proved, scale
        )

    def fit(self, a: Operand, fact: Scalar) -> Operand:
        """Drops the part of the scale and of the range that the analysis showed to be unused."""
        if fact.lo == fact.hi:
            return constant(fact.lo, fact.scale)
        a = self.rescale(a, math.gcd(a.scale, fact.scale))
        proved = numerators(fact, a.scale)
        a = self.narrow(a, proved.lo, proved.hi)
        return Operand(a.name, Scalar(a.range.lo, a.range.hi, 1, fact.sources), a.scale)

    def check(self, condition: Operand, message: str) -> None:
        if condition.constant != 1:
            self.can_fail = True
            self.write(f"quat.check {self.name(condition)}, {quoted(message)}")
