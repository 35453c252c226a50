"""Proofs, statements and verifying keys, to and from the JSON files of snarkjs."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from quatrain.errors import InputError
from quatrain.files import read_file
from quatrain.inputs import parse_json
from quatrain.inputs.json_text import decode
from quatrain.native import public_errors, runtime
from quatrain.paths import File

G1: TypeAlias = tuple[int, int]
G2: TypeAlias = tuple[tuple[int, int], tuple[int, int]]

_NAMES = {"bn254": "bn128", "bls12-381": "bls12381", "mnt4-753": "mnt4753"}
_BINDING = "quatrain_circuit"
# Longer than any field's elements, and short enough to convert quickly.
_NUMBER = re.compile(r"[0-9]{1,300}|0x[0-9a-fA-F]{1,300}")


@contextmanager
def _reading(file: File, what: str) -> Iterator[Any]:
    name = what if isinstance(file, bytes) else os.fspath(file)
    content = parse_json(decode(file if isinstance(file, bytes) else read_file(Path(file)), name), name)
    try:
        yield content
    except InputError as error:
        raise InputError(f"cannot use {name}: {error}") from None


def _member(fields: Any, key: str, what: str) -> Any:
    if not isinstance(fields, dict) or key not in fields:
        raise InputError(f"it is not {what}: it has no `{key}`")
    return fields[key]


def _number(raw: object, place: str) -> int:
    if type(raw) is int and raw >= 0:
        return raw
    if isinstance(raw, str) and _NUMBER.fullmatch(raw):
        return int(raw, 16 if raw.startswith("0x") else 10)
    raise InputError(f"`{place}` is not an element of a field, written as a decimal string")


def _list(raw: object, length: int, place: str) -> list[Any]:
    if not isinstance(raw, list) or len(raw) != length:
        raise InputError(f"`{place}` is not a list of {length}")
    return raw


def _affine(coordinates: list[Any], zero: Any, one: Any, place: str) -> Any:
    x, y, z = coordinates
    if coordinates == [zero, one, zero]:
        return zero, zero
    if z != one:
        raise InputError(f"the third coordinate of `{place}` is not 1")
    if x == y == zero:
        raise InputError(f"`{place}` is not on the curve")
    return x, y


def _read_g1(raw: object, place: str) -> G1:
    point: G1 = _affine([_number(each, place) for each in _list(raw, 3, place)], 0, 1, place)
    return point


def _read_g2(raw: object, place: str) -> G2:
    pairs = [tuple(_number(part, place) for part in _list(each, 2, place)) for each in _list(raw, 3, place)]
    point: G2 = _affine(pairs, (0, 0), (1, 0), place)
    return point


def _g1(point: G1) -> list[str]:
    return [*map(str, point), "1"] if any(point) else ["0", "1", "0"]


def _g2(point: G2) -> list[list[str]]:
    coordinates = (*point, (1, 0)) if any(map(any, point)) else ((0, 0), (1, 0), (0, 0))
    return [list(map(str, pair)) for pair in coordinates]


def _curve(fields: dict[str, Any]) -> str | None:
    """Other provers leave out the protocol and the curve."""
    if fields.get("protocol", "groth16") != "groth16":
        raise InputError("its protocol is not `groth16`")
    if "curve" not in fields:
        return None
    for ours, theirs in _NAMES.items():
        if fields["curve"] in (ours, theirs):
            return ours
    raise InputError(f"its curve is not one of {', '.join(_NAMES.values())}")


def _text(content: object) -> bytes:
    return (json.dumps(content, indent=1) + "\n").encode()


@dataclass(frozen=True, slots=True)
class Proof:
    """Three points, which `load` and `to_bytes` read and write as snarkjs's `proof.json`."""

    a: G1
    b: G2
    c: G1
    curve: str | None

    @staticmethod
    def load(file: File) -> Proof:
        with _reading(file, "the proof") as fields:
            a, b, c = (_member(fields, key, "a proof") for key in ("pi_a", "pi_b", "pi_c"))
            return Proof(_read_g1(a, "pi_a"), _read_g2(b, "pi_b"), _read_g1(c, "pi_c"), _curve(fields))

    def to_bytes(self) -> bytes:
        points = {"pi_a": _g1(self.a), "pi_b": _g2(self.b), "pi_c": _g1(self.c)}
        return _text({**points, "protocol": "groth16", **({"curve": _NAMES[self.curve]} if self.curve else {})})


@dataclass(frozen=True, slots=True)
class Statement:
    """A proof's public values, as elements of the field."""

    values: Sequence[int]

    @staticmethod
    def load(file: File) -> Statement:
        with _reading(file, "the statement") as values:
            if not isinstance(values, list):
                raise InputError("it is not a list of public values")
            return Statement([_number(value, f"[{index}]") for index, value in enumerate(values)])

    def to_bytes(self) -> bytes:
        return _text(list(map(str, self.values)))


@dataclass(frozen=True, slots=True)
class VerifyingKey:
    """Its points have been checked. Threads may share it."""

    native: runtime.VerifyingKey

    @staticmethod
    def load(file: File) -> VerifyingKey:
        with _reading(file, "the verifying key") as fields, public_errors():
            alpha, ic = (_member(fields, key, "a verifying key") for key in ("vk_alpha_1", "IC"))
            twisted = ("vk_beta_2", "vk_gamma_2", "vk_delta_2")
            beta, gamma, delta = (_read_g2(_member(fields, key, "a verifying key"), key) for key in twisted)
            if not isinstance(ic, list) or not ic or fields.get("nPublic", len(ic) - 1) != len(ic) - 1:
                raise InputError("`IC` does not have one point more than `nPublic`")
            points = [_read_g1(point, f"IC[{index}]") for index, point in enumerate(ic)]
            curve = _curve(fields) or "bn254"
            binding = fields.get(_BINDING)
            if _BINDING in fields and not (isinstance(binding, str) and binding.isascii()):
                raise InputError(f"`{_BINDING}` is not a digest")
            alpha = _read_g1(alpha, "vk_alpha_1")
            return VerifyingKey(runtime.VerifyingKey(curve, alpha, beta, gamma, delta, points, binding))

    def to_bytes(self) -> bytes:
        key, paired = self.native, list(map(str, self.native.alpha_beta))
        pairs = [paired[at : at + 2] for at in range(0, len(paired), 2)]
        return _text(
            {
                "protocol": "groth16",
                "curve": _NAMES[key.curve],
                "nPublic": len(key.ic) - 1,
                "vk_alpha_1": _g1(key.alpha),
                "vk_beta_2": _g2(key.beta),
                "vk_gamma_2": _g2(key.gamma),
                "vk_delta_2": _g2(key.delta),
                "vk_alphabeta_12": [pairs[: len(pairs) // 2], pairs[len(pairs) // 2 :]],
                "IC": list(map(_g1, key.ic)),
                **({_BINDING: key.binding} if key.binding else {}),
            }
        )

    def merged_into(self, file: bytes) -> bytes:
        """As `to_bytes`, with the other members of a verifying key that `load` has accepted."""
        return _text(json.loads(decode(file, "the verifying key")) | json.loads(self.to_bytes()))
