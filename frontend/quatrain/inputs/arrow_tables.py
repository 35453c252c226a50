"""Tables whose columns have types: Parquet files, and the tables of Arrow, pandas, Polars and DuckDB.

Arrow's own messages may quote a value, so none is passed on.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import pyarrow
from pyarrow import types

from quatrain.files import file_error
from quatrain.inputs.columns import (
    Column,
    Layout,
    Rows,
    Settings,
    columns_of,
    contents,
    laid_out,
    missing_headings,
    takes_fractions,
)
from quatrain.inputs.csv_cells import Cell, Notation
from quatrain.inputs.scalars import Misfit, is_decimal
from quatrain.inputs.words import matches
from quatrain.limits import Limits
from quatrain.overwrites import note_read
from quatrain.types import Array, Date, Enum, Field, Number, Struct, Text, Type

# What Arrow raises for a damaged file, or for a value that has no counterpart in Python.
_FAULTS = (pyarrow.ArrowException, OSError, ValueError, OverflowError, TypeError, LookupError, RuntimeError)


@contextmanager
def _refusing(message: str) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except _FAULTS:
        raise Misfit(message) from None


@dataclass(frozen=True, slots=True)
class _Source:
    origin: str
    count: int
    headings: list[str]
    load: Callable[[int], Any]
    """Gives a column as an Arrow array, or as a list if no type of Arrow's holds it."""


class _TypedColumn(Column):
    def __init__(self, source: _Source, index: int, type_: Type, settings: Settings) -> None:
        self._source, self._index, self._type, self._settings = source, index, contents(type_), settings

    @cached_property
    def _values(self) -> Any:
        with _refusing(f"{self._source.origin}: the column {self._source.headings[self._index]!r} cannot be read"):
            values = self._source.load(self._index)
            if len(values) != self._source.count:
                raise ValueError
            return values if isinstance(values, list) else self._plain(values)

    def _plain(self, array: Any) -> Any:
        array.validate(full=True)
        if types.is_dictionary(array.type):
            chunks = [self._plain(chunk.dictionary).take(chunk.indices) for chunk in array.chunks]
            return pyarrow.chunked_array(chunks) if chunks else pyarrow.nulls(0)
        if types.is_string_view(array.type) or types.is_binary_view(array.type):
            return array.cast(pyarrow.large_string() if types.is_string_view(array.type) else pyarrow.large_binary())
        if types.is_float16(array.type):
            array = array.cast(pyarrow.float32())
        # Arrow spells a float as briefly as its own width allows.
        is_spelled = types.is_decimal(array.type) or (types.is_floating(array.type) and is_decimal(self._type))
        is_number = not isinstance(self._type, Text | Enum | Date) and not self._settings.decimal
        return array.cast(pyarrow.string()) if is_spelled and is_number else array

    @cached_property
    def _first_inexact(self) -> float:
        """For a column of floats that are read as integers: the least size at which two integers share a float."""
        values, type_ = self._values, self._type
        if isinstance(values, list) or not types.is_floating(values.type):
            return math.inf
        is_whole = isinstance(type_, Number | Field) and not takes_fractions(type_)
        return 2.0 ** (53 if types.is_float64(values.type) else 24) if is_whole else math.inf

    def raw(self, row: int) -> object:
        values, settings = self._values, self._settings
        with _refusing("the value is outside what Python can hold"):
            value = values[row] if isinstance(values, list) else values[row].as_py()
        if isinstance(value, float) and abs(value) >= self._first_inexact and math.isfinite(value):
            advice = 'store the column as integers, which pandas does beside missing values with `dtype="Int64"`'
            raise Misfit(f"a float this large has lost the last digits of an integer; {advice}")
        is_spelled = settings.dates if isinstance(self._type, Date) else settings.decimal
        if isinstance(value, str) and is_spelled and not isinstance(self._type, Text):
            return Cell(value, self.notation, settings.dates)
        return value

    def place(self, row: int) -> str:
        return f"{self._source.origin}, row {row + 1}, column {self._source.headings[self._index]!r}"

    def vector(self) -> Any:
        if math.isfinite(self._first_inexact):
            from pyarrow import compute

            if (compute.max(compute.abs(self._values)).as_py() or 0) >= self._first_inexact:
                return None
        return None if isinstance(self._values, list) else self._values

    def notation(self) -> Notation:
        return Notation(self._settings.decimal or ".", is_stated=True)

    @property
    def has_groups(self) -> bool:
        return bool(self._settings.decimal)


