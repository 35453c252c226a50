"""Source text, and places in it."""

from __future__ import annotations

import bisect
import re
from dataclasses import dataclass
from functools import cached_property


class Source:
    """The text of one file, without its BOM. Line ends stay as they were written, LF or CRLF."""

    def __init__(self, name: str, text: str) -> None:
        self.name = name
        """What messages call the file: the path as the user gave it, or `std/NAME.quat`."""
        self.text = text.removeprefix("\ufeff")

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column of a character, both counted from 1. Columns count code points."""
        line = bisect.bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    def line_text(self, line: int) -> str:
        """A line without its line end."""
        starts = self._line_starts
        end = starts[line] if line < len(starts) else len(self.text)
        return self.text[starts[line - 1] : end].rstrip("\r\n")

    def span_at(self, line: int, column: int) -> Span:
        """The word or character at a position, which is clamped to the text."""
        line = max(1, min(line, len(self._line_starts)))
        text = self.line_text(line)
        column = max(1, min(column, len(text) + 1))
        start = self._line_starts[line - 1] + column - 1
        word = re.match(r"\w+|.?", text[column - 1 :])
        return Span(self, start, start + (word.end() if word else 0))

    def __repr__(self) -> str:
        return f"Source({self.name!r})"


@dataclass(frozen=True, slots=True)
class Span:
    """The characters `start..end` of a source."""

    source: Source
    start: int
    end: int

    @property
    def file(self) -> str:
        return self.source.name

    @property
    def line(self) -> int:
        return self.source.position(self.start)[0]

    @property
    def column(self) -> int:
        return self.source.position(self.start)[1]

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    def through(self, last: Span) -> Span:
        return Span(self.source, self.start, last.end)

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"

    __repr__ = __str__
