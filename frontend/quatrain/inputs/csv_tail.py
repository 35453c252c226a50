"""The rows of a long CSV file after its first ones, which Arrow splits by column.

The first rows show the separator, the titles and the header. The tail only takes rows that are as wide as the last of
those, and that Arrow and `Sheet` split alike. Otherwise `Irregular` is raised, and `Sheet` splits the whole file.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow
import pyarrow.compute as compute
import pyarrow.csv

from quatrain.inputs.csv_cells import BLANKS, marks_of
from quatrain.inputs.csv_rows import COMMENT, NO_SEPARATOR, Irregular, Sheet

_UNIT_SEPARATOR = "\x1f"
_TWO_READINGS = r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}$"
# Any two cells that match one of these first tell `Notation.of` the same.
_ALIKE = (
    r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{2}0$",
    _TWO_READINGS,
    r"[-+]?(?:[0-9]+|[1-9][0-9]{0,2}(?:,[0-9]{3})+)\.[0-9]+(?:[eE][-+]?[0-9]+)?$",
    r"[-+]?(?:[0-9]+|[1-9][0-9]{0,2}(?:\.[0-9]{3})+),[0-9]+$",
)


class Tail:
    def __init__(
        self, sheet: Sheet, separator: str, line: int, width: int, wanted: Iterable[int], has_text: bool
    ) -> None:
        """`line` is its first. It keeps only the columns that are `wanted`. With `has_text`, blanks in quotes count."""
        self._sheet, self._separator, self._line, self._width = sheet, separator, line, width
        self._start = sheet.offset_of(line)
        self._data = pyarrow.py_buffer(sheet.data).slice(self._start)
        self._is_quoted = sheet.data.find(b'"', self._start) >= 0
        self._delimiter = _UNIT_SEPARATOR if separator == NO_SEPARATOR else separator
        _require(separator != NO_SEPARATOR or not _matches(self._data, r"[\x00\x1f]"))
        _require(not sheet.data.startswith("\ufeff".encode(), self._start))
        _require(not self._is_quoted or _matches(self._data, _well_quoted(self._delimiter, has_text)))
        self.count = 0
        self.last_cells: list[str] = []
        self._has_comment = False
        self._filled = [0] * width
        """How many cells of each column are not empty."""
        self._with_commas: list[Any] = []
        self._chunks: dict[int, list[Any]] = {index: [] for index in wanted}
        for columns in self._batches():
            self.count += len(columns[0])
            self.last_cells = [column[-1].as_py() for column in columns]
            self._has_comment |= compute.starts_with(columns[0], COMMENT).true_count > 0
            for index, column in enumerate(columns):
                self._filled[index] += compute.not_equal(column, "").true_count
                if self._is_quoted and b"," in bytes(column.buffers()[2] or b""):
                    self._with_commas.append(column.filter(compute.match_substring(column, ",")))
            for index, chunks in self._chunks.items():
                chunks.append(columns[index] if index < width else pyarrow.repeat("", len(columns[0])))

    def _batches(self) -> Iterator[list[Any]]:
        """The columns of some rows at a time, as `Sheet.rows` would give them."""
        names = [str(index) for index in range(self._width)]
        try:
            for batch in pyarrow.csv.open_csv(
                self._data,
                pyarrow.csv.ReadOptions(column_names=names, use_threads=False),
                pyarrow.csv.ParseOptions(delimiter=self._delimiter, newlines_in_values=self._is_quoted),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pyarrow.string()), check_utf8=False),
            ):
                columns = list(map(compute.utf8_trim_whitespace, batch.columns))
                is_filled = functools.reduce(compute.or_, [compute.not_equal(column, "") for column in columns])
                if is_filled.false_count and not self._keeps_empty_rows:
                    columns = [column.filter(is_filled) for column in columns]
                if len(columns[0]):
                    yield columns
        except pyarrow.ArrowInvalid:
            raise Irregular from None

    @functools.cached_property
    def _keeps_empty_rows(self) -> bool:
        """Arrow does not say which of them have quotes, so all must, or none."""
        if not (self._sheet.keeps_empty_rows and self._is_quoted):
            return False
        unquoted = rf"[\r\n][\pZ\t\v\f\x1c-\x1f\x85\x{ord(self._delimiter):02x}]+(?:[\r\n]|$)"
        _require(not _matches(self._data, unquoted))
        return True

    def require_cells(self, least: int, most: int) -> None:
        """In each row, up to the last that is not empty."""
        _require(not least or self._filled[least - 1 : least] == [self.count])
        _require(not any(self._filled[most:]))

    def require_no_comment(self) -> None:
        _require(not self._has_comment)

    def column(self, index: int) -> Any:
        return pyarrow.chunked_array(self._chunks[index], pyarrow.string())

    @functools.cached_property
    def _has_a_row_on_each_line(self) -> bool:
        data, start = self._sheet.data, self._start
        ends = data.count(b"\n", start)
        if b"\r" in data:
            ends += data.count(b"\r", start) - data.count(b"\r\n", start)
        return ends + (not data.endswith((b"\n", b"\r"))) == self.count

    def drop_text(self) -> None:
        """Once the file's form is settled, its text is as large as the columns and serves only to count lines."""
        if self._has_a_row_on_each_line:
            self._sheet.data, self._data = b"", None

    def line_of(self, row: int) -> int:
        if self._has_a_row_on_each_line:
            return self._line + row
        return next(itertools.islice(self._sheet.rows(self._separator, self._line), row, None)).line

    def is_split(self) -> bool:
        return any(self._filled[1:])

    def has_decimal_comma(self) -> bool:
        for marked in self._with_commas:
            numbers = marked.filter(compute.invert(compute.match_substring_regex(marked, "[A-DF-Za-df-z]")))
            if any("," in marks_of(cell.as_py()) for cell in numbers.unique()):
                return True
        return False


