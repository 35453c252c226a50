"""Reads and parses a source file, reporting all its syntax errors at once."""

from __future__ import annotations

import functools
import io
import re
from pathlib import Path
from typing import Any

from lark import Lark, Token, Tree
from lark.exceptions import UnexpectedInput, UnexpectedToken
from lark.parsers.lalr_analysis import Shift

from quatrain.diagnostics import Diagnostic
from quatrain.errors import CompileError
from quatrain.files import read_up_to
from quatrain.limits import DEFAULT_LIMITS, Limits
from quatrain.recursion import deep
from quatrain.syntax import mistakes, tree
from quatrain.syntax.builder import Builder
from quatrain.syntax.cache import cached
from quatrain.syntax.contextual import Context
from quatrain.syntax.source import Source, Span

_COMMENT = re.compile(r"//[^\r\n]*|/\*.*?\*/", re.DOTALL)


def read_source(path: Path, limits: Limits = DEFAULT_LIMITS) -> Source:
    """Raises `OSError` if the file cannot be read, and `CompileError` if it is too long or not UTF-8."""
    with path.open("rb") as file:
        data = read_up_to(file, limits.source_bytes)
    if data is None:
        raise _too_long(str(path), limits)
    try:
        return Source(str(path), data.decode())
    except UnicodeDecodeError as error:
        source = Source(str(path), data.decode(errors="replace"))
        offset = len(Source("", data[: error.start].decode()).text)
        raise CompileError([mistakes.not_utf8(Span(source, offset, offset + 1))]) from None


def parse(source: Source, limits: Limits = DEFAULT_LIMITS) -> tree.Module:
    module, errors = parse_leniently(source, limits)
    if errors:
        raise CompileError(errors)
    return module


def parse_leniently(source: Source, limits: Limits = DEFAULT_LIMITS) -> tuple[tree.Module, list[Diagnostic]]:
    """The errors, and a tree without the statements and items that hold them. Raises `CompileError` past a limit."""
    _, module, errors = _parse(source, limits)
    return module, list(errors)


def parse_tokens(source: Source, limits: Limits = DEFAULT_LIMITS) -> Tree[Token]:
    """Every token, under the grammar's rule that took it. Raises `CompileError` as `parse` does."""
    parsed, _, errors = _parse(source, limits)
    if errors:
        raise CompileError(errors)
    return parsed


# A file is often parsed twice in a row, and nothing changes a tree.
@functools.lru_cache(maxsize=1)
def _parse(source: Source, limits: Limits) -> tuple[Tree[Token], tree.Module, list[Diagnostic]]:
    try:
        size = len(source.text.encode())
    except UnicodeEncodeError as error:
        raise CompileError([mistakes.not_utf8(Span(source, error.start, error.end))]) from None
    if size > limits.source_bytes:
        raise _too_long(source.name, limits)
    parser = _Parser(source, limits)
    with deep():
        parsed = parser.run()
        builder = Builder(source, parser.comments, limits)
        module = builder.module(parsed)
    hiding = mistakes.hiding_characters(source)
    explained = {each.span.text for each in hiding}
    return parsed, module, hiding + [each for each in parser.errors + builder.errors if each.span.text not in explained]


def _too_long(name: str, limits: Limits) -> CompileError:
    return CompileError([limits.exceeded("source_bytes", "the file is too long", Span(Source(name, ""), 0, 0))])


@functools.cache
def _lark() -> Lark:
    def make_tables() -> bytes:
        grammar = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")
        saved = io.BytesIO()
        Lark(grammar, parser="lalr", start="module", keep_all_tokens=True, maybe_placeholders=False).save(saved)
        return saved.getvalue()

    return Lark.load(io.BytesIO(cached("tables", "", make_tables)))


class _Parser:
    """Feeds Lark's parser, and after an error starts it again at the next statement or item."""

    def __init__(self, source: Source, limits: Limits) -> None:
        self.source = source
        self.limits = limits
        self.errors: list[Diagnostic] = []
        self.comments: list[Span] = []
        self.lalr: Any = _lark().parse_interactive(source.text)
        self.values = self.lalr.parser_state.value_stack
        self.context = Context(source, self.shifts)
        self.end = 0
        """Where the last token that the parser took ends."""

    def run(self) -> Tree[Token]:
        while True:
            try:
                for token in self.lalr.lexer_thread.lex(self.lalr.parser_state):
                    self.take(self.context.retagged(token))
                result: Tree[Token] = self.lalr.feed_token(Token("$END", ""))
                self.note_comments(len(self.source.text))
                return result
            except UnexpectedInput:
                self.recover()

    def take(self, token: Token) -> None:
        try:
            self.lalr.feed_token(token)
        except UnexpectedToken:
            if token.type not in ("LIMIT", "ENUM"):
                raise
            # After a `}` the tables cannot tell a loop's condition, or an item, from a finished statement.
            self.lalr.feed_token(token.update(type="NAME"))
        assert token.start_pos is not None and token.end_pos is not None
        if token.start_pos - self.end > 1:
            self.note_comments(token.start_pos)
        self.end = token.end_pos

    def note_comments(self, until: int) -> None:
        self.comments += (Span(self.source, *m.span()) for m in _COMMENT.finditer(self.source.text, self.end, until))

    def recover(self) -> None:
        found = mistakes.word_after(self.source, self.end)
        expected = self.lalr.accepts()
        if mistakes.lacks_semicolon(self.end, found, expected):
            self.errors.append(mistakes.missing_semicolon(Span(self.source, self.end, self.end), found))
            self.lalr.feed_token(Token("SEMICOLON", ";", self.end, end_pos=self.end))
        else:
            taken = [value for value in self.values if isinstance(value, Token)]
            self.errors.append(mistakes.unexpected(self.end, found, expected, taken))
            self.skip_from(found.start)
        if len(self.errors) > self.limits.diagnostics:
            self.unwind_to("PARTY")
            self.end = len(self.source.text)
        self.lalr.lexer_thread.state.line_ctr.char_pos = self.end

    def skip_from(self, offset: int) -> None:
        brackets = self.unwind_to("LET", "PARTY")
        self.end, at_item = mistakes.resumption(self.source, offset, brackets, in_block=self.shifts("LET"))
        if at_item:
            self.unwind_to("PARTY")

    def shifts(self, terminal: str) -> bool:
        choices = self.lalr.choices()
        return terminal in choices and choices[terminal][0] is Shift

    def unwind_to(self, *terminals: str) -> list[str]:
        """Drops what is half parsed until one of `terminals` can come next. Gives the brackets left open in it.

        `LET` can come next only between statements, and `PARTY` only between items.
        """
        dropped: list[Token] = []
        closed_blocks = 0
        while closed_blocks or not any(self.shifts(terminal) for terminal in terminals):
            self.lalr.parser_state.state_stack.pop()
            value = self.values.pop()
            if isinstance(value, Token):
                dropped.append(value)
                closed_blocks = max(0, closed_blocks + (value == "}") - (value == "{"))
        return mistakes.open_brackets(reversed(dropped))
