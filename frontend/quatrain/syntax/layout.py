"""Lays a source out. Only the white space between its tokens and comments changes."""

from __future__ import annotations

import itertools
import re
from dataclasses import dataclass, field

from lark import Token, Tree

from quatrain.limits import Limits
from quatrain.recursion import deep
from quatrain.syntax.parser import parse_tokens
from quatrain.syntax.source import Source

_INDENT = "    "
_COMMENT = re.compile(r"(//[^\n]*|/\*.*?\*/)", re.DOTALL)
_OPENERS, _CLOSERS = ("(", "[", "{"), (")", "]", "}")
_ATTACHED = ("call", "struct_literal", "suffixed", "function", "function_type", "party")
_TIGHT = (".", "::", "..", "..=")
_HEADED = ("function", "test", "struct", "enum", "if", "match", "for", "while")
_LISTED = ("struct_field", "variant", "match_arm")


@dataclass(slots=True, eq=False)
class _Word:
    token: Token
    rule: str
    gap: str
    """The white space and comments before it."""
    starts_part: bool = False
    """Whether it starts an item, a statement, a field, a variant or an arm."""
    breaks: int = 0
    """The fewest line ends before it."""
    joins: bool = False
    """Whether it belongs on the line of the word before."""
    head: _Word | None = None
    """For a `{`, the first word of the construct that it opens."""
    opens_closure: bool = False
    line: int = 0

    @property
    def is_angle(self) -> bool:
        return self.token in ("<", ">") and self.rule != "chain"


class _Reader:
    """Lists the tokens, and marks where the structure demands a new line."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.words: list[_Word] = []
        self.end = 0
        self._breaks = 0

    def read(self, parsed: Tree[Token]) -> None:
        rule, first = str(parsed.data), len(self.words)
        parts: list[_Word] = []
        breaks_before_brace, was_broken = 0, False
        for child in parsed.children:
            start, breaks = len(self.words), self._breaks
            if isinstance(child, Token):
                self._add(child, rule).joins = child in (",", ";") or (child == "else" and was_broken)
                breaks_before_brace = self._breaks if child == "{" else breaks_before_brace
            else:
                self.read(child)
                if rule in ("module", "block") or child.data in _LISTED:
                    parts.append(self.words[start])
                if rule == "module":
                    self.words[start].breaks = 2 if was_broken else 1
                has_breaks = self._breaks - breaks > ("\n" in self.words[start].gap)
                was_broken = has_breaks and self.words[-1].token == "}"
            if (
                rule in _HEADED
                and self.words[start].token == "{"
                and (isinstance(child, Token) or child.data == "block")
            ):
                self.words[start].head = self.words[first]
        if rule == "closure":
            self.words[first].opens_closure = True
        for word in parts:
            word.starts_part = True
        is_braced = rule in ("block", "struct", "enum", "match")
        if is_braced and (self._breaks > breaks_before_brace or (rule == "block" and len(parts) > 1)):
            self._breaks += 1
            for word in (*parts, self.words[-1]):
                word.breaks = 1

    def _add(self, token: Token, rule: str) -> _Word:
        assert token.end_pos is not None
        word = _Word(token, rule, self.text[self.end : token.start_pos])
        self.words.append(word)
        self.end = token.end_pos
        self._breaks += "\n" in word.gap
        return word


def _is_spaced(left: _Word, right: _Word) -> bool:
    if right.token == ".":
        # `1 .0` is not `1.0`.
        return left.token.type == "NUMBER"
    if left.token == ";":
        return right.token not in (";", ")", "]")
    if left.opens_closure or (right.token == "|" and right.rule == "closure" and not right.opens_closure):
        return False
    if right.token in (",", ";", ":", ")", "]", "?", *_TIGHT) or right.is_angle:
        return False
    if left.token in ("(", "[", *_TIGHT) or left.rule == "unary" or (left.is_angle and left.token == "<"):
        return False
    if right.token in ("(", "["):
        return right.rule not in _ATTACHED or left.token == "->"
    return (left.token, right.token) != ("{", "}")


@dataclass(slots=True)
class _Line:
    depth: int
    pieces: list[str] = field(default_factory=list)
    remark: str = ""
    """A `//` comment after the code."""


class _Writer:
    def __init__(self) -> None:
        self._lines: list[_Line] = []
        self._open: list[int] = []
        """For each open bracket, the depth of the line that closes it."""
        self._last: _Word | None = None

    def write(self, word: _Word) -> None:
        closes = word.token in _CLOSERS
        depth = self._depth(word)
        *commented, blank = _COMMENT.split(word.gap)
        least = word.breaks
        may_skip_line = not self._last or self._last.token not in _OPENERS
        for before, comment in zip(commented[::2], commented[1::2], strict=True):
            breaks = before.count("\n")
            if breaks or not self._lines:
                self._start_line(depth + closes, may_skip_line and max(breaks, least) > 1)
                least, may_skip_line = 0, True
            self._comment(comment)
        breaks = max(blank.count("\n"), least)
        follows_head = word.head and word.head.line == len(self._lines) - 1
        if not commented and (word.joins or follows_head or (word.head and self._last and self._last.token == "else")):
            breaks = 0
        if breaks or not self._lines:
            self._start_line(depth, may_skip_line and breaks > 1 and not closes)
        elif commented or (self._last and _is_spaced(self._last, word)):
            self._lines[-1].pieces.append(" ")
        if word.token:
            self._lines[-1].pieces.append(word.token)
        word.line, self._last = len(self._lines) - 1, word
        if closes:
            self._open.pop()
        elif word.token in _OPENERS:
            self._open.append(self._lines[(word.head or word).line].depth)

    def _depth(self, word: _Word) -> int:
        """Of a line that starts with the word."""
        if word.token in _CLOSERS:
            return self._open[-1]
        if word.head:
            return self._lines[word.head.line].depth
        starts_element = not self._last or self._last.token in (",", ";", *_OPENERS) or word.rule == "comprehension"
        return (self._open[-1] + 1 if self._open else 0) + (not word.starts_part and not starts_element)

    def _start_line(self, depth: int, after_blank: bool) -> None:
        if after_blank and self._lines:
            self._lines.append(_Line(0))
        self._lines.append(_Line(depth))

    def _comment(self, comment: str) -> None:
        line, comment = self._lines[-1], re.sub(r"\r+\n", "\n", comment).rstrip(" \t\r")
        if line.pieces and comment.startswith("//"):
            line.remark = comment
        else:
            line.pieces += [" ", comment] if line.pieces else [comment]

    def text(self) -> str:
        """The comments that end neighbouring lines of one depth are aligned."""
        written: list[str] = []
        for _, group in itertools.groupby(self._lines, lambda line: (bool(line.remark), line.depth)):
            rows = [(_INDENT * line.depth + "".join(line.pieces), line.remark) for line in group]
            width = max((len(code) for code, _ in rows if "\n" not in code), default=0)
            written += [f"{code:{width}} {remark}" if remark else code for code, remark in rows]
        text = "\n".join(written).rstrip("\n")
        return text and text + "\n"


def laid_out(source: Source, limits: Limits) -> str:
    """With LF line ends and no BOM. Raises `CompileError` if the source does not parse."""
    reader, writer = _Reader(source.text), _Writer()
    with deep():
        reader.read(parse_tokens(source, limits))
    end = _Word(Token("$END", ""), "module", source.text[reader.end :] + "\n", starts_part=True)
    for word in (*reader.words, end):
        writer.write(word)
    return writer.text()