def _require(condition: bool) -> None:
    if not condition:
        raise Irregular


def _matches(data: Any, pattern: str) -> bool:
    ends = pyarrow.array([0, data.size], pyarrow.int64()).buffers()[1]
    return bool(compute.match_substring_regex(pyarrow.LargeStringArray.from_buffers(1, ends, data), pattern)[0].as_py())


def may_have_headings(sheet: Sheet, line: int, names: list[str]) -> bool:
    """From that line on."""
    data, edge = pyarrow.py_buffer(sheet.data).slice(sheet.offset_of(line)), rf'[",;|{BLANKS}]'
    spelled = (
        "".join(r"[\s_-]*" if each in " _-" else rf"\x{{{ord(each):x}}}" for each in name[:50]) for name in names
    )
    return all(_matches(data, f"(?i)(?:^|{edge}){name}(?:{edge}|$)") for name in spelled)


def _well_quoted(separator: str, has_text: bool) -> str:
    """RFC 4180, in which no quote follows the blanks at the start of a cell."""
    between = rf"\x{ord(separator):02x}"
    edge = rf'(?:[^"{BLANKS}]|"")'
    quoted = rf'"(?:{edge}(?:(?:[^"]|"")*{edge})?)?"' if has_text else r'"(?:[^"]|"")*"'
    cell = rf'(?:{quoted}| *(?:[^ "{between}\r\n][^{between}\r\n]*)?)'
    return rf"^(?:{cell}[{between}\r\n])*{cell}$"


def telling_cells(cells: Any) -> list[str]:
    """A few of an Arrow array's strings, which show the same notation as all of them."""
    is_marked = compute.or_(compute.match_substring(cells, "."), compute.match_substring(cells, ","))
    bare, marked = cells.filter(compute.invert(is_marked)), cells.filter(is_marked)
    found: list[str] = bare.filter(compute.utf8_is_digit(compute.utf8_ltrim(bare, "-")))[:1].to_pylist()
    # Most columns have few cells with two readings, which one pass sets apart.
    is_doubtful = compute.match_substring_regex(marked, f"^{_TWO_READINGS}")
    groups = marked.filter(is_doubtful), marked.filter(compute.invert(is_doubtful))
    for rest, patterns in zip(groups, (_ALIKE[:2], _ALIKE[2:]), strict=True):
        for pattern in patterns:
            is_alike = compute.match_substring_regex(rest, f"^{pattern}")
            found += rest.filter(is_alike)[:1].to_pylist()
            rest = rest.filter(compute.invert(is_alike))
        found += rest.unique().to_pylist()
    return found
