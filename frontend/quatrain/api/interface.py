"""The JSON in a `.qc` that says how to call it. It is part of the program's hash, so it has no path and no comment.

A reader ignores keys that it does not know. A change that an older reader would misread raises `FORMAT`. A program
states the lowest format that describes it, so that its hash, and the keys that are bound to that, stay as they were.
"""

from __future__ import annotations

import base64
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from operator import index
from typing import Any

from quatrain.api.options import OPTIONS, OptionValue, checked_options
from quatrain.curves import DEFAULT_CURVE, PRIMES
from quatrain.errors import InputError, UsageError
from quatrain.inputs.json_text import MOST_NESTING, parse_json
from quatrain.limits import Limits
from quatrain.recursion import deep
from quatrain.signatures import members_of
from quatrain.types import (
    Array,
    Bool,
    Date,
    Decimal,
    Enum,
    Field,
    List,
    Modular,
    Number,
    Optional,
    Release,
    Signature,
    Slot,
    Struct,
    Text,
    Tuple,
    Type,
    Unbounded,
    places_of,
)

FORMAT = 2
_FIRST_KINDS = ("bool", "integer", "fixed", "any_integer", "any_fixed", "field", "array", "tuple", "struct")
# The VM's limits.
_MOST_BITS, _MOST_ELEMENTS = 1 << 24, 1 << 36
_MOST_PLACES = 1 << 12


@dataclass(frozen=True, slots=True)
class Interface:
    signature: Signature
    defines: Mapping[str, str]
    """The JSON text of each constant that was replaced."""
    result_fraction_bits: tuple[int, ...] = ()
    """The scale of each output port."""
    can_fail: bool = True
    optimized: bool = True
    curve: str = DEFAULT_CURVE
    result_ranges: tuple[tuple[int, int], ...] = ()
    """The least and the greatest numerator of each output port."""
    options: Mapping[str, OptionValue] = field(default_factory=dict)
    """The back end's own."""
    computed: Mapping[str, bytes] = field(default_factory=dict)
    """For each computed input, a `.qc` for `plain` that works it out."""
    releases: tuple[Release, ...] = ()

    def to_json(self) -> str:
        signature = self.signature
        with deep():
            parameters, results = (list(map(_slot_to_json, each)) for each in (signature.parameters, signature.results))
            has_coins = any(slot.is_random for slot in signature.parameters)
            later = {
                "families": sorted({name.partition(".")[0] for name in signature.parties if "." in name}),
                "contributors": signature.contributors if has_coins else (),
                "computed": {name: base64.b64encode(data).decode() for name, data in self.computed.items()},
            }
            later = {key: value for key, value in later.items() if value}
            fields = (
                later
                | {
                    "format": FORMAT if later else _format_of([parameters, results]),
                    "entry": signature.entry,
                    "parties": signature.parties,
                    "parameters": parameters,
                    "results": results,
                    "result_fraction_bits": self.result_fraction_bits,
                    "can_fail": self.can_fail,
                    "optimized": self.optimized,
                    "curve": self.curve,
                    "result_ranges": [list(map(hex, bounds)) for bounds in self.result_ranges],
                    "defines": dict(self.defines),
                }
                | ({"options": dict(self.options)} if self.options else {})
            )
            if self.releases:
                fields["releases"] = list(map(_release_to_json, self.releases))
            return json.dumps(fields, sort_keys=True, separators=(",", ":"))

    @staticmethod
    @deep()
    def from_json(text: str) -> Interface:
        """The text may be a peer's, and anything at all."""
        fields: Any = parse_json(text, "its description", Limits(nesting=MOST_NESTING))
        try:
            if fields["format"] > FORMAT:
                raise InputError("it was built by a later version of Quatrain")
            parameters, results = (tuple(map(_slot_from_json, fields[key])) for key in ("parameters", "results"))
            contributors = tuple(map(_party, fields.get("contributors") or [None]))
            computed = {name: base64.b64decode(data) for name, data in fields.get("computed", {}).items()}
            if computed.keys() != {slot.name for slot in parameters if slot.is_computed}:
                raise ValueError
            parties = tuple(map(_name, fields["parties"]))
            signature = Signature(_name(fields["entry"]), parties, parameters, results, contributors)
            if any(len({slot.name for slot in slots}) != len(slots) for slots in (parameters, results)):
                raise ValueError
            for slot in (*parameters, *results):
                _require_shared_out(slot, signature)
            return Interface(
                signature,
                {_name(name): _name(value) for name, value in fields["defines"].items()},
                tuple(_count(bits, _MOST_BITS) for bits in fields["result_fraction_bits"]),
                bool(fields["can_fail"]),
                bool(fields["optimized"]),
                {name: name for name in PRIMES}[fields["curve"]],
                tuple(_bounds(*pair) for pair in fields["result_ranges"]),
                checked_options(fields.get("options")),
                computed,
                tuple(map(_release_from_json, fields.get("releases", ()))),
            )
        except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, UsageError):
            raise InputError("its description of the inputs and outputs is damaged") from None

    @deep()
    def differences(self, peer: Interface) -> list[str]:
        """How the peer's options differ from these, for a message."""

        def shown(value: str | None) -> str:
            return "not set" if value is None else value if len(value) <= 40 else value[:40] + "…"

        found = [
            f"`-D {name}` is {shown(self.defines.get(name))} here and {shown(peer.defines.get(name))} there"
            for name in sorted({*self.defines, *peer.defines})
            if self.defines.get(name) != peer.defines.get(name)
        ]
        if self.signature.entry != peer.signature.entry:
            found.append(f"the entry is `{self.signature.entry}` here and `{peer.signature.entry}` there")
        if self.optimized != peer.optimized:
            found.append(f"`-O0` is given only {'there' if self.optimized else 'here'}")
        if self.curve != peer.curve:
            found.append(f"the curve is {self.curve} here and {peer.curve} there")
        found += [
            f"`{option.flag}` is {self.options.get(name, 'not set')} here and {peer.options.get(name, 'not set')} there"
            for name, option in OPTIONS.items()
            if self.options.get(name) != peer.options.get(name)
        ]
        if not found and self.signature != peer.signature:
            found.append("the entries have other parties, parameters or results")
        return found


