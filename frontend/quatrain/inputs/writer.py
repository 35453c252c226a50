"""Values in the form that commands print, and input files to fill in."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from quatrain.inputs.json_text import dump_json
from quatrain.inputs.reader import BYTE
from quatrain.inputs.scalars import number_text
from quatrain.types import (
    Array,
    Bool,
    Date,
    Decimal,
    Enum,
    List,
    Modular,
    Number,
    Optional,
    Slot,
    Struct,
    Text,
    Tuple,
    Type,
    Value,
    filler,
)

# What a reader that parses JSON numbers as doubles gets exactly.
_DOUBLE_BITS = 53


def json_form(value: Any, type_: Type, hex_bytes: bool = False) -> object:
    """A `Value` of `type_`, ready for `dump_json`."""
    match type_:
        case Bool() | Enum() | Date() | Text():
            return value
        case Decimal():
            return format(value, "f")
        case Number() if type_.bits <= _DOUBLE_BITS and not isinstance(type_, Modular):
            return value
        case Optional():
            return None if value is None else json_form(value, type_.value, hex_bytes)
        case List():
            return json_form(value, type_.places, hex_bytes)
        case Array(element) if hex_bytes and element == BYTE:
            return {"hex": bytes(value).hex()}
        case Array(element):
            return [json_form(item, element, hex_bytes) for item in value]
        case Tuple(parts):
            return [json_form(item, part, hex_bytes) for item, part in zip(value, parts, strict=True)]
        case Struct(_, fields):
            return {name: json_form(value[name], field, hex_bytes) for name, field in fields}
        case _:
            return number_text(value)


def format_outputs(outputs: Mapping[str, Value], results: Iterable[Slot], hex_bytes: bool = False) -> str:
    """One line of JSON with those of `results` that are in `outputs`."""
    slots = (slot for slot in results if slot.name in outputs)
    return dump_json({slot.name: json_form(outputs[slot.name], slot.type, hex_bytes) for slot in slots})


def _sample(type_: Type) -> Value:
    """The value nearest to 0, but with one element in each list, to show its form.

    So has an array whose length is not known.
    """
    match type_:
        case Text() | Optional():
            return "" if isinstance(type_, Text) else None
        case List():
            return [_sample(type_.element)] * min(abs(type_.capacity), 1)
        case Array(element, length):
            return [_sample(element)] * abs(length)
        case Tuple(parts):
            return tuple([_sample(part) for part in parts])
        case Struct(_, fields):
            return {name: _sample(field) for name, field in fields}
    return filler(type_)


def template(parameters: Iterable[Slot]) -> str:
    """A valid input file, with a line for each parameter and every number as near to 0 as its type allows."""
    lines = [f'\n  "{slot.name}": {dump_json(json_form(_sample(slot.type), slot.type))}' for slot in parameters]
    return "{" + ",".join(lines) + "\n}"
