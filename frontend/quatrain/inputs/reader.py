"""Reads a JSON or Python value as a value of a declared type. No message contains a value."""

from __future__ import annotations

import math
import os
import re
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from quatrain.errors import InputError
from quatrain.inputs import columns
from quatrain.inputs.arrays import convert_array, is_numpy, plain, read_npy, require_shape, shaped
from quatrain.inputs.columns import Rows, Settings, Spot
from quatrain.inputs.csv_cells import Cell
from quatrain.inputs.json_text import RepeatedKey
from quatrain.inputs.messages import quoted, suggestion
from quatrain.inputs.ports import Converted, Table, expanded, scales_of
from quatrain.inputs.scalars import Misfit, kind_of, read_number
from quatrain.inputs.tables import read_csv
from quatrain.inputs.words import bytes_of, read_date, read_text_value, read_variant
from quatrain.limits import DEFAULT_LIMITS, Limits
from quatrain.types import (
    Array,
    Bool,
    Date,
    Enum,
    Field,
    List,
    Number,
    Optional,
    Struct,
    Text,
    Tuple,
    Type,
    Unbounded,
    Value,
    leaves,
)

BYTE = Number.unsigned(8)
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".parquet", ".npy")


def read_value(
    raw: object,
    type_: Type,
    path: str,
    *,
    folder: Path | None = None,
    confine: bool = False,
    limits: Limits = DEFAULT_LIMITS,
    warn: Callable[[str], None] | None = None,
) -> Value:
    """`path` names the value in messages. A `{"file": …}` is relative to `folder`, and with `confine` lies under it."""
    rounded = Rounded()
    reader = Reader(folder, limits, rounded, confine)
    held = reader.read(raw, type_, path)
    if rounded.count and warn:
        warn(str(rounded))
    value: Value = expanded(held) if reader.has_tables else held
    return value


@dataclass(slots=True)
class Rounded:
    """The numbers that rounding has moved. `str` gives the warning."""

    count: int = 0
    first: str = ""

    def add(self, path: str) -> None:
        self.count += 1
        self.first = self.first or path

    def __str__(self) -> str:
        others = f" and {self.count - 1} more were" if self.count > 1 else " was"
        return f"`{self.first}`{others} rounded to the nearest step of the type"


