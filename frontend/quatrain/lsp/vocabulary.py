"""The words that the language itself provides."""

from __future__ import annotations

import re

from quatrain.lsp.index import Symbol

TYPE_WORDS = ("bool", "field", "fixed", "int", "uint")
KEYWORDS = (
    *("as", "assert", "break", "const", "continue", "else", "false", "fn", "for", "from", "if", "in", "let", "mut"),
    *("party", "pub", "return", "struct", "test", "true", "type", "use", "while", *TYPE_WORDS),
)
SOFT_KEYWORDS = ("all", "each", "enum", "fails", "limit", "match", "none", "to")
NAMED_TYPES = ("date", "decimal", "modular", "text")
SHORT_TYPE = re.compile(r"[ui][0-9]+")

LEXEME = re.compile(
    r"""(?P<comment>//[^\r\n]*|/\*(?s:.*?)(?:\*/|\Z))|(?P<string>"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')"""
    r"|(?P<number>[0-9]\w*(?:\.[0-9]\w*)?)|(?P<word>[A-Za-z_]\w*)|::|\S"
)
"""Splits any text, whether or not it parses."""

_BUILTINS = {
    "wrap(T, x)": "The value of `T` that equals `x` modulo `T`'s span.",
    "saturate(T, x)": "`x` clamped to `T`.",
    "checked(T, x)": "`x`; the run fails if it is outside `T`.",
    "floor(x, F)": "`x` rounded down to `F` fraction bits.",
    "round(x, F)": "`x` rounded to `F` fraction bits, with ties up.",
    "div(a, b, F)": "`a / b` rounded down to `F` fraction bits. `b` must be proved non-zero.",
    "floor_places(x, S)": "`x` rounded down to `S` decimal places.",
    "round_places(x, S)": "`x` rounded to `S` decimal places, with ties up.",
    "div_places(a, b, S)": "`a / b` rounded down to `S` decimal places. `b` must be proved non-zero.",
    "min(a, ...)": "The least of some numbers, or of one array or list.",
    "max(a, ...)": "The greatest of some numbers, or of one array or list.",
    "abs(x)": "The magnitude of `x`.",
    "sum(a)": "The sum of an array or list.",
    "any(a)": "Whether some element is true.",
    "all(a)": "Whether every element is true.",
    "len(a)": "An array's length, which is a constant, or a list's.",
    "reverse(a)": "An array or list, backwards.",
    "concat(a, ...)": "Arrays or lists, one after another.",
    "flatten(a)": "The elements of an array or list of arrays or lists, in order.",
    "take(a, n)": "The first `n` elements, as a list.",
    "skip(a, n)": "All but the first `n` elements, as a list.",
    "pad(l, x)": "An array of the list's capacity, filled up with `x`.",
    "date(day)": 'The days from 1970-01-01 to a day such as `"1995-03-15"`.',
    "popcount(x)": "The set bits of `x`, which must be proved non-negative.",
    "bit_length(c)": "The bits that a non-negative constant needs.",
    "rotl(T, x, k)": "`x` rotated left by `k`, within the unsigned type `T`.",
    "rotr(T, x, k)": "`x` rotated right by `k`, within the unsigned type `T`.",
    "to_bits(T, x)": "The bits of `x` as a `T`, least significant first.",
    "from_bits(T, bits)": "The `T` with these bits, least significant first.",
    "to_bytes(T, x)": "The bytes of `x` as a `T`, most significant first.",
    "from_bytes(T, bytes)": "The `T` with these bytes, most significant first.",
    "print(a, ...)": "Shows values on standard error, in the interpreter only.",
    "field(x)": "An integer modulo the field's prime.",
    "int(x)": "A `bool` as 0 or 1, an enum's position, or the representative of a `field` or `modular` from 0 up.",
    "include(file)": "Reads a constant from a file under the source's folder, in the format of inputs.",
}


def _builtin(signature: str, doc: str) -> Symbol:
    name, *parameters = re.findall(r"[\w.]+", signature)
    members = [Symbol(each, "parameter", "", 0, (0, 0), each) for each in parameters]
    return Symbol(name, "function", "", 0, (0, 0), signature, doc, members)


BUILTINS = {symbol.name: symbol for symbol in map(_builtin, _BUILTINS, _BUILTINS.values())}
