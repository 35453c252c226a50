"""What the analysis knows of a value. Nothing here changes once it is built, but for caches and a fresh `term`."""

from __future__ import annotations

import bisect
import itertools
import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar, cast

from quatrain import types
from quatrain.typed import shapes
from quatrain.typed.exact import Exact, split

# A value's `sources` is a set of bits: the inputs that reach it, and the summarised loops that may have blurred it.
PUBLIC = 1
"""An input `from all`. Each party's inputs have one of the next bits."""
INPUTS = (1 << 31) - 1
OVERWRITTEN = 1 << 31
"""In the change that a loop makes to a variable: it did more than add to this part."""
FIRST_LOOP = 1 << 32
LOOPS = -FIRST_LOOP


def party_bit(position: int) -> int:
    """Parties after the thirtieth share its bit, which only makes their values look more secret."""
    return 2 << min(position, 29)


@dataclass(slots=True, eq=False)
class Term:
    """How a value was computed, recorded for Z3 in the rounds that use it.

    `operation` is a `tree.Apply`'s, or one of these; `solver` takes any that it does not know as an unknown.

    | Operation | Operands | `detail` |
    |---|---|---|
    | `known` | none: `value` says all that is known | |
    | `free` | none: any of `value`, exactly | |
    | `same` | a condition, whose truth is the value | |
    | `select` | a value, and an operand for each index | a `Route` |
    | `store` | a value, the new part, and an operand for each index | a `Route` |
    | `parts`, `elements`, `repeat` | the pieces | |
    | `each` | an element, its free position, and the path at its end | the first serial of the loop's body |
    | `if` | a condition and two values | |
    | `and`, `or`, `not` | conditions; `and` of none is true | |
    """

    serial: int
    operation: str
    operands: tuple[Term, ...]
    value: Value | None = None
    """Holds whenever `guard` does. None for a condition."""
    guard: Term | None = None
    detail: Any = None
    name: tuple[str, types.Type] | None = None
    """What a counterexample calls it."""


Route = tuple[int | tuple[int] | None, ...]
"""A part's position, None for an index, or a slice's length in a tuple."""


class Scalar:
    """`k / scale` for some `k` in `lo..=hi`. A `bool` is 0 or 1, and a `field` element its representative.

    A value that may stand in a hidden place of a list or an optional has `shown`: its range wherever it is not hidden.
    Only moving a value keeps that, and dropping it is always sound.
    """

    __slots__ = ("hi", "lo", "nonzero", "scale", "shown", "sources", "term")

    def __init__(
        self, lo: int, hi: int, scale: int = 1, sources: int = 0, nonzero: bool = False, shown: Scalar | None = None
    ) -> None:
        self.shown = shown
        self.lo = lo
        self.hi = hi
        self.scale = scale
        self.sources = sources
        self.nonzero = nonzero or lo > 0 or hi < 0
        self.term: Term | None = None

    def __repr__(self) -> str:
        return f"Scalar({self.lo}, {self.hi}, {self.scale}, {self.sources:#x}, {self.nonzero})"


class Parts:
    """A tuple or a struct."""

    __slots__ = ("parts", "term")

    def __init__(self, parts: tuple[Value, ...]) -> None:
        self.parts = parts
        self.term: Term | None = None


