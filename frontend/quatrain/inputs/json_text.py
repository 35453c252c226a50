"""JSON with exact numbers. Nothing here rounds, and no message quotes a value."""

from __future__ import annotations

import datetime
import itertools
import json
import re
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from pathlib import Path
from typing import BinaryIO

from quatrain.errors import InputError
from quatrain.files import file_error, read_up_to
from quatrain.limits import DEFAULT_LIMITS, Limits
from quatrain.recursion import deep
from quatrain.types import decimal_text

_STRING_OR_NON_BRACKET = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"?|[^"\[\]{}]+', re.DOTALL)

# Python's parser recurses on the C stack, which holds this many levels whatever `--limit nesting` says.
MOST_NESTING = 4096


@dataclass(frozen=True, slots=True)
class RepeatedKey:
    """Stands for an object that has `key` twice, so that whoever reads it can give the path."""

    key: str


def parse_decimal(text: str) -> Decimal:
    """A well-formed decimal, in time linear in its length. Exponents are capped at a billion, far beyond any type."""
    digits, _, exponent = text.lower().partition("e")
    if len(exponent.lstrip("+-0")) > 9:
        text = f"{digits}e{'-' if exponent[0] == '-' else ''}999999999"
    try:
        return Decimal(text)
    except InvalidOperation:
        return Decimal("NaN")


def _parse_integer(text: str) -> int | Decimal:
    return int(text) if len(text) < 100 else Decimal(text)


def _make_object(pairs: list[tuple[str, object]]) -> dict[str, object] | RepeatedKey:
    result: dict[str, object] = {}
    for key, value in pairs:
        if key in result:
            return RepeatedKey(key)
        result[key] = value
    return result


@deep()
def parse_json(text: str, origin: str, limits: Limits = DEFAULT_LIMITS) -> object:
    """Numbers become `int` or `Decimal`. `origin` names the text in messages."""
    brackets = _STRING_OR_NON_BRACKET.sub("", text)
    depth = max(itertools.accumulate(1 if bracket in "[{" else -1 for bracket in brackets), default=0)
    if depth > limits.nesting:
        raise InputError(f"{origin}: the JSON is nested too deeply: {limits.advice('nesting')}")
    if depth > MOST_NESTING:
        raise InputError(f"{origin}: JSON can be nested at most {MOST_NESTING} deep")
    if not text.strip():
        raise InputError(f"{origin}: expected JSON, found nothing")
    try:
        return json.loads(
            text,
            parse_int=_parse_integer,
            parse_float=parse_decimal,
            parse_constant=Decimal,
            object_pairs_hook=_make_object,
        )
    except json.JSONDecodeError as error:
        reason = error.msg[0].lower() + error.msg[1:].removesuffix(" at")
        if text[error.pos : error.pos + 1] in ("]", "}") and text[: error.pos].rstrip().endswith(","):
            reason = "a comma may not end a list or an object"
        elif text.startswith(("//", "/*", "#"), error.pos):
            reason = "JSON has no comments"
        place = f"line {error.lineno}, column {error.colno}" if "\n" in text.strip() else f"column {error.colno}"
        raise InputError(f"{origin}: not valid JSON at {place}: {reason}") from None


def decode(data: bytes, origin: str, encoding: str | None = None) -> str:
    """Without a byte order mark. `encoding` is None where the user has no way to name one."""
    try:
        return data.decode(encoding or "utf-8").removeprefix("\ufeff")
    except UnicodeError as error:
        if encoding is None:
            raise InputError(f"{origin}: the text is not UTF-8; save it with that encoding") from None
        line = len((data[: getattr(error, "start", 0)] + b".").splitlines())
        advice = 'give its "encoding", such as "windows-1252" or "utf-16"'
        raise InputError(f"{origin}, line {line}: the text is not {encoding.upper()}; {advice}") from None
    except (LookupError, ValueError):
        raise InputError(f'{origin}: the "encoding" is unknown; try "windows-1252" or "utf-16"') from None


def _read(stream: BinaryIO, origin: str, limits: Limits) -> bytes:
    data = read_up_to(stream, limits.input_bytes)
    if data is None:
        raise InputError(f"{origin}: the file is too long: {limits.advice('input_bytes')}")
    return data


def read_text(stream: BinaryIO, origin: str, limits: Limits) -> str:
    return decode(_read(stream, origin, limits), origin)


def _load(path: Path, limits: Limits) -> bytes:
    try:
        with path.open("rb") as file:
            return _read(file, str(path), limits)
    except OSError as error:
        raise file_error("read", path, error) from None


def load_utf8(path: Path, limits: Limits, encoding: str) -> bytes:
    """A file of that encoding in UTF-8, which takes less memory than a `str` may."""
    data = _load(path, limits)
    if encoding == "utf-8" and data.isascii():
        return data
    try:
        return decode(data, str(path), encoding).encode()
    except UnicodeError:
        raise InputError(f"{path}: the text is not valid Unicode") from None


def load_json(path: Path, limits: Limits = DEFAULT_LIMITS) -> object:
    return parse_json(decode(_load(path, limits), str(path)), str(path), limits)


def dump_json(value: object) -> str:
    """One line, in which an integer, a binary `Fraction` or a `Decimal` is a number with all its digits."""
    if isinstance(value, Decimal):
        return format(value, "f")
    if isinstance(value, bytes):
        value = {"hex": value.hex()}
    if isinstance(value, datetime.date):
        value = value.isoformat()
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)}: {dump_json(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(dump_json, value)) + "]"
    if type(value) is int and value.bit_length() <= 64:
        return str(value)
    return decimal_text(value) if type(value) is int or isinstance(value, Fraction) else json.dumps(value)
