"""Proofs, statements and verifying keys, as the JSON files of snarkjs. The runtime reads and writes their members."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias, TypeVar

from quatrain.files import read_file
from quatrain.inputs.json_text import decode, parse_json
from quatrain.native import public_errors, runtime
from quatrain.paths import File

G1: TypeAlias = tuple[int, int]
G2: TypeAlias = tuple[tuple[int, int], tuple[int, int]]
_T = TypeVar("_T")


def _read(file: File, what: str, reader: Callable[[str], _T]) -> _T:
    name = what if isinstance(file, bytes) else os.fspath(file)
    text = decode(file if isinstance(file, bytes) else read_file(Path(file)), name)
    # A slip in the syntax gets the same advice as in any other JSON file.
    parse_json(text, name)
    with public_errors(f"cannot use {name}: "):
        return reader(text)


def _as_file(text: str) -> bytes:
    return (text + "\n").encode()


@dataclass(frozen=True, slots=True)
class Proof:
    """Three points, which `load` and `to_bytes` read and write as snarkjs's `proof.json`."""

    a: G1
    b: G2
    c: G1
    curve: str | None

    @staticmethod
    def load(file: File) -> Proof:
        return Proof(*_read(file, "the proof", runtime.proof_from_json))

    def to_bytes(self) -> bytes:
        with public_errors():
            return _as_file(runtime.proof_to_json((self.a, self.b, self.c), self.curve))


@dataclass(frozen=True, slots=True)
class Statement:
    """A proof's public values, as elements of the field."""

    values: Sequence[int]

    @staticmethod
    def load(file: File) -> Statement:
        return Statement(_read(file, "the statement", runtime.statement_from_json))

    def to_bytes(self) -> bytes:
        return _as_file(runtime.statement_to_json(self.values))


@dataclass(frozen=True, slots=True)
class VerifyingKey:
    """Its points have been checked. Threads may share it."""

    native: runtime.VerifyingKey

    @staticmethod
    def load(file: File) -> VerifyingKey:
        return VerifyingKey(_read(file, "the verifying key", runtime.VerifyingKey.from_json))

    def to_bytes(self) -> bytes:
        return _as_file(self.native.to_json())

    def merged_into(self, file: bytes) -> bytes:
        """As `to_bytes`, with the other members of a verifying key that `load` has accepted."""
        members = json.loads(decode(file, "the verifying key")) | json.loads(self.to_bytes())
        return _as_file(json.dumps(members, indent=1))