class Row:
    """An array: elements that are all alike, or two halves, which may be worked out only when they are needed.

    So a long array costs what its distinct elements do, and changing one element shares the rest. An empty row has
    an `item` that stands for no value.
    """

    __slots__ = ("_halves", "_hull", "item", "key", "length", "shared_sources", "term")

    def __init__(
        self,
        length: int,
        item: Value | None,
        halves: tuple[Row, Row] | Callable[[], tuple[Row, Row]] | None = None,
        hull: Value | None = None,
    ) -> None:
        self.length = length
        self.item = item
        self._halves = halves
        self._hull = item or hull
        self.shared_sources = 0
        """Some that every element is known to have."""
        self.key: int | None = None
        self.term: Term | None = None

    @staticmethod
    def of_halves(first: Row, second: Row) -> Row:
        if first.item is not None and first.item is second.item:
            return Row(first.length + second.length, first.item)
        return Row(first.length + second.length, None, (first, second))

    @staticmethod
    def of_runs(runs: Iterable[tuple[int, Value]], empty: Value) -> Row:
        kept = [run for run in runs if run[0]]
        ends = list(itertools.accumulate(count for count, _ in kept))

        def build(start: int, end: int) -> Row:
            run = bisect.bisect_right(ends, start)
            if ends[run] >= end:
                return Row(end - start, kept[run][1])
            middle = start + (end - start) // 2
            return Row.of_halves(build(start, middle), build(middle, end))

        return build(0, ends[-1]) if kept else Row(0, empty)

    @property
    def halves(self) -> tuple[Row, Row]:
        """Of a row with at least two elements. Rows of one length split alike."""
        if self._halves is None:
            self._halves = Row(self.length // 2, self.item), Row(self.length - self.length // 2, self.item)
        elif callable(self._halves):
            self._halves = self._halves()
        return self._halves

    @property
    def hull(self) -> Value:
        """What holds of every element."""
        if self._hull is None:
            self._hull = join(self.halves[0].hull, self.halves[1].hull)
        return self._hull

    def hull_of(self, start: int, end: int) -> Value:
        if self.item is not None or (start <= 0 and end >= self.length):
            return self.hull
        first, second = self.halves
        if end <= first.length:
            return first.hull_of(start, end)
        later = second.hull_of(start - first.length, end - first.length)
        return later if start >= first.length else join(first.hull_of(start, end), later)

    def runs(self, start: int = 0, end: int | None = None) -> list[tuple[int, Value]]:
        """The elements `start..end`, as counts of like ones."""
        end = self.length if end is None else min(end, self.length)
        if max(start, 0) >= end:
            return []
        if self.item is not None:
            return [(end - max(start, 0), self.item)]
        first, second = self.halves
        return first.runs(start, end) + second.runs(start - first.length, end - first.length)

    def sliced(self, start: int, end: int) -> Row:
        return self if end - start == self.length else Row.of_runs(self.runs(start, end), self.hull)

    def changed(self, start: int, end: int, change: Callable[[Value], Value]) -> Row:
        """With `change` applied to each of the elements `start..end`."""
        if end <= 0 or start >= self.length or not self.length:
            return self
        if self.item is not None and start <= 0 and end >= self.length:
            item = change(self.item)
            return self if item is self.item else Row(self.length, item)
        halves = first, second = self.halves
        middle = first.length
        if start < middle:
            first = first.changed(start, end, change)
        if end > middle:
            second = second.changed(start - middle, end - middle, change)
        return self if halves == (first, second) else Row.of_halves(first, second)

    def spliced(self, start: int, new: Row) -> Row:
        """With `new` in place of the elements from `start` on."""
        if start + new.length <= 0 or start >= self.length or not new.length:
            return self
        if start <= 0 and start + new.length >= self.length:
            return new.sliced(-start, self.length - start)
        first, second = self.halves
        return Row.of_halves(first.spliced(start, new), second.spliced(start - first.length, new))

    def twin(self) -> Row:
        row = Row(self.length, self.item, self._halves, self._hull)
        row.shared_sources, row.key = self.shared_sources, self.key
        return row


Value: TypeAlias = Scalar | Parts | Row
V = TypeVar("V", bound=Value)

UNIT = Parts(())
NEVER_SHOWN = Scalar(0, 0)
"""The `shown` of a value that is always hidden."""


def scalar(value: Value) -> Scalar:
    assert type(value) is Scalar
    return value


def row(value: Value) -> Row:
    assert type(value) is Row
    return value


def parts(value: Value) -> tuple[Value, ...]:
    assert type(value) is Parts
    return value.parts


def twin(value: V) -> V:
    """An equal value that can take a `term` of its own."""
    if isinstance(value, Scalar):
        return cast(V, Scalar(value.lo, value.hi, value.scale, value.sources, value.nonzero, value.shown))
    return cast(V, Parts(value.parts) if isinstance(value, Parts) else row(value).twin())


def of_type(type_: types.Type, sources: int) -> Value:
    """Any value of a bounded type. For an unbounded number this gives 0, which serves as an empty row's item."""
    match type_:
        case types.Number():
            return Scalar(type_.lo, type_.hi, type_.denominator, sources)
        case types.Bool():
            return Scalar(0, 1, 1, sources)
        case types.Field():
            return Scalar(0, type_.prime - 1, 1, sources)
        case types.Unbounded():
            return Scalar(0, 0)
        case types.Array():
            return Row(type_.length, of_type(type_.element, sources) if type_.length else zero(type_.element))
    return Parts(tuple([of_type(part, sources) for part in shapes.parts_of(type_)]))


def zero(shape: types.Type) -> Value:
    if isinstance(shape, types.Array):
        return Row(max(shape.length, 0), zero(shape.element))
    return Scalar(0, 0) if shapes.is_scalar(shape) else Parts(tuple([zero(part) for part in shapes.parts_of(shape)]))


def of_constant(value: Exact, shape: types.Type) -> Value:
    if isinstance(shape, types.Array):
        return _of_constants(value, shape.element) if value else zero(shape)
    if shapes.is_scalar(shape):
        numerator, scale = split(value)
        return Scalar(int(numerator), int(numerator), scale)
    if isinstance(shape, types.Optional) and not value[0]:
        return Parts((Scalar(0, 0), hidden(of_constant(value[1], shape.value))))
    if type(shape) is types.List or type(shape) is types.Text:
        places = row(of_constant(value[1], shape.places))
        return Parts((Scalar(value[0], value[0]), places.changed(value[0], places.length, hidden)))
    return Parts(tuple([of_constant(*pair) for pair in zip(value, shapes.parts_of(shape), strict=True)]))


def hidden(value: Value) -> Value:
    return combined(lambda a: Scalar(a.lo, a.hi, a.scale, a.sources, a.nonzero, NEVER_SHOWN), value)


def _of_constants(elements: list[Exact], shape: types.Type) -> Row:
    if len(set(map(id, elements))) == 1:
        return Row(len(elements), of_constant(elements[0], shape))
    if set(map(type, elements)) <= {int, bool}:
        return _of_integers(elements)
    return Row.of_runs([(1, of_constant(each, shape)) for each in elements], UNIT)


def _of_integers(elements: list[int]) -> Row:
    lo, hi, middle = int(min(elements)), int(max(elements)), len(elements) // 2
    if lo == hi:
        return Row(len(elements), Scalar(lo, hi))
    hull = Scalar(lo, hi, nonzero=0 not in elements)
    return Row(len(elements), None, lambda: (_of_integers(elements[:middle]), _of_integers(elements[middle:])), hull)


def bare(a: Scalar) -> Scalar:
    """Without what is known of it where it is shown."""
    return Scalar(a.lo, a.hi, a.scale, a.sources, a.nonzero) if a.shown else a


def _join_with_shown(a: Scalar, b: Scalar) -> Scalar:
    own = bare(a)
    whole, first, second = join_scalars(own, bare(b)), a.shown or own, b.shown or b
    if NEVER_SHOWN in (first, second):
        shown = second if first is NEVER_SHOWN else first
    else:
        shown = join_scalars(first, Scalar(second.lo, second.hi, second.scale, first.sources, second.nonzero))
    if whole is own and (shown is first or not a.shown):
        return a
    return Scalar(whole.lo, whole.hi, whole.scale, whole.sources, whole.nonzero, shown)


def join_scalars(a: Scalar, b: Scalar) -> Scalar:
    if a.shown or b.shown:
        return _join_with_shown(a, b)
    if a.scale == b.scale:
        if a.lo <= b.lo and b.hi <= a.hi and a.sources | b.sources == a.sources and a.nonzero <= b.nonzero:
            return a
        return Scalar(min(a.lo, b.lo), max(a.hi, b.hi), a.scale, a.sources | b.sources, a.nonzero and b.nonzero)
    scale = math.lcm(a.scale, b.scale)
    return join_scalars(refined(a, scale), refined(b, scale))


def refined(a: Scalar, scale: int) -> Scalar:
    """The same numbers, at a multiple of their scale."""
    if scale == a.scale:
        return a
    factor = scale // a.scale
    return Scalar(a.lo * factor, a.hi * factor, scale, a.sources, a.nonzero, a.shown)


def join(a: Value, b: Value) -> Value:
    """What holds of both. It is `a` itself if `a` already covers `b`."""
    if a is b:
        return a
    if type(a) is Scalar:
        return join_scalars(a, scalar(b))
    if type(a) is Parts:
        joined = tuple([join(x, y) for x, y in zip(a.parts, parts(b), strict=True)])
        return a if joined == a.parts else Parts(joined)
    a, b = row(a), row(b)
    if not a.length:
        return a
    if a.item is not None:
        item = join(a.item, b.hull)
        if item is a.item:
            return a
        if b.item is not None:
            return Row(a.length, item)
    halves = row(join(a.halves[0], b.halves[0])), row(join(a.halves[1], b.halves[1]))
    return a if halves == a.halves else Row.of_halves(*halves)


def combined(operate: Callable[..., Scalar], *values: Any) -> Value:
    """Applies `operate` to the scalars at each position of values of one shape."""
    first = values[0]
    if type(first) is Scalar:
        return operate(*values)
    if type(first) is Parts:
        return Parts(tuple([combined(operate, *each) for each in zip(*[v.parts for v in values], strict=True)]))
    if not first.length:
        return row(first)
    if all(value.item is not None for value in values):
        return Row(first.length, combined(operate, *[value.item for value in values]))
    halves = [row(combined(operate, *[value.halves[k] for value in values])) for k in (0, 1)]
    return Row.of_halves(*halves)


def tainted(value: V, sources: int) -> V:
    """The value with more sources, and the same `term`."""
    result: Value
    if not sources:
        return value
    if isinstance(value, Scalar):
        if value.sources | sources == value.sources:
            return value
        result = Scalar(value.lo, value.hi, value.scale, value.sources | sources, value.nonzero, value.shown)
    elif isinstance(value, Parts):
        result = Parts(tuple([tainted(part, sources) for part in value.parts]))
    else:
        result = _tainted_row(row(value), sources)
    result.term = value.term
    return cast(V, result)


def where_changed(operate: Callable[..., Value], old: Any, new: Any, *others: Any) -> Value:
    """Like `combined`, but keeps the parts of `new` that it shares with `old`, and spends no time on them."""
    if old is new or (type(new) is Row and (not new.length or (new.item is not None and new.item is old.item))):
        return cast(Value, new)
    if type(new) is Scalar:
        return operate(old, new, *others)
    values = old, new, *others
    if type(new) is Parts:
        return Parts(tuple([where_changed(operate, *each) for each in zip(*[v.parts for v in values], strict=True)]))
    if all(value.item is not None for value in values):
        return Row(new.length, where_changed(operate, *[value.item for value in values]))
    return Row.of_halves(*[row(where_changed(operate, *[value.halves[k] for value in values])) for k in (0, 1)])


def _tainted_row(old: Row, sources: int) -> Row:
    if not old.length or old.shared_sources | sources == old.shared_sources:
        return old
    if old.item is not None:
        new = Row(old.length, tainted(old.item, sources))
    else:
        new = Row(
            old.length,
            None,
            lambda: (_tainted_row(old.halves[0], sources), _tainted_row(old.halves[1], sources)),
            tainted(old.hull, sources),
        )
    new.shared_sources = old.shared_sources | sources
    return new


def leaves(value: Value) -> list[Scalar]:
    """One hull for each of `types.leaves`."""
    if type(value) is Scalar:
        return [value]
    if type(value) is Parts:
        return [leaf for part in value.parts for leaf in leaves(part)]
    return leaves(row(value).hull)


def hull_of_scalars(scalars: Sequence[Scalar]) -> Scalar:
    result = scalars[0]
    for each in scalars:
        result = join_scalars(result, each)
    return result


class Keys:
    """Gives equal values equal keys, for memoising calls."""

    _LONGEST_COMPARED = 64

    def __init__(self) -> None:
        self._numbers: dict[Hashable, int] = {}

    def of(self, value: Value) -> Hashable:
        if isinstance(value, Scalar):
            shown = value.shown and (value.shown is NEVER_SHOWN or self.of(value.shown))
            return value.lo, value.hi, value.scale, value.sources, value.nonzero, shown
        if isinstance(value, Parts):
            return tuple([self.of(part) for part in value.parts])
        if value.key is None:
            contents: Hashable = value
            if value.item is not None:
                contents = value.length, self.of(value.item)
            elif value.length <= self._LONGEST_COMPARED:
                contents = None, self.of(value.halves[0]), self.of(value.halves[1])
            value.key = self._numbers.setdefault(contents, len(self._numbers))
        return value.key