def read_parquet(file: Path, element: Type, settings: Settings, limits: Limits) -> Rows:
    """Only the columns that are wanted are read, and those only once the number of rows has been accepted."""
    from pyarrow import parquet

    note_read(file)
    try:
        with file.open("rb") as stream:
            mapped = pyarrow.memory_map(f"/proc/self/fd/{stream.fileno()}")
    except OSError as error:
        raise file_error("read", file, error) from None
    with _refusing(f"{file} is not a Parquet file, or is damaged or cut short"):
        opened = parquet.ParquetFile(mapped)
        count, headings = opened.metadata.num_rows, opened.schema_arrow.names
        # Not by column, since Arrow ends the process if it is asked about a damaged one.
        size = sum(opened.metadata.row_group(at).total_byte_size for at in range(opened.num_row_groups))
    if not 0 <= count <= limits.scalars:
        raise Misfit(f"{file} has too many rows: {limits.advice('scalars')}")
    if size > limits.npy_bytes:
        raise Misfit(f"{file} is too long once it is unpacked: {limits.advice('npy_bytes')}")

    def load(index: int) -> Any:
        return opened.read([headings[index]]).column(headings[index])

    return _rows(_Source(str(file), count, headings, load), element, settings)


def read_frame(frame: Any, element: Type, settings: Settings) -> Rows:
    """A table or a single column, by Arrow's PyCapsule interface or from pandas."""
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(frame, pandas.DataFrame | pandas.Series):
        frame = frame.to_frame() if isinstance(frame, pandas.Series) else frame
        if isinstance(element, Struct):
            # `groupby` and `set_index` leave a column in the index.
            levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
            frame = frame.reset_index(levels) if levels and len(set(levels)) == len(levels) else frame
        source = _Source("the table", len(frame), list(map(str, frame.columns)), partial(_of_pandas, frame))
        return _rows(source, element, settings)
    with _refusing("Arrow cannot read the table"):
        whole = pyarrow.chunked_array(frame if hasattr(frame, "__arrow_c_stream__") else [pyarrow.array(frame)])
        is_table = types.is_struct(whole.type) and not whole.null_count
        headings, columns = ([each.name for each in whole.type], whole.flatten()) if is_table else (["0"], [whole])
    return _rows(_Source("the table", len(whole), headings, columns.__getitem__), element, settings)


def _of_pandas(frame: Any, index: int) -> Any:
    """By column, since one that is not wanted may be of no single type."""
    series = frame.iloc[:, index]
    try:
        array = pyarrow.array(series, from_pandas=True)
    except (pyarrow.ArrowInvalid, pyarrow.ArrowTypeError, OverflowError):
        return [None if is_missing else value for value, is_missing in zip(series, series.isna(), strict=True)]
    return array if isinstance(array, pyarrow.ChunkedArray) else pyarrow.chunked_array([array])


def _rows(source: _Source, element: Type, settings: Settings) -> Rows:
    def column(heading: str, type_: Type) -> Column:
        found = matches(heading, source.headings)
        if len(found) > 1:
            raise Misfit(f"{source.origin}: two columns are headed {heading!r}")
        if not found:
            raise missing_headings(source.origin, [heading], isinstance(element, Struct))
        return _TypedColumn(source, found[0], type_, settings)

    def field(name: str, type_: Type) -> Layout:
        """From one column, whose values may be nested, or else from one for each of its parts."""
        if matches(settings.columns.get(name, name), source.headings):
            return column(settings.columns.get(name, name), type_)
        return laid_out(type_, (column(settings.columns.get(key, key), part) for key, part in columns_of(type_, name)))

    # pandas stores its index in such columns.
    own = [index for index, heading in enumerate(source.headings) if not heading.startswith("__index_level_")]
    if isinstance(element, Array) and element.length < 0:
        element = Array(element.element, len(own))
    parts = columns_of(element)
    fields = element.fields if isinstance(element, Struct) else ()
    settings.headings(element, list(dict([*parts, *fields])))
    layout: Layout
    if settings.column is not None:
        layout = column(settings.column, element)
    elif fields:
        layout = {name: field(name, type_) for name, type_ in fields}
    elif len(own) == 1 and not (len(parts) == 1 and parts[0][0]):
        layout = _TypedColumn(source, own[0], element, settings)
    elif len(own) == len(parts):
        columns = (_TypedColumn(source, index, type_, settings) for index, (_, type_) in zip(own, parts, strict=True))
        layout = laid_out(element, columns)
    else:
        wanted = f"{len(parts)} column{'s' * (len(parts) != 1)} for `{element}`"
        advice = '; "column" picks one' * (len(parts) == 1)
        raise Misfit(f"expected {wanted}, and {source.origin} has {len(own)}{advice}")
    return Rows(source.count, layout, source.origin)
