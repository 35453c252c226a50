"""A result as a `.csv`, `.tsv`, `.parquet`, `.npy` or `.json` file, which reads back as the same value."""

from __future__ import annotations

import decimal
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from quatrain.errors import InputError, UsageError
from quatrain.inputs.columns import contents, fits_a_cell, parts_by_name
from quatrain.inputs.csv_cells import ESCAPED
from quatrain.inputs.json_text import dump_json
from quatrain.inputs.ports import Table, dtype_of, expanded
from quatrain.inputs.scalars import is_decimal, number_text, shortest
from quatrain.inputs.writer import json_form
from quatrain.types import Array, Bool, Date, Decimal, Enum, List, Number, Optional, Slot, Struct, Text, Type, Unbounded

SUFFIXES = (".csv", ".tsv", ".parquet", ".npy", ".json")
_MOST_PARQUET_DIGITS = 38


def require_form(slot: Slot, path: Path) -> None:
    """Raises `UsageError` unless a file of that name can hold any value of the result."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise UsageError(f"the name of {path} must end in {', '.join(SUFFIXES[:-1])} or {SUFFIXES[-1]}")
    if suffix == ".json":
        return
    element = _element(slot.type)
    types = [type_ for _, type_, _ in _columns([], element, "")]
    if not types or not all(map(fits_a_cell, types)) or (suffix == ".npy" and _has_optionals(element)):
        raise UsageError(f"a `{suffix}` file cannot hold `{slot.name}: {slot.type}`; write a `.json`")


def file_bytes(value: Any, slot: Slot, path: Path, hex_bytes: bool = False) -> bytes:
    """A value that is no array or list is a table of one row. One that is may be a `Table`."""
    require_form(slot, path)
    suffix, element = path.suffix.lower(), _element(slot.type)
    if suffix == ".json":
        return (
            dump_json(json_form(expanded(value) if isinstance(value, Table) else value, slot.type, hex_bytes)).encode()
            + b"\n"
        )
    buffer = io.BytesIO()
    if suffix == ".npy":
        import numpy

        array = _numpy_array([value], slot.type) if element is slot.type else _numpy_array(value, element)
        numpy.save(buffer, array[0] if element is slot.type else array, allow_pickle=False)
        return buffer.getvalue()
    prefix = "" if isinstance(contents(element), Struct) else slot.name
    separator = "\t" if suffix == ".tsv" else ","
    if isinstance(value, Table):
        from quatrain.inputs.result_columns import columns_of, csv_lines

        vectors = list(columns_of(value, prefix))
        if suffix == ".parquet":
            return _parquet({column.name: column.array(_arrow_array) for column in vectors})
        buffer.write((separator.join(column.name for column in vectors) + "\n").encode())
        buffer.writelines(csv_lines(vectors, separator, _arrow_cells))
        return buffer.getvalue()
    columns = list(_columns([value] if element is slot.type else value, element, prefix))
    if suffix == ".parquet":
        return _parquet({name: _arrow_array(type_, own) for name, type_, own in columns})
    return _csv(columns, separator).encode()


def _parquet(arrays: dict[str, Any]) -> bytes:
    import pyarrow.parquet

    buffer = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table(arrays), buffer)
    return buffer.getvalue()


def _element(type_: Type) -> Type:
    return type_.element if isinstance(type_, Array | List) and not isinstance(type_, Text) else type_


def _has_optionals(type_: Type) -> bool:
    parts = [type_.element] if isinstance(type_, Array) else [part for _, part in parts_by_name(type_) or ()]
    return isinstance(type_, Optional) or any(map(_has_optionals, parts))


def _columns(values: list[Any], type_: Type, name: str) -> Iterator[tuple[str, Any, list[Any]]]:
    """Each column's name, type and values. Every part of a `none` is None."""
    type_ = contents(type_)
    if (parts := parts_by_name(type_)) is None:
        yield name, type_, values
        return
    for index, (key, part) in enumerate(parts):
        at = key if isinstance(type_, Struct) else index
        own = [None if value is None else value[at] for value in values]
        yield from _columns(own, part, f"{name}.{key}" if name else key)


def _csv(columns: list[tuple[str, Type, list[Any]]], separator: str) -> str:
    cells = [["" if value is None else _cell(value, type_) for value in values] for _, type_, values in columns]
    # A row of empty cells would be skipped as a blank line is.
    rows = (separator.join(row if any(row) else ('""', *row[1:])) for row in zip(*cells, strict=True))
    return "\n".join([separator.join(name for name, _, _ in columns), *rows, ""])


