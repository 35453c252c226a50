"""Reads a table by column, with no Python object for each cell.

Numbers and text in their plain forms are converted in bulk. Of every other cell, the reader of single values gets each
distinct one once. It also has the last word on the first row that is refused or rounded, so the messages are its own.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy
import pyarrow
import pyarrow.compute as compute
from pyarrow import types

from quatrain.errors import InputError
from quatrain.inputs.columns import Column, Layout, Rows, Spot, contents, parts_by_name
from quatrain.inputs.ports import Converted, blank, dtype_of, flatten
from quatrain.inputs.vector_numbers import MOST_DIGITS, Numbers, from_digits, from_floats, from_integers, rounds
from quatrain.types import Array, Date, Decimal, Enum, Field, Number, Optional, Text, Type, Value, leaves

_ROWS_AT_ONCE = 1 << 16

ReadOne = Callable[[Spot, Type], tuple[Value, int]]
"""Gives the value, and how many of its numbers rounding moved. Raises `InputError`."""


def convert(rows: Rows, element: Type, read_one: ReadOne) -> Converted:
    conversion = _Conversion(rows.count, read_one, numpy.zeros(rows.count, numpy.int32))
    columns = conversion.columns(rows.layout, element)
    return Converted([column.reshape(-1) for column in columns], conversion.moved, conversion.first_refused)


@dataclass(slots=True)
class _Conversion:
    count: int
    read_one: ReadOne
    moved: Any
    first_refused: int | None = None

    def columns(self, layout: Layout, type_: Type) -> list[Any]:
        """For each leaf, a matrix with a row for each of the table's."""
        if isinstance(layout, Column):
            return self._column(layout, type_)
        pairs = zip(layout if isinstance(layout, list) else layout.values(), parts_by_name(type_) or (), strict=True)
        parts = [self.columns(each, part) for each, (_, part) in pairs]
        if not isinstance(type_, Array):
            return [leaf for part in parts for leaf in part]
        return [numpy.hstack(leaf) for leaf in zip(*parts, strict=True)] if parts else self._blanks(type_)

    def _blanks(self, type_: Type) -> list[Any]:
        return [
            numpy.full((self.count, leaf.count), blank(leaf.scalar), dtype_of(leaf.scalar)) for leaf in leaves(type_)
        ]

    def _column(self, column: Column, type_: Type) -> list[Any]:
        array = column.vector()
        found = self._blanks(type_)
        is_left = numpy.ones(self.count, bool)
        for start in range(0, 0 if array is None else self.count, _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            part, own = array[rows], [leaf[rows] for leaf in found]
            if (is_settled := _in_bulk(column, part, contents(type_), own, self.moved[rows])) is None:
                break
            is_left[rows] = ~is_settled
            if isinstance(type_, Optional):
                own[0][:, 0] = is_settled & (_mask(compute.not_equal(part, "")) if column.is_csv else True)
        self._one_by_one(column, array, type_, numpy.flatnonzero(is_left), found)
        pyarrow.default_memory_pool().release_unused()
        return found

    def _one_by_one(self, column: Column, array: Any, type_: Type, rows: Any, found: list[Any]) -> None:
        if not len(rows):
            return
        kinds = numpy.arange(len(rows)) if array is None else _kinds(array, rows)
        firsts = numpy.flatnonzero(numpy.diff(numpy.maximum.accumulate(kinds), prepend=-1))
        values, moved = [], []
        for row in rows[firsts].tolist():
            if self.first_refused is not None and row >= self.first_refused:
                return
            try:
                value, count = self.read_one(Spot(column, row), type_)
            except InputError:
                self.first_refused = row
                return
            values.append(value)
            moved.append(count)
        for leaf, numerators in zip(found, flatten(values, type_), strict=True):
            leaf[rows] = numpy.array(numerators, leaf.dtype).reshape(len(values), leaf.shape[1])[kinds]
        self.moved[rows] += numpy.array(moved, numpy.int32)[kinds]


def _in_bulk(column: Column, array: Any, type_: Type, found: list[Any], moved: Any) -> Any:
    """Fills in the last leaves of `found`, and gives for which rows. None if it can do so for no such column."""
    if isinstance(type_, Text):
        return _fill_text(array, column.is_csv, *found[-2:]) if _is_text(array.type) else None
    if not isinstance(type_, Number | Field) or isinstance(type_, Enum | Date):
        return None
    if (numbers := _numbers(column, array, type_)) is None:
        return None
    is_settled = numbers.is_settled & _mask(compute.is_valid(array))
    numpy.copyto(found[-1][:, 0], numbers.numerators, where=is_settled)
    moved += numbers.is_moved & is_settled
    return is_settled


def _mask(truths: Any) -> Any:
    return numpy.asarray(truths.fill_null(False) if truths.null_count else truths)


def _kinds(array: Any, rows: Any) -> Any:
    """A number for each of `rows`, counted up in order, which is the same only for equal cells."""
    chosen = array if len(rows) == len(array) else array.take(rows)
    try:
        encoded = compute.dictionary_encode(chosen, null_encoding="encode")
    except pyarrow.ArrowNotImplementedError:
        return numpy.arange(len(rows))
    indices = pyarrow.chunked_array([chunk.indices for chunk in encoded.chunks])
    return numpy.zeros(len(rows), int) if indices.null_count == len(rows) else numpy.asarray(indices)


def _is_text(type_: Any) -> bool:
    return type_ in (pyarrow.string(), pyarrow.large_string(), pyarrow.binary(), pyarrow.large_binary())


def _fill_text(array: Any, is_csv: bool, lengths: Any, places: Any) -> Any:
    capacity, start = places.shape[1], 0
    is_plain = compute.less_equal(compute.binary_length(array), capacity)
    if is_csv:
        for start_of_an_escape in "'{":
            is_plain = compute.and_not(is_plain, compute.starts_with(array, start_of_an_escape))
    is_settled = _mask(is_plain)
    for chunk in filter(len, array.chunks):
        end = start + len(chunk)
        if not is_settled[start:end].all():
            chunk = compute.if_else(pyarrow.array(is_settled[start:end]), chunk, pyarrow.scalar("", chunk.type))
        chunk = chunk.cast(pyarrow.large_binary())
        _, ends, data = chunk.buffers()
        offsets = numpy.frombuffer(ends, numpy.int64, len(chunk) + 1, 8 * chunk.offset)
        lengths[start:end, 0] = sizes = numpy.diff(offsets)
        is_filled = numpy.arange(capacity) < sizes[:, None]
        places[start:end][is_filled] = numpy.frombuffer(data or b"", numpy.uint8)[offsets[0] : offsets[-1]]
        start = end
    return is_settled


def _numbers(column: Column, array: Any, type_: Number | Field) -> Numbers | None:
    if types.is_integer(array.type):
        return from_integers(numpy.asarray(array.fill_null(0)), type_)
    if types.is_floating(array.type) and not isinstance(type_, Decimal):
        return from_floats(numpy.asarray(array.fill_null(0)), type_, are_exact=True)
    is_string = types.is_string(array.type) or types.is_large_string(array.type)
    return _spelled_numbers(column, array, type_) if is_string else None


def _spelled_numbers(column: Column, texts: Any, type_: Number | Field) -> Numbers:
    """As `Cell.as_number` reads them."""
    if compute.all(compute.ascii_is_decimal(texts)).as_py() and _longest(texts) <= MOST_DIGITS:
        return from_integers(numpy.asarray(texts.cast(pyarrow.int64()).fill_null(0)), type_)
    notation = column.notation()
    mark = notation.mark or ("." if notation.is_presumed and (rounds(type_) or isinstance(type_, Decimal)) else "")
    group = {".": ",", ",": "."}[mark] if notation.mark and column.has_groups else ""
    group *= bool(group and compute.any(compute.match_substring(texts, group)).as_py())
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{re.escape(group)}[0-9]{{3}})+)" if group else "[0-9]+"
    exponent = "(?:[eE][-+]?[0-9]{1,3})?" if rounds(type_) and not group else ""
    pattern = rf"^-?{whole}(?:{re.escape(mark)}[0-9]+)?{exponent}$" if mark else "^-?[0-9]+$"
    is_plain = compute.match_substring_regex(texts, pattern).fill_null(False)
    zero = pyarrow.scalar("0", texts.type)
    if not compute.all(is_plain).as_py():
        texts = compute.if_else(is_plain, texts, zero)
    texts = compute.replace_substring(texts, group, "") if group else texts
    numbers = _by_digits(texts, mark, bool(exponent), type_)
    if rounds(type_) and not numbers.is_settled.all():
        floats = compute.replace_substring(texts, ",", ".").cast(pyarrow.float64())
        near = from_floats(numpy.asarray(floats), type_, are_exact=False)
        numpy.copyto(numbers.numerators, near.numerators, where=near.is_settled)
        numbers.is_moved |= near.is_moved
        numbers.is_settled |= near.is_settled
    numbers.is_settled &= _mask(is_plain)
    return numbers