def _name(raw: Any) -> str:
    """Messages quote it, and JSON's escapes can spell what would steer a terminal."""
    if not isinstance(raw, str) or not raw.isprintable():
        raise ValueError
    return raw


def _count(raw: Any, most: int) -> int:
    if not 0 <= index(raw) <= most:
        raise ValueError
    return index(raw)


def _bounds(least: str, greatest: str) -> tuple[int, int]:
    lo, hi = int(least, 16), int(greatest, 16)
    if lo > hi:
        raise ValueError
    return lo, hi


def _format_of(node: object) -> int:
    if isinstance(node, dict):
        return _format_of(list(node.values())) if node.get("kind", "bool") in _FIRST_KINDS else FORMAT
    return max([1, *[_format_of(each) for each in node]]) if isinstance(node, list) else 1


def _release_to_json(release: Release) -> dict[str, object]:
    places = places_of(release.epsilon.denominator)
    return {
        "function": release.function,
        "epsilon": hex(int(release.epsilon * 10**places)),
        "places": places,
        "times": release.times,
        "elements_per_row": dict(release.elements_per_row),
    }


def _release_from_json(fields: Any) -> Release:
    epsilon = Fraction(_bounds("0x1", fields["epsilon"])[1], 10 ** _count(fields["places"], _MOST_PLACES))
    bounds = [
        (_name(name), None if k is None else _count(k, _MOST_ELEMENTS))
        for name, k in fields["elements_per_row"].items()
    ]
    return Release(_name(fields["function"]), epsilon, _count(fields["times"], _MOST_ELEMENTS), tuple(bounds))


def _slot_to_json(slot: Slot) -> dict[str, object]:
    flags = {"each": slot.is_each, "random": slot.is_random, "computed": slot.is_computed}
    return {"name": slot.name, "type": _type_to_json(slot.type), "party": slot.party} | {
        key: True for key, is_set in flags.items() if is_set
    }


