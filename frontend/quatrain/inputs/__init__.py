"""Inputs and outputs: JSON, `.csv`, `.npy` and Python values, to and from values of declared types."""

from quatrain.inputs.given import Given, read_inputs
from quatrain.inputs.json_text import dump_json, load_json, parse_json
from quatrain.inputs.reader import read_value
from quatrain.inputs.writer import format_outputs, json_form, template

__all__ = [
    "Given",
    "dump_json",
    "format_outputs",
    "json_form",
    "load_json",
    "parse_json",
    "read_inputs",
    "read_value",
    "template",
]