def _longest(texts: Any) -> int:
    return int(compute.max(compute.binary_length(texts)).as_py() or 0)


def _by_digits(texts: Any, mark: str, has_exponents: bool, type_: Number | Field) -> Numbers:
    """Of plain numbers, with nothing between thousands."""
    if not mark:
        for word in (pyarrow.int64(), pyarrow.uint64()):
            try:
                return from_integers(numpy.asarray(texts.cast(word)), type_)
            except pyarrow.ArrowInvalid:
                pass
    is_short = compute.less_equal(compute.binary_length(texts), MOST_DIGITS)
    for letter in "eE" if has_exponents else "":
        is_short = compute.and_not(is_short, compute.match_substring(texts, letter))
    if not compute.all(is_short).as_py():
        texts = compute.if_else(is_short, texts, pyarrow.scalar("0", texts.type))
    at = numpy.asarray(compute.find_substring(texts, mark or "."))
    places = numpy.where(at < 0, 0, numpy.asarray(compute.binary_length(texts)) - at - 1)
    digits = compute.replace_substring(texts, mark or ".", "").cast(pyarrow.int64())
    numbers = from_digits(numpy.asarray(digits), places, type_)
    numbers.is_settled &= _mask(is_short)
    numbers.is_moved &= numbers.is_settled
    return numbers
