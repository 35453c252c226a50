"""The values of number, character and string literals."""

from __future__ import annotations

import re
from decimal import Decimal
from fractions import Fraction

_NUMBER = re.compile(
    r"0x(?P<hex>_*[0-9a-fA-F][0-9a-fA-F_]*)|0b(?P<binary>_*[01][01_]*)|[0-9][0-9_]*(?P<point>\.[0-9][0-9_]*)?"
)
_ESCAPE = re.compile(r"(\\x[0-9a-fA-F]{2}|\\.)")
_ESCAPED = {"n": b"\n", "t": b"\t", "r": b"\r", "0": b"\0", "\\": b"\\", "'": b"'", '"': b'"'}


class BadLiteral(Exception):
    def __init__(self, message: str, advice: str) -> None:
        self.message = message
        self.advice = advice


def number_value(text: str, most_bits: int) -> int | Fraction | None:
    """A `Fraction` exactly if there is a decimal point. None if the number has more than `most_bits` bits."""
    match = _NUMBER.fullmatch(text)
    if not match:
        raise BadLiteral("this is not a number", "write it like `255`, `0xff`, `0b1010`, `1_000` or `1.25`")
    value: int | Fraction
    if match["hex"] or match["binary"]:
        value = int(text[2:].replace("_", ""), 16 if match["hex"] else 2)
    else:
        digits = text.replace("_", "")
        # A number within the limit has at most one digit a bit on each side of its point.
        if len(digits.lstrip("0").rstrip("0" if match["point"] else "")) > 2 * most_bits + 1:
            return None
        digits = digits.rstrip("0") if match["point"] else digits
        value = Fraction(Decimal(digits)) if match["point"] else int(Decimal(digits))
    return value if max(value.numerator, value.denominator - 1).bit_length() <= most_bits else None


def string_value(quoted: str) -> bytes:
    pieces = _ESCAPE.split(quoted[1:-1])
    return b"".join(_escape_value(piece) if index % 2 else piece.encode() for index, piece in enumerate(pieces))


def character_value(quoted: str) -> int:
    value = string_value(quoted)
    if len(value) != 1:
        raise BadLiteral(f"a character is one byte, and this has {len(value)}", 'for an array of bytes, use `"…"`')
    return value[0]


def _escape_value(escape: str) -> bytes:
    if len(escape) == len(r"\xff"):
        return bytes.fromhex(escape[2:])
    if escape[1] not in _ESCAPED:
        raise BadLiteral(f"`{escape}` is not an escape", r"""the escapes are \n \t \r \0 \\ \' \" and \xHH""")
    return _ESCAPED[escape[1]]