def _cell(value: Any, type_: Type) -> str:
    if isinstance(type_, Text):
        text = dump_json(value) if isinstance(value, bytes) else "'" * bool(ESCAPED.match(value)) + value
        return '"' + text.replace('"', '""') + '"'
    if isinstance(type_, Enum | Date):
        return str(value)
    return dump_json(value) if isinstance(type_, Bool | Decimal) or type(value) is int else number_text(value)


def _arrow_cells(type_: Type, values: list[Any]) -> Any:
    import pyarrow

    return pyarrow.array([_cell(value, type_) for value in values], pyarrow.string())


def _word_type(type_: Type, values: list[Any]) -> str | None:
    """The type of NumPy's that holds these numbers exactly, a `decimal` by its shortest spelling. Or None."""
    present = [value for value in values if value is not None]
    if is_decimal(type_):
        return (
            "f8"
            if all(len(value.as_tuple().digits) <= 15 and abs(value.adjusted()) < 300 for value in present)
            else None
        )
    if isinstance(type_, Number) and not type_.fraction_bits and type_.bits <= 64:
        return "i8" if type_.hi < 1 << 63 else dtype_of(type_)
    if isinstance(type_, Unbounded) and not type_.is_fixed:
        return "i8" if all(abs(value) < 1 << 63 for value in present) else None
    is_fixed = isinstance(type_, Number | Unbounded) and type_.is_fixed
    return "f8" if is_fixed and all(abs(value) < 1 << 1000 and float(value) == value for value in present) else None


def _arrow_array(type_: Type, values: list[Any]) -> Any:
    import pyarrow

    def converted(convert: Any, arrow_type: Any) -> Any:
        return pyarrow.array([None if value is None else convert(value) for value in values], arrow_type)

    if isinstance(type_, Text) and any(isinstance(value, bytes) for value in values):
        return pyarrow.array(values, pyarrow.binary())
    for kind, arrow_type in (
        (Text, pyarrow.string()),
        (Enum, pyarrow.string()),
        (Date, pyarrow.date32()),
        (Bool, pyarrow.bool_()),
    ):
        if isinstance(type_, kind):
            return pyarrow.array(values, arrow_type)
    if is_decimal(type_) and (size := _digits_and_places(type_, values))[0] <= _MOST_PARQUET_DIGITS:
        return pyarrow.array(values, pyarrow.decimal128(*size))
    if not is_decimal(type_) and (word := _word_type(type_, values)):
        return converted(float if word == "f8" else int, pyarrow.type_for_alias(word))
    return converted(number_text, pyarrow.string())


def _digits_and_places(type_: Type, values: list[decimal.Decimal | None]) -> tuple[int, int]:
    if isinstance(type_, Decimal):
        return max(len(str(type_.hi)), type_.places), type_.places
    present = [shortest(value) for value in values if value is not None]
    places = max([0, *(-int(value.as_tuple().exponent) for value in present)])
    return max([_MOST_PARQUET_DIGITS, places, *(value.adjusted() + 1 + places for value in present)]), places


def _numpy_array(values: Any, type_: Type) -> Any:
    """With a first axis for `values`, a list or a `Table`. A tuple or a struct is a record."""
    import numpy

    is_table = isinstance(values, Table)
    if isinstance(type_, Array):
        if is_table:
            items = Table(type_.element, len(values) * type_.length, values.columns, values.scales)
        array = _numpy_array(items if is_table else [item for value in values for item in value], type_.element)
        return array.reshape(len(values), type_.length, *array.shape[1:])
    if (parts := parts_by_name(type_)) is not None:
        named = dict(parts)
        places = named if isinstance(type_, Struct) else range(len(named))
        columns = values.parts() if is_table else [[value[at] for value in values] for at in places]
        fields = {key: _numpy_array(own, part) for (key, part), own in zip(named.items(), columns, strict=True)}
        records = numpy.empty(len(values), [(key, field.dtype, field.shape[1:]) for key, field in fields.items()])
        for key, field in fields.items():
            records[key] = field
        return records
    if is_table and type(type_) is Number and not type_.is_fixed and (word := _word_type(type_, [])):
        return values.columns[0].astype(word)
    values = expanded(values) if is_table else values
    if isinstance(type_, Text) and any(isinstance(value, bytes) or value.endswith("\0") for value in values):
        raise InputError("a `.npy` file cannot hold text that is not UTF-8, or that ends in a zero; write a `.parquet`")
    for kind, dtype in ((Text, "U"), (Enum, "U"), (Date, "datetime64[D]"), (Bool, "?")):
        if isinstance(type_, kind):
            return numpy.array(values, dtype)
    word = _word_type(type_, values)
    return numpy.array(values if word else list(map(number_text, values)), word or "U")