class Reader:
    def __init__(self, folder: Path | None, limits: Limits, rounded: Rounded, confine: bool = False) -> None:
        self.folder = folder or Path()
        self.limits = limits
        self.rounded = rounded
        self.confine = confine
        self.has_tables = False

    def read(self, raw: object, type_: Type, path: str) -> Any:
        """A `Value`, in which a long array or list may be a `Table`."""
        try:
            return self._read(raw.column.raw(raw.row) if isinstance(raw, Spot) else raw, type_, path)
        except Misfit as misfit:
            place = f" ({raw.column.place(raw.row)})" if isinstance(raw, Spot) else ""
            raise InputError(f"`{path}`{place}: {misfit}") from None

    def _read(self, raw: object, type_: Type, path: str) -> object:
        if isinstance(raw, RepeatedKey):
            raise Misfit(f"the key {quoted(raw.key)} is repeated")
        if isinstance(type_, Array | List) and not isinstance(type_, Text):
            return self._array(raw, type_, path)
        raw = plain(raw, type_)
        match type_:
            case Bool():
                raw = raw.as_bool() if isinstance(raw, Cell) else raw
                if not isinstance(raw, bool):
                    raise Misfit(f"expected `true` or `false`, found {kind_of(raw)}")
                return raw
            case Enum():
                return read_variant(raw.filled if isinstance(raw, Cell) else raw, type_)
            case Date():
                return read_date(raw.filled, type_, raw.dates) if isinstance(raw, Cell) else read_date(raw, type_)
            case Number() | Field() | Unbounded():
                if isinstance(raw, Cell):
                    raw = raw.as_number(is_whole=not columns.takes_fractions(type_))
                value, moved = read_number(raw, type_, self.limits.bits)
                if moved:
                    self.rounded.add(path)
                return value
            case Text():
                if isinstance(raw, list | tuple):
                    raw = bytes(self._array(raw, type_, path))
                return read_text_value(raw.as_text() if isinstance(raw, Cell) else raw, type_)
            case Optional():
                is_none = not raw.text if isinstance(raw, Cell) else _is_missing(raw)
                return None if is_none else self._read(raw, type_.value, path)
            case Tuple(parts):
                items = _sequence(raw, type_)
                return tuple([self.read(items[index], part, f"{path}.{index}") for index, part in enumerate(parts)])
            case Struct():
                return self._struct(raw, type_, path)

    def _array(self, raw: Any, type_: Array | List, path: str) -> Any:
        element = type_.element
        if isinstance(raw, str) and isinstance(type_, List) and element == BYTE:
            raw = {"text": raw}
        if isinstance(raw, Mapping) and set(raw) in ({"hex"}, {"text"}) and element == BYTE:
            raw = bytes_of(raw)
            if isinstance(type_, Array) and len(raw) != type_.length:
                raise Misfit(f"expected {type_.length} bytes for `{type_}`, found {len(raw)}")
        raw = self.opened(raw, element, type_.length if isinstance(type_, Array) else None, path)
        if isinstance(raw, Rows):
            return self._rows(raw, type_, path)
        if isinstance(raw, Stored):
            require_shape(raw.array, raw.file, type_)
            raw = raw.array
        if is_numpy(raw) and (table := self._numpy_table(raw, type_, path)):
            return table
        items = _sequence(list(raw) if isinstance(raw, bytes | bytearray) else plain(raw, type_), type_)
        # Large arrays are mostly plain integers, which need only their extremes checked.
        if type(element) is Number and not element.fraction_bits:
            are_integers = set(map(type, items)) == {int}
            if are_integers and element.lo <= min(items) and max(items) <= element.hi:
                return list(items)
        return [self.read(item, element, f"{path}[{index}]") for index, item in enumerate(items)]

    def opened(self, raw: Any, element: Type, length: int | None, path: str) -> object:
        """`Rows` or `Stored` for a file or a data frame, and anything else as it is."""
        if any(hasattr(type(raw), name) for name in ("__arrow_c_stream__", "__arrow_c_array__", "iloc")):
            from quatrain.inputs.arrow_tables import read_frame

            return read_frame(raw, element, Settings())
        if not isinstance(raw, Mapping):
            return raw
        if "file" not in raw:
            forms = '{"hex": …}, {"text": …} or ' if element == BYTE else ""
            raise Misfit(f'expected a list of `{element}`, or {forms}{{"file": …}}, found another object')
        name, given = raw["file"], {str(key): raw[key] for key in raw if key != "file"}
        settings = Settings.of(given)
        if not isinstance(name, str | os.PathLike) or not str(name).isprintable():
            raise Misfit('"file" must be a path')
        file = self.folder / name
        if self.confine and not Path(os.path.realpath(file)).is_relative_to(os.path.realpath(self.folder)):
            raise Misfit(f"{file} is outside the source's folder")
        suffix = file.suffix.lower()
        if suffix not in TABLE_SUFFIXES:
            raise Misfit(f"{file} is not a `.csv`, `.tsv`, `.parquet` or `.npy` file")
        for key in sorted(given.keys() & {".npy": given, ".parquet": ("encoding", "skip")}.get(suffix, ())):
            raise Misfit(f'"{key}" does not apply to a `{suffix}` file')
        if suffix == ".npy":
            return Stored(read_npy(file, self.limits), file)
        if suffix == ".parquet":
            from quatrain.inputs.arrow_tables import read_parquet

            return read_parquet(file, element, settings, self.limits)
        return read_csv(file, element, length, re.split(r"\.(?!\d)", path)[-1].partition("[")[0], settings, self.limits)

    def _rows(self, rows: Rows, type_: Array | List, path: str) -> object:
        element, found = type_.element, f"{rows.origin} has {rows.count}"
        if isinstance(type_, Array) and rows.count != type_.length:
            wanted = f"{type_.length} rows of values for `{type_}`"
            raise Misfit(f"expected {wanted}, and {found}{rows.remark(type_.length)}")
        if isinstance(type_, List) and rows.count > type_.capacity:
            raise Misfit(f"{found} rows, more than the capacity of `{type_}`{rows.remark(type_.capacity)}")
        if not _is_worth_columns(rows.count, element):
            return [self.read(rows.at(row), element, f"{path}[{row}]") for row in range(rows.count)]
        from quatrain.inputs.vectors import convert

        def read_one(spot: Spot, type_: Type) -> tuple[Value, int]:
            trial.rounded.count = 0
            try:
                return expanded(trial._read(spot.column.raw(spot.row), type_, path)), trial.rounded.count
            except Misfit:
                raise InputError from None

        trial = Reader(self.folder, self.limits, Rounded(), self.confine)
        converted = convert(rows, element, read_one)
        table = self._table(converted, rows.at, element, path)
        assert table, "a row was refused by column, and not by itself"
        return table

    def _numpy_table(self, raw: Any, type_: Array | List, path: str) -> Table | None:
        array = shaped(raw, type_)
        count = len(array) if array.ndim else 0
        fits = count == type_.length if isinstance(type_, Array) else count <= type_.capacity
        if fits and _is_worth_columns(count, type_.element) and (converted := convert_array(array, type_.element)):
            return self._table(converted, array.__getitem__, type_.element, path)
        return None

    def _table(self, converted: Converted, row_at: Callable[[int], object], element: Type, path: str) -> Table | None:
        """None if a row that could not be converted is valid after all."""
        if (row := converted.first_refused) is not None:
            Reader(self.folder, self.limits, Rounded(), self.confine).read(row_at(row), element, f"{path}[{row}]")
            return None
        if moved := int(converted.moved.sum()):
            before, row = self.rounded.count, int((converted.moved > 0).argmax())
            self.read(row_at(row), element, f"{path}[{row}]")
            self.rounded.count = before + moved
        self.has_tables = True
        return Table(element, len(converted.moved), converted.columns, scales_of(element))

    def _struct(self, raw: object, type_: Struct, path: str) -> Value:
        if not isinstance(raw, Mapping):
            raise Misfit(f"expected an object for `{type_}`, found {kind_of(raw)}")
        fields = dict(type_.fields)
        for name in raw:
            if name not in fields:
                raise Misfit(f"`{type_}` has no field {quoted(name)}; {suggestion(name, fields)}")
        for name in fields:
            if name not in raw:
                raise Misfit(f"the field `{name}` is missing")
        return {name: self.read(raw[name], field, f"{path}.{name}") for name, field in fields.items()}


