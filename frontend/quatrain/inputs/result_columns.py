"""Writes a long result by column, with no Python object for each cell.

Integers, decimals and text are spelled in bulk. Of any other column, the writer of single values gets each distinct one
once, so the file is the same either way.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy
import pyarrow
import pyarrow.compute as compute

from quatrain.inputs.columns import parts_by_name
from quatrain.inputs.csv_cells import BLANKS, ESCAPED
from quatrain.inputs.ports import Table, expanded
from quatrain.inputs.vector_numbers import MOST_DIGITS
from quatrain.types import Decimal, Modular, Number, Optional, Text, Type, Unbounded

_ROWS_AT_ONCE = 1 << 16
_ESCAPED = "^" + ESCAPED.pattern.replace(r"\s", f"[{BLANKS}]")

ByValue = Callable[[Type, list[Any]], Any]
"""Gives an Arrow array for values that are not `none`."""


@dataclass(frozen=True, slots=True)
class ResultColumn:
    name: str
    values: Table
    """Of the rows that have one."""
    is_present: Any
    """For each row of the whole table."""

    def array(self, by_value: ByValue) -> Any:
        """As `by_value` types it."""
        table, type_ = self.values, self.values.element
        if isinstance(type_, Text):
            chunks = [_bytes(part) for part in _slices(table)]
            array = _as_strings(pyarrow.chunked_array(chunks, pyarrow.binary()))
        elif _is_short_decimal(table):
            whole = pyarrow.array(table.columns[0]).cast(pyarrow.decimal128(38))
            array = pyarrow.Array.from_buffers(by_value(type_, []).type, len(whole), whole.buffers())
        elif _is_integer(table) and isinstance(type_, Number):
            array = pyarrow.array(table.columns[0]).cast(by_value(type_, []).type)
        else:
            array = _by_distinct_value(table, by_value)
        return _with_nulls(array, self.is_present)

    def cells(self, by_value: ByValue) -> Iterator[Any]:
        """As `by_value` spells them in a CSV file, some rows at a time."""
        first = 0
        for start in range(0, len(self.is_present), _ROWS_AT_ONCE):
            is_present = self.is_present[start : start + _ROWS_AT_ONCE]
            end = first + int(is_present.sum())
            yield _with_nulls(_spelled(self.values.rows(slice(first, end)), by_value), is_present).fill_null("")
            first = end


def columns_of(table: Table, name: str, is_present: Any = None) -> Iterator[ResultColumn]:
    """Every part of a `none` is missing."""
    is_present = numpy.ones(len(table), bool) if is_present is None else is_present
    if isinstance(table.element, Optional):
        flags, table = table.parts()
        is_present = is_present & (flags.columns[0] != 0)
    if (parts := parts_by_name(table.element)) is None:
        yield ResultColumn(name, table if is_present.all() else table.rows(is_present), is_present)
        return
    for (key, _), part in zip(parts, table.parts(), strict=True):
        yield from columns_of(part, f"{name}.{key}" if name else key, is_present)


def csv_lines(columns: list[ResultColumn], separator: str, by_value: ByValue) -> Iterator[Any]:
    """Buffers of many lines each."""
    for cells in zip(*[column.cells(by_value) for column in columns], strict=True):
        rows = compute.binary_join_element_wise(*cells, separator)
        # A row of empty cells would be skipped as a blank line is.
        empty = separator * (len(columns) - 1)
        lines = _joined(compute.if_else(compute.equal(rows, empty), '""' + empty, rows), "\n")
        yield lines.buffers()[2][: compute.sum(compute.binary_length(lines)).as_py()]


def _slices(table: Table) -> Iterator[Table]:
    return (table.rows(slice(start, start + _ROWS_AT_ONCE)) for start in range(0, len(table), _ROWS_AT_ONCE))


def _with_nulls(present: Any, is_present: Any) -> Any:
    if len(present) == len(is_present):
        return present
    return present.take(pyarrow.array(numpy.cumsum(is_present) - 1, mask=~is_present))


def _joined(*parts: Any) -> Any:
    return compute.binary_join_element_wise(*parts, "")


def _is_integer(table: Table) -> bool:
    is_whole = type(table.element) in (Number, Modular, Unbounded) and not getattr(table.element, "is_fixed", False)
    return is_whole and not table.scales[0] and table.columns[0].dtype != object


def _is_short_decimal(table: Table) -> bool:
    type_ = table.element
    is_short = isinstance(type_, Decimal) and type_.hi < 10**MOST_DIGITS and type_.places <= MOST_DIGITS
    return is_short and table.columns[0].dtype != object


def _by_distinct_value(table: Table, by_value: ByValue) -> Any:
    _, firsts, kinds = numpy.unique(table.columns[0], return_index=True, return_inverse=True)
    return by_value(table.element, expanded(table.rows(firsts))).take(kinds)


def _bytes(texts: Table) -> Any:
    lengths, places = texts.columns
    is_filled = numpy.arange(len(places) // max(1, len(texts))) < lengths[:, None]
    ends = numpy.concatenate([[0], numpy.cumsum(lengths, dtype=numpy.int64)])
    buffers = [None, pyarrow.py_buffer(ends), pyarrow.py_buffer(places[is_filled.reshape(-1)].astype(numpy.uint8))]
    return pyarrow.Array.from_buffers(pyarrow.large_binary(), len(texts), buffers).cast(pyarrow.binary())


def _as_strings(array: Any) -> Any:
    """It stays binary unless all of it is UTF-8."""
    try:
        return array.cast(pyarrow.string())
    except pyarrow.ArrowInvalid:
        return array


def _spelled(table: Table, by_value: ByValue) -> Any:
    type_ = table.element
    if isinstance(type_, Text):
        texts = _as_strings(_bytes(table))
        if texts.type != pyarrow.string():
            return by_value(type_, expanded(table))
        marks = compute.if_else(compute.match_substring_regex(texts, _ESCAPED), "\"'", '"')
        return _joined(marks, compute.replace_substring(texts, '"', '""'), '"')
    if _is_integer(table) or (_is_short_decimal(table) and not table.scales[0]):
        return pyarrow.array(table.columns[0]).cast(pyarrow.string())
    if not _is_short_decimal(table):
        return _by_distinct_value(table, by_value)
    numerators, places = table.columns[0].astype(numpy.int64), table.scales[0]
    whole, rest = (pyarrow.array(each).cast(pyarrow.string()) for each in divmod(abs(numerators), 10**places))
    signs = compute.if_else(pyarrow.array(numerators < 0), "-", "")
    return _joined(signs, whole, ".", compute.ascii_lpad(rest, places, "0"))
