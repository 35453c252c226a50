"""Reads a JSON or Python value as a value of a declared type. No message contains a value."""

from __future__ import annotations

import dataclasses
import difflib
import json
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, cast

from quatrain.errors import InputError
from quatrain.inputs.arrays import plain, read_npy
from quatrain.inputs.csv_cells import Cell
from quatrain.inputs.json_text import RepeatedKey
from quatrain.inputs.scalars import Misfit, kind_of, read_number
from quatrain.inputs.tables import CsvSettings, read_csv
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
)

BYTE = Number.unsigned(8)
_BESIDE_A_FILE = [field.name for field in dataclasses.fields(CsvSettings)]
_SHORT_INTEGER = re.compile(r"-?[0-9]{1,100}")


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
    reader = Reader(folder, limits, confine)
    value = reader.read(raw, type_, path)
    if reader.rounded and warn:
        warn(rounding_warning(reader.rounded))
    return value


def rounding_warning(paths: list[str]) -> str:
    others = f" and {len(paths) - 1} more were" if len(paths) > 1 else " was"
    return f"`{paths[0]}`{others} rounded to the nearest step of the type"


def quoted(name: object) -> str:
    """A key from the user's data, safe to print."""
    text = json.dumps(str(name), ensure_ascii=not str(name).isprintable())[1:-1]
    return f"`{text if len(text) <= 60 else text[:60] + '…'}`"


def suggestion(name: object, known: Iterable[str]) -> str:
    names = list(known)
    if close := difflib.get_close_matches(str(name)[:100], names, n=1):
        return f"did you mean `{close[0]}`?"
    return f"expected {', '.join(f'`{each}`' for each in names)}" if names else "there are none"


class Reader:
    def __init__(self, folder: Path | None, limits: Limits, confine: bool = False) -> None:
        self.folder = folder or Path()
        self.limits = limits
        self.confine = confine
        self.rounded: list[str] = []
        """The paths of the values that rounding moved."""

    def read(self, raw: object, type_: Type, path: str) -> Value:
        try:
            return self._read(plain(raw, type_), type_, path)
        except Misfit as misfit:
            place = f" ({raw.place})" if isinstance(raw, Cell) else ""
            raise InputError(f"`{path}`{place}: {misfit}") from None

    def _read(self, raw: object, type_: Type, path: str) -> Value:
        if isinstance(raw, RepeatedKey):
            raise Misfit(f"the key {quoted(raw.key)} is repeated")
        match type_:
            case Bool():
                raw = raw.as_bool() if isinstance(raw, Cell) else raw
                if not isinstance(raw, bool):
                    raise Misfit(f"expected `true` or `false`, found {kind_of(raw)}")
                return raw
            case Enum():
                return read_variant(raw, type_)
            case Date():
                return read_date(raw, type_)
            case Text():
                if isinstance(raw, list | tuple):
                    raw = bytes(cast(list[int], self._array(raw, type_, path)))
                return read_text_value(raw, type_)
            case Optional():
                return None if raw is None else self._read(plain(raw, type_.value), type_.value, path)
            case Number() | Field() | Unbounded():
                if isinstance(raw, Cell):
                    raw = raw.as_number(is_whole=isinstance(type_, Field) or not type_.is_fixed)
                value, moved = read_number(raw, type_, self.limits.bits)
                if moved:
                    self.rounded.append(path)
                return value
            case Array() | List():
                return self._array(raw, type_, path)
            case Tuple(parts):
                items = _sequence(raw, type_)
                return tuple(self.read(items[index], part, f"{path}.{index}") for index, part in enumerate(parts))
            case Struct():
                return self._struct(raw, type_, path)

    def _array(self, raw: object, type_: Array | List, path: str) -> Value:
        if isinstance(raw, str) and isinstance(type_, List) and type_.element == BYTE:
            raw = {"text": raw}
        if isinstance(raw, Mapping):
            raw = self._array_from_object(raw, type_)
        if isinstance(raw, bytes | bytearray):
            raw = list(raw)
        items, element = _sequence(raw, type_), type_.element
        # Large arrays are mostly plain integers, which need only their extremes checked.
        if type(element) is Number and not element.fraction_bits:
            integers = _all_integers(items)
            if integers and element.lo <= min(integers) and max(integers) <= element.hi:
                return list(integers)
        return [self.read(item, element, f"{path}[{index}]") for index, item in enumerate(items)]

    def _array_from_object(self, raw: Mapping[object, object], type_: Array | List) -> object:
        keys = set(raw)
        if keys in ({"hex"}, {"text"}) and type_.element == BYTE:
            data = bytes_of(raw)
            if isinstance(type_, Array) and len(data) != type_.length:
                raise Misfit(f"expected {type_.length} bytes for `{type_}`, found {len(data)}")
            return data
        if "file" in keys and isinstance(type_, Array):
            return self._array_from_file(raw["file"], {str(key): raw[key] for key in keys - {"file"}}, type_)
        forms = '{"hex": …}, {"text": …} or ' if type_.element == BYTE else ""
        raise Misfit(f'expected a list for `{type_}`, or {forms}{{"file": …}}, found another object')

    def _array_from_file(self, name: object, settings: dict[str, object], type_: Array) -> object:
        for key in sorted(settings.keys() - _BESIDE_A_FILE):
            raise Misfit(f"a file has no setting {quoted(key)}; {suggestion(key, _BESIDE_A_FILE)}")
        if not isinstance(name, str | os.PathLike) or not str(name).isprintable():
            raise Misfit('"file" must be a path')
        file = self.folder / name
        if self.confine and not Path(os.path.realpath(file)).is_relative_to(os.path.realpath(self.folder)):
            raise Misfit(f"{file} is outside the source's folder")
        match file.suffix.lower():
            case ".csv" | ".tsv" | ".txt":
                return read_csv(file, type_, CsvSettings.of(settings), self.limits)
            case ".npy" if not settings:
                return plain(read_npy(file, type_, self.limits), type_)
            case ".npy":
                raise Misfit(f'"{min(settings)}" applies only to a `.csv` file')
        raise Misfit(f"{file} is neither a `.npy` nor a `.csv` file")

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


def _all_integers(items: Sequence[Any]) -> Sequence[int] | None:
    kinds = set(map(type, items))
    if kinds == {Cell} and all(_SHORT_INTEGER.fullmatch(cell.text) for cell in items):
        return [int(cell.text) for cell in items]
    return items if kinds == {int} else None


def _sequence(raw: object, type_: Array | Tuple) -> list[object] | tuple[object, ...]:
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
