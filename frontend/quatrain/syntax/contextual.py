"""Tokens whose meaning follows from the words after them. Each is an ordinary name or bracket anywhere else."""

from __future__ import annotations

import functools
import itertools
import re
from collections.abc import Callable, Iterator

from lark import Token

from quatrain.syntax import mistakes
from quatrain.syntax.source import Source

_FARTHEST_LOOK = 512
_CONVERSIONS = ("checked", "saturate", "wrap")
_AFTER_A_NAME = ("else", "for", "from", "if", "in", "limit", "to", "as")
_IN_NO_TYPE = re.compile(r"[-+*/%&|^(\[.]|\*\*|<<|>>")


class Context:
    def __init__(self, source: Source, shifts: Callable[[str], bool]) -> None:
        """`shifts` says whether the parser can take a terminal next."""
        self._source = source
        self._shifts = shifts
        self._last = self._before_last = ""

    def retagged(self, token: Token) -> Token:
        """Takes each token in turn."""
        terminal = self._terminal(token) if token in ("match", "each", "(") else None
        self._before_last, self._last = self._last, token
        return token.update(type=terminal) if terminal else token

    def _terminal(self, token: Token) -> str | None:
        assert token.end_pos is not None
        ahead = (word.text for word in itertools.islice(mistakes.words(self._source, token.end_pos), _FARTHEST_LOOK))
        if token == "match":
            return "MATCH" if self._last not in ("fn", "let", "mut", ".", "::") and _starts_match(ahead) else None
        if token == "each":
            return "EACH" if self._shifts("EACH") and next(ahead, "").isidentifier() else None
        if self._last in ("<", ",") and self._shifts("SIZE_OPEN"):
            return "SIZE_OPEN" if _starts_size(ahead) else None
        if self._last in _CONVERSIONS and self._before_last != "::" and _starts_composite_type(ahead):
            return None if self._last in self._functions else "TYPE_OPEN"
        return None

    @functools.cached_property
    def _functions(self) -> set[str]:
        words = (word.text for word in mistakes.words(self._source, 0))
        return {name for keyword, name in itertools.pairwise(words) if keyword == "fn"}


def _starts_composite_type(ahead: Iterator[str]) -> bool:
    first = next(ahead, "")
    return first == "[" or (first.isidentifier() and not mistakes.KEYWORDS.fullmatch(first) and next(ahead, "") == "<")


def _starts_size(ahead: Iterator[str]) -> bool:
    """Whether what follows a `(` among a type's arguments is a number, and not a tuple type."""
    first = next(itertools.dropwhile("(".__eq__, ahead), "")
    if not first.isidentifier():
        return first not in ("[", ")")
    while (after := next(ahead, "")) == "::":
        next(ahead, "")
    return _IN_NO_TYPE.fullmatch(after) is not None


def _starts_match(ahead: Iterator[str]) -> bool:
    """Whether a value and then arms follow."""
    first = next(ahead, "")
    if first[:1].isalnum() or first[:1] in ("_", "'") or first in ("!", "~"):
        return first not in _AFTER_A_NAME
    if first not in ("(", "[", "-"):
        return False
    brackets: list[str] = []
    for word in itertools.chain([first], ahead):
        if word == "=>" and brackets == ["{"]:
            return True
        if word in ("(", "[", "{"):
            brackets.append(word)
        elif not brackets and word in (")", "]", "}", ",", ";"):
            return False
        elif word in (")", "]", "}"):
            is_block = brackets.pop() == "{"
            if is_block and not brackets:
                return False
    return False
