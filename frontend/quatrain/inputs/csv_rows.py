"""Splits the text of a CSV file into rows."""

from __future__ import annotations

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from quatrain.inputs.scalars import Misfit

COMMENT = "# "
"""What `numpy.savetxt` puts before a header or a footer."""
NO_SEPARATOR = "\0"
"""Makes each line one cell."""

# A comma comes last, since it may be a decimal mark.
_SEPARATORS = "\t;|,"
_SAMPLE_ROWS = 1000
_SEPARATOR_HINT = re.compile(rb"sep=([\x00-\x7f]|[\xc0-\xff][\x80-\xbf]+)(?<![\n])(?=[\r\n])")


class Irregular(Exception):
    """The first rows of a long file do not tell the form of the rest."""


@dataclass(slots=True)
class Row:
    line: int
    cells: list[str]
    """Without blanks around them, and without the empty ones at the end. There is at least one."""
    width: int
    """With those."""
    padded: dict[int, str] | None = None
    """The cells that have blanks around them inside their quotes."""

    def at(self, index: int) -> str:
        return self.cells[index] if index < len(self.cells) else ""

    def text_at(self, index: int) -> str:
        return self.padded[index] if self.padded and index in self.padded else self.at(index)


class Sheet:
    """A file's text in UTF-8, less its first `skip` lines.

    With `keeps_empty_rows`, a row of empty cells counts if one of them is in quotes.
    """

    def __init__(self, data: bytes, file: Path, skip: int, keeps_empty_rows: bool) -> None:
        self.data, self.file, self.keeps_empty_rows = data, file, keeps_empty_rows
        # The limit belongs to the whole process, so it is only ever raised.
        csv.field_size_limit(max(csv.field_size_limit(), len(data)))
        hint = _SEPARATOR_HINT.match(data)
        if hint and hint[1].decode() not in _SEPARATORS:
            raise Misfit(f"{file}: cells must be separated by commas, semicolons, tabs or `|`")
        self._skip = min(max(skip, bool(hint)), len(data))
        self.separator = hint[1].decode() if hint else max(_SEPARATORS, key=self._rows_split_alike)
        """The one that fits best. It is a comma if none splits a row."""

    def _lines(self, skip: int) -> Iterator[str]:
        return itertools.islice(io.TextIOWrapper(io.BytesIO(self.data), "utf-8", newline=""), skip, None)

    def _rows_split_alike(self, separator: str) -> tuple[int, bool]:
        lines = (line for line in self._lines(self._skip) if not line.startswith(COMMENT))
        rows = itertools.islice(csv.reader(lines, delimiter=separator, skipinitialspace=True), _SAMPLE_ROWS)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        return max(widths.values(), default=0), not widths and separator == ","

    def offset_of(self, line: int) -> int:
        return sum(len(each.encode()) for each in itertools.islice(self._lines(0), line - 1))

    def rows(self, separator: str, first_line: int = 1) -> Iterator[Row]:
        """Every row that is not empty."""
        skip = max(self._skip, first_line - 1)
        written: list[str] = []

        def lines() -> Iterator[str]:
            for each in self._lines(skip):
                written.append(each)
                yield each.strip() if separator == " " else each

        reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=True)
        line = skip + 1
        try:
            for row in reader:
                cells, text = [cell.strip() for cell in row], "".join(written)
                padded = _padded(row, text) if '"' in text and cells != row else None
                while cells and not cells[-1]:
                    cells.pop()
                if cells or (self.keeps_empty_rows and '"' in text):
                    yield Row(line, cells or [""], len(row), padded)
                line = skip + reader.line_num + 1
                written.clear()
        except csv.Error as error:
            raise Misfit(f"{self.file}, line {line}: not valid CSV: {error}") from None


def _padded(row: list[str], text: str) -> dict[int, str]:
    """Python's reader does not say which cells were in quotes, so this follows them through the row's text."""
    found, at = {}, 0
    for index, cell in enumerate(row):
        while text.startswith(" ", at):
            at += 1
        is_quoted = text.startswith('"', at)
        if is_quoted and cell != cell.strip():
            found[index] = cell
        at += len(cell) + 1 + is_quoted * (2 + cell.count('"'))
    return found