def _party(raw: Any) -> str | None:
    return None if raw is None else _name(raw)


def _slot_from_json(fields: Any) -> Slot:
    flags = (bool(fields.get(key)) for key in ("each", "random", "computed"))
    return Slot(_name(fields["name"]), _type_from_json(fields["type"]), _party(fields["party"]), *flags)


def _require_shared_out(slot: Slot, signature: Signature) -> None:
    members = len(members_of(signature, slot.party)) if slot.party else None
    if slot.is_each and not (isinstance(slot.type, Array) and slot.type.length == members and not slot.is_random):
        raise ValueError


def _type_to_json(type_: Type) -> dict[str, object]:
    """Big numbers are hexadecimal strings, which any JSON library reads exactly."""
    match type_:
        case Bool():
            return {"kind": "bool"}
        case Decimal():
            return {"kind": "decimal", "least": hex(type_.lo), "greatest": hex(type_.hi), "places": type_.places}
        case Date():
            return {"kind": "date"}
        case Enum():
            return {"kind": "enum", "name": type_.name, "variants": type_.variants}
        case Modular():
            return {"kind": "modular", "modulus": hex(type_.modulus)}
        case Number(lo, hi, fraction_bits, is_fixed):
            kind = "fixed" if is_fixed else "integer"
            return {"kind": kind, "least": hex(lo), "greatest": hex(hi), "fraction_bits": fraction_bits}
        case Unbounded(is_fixed, is_decimal):
            return {"kind": "any_decimal" if is_decimal else "any_fixed" if is_fixed else "any_integer"}
        case Field(prime):
            return {"kind": "field", "prime": hex(prime)}
        case Array(element, length):
            return {"kind": "array", "element": _type_to_json(element), "length": length}
        case Text():
            return {"kind": "text", "capacity": type_.capacity}
        case List():
            return {"kind": "list", "element": _type_to_json(type_.element), "capacity": type_.capacity}
        case Optional():
            return {"kind": "optional", "value": _type_to_json(type_.value)}
        case Tuple(parts):
            return {"kind": "tuple", "parts": [_type_to_json(part) for part in parts]}
        case Struct(_, fields):
            named = [[key, _type_to_json(part)] for key, part in fields]
            return {"kind": "struct", "name": str(type_), "fields": named}


def _type_from_json(fields: Any) -> Type:
    match kind := fields["kind"]:
        case "bool":
            return Bool()
        case "integer" | "fixed":
            lo, hi = _bounds(fields["least"], fields["greatest"])
            return Number(lo, hi, _count(fields["fraction_bits"], _MOST_BITS), is_fixed=kind == "fixed")
        case "decimal":
            return Decimal(*_bounds(fields["least"], fields["greatest"]), _count(fields["places"], _MOST_PLACES))
        case "date":
            return Date()
        case "enum" if fields["variants"]:
            return Enum.of(_name(fields["name"]), tuple(map(_name, fields["variants"])))
        case "modular":
            return Modular.of(_bounds("0x2", fields["modulus"])[1])
        case "any_integer" | "any_fixed" | "any_decimal":
            return Unbounded(is_fixed=kind != "any_integer", is_decimal=kind == "any_decimal")
        case "text":
            return Text.of(Number.unsigned(8), _count(fields["capacity"], _MOST_ELEMENTS))
        case "list":
            return List.of(_type_from_json(fields["element"]), _count(fields["capacity"], _MOST_ELEMENTS))
        case "optional":
            return Optional.of(_type_from_json(fields["value"]))
        case "field":
            return Field(_bounds("0x2", fields["prime"])[1])
        case "array":
            return Array(_type_from_json(fields["element"]), _count(fields["length"], _MOST_ELEMENTS))
        case "tuple":
            return Tuple(tuple(map(_type_from_json, fields["parts"])))
        case "struct" if len(dict(fields["fields"])) == len(fields["fields"]):
            return Struct(_name(fields["name"]), tuple((_name(k), _type_from_json(t)) for k, t in fields["fields"]))
    raise ValueError(kind)
