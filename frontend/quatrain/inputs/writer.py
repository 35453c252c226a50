"""Values in the form that commands print, and input files to fill in."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any

from quatrain.inputs.json_text import dump_json
from quatrain.inputs.reader import BYTE
from quatrain.inputs.scalars import at_scale
from quatrain.types import Array, Bool, Number, Slot, Struct, Tuple, Type, Value, decimal_text

# What a reader that parses JSON numbers as doubles gets exactly.
_DOUBLE_BITS = 53


def json_form(value: Any, type_: Type, hex_bytes: bool = False) -> object:
    """A `Value` of `type_`, ready for `dump_json`."""
    match type_:
        case Bool():
            return value
        case Number() if type_.bits <= _DOUBLE_BITS:
            return value
        case Array(element) if hex_bytes and element == BYTE:
            return {"hex": bytes(value).hex()}
        case Array(element):
            return [json_form(item, element, hex_bytes) for item in value]
        case Tuple(parts):
            return [json_form(item, part, hex_bytes) for item, part in zip(value, parts, strict=True)]
        case Struct(_, fields):
            return {name: json_form(value[name], field, hex_bytes) for name, field in fields}
        case _:
            return decimal_text(value)


def format_outputs(outputs: Mapping[str, Value], results: Iterable[Slot], hex_bytes: bool = False) -> str:
    """One line of JSON with those of `results` that are in `outputs`."""
    slots = (slot for slot in results if slot.name in outputs)
    return dump_json({slot.name: json_form(outputs[slot.name], slot.type, hex_bytes) for slot in slots})


def _simplest(type_: Type) -> bool | int | Fraction | list[object] | dict[str, object]:
    match type_:
        case Bool():
            return False
        case Number(lo, hi, fraction_bits):
            return at_scale(min(max(0, lo), hi), fraction_bits)
        case Array(element, length):
            return [_simplest(element)] * length
        case Tuple(parts):
            return [_simplest(part) for part in parts]
        case Struct(_, fields):
            return {name: _simplest(field) for name, field in fields}
        case _:
            return 0


def template(parameters: Iterable[Slot]) -> str:
    """A valid input file, with a line for each parameter and every number as near to 0 as its type allows."""
    lines = [f'\n  "{slot.name}": {dump_json(json_form(_simplest(slot.type), slot.type))}' for slot in parameters]
    return "{" + ",".join(lines) + "\n}"