@dataclass(frozen=True, slots=True)
class Stored:
    """A `.npy` file."""

    array: Any
    file: Path


def _is_missing(raw: object) -> bool:
    """`None`, or what pandas and NumPy put in its place."""
    pandas = sys.modules.get("pandas")
    is_of_pandas = pandas is not None and (raw is pandas.NA or raw is pandas.NaT)
    return raw is None or is_of_pandas or (isinstance(raw, float) and math.isnan(raw))


def _is_worth_columns(count: int, element: Type) -> bool:
    cells = count * _cells_in(element)
    return cells >= columns.MANY_CELLS and not any(isinstance(leaf.scalar, Unbounded) for leaf in leaves(element))


def _cells_in(type_: Type) -> int:
    if isinstance(type_, Array):
        return type_.length * _cells_in(type_.element)
    return sum([_cells_in(part) for _, part in columns.parts_by_name(type_) or ()]) or 1


def _sequence(raw: object, type_: Array | Tuple) -> list[Any] | tuple[Any, ...]:
    if not isinstance(raw, list | tuple):
        takes_text = isinstance(raw, str) and isinstance(type_, Array) and type_.element == BYTE
        advice = '; write {"text": "…"} or {"hex": "…"}' if takes_text else ""
        raise Misfit(f"expected a list for `{type_}`, found {kind_of(raw)}{advice}")
    if isinstance(type_, List):
        if len(raw) > type_.capacity:
            raise Misfit(f"found {len(raw)} elements, more than the capacity of `{type_}`")
    elif len(raw) != (length := type_.length if isinstance(type_, Array) else len(type_.parts)):
        raise Misfit(f"expected {length} element{'s' * (length != 1)} for `{type_}`, found {len(raw)}")
    return raw
