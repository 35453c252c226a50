"""What every generator has: its dice, its names, and the items that a program turns out to need."""

import re
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

MODULES = Path(__file__).parents[1] / "modules"
"""Where `use` and `include` look."""

# A shape is one of these, an `Array`, or a tuple of shapes.
INTEGER, FRACTION, DECIMAL, BOOL, FIELD, POINT = "int", "fixed", "decimal", "bool", "field", "Point"

_ITEMS = {
    "sort": "use std::sort;",
    "math": "use std::math;",
    "nn": "use std::nn;",
    "b": "use util::bits as b;",
    "Point": "struct Point { x: i8, tags: [Tag; 2], on: bool, }",
    "Tag": "type Tag = uint<2>;",
    "TABLE": "const TABLE = [3, -1, 4, 1, 5, 9, 2, 6];",
    "SQUARES": "const SQUARES = [low(5, i * i) for i in 0..len(TABLE)];",
    "STORED": 'const STORED: [u8; 4] = include("table.json");',
    "N": "/// `-D` may replace it.\nconst N = 3;",
    "pick": "fn pick<T>(first: bool, a: T, c: T) -> T { if first { a } else { c } }",
    "last": "fn last<T, L>(a: [T; L]) -> T { a[L - 1] }",
    "low": "fn low(const W, x: int) -> uint<W> { wrap(uint<W>, x) }",
    "signed": "fn signed(const W, mut x: int) -> int<W + 1> { x = saturate(int<W>, x); x - 1 }",
    "require": 'fn require(holds: bool) { assert holds, "required"; }',
}


@dataclass(frozen=True)
class Array:
    element: object
    length: int


@dataclass(frozen=True)
class Variable:
    name: str
    shape: object
    mutable: bool = False
    type: str | None = None
    """Declared for its numbers."""
    is_counter: bool = False


@dataclass(frozen=True)
class Style:
    """What a back end accepts."""

    givers: tuple[str, ...] = ("alice", "bob", "alice", "bob", "all")
    """The first gives the first input."""
    takers: tuple[str, ...] = ("all", "alice", "bob")
    has_field: bool = False
    has_coins: bool = False
    """Whether a `from random` input may be given, as the fuzzer must."""
    is_narrow: bool = False
    """Whether every bounded type has few values."""
    is_large: bool = False
    """Whether arrays, loops and numbers are long enough to pass the compiler's budgets, or fill a ciphertext."""
    can_fail: bool = True
    result_bits: int | None = None
    """The most, where there is a limit. One bit is a `bool`."""


def spelled(shape, number=str):
    """`number` gives the type of each number."""
    if isinstance(shape, Array):
        return f"[{spelled(shape.element, number)}; {shape.length}]"
    if isinstance(shape, tuple):
        return tuple_of(spelled(part, number) for part in shape)
    return number(shape) if shape in (INTEGER, FRACTION, DECIMAL) else shape


def tuple_of(parts):
    parts = list(parts)
    return f"({', '.join(parts)}{',' * (len(parts) == 1)})"


class Writer:
    def __init__(self, random, style):
        self.random = random
        self.style = style
        self.variables = []
        self._names = 0

    def chance(self, probability):
        return self.random.random() < probability

    def choose(self, *options):
        """Calls the option if it is a function."""
        option = self.random.choice(options)
        return option() if callable(option) else option

    def name(self):
        self._names += 1
        return f"v{self._names}"

    @contextmanager
    def scope(self, *variables):
        outer = self.variables
        self.variables = [*outer, *variables]
        yield
        self.variables = outer

    def with_items(self, lines):
        """The whole source. The items that it names stand before it or after it."""
        text, needed = "\n".join(lines), []
        for _ in range(2):
            names = set(re.findall(r"\w+", "\n".join([text, *needed])))
            needed = [item for name, item in _ITEMS.items() if name in names]
        if {*self.style.givers, *self.style.takers} != {"all"} or self.chance(0.3):
            needed.append("party alice, bob;")
        return "\n".join([*needed, text, ""] if self.chance(0.8) else [text, *needed, ""])
