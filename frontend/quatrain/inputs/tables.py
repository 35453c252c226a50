"""Finds an array's cells in a CSV file: under a header, or below any titles."""

from __future__ import annotations

import itertools
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from quatrain.inputs.columns import (
    Rows,
    Settings,
    columns_of,
    contents,
    fits_a_cell,
    laid_out,
    missing_headings,
)
from quatrain.inputs.csv_cells import Notation, is_number, marks_of
from quatrain.inputs.csv_columns import CsvColumn, HeadedRow
from quatrain.inputs.csv_rows import COMMENT, NO_SEPARATOR, Irregular, Row, Sheet
from quatrain.inputs.json_text import load_utf8
from quatrain.inputs.scalars import Misfit
from quatrain.inputs.words import matches, read_date
from quatrain.limits import Limits
from quatrain.types import Array, Bool, Date, Enum, Optional, Struct, Text, Type

if TYPE_CHECKING:
    from quatrain.inputs.csv_tail import Tail

HEAD_ROWS = 1000
"""These settle a file's form. Arrow splits the rest of one that has `LONG_FILE` bytes."""
LONG_FILE = 1 << 17

# A cell like this is a value, perhaps a mistyped one, and never a heading to skip.
_LIKE_A_VALUE = re.compile(r"[^\w]{0,3}[0-9](?:[^A-Za-z]|e[-+]?[0-9])*+|true|false|nan|[-+]?inf", re.IGNORECASE)
# A cell like this may be a heading, or a bad value: one that is missing, or has a currency or a unit.
_LIKE_A_BAD_VALUE = re.compile(
    r"(?i:n\.? ?/? ?a\.?|<na>|null|none|nil|missing|unknown|tbd)|\W+|#[A-Z/0-9]+[!?]?|(?:[A-Z]{3})?\W*[0-9].*",
    re.DOTALL,
)
_NUMBER_AS_A_WORD = re.compile(r"\b[0-9]")
_TOTAL = re.compile(r"(?:grand |sub-?)?totals?:?|sum:?|summe:?|gesamt\w*:?", re.IGNORECASE)


def read_csv(file: Path, element: Type, length: int | None, name: str, settings: Settings, limits: Limits) -> Rows:
    """`length` is the number of rows, if the type fixes it. `name` is the array's, which may be its heading.

    If `element` is an array of a negative length, the file settles that.
    """
    data = load_utf8(file, limits, settings.encoding or "utf-8")
    if settings.column is not None and not fits_a_cell(element):
        raise Misfit(f"a column has one dimension, and an array of `{element}` has more")
    if isinstance(element, Array) and element.length < 0:
        element = Array(element.element, _width(Sheet(data, file, settings.skip or 0, keeps_empty_rows=False)))
    is_deep = isinstance(element, Array) and isinstance(element.element, Array)
    if is_deep or not all(fits_a_cell(type_) for _, type_ in columns_of(element)):
        raise Misfit(
            f"a `.csv` holds one or two dimensions, or structs of scalars and text, and not rows of `{element}`"
        )
    may_be_empty = [isinstance(type_, Optional | Text) for _, type_ in columns_of(element)]
    sheet = Sheet(data, file, settings.skip or 0, keeps_empty_rows=any(may_be_empty) and all(may_be_empty))
    if len(data) >= LONG_FILE:
        with suppress(Irregular):
            return _Table(sheet, element, length, name, settings, HEAD_ROWS).rows()
    return _Table(sheet, element, length, name, settings, None).rows()


def _width(sheet: Sheet) -> int:
    """Of most of the first rows."""
    for separator in (sheet.separator, " "):
        rows = itertools.islice(sheet.rows(separator), HEAD_ROWS)
        widths = [len(row.cells) for row in rows if not _is_comment(row, separator)]
        if (width := max(reversed(widths), key=widths.count, default=0)) != 1:
            break
    return width


class _Table:
    def __init__(
        self, sheet: Sheet, element: Type, length: int | None, name: str, settings: Settings, head_rows: int | None
    ) -> None:
        """Without `head_rows`, it splits every row itself."""
        self._sheet, self._file, self._settings, self._head_rows = sheet, sheet.file, settings, head_rows
        self._element, self._length, self._name = element, length, name
        self._types = [type_ for _, type_ in columns_of(element)]
        self._has_text = any(isinstance(contents(type_), Text) for type_ in self._types)
        self._split(sheet.separator)

    def _split(self, separator: str) -> None:
        rows = self._sheet.rows(separator)
        self._separator, self._rows = separator, list(itertools.islice(rows, self._head_rows))
        self._first_of_tail = next(rows, None)
        self._tail: Tail | None = None

    def _take_tail(self, body: list[Row], indices: Sequence[int]) -> Tail | None:
        if self._first_of_tail:
            from quatrain.inputs.csv_tail import Tail

            if not body or self._separator == " ":
                raise Irregular
            line, width = self._first_of_tail.line, body[-1].width
            self._tail = Tail(self._sheet, self._separator, line, width, indices, self._has_text)
        return self._tail

    def _refusal(self, row: Row, reason: str) -> Misfit:
        return Misfit(f"{self._file}, line {row.line}: {reason}")

    def rows(self) -> Rows:
        element, settings = self._element, self._settings
        headings = settings.headings(element, [name for name, _ in columns_of(element)])
        if settings.column is not None:
            return self._named([settings.column])
        if fits_a_cell(element):
            return self._row_or_column()
        return self._named(headings) if isinstance(element, Struct) and headings else self._grid(len(headings))

    def _named(self, names: list[str]) -> Rows:
        """The columns with these headings. Other columns are ignored."""
        first = self._rows[0].cells[0] if self._rows and all(row.width == 1 for row in self._rows) else ""
        if first.startswith(COMMENT) and matches(names[0], first.split()):
            self._split(" ")
            del self._rows[0].cells[0]
        header, body, indices = self._under_header(names)
        if header.width == 1 and self._is_split_by_mistake(body):
            # A header of one cell leaves a separator nothing to separate.
            self._split(NO_SEPARATOR)
            header, body, indices = self._under_header(names)
        self._require_no_extra_cells(header, body, indices)
        return self._columns(body, indices)

    def _is_split_by_mistake(self, body: list[Row]) -> bool:
        if self._has_text:
            return any(row.width > 1 for row in body)
        return self._separator == "," and any(len(row.cells) > 1 for row in body)

    def _under_header(self, names: list[str]) -> tuple[Row, list[Row], list[int]]:
        """The first row that has all the headings, the rows below it, and the headings' places."""
        fewest_missing = names
        for index, header in enumerate(self._rows):
            headings = [header.at(0).removeprefix(COMMENT), *header.cells[1:]]
            columns = {name: matches(name, header.cells) or matches(name, headings) for name in names}
            if missing := [name for name in names if not columns[name]]:
                fewest_missing = min(fewest_missing, missing, key=len)
                continue
            for name in names:
                if len(columns[name]) > 1:
                    raise self._refusal(header, f"two columns are headed {name!r}")
            return header, self._rows[index + 1 :], [columns[name][0] for name in names]
        if self._first_of_tail:
            from quatrain.inputs.csv_tail import may_have_headings

            if may_have_headings(self._sheet, self._first_of_tail.line, names):
                raise Irregular
        raise missing_headings(self._file, fewest_missing, isinstance(self._element, Struct))

    def _require_no_extra_cells(self, header: Row, body: list[Row], indices: list[int]) -> None:
        """A separator inside an unquoted cell moves the cells after it, and only the row's width shows that."""
        narrowest = min((row.width for row in body), default=0)
        advice = "put a cell that holds the separator in quotes"
        plain = [index for index, type_ in zip(indices, self._types, strict=True) if not _may_be_no_number(type_)]
        for row in body:
            if len(row.cells) > len(header.cells) or row.width > max(header.width, narrowest):
                raise self._refusal(row, f"the row has more cells than the header; {advice}")
            if (
                row.width > min(header.width, narrowest)
                and self._separator == ","
                and _may_split_a_number(row, max(indices), plain)
            ):
                other = "the header" if row.width > header.width else "another row"
                raise self._refusal(row, f"the row has more cells than {other}, and two may be one number; {advice}")
        if tail := self._take_tail(body, indices):
            tail.require_cells(0, len(header.cells))
            if body[-1].width > min(header.width, narrowest) and self._separator == ",":
                raise Irregular

    def _grid(self, width: int) -> Rows:
        above, body = self._parted()
        if width > 1 and all(len(row.cells) == 1 for row in body) and not self._may_end_early():
            self._split(" ")
            above, body = self._parted()
        self._require_headings(above, body, width)
        needed = max([0, *(at for at, each in enumerate(self._types, 1) if not isinstance(each, Optional | Text))])
        for row in body:
            if not needed <= len(row.cells) <= width or row.width < width:
                raise self._refusal(row, f"expected {width} cells for `{self._element}`, found {len(row.cells)}")
        if tail := self._take_headless_tail(body):
            tail.require_cells(needed, width)
        return self._columns(body, range(width), above)

    def _may_end_early(self) -> bool:
        return any(isinstance(type_, Optional | Text) for type_ in self._types[1:])

    def _take_headless_tail(self, body: list[Row]) -> Tail | None:
        if (tail := self._take_tail(body, range(len(self._types)))) and not self._has_text:
            tail.require_no_comment()
        return tail

    def _row_or_column(self) -> Rows:
        length = self._length
        above, body = self._parted()
        if [len(row.cells) for row in body] == [1] and not self._has_text:
            words = body[0].cells[0].split()
            is_list = length is None and all(map(is_number, words)) and not is_number(body[0].cells[0])
            if (length or 0) > 1 or (is_list and len(words) > 1):
                self._split(" ")
                above, body = self._parted()
        has_one_heading = bool(above) and above[-1].width == 1
        is_split = self._separator == "," and any(len(row.cells) > 1 for row in body)
        is_of_numbers = is_split and all(is_number(",".join(row.cells) or "0") for row in body)
        is_one_number = is_of_numbers and (has_one_heading or bool(self._settings.decimal))
        is_one_text = has_one_heading and self._has_text and self._is_split_by_mistake(body)
        if len(body) == 1 and self._first_of_tail:
            raise Irregular
        if len(body) == 1 and not is_one_text:
            count = body[0].width if isinstance(self._element, Optional | Text) else len(body[0].cells)
            # With no length to go by, a header of several cells shows a table of one row.
            is_row = count == length or (length is None and not (is_of_numbers or (above and above[-1].width > 1)))
            if count > 1 and is_row:
                return self._across(above, body[0], count)
        if is_one_number or is_one_text:
            self._split(NO_SEPARATOR)
            above, body = self._parted()
        if any(len(row.cells) > 1 for row in body):
            rows = f"{len(body)}{' or more' * bool(self._first_of_tail)} rows"
            shape = f"{rows} and {max(len(row.cells) for row in body)} columns"
            advice = '"column" picks one' + is_of_numbers * ', and "decimal" makes each line one number'
            values = "values" if length is None else f"{length} values"
            raise Misfit(f"expected one row or column of {values}, and {self._file} has {shape}; {advice}")
        self._require_headings(above, body, 1)
        if tail := self._take_headless_tail(body):
            tail.require_cells(0, 1)
        return self._columns(body, [0], above)

    def _across(self, above: list[Row], row: Row, count: int) -> Rows:
        self._require_headings(above, [row], count)
        texts = list(map(row.text_at if self._has_text else row.at, range(count)))
        kind = HeadedRow if above and len(above[-1].cells) > 1 else CsvColumn

        def place(index: int) -> str:
            return f"{self._file}, line {row.line}, column {index + 1}"

        return Rows(count, kind(texts, None, place, self._notation, self._settings.dates), str(self._file))

    def _parted(self) -> tuple[list[Row], list[Row]]:
        """Of a table whose headings do not count: the rows above the values, and the values."""
        rows = [row for row in self._rows if self._has_text or not _is_comment(row, self._separator)]
        if self._settings.skip is not None:
            return [], rows
        if any(map(_may_be_no_number, self._types)):
            for at, row in enumerate(rows):
                if self._is_known_header(row):
                    return [row], rows[at + 1 :]
                if self._holds_a_value(row) or self._is_of_words():
                    break
        if self._is_of_words() and rows and not self._holds_a_value(rows[0]):
            if self._first_of_tail and self._length is not None:
                raise Irregular
            if len(rows) != self._length and (len(rows), rows[0].width, len(self._types)) != (1, self._length, 1):
                advice = '"column" names a heading, "skip": 1 leaves the row out, and "skip": 0 keeps it'
                raise self._refusal(rows[0], f"the row may be a heading or a value; {advice}")
            return [], rows
        first = next((at for at, row in enumerate(rows) if self._holds_a_value(row)), len(rows))
        if first >= len(rows) - 1 and self._first_of_tail:
            raise Irregular
        return rows[:first], rows[first:]

    def _is_of_words(self) -> bool:
        return bool(self._types) and all(isinstance(contents(type_), Text | Enum) for type_ in self._types)

    def _is_known_header(self, row: Row) -> bool:
        """As `--output` writes one, or the name of the array or of its enum."""
        names = [self._name, "result", *(each.name for each in map(contents, self._types) if isinstance(each, Enum))]
        parts = [name for name, _ in columns_of(self._element)]
        if len(parts) == 1:
            return len(row.cells) == 1 and bool(matches(row.cells[0], names)) and not self._holds_a_value(row)
        return [cell.partition(".")[2] for cell in row.cells] == parts and not is_number(row.cells[0])

    def _holds_a_value(self, row: Row) -> bool:
        if row.cells == [""]:
            return True
        types = itertools.chain(self._types, itertools.cycle(self._types[-1:] or [Bool()]))
        return any(self._is_like(text, contents(type_)) for text, type_ in zip(row.cells, types, strict=False))

    def _is_like(self, text: str, type_: Type) -> bool:
        if isinstance(type_, Text | Enum):
            return isinstance(type_, Enum) and bool(matches(text, type_.variants))
        if isinstance(type_, Date):
            with suppress(Misfit):
                return bool(read_date(text, type_, self._settings.dates))
        return _is_like_a_value(text)

    def _require_headings(self, above: list[Row], body: list[Row], width: int) -> None:
        """Refuses to skip a row that may be the first of the values."""
        if not above or (not body and self._length is not None):
            return
        last = above[-1]
        if self._is_known_header(last) and len(above) == 1:
            return
        follows_header = len(above) > 1 and above[-2].line == last.line - 1 and len(above[-2].cells) >= width
        is_bad = any(map(_LIKE_A_BAD_VALUE.fullmatch, last.cells)) or (
            width == 1 and _NUMBER_AS_A_WORD.search(last.at(0))
        )
        typed = [(last.at(at), type_) for at, type_ in enumerate(self._types) if not isinstance(contents(type_), Text)]
        is_none = last.width >= width and all(not text and isinstance(type_, Optional) for text, type_ in typed)
        if follows_header or (is_bad and len(last.cells) >= width) or (typed and is_none):
            advice = f'if the row is a heading, "skip": {last.line} leaves it out'
            raise self._refusal(last, f"a cell is no number; {advice}")

    def _columns(self, body: list[Row], indices: Sequence[int], above: Sequence[Row] = ()) -> Rows:
        tail = self._tail
        count = len(body) + (tail.count if tail else 0)

        def line_of(row: int) -> int:
            return tail.line_of(row - len(body)) if tail and row >= len(body) else body[row].line

        def remark(wanted: int) -> str:
            if count > wanted and self._length is None:
                return f"; line {line_of(wanted)} is the first that has no room"
            lines = f", on lines {line_of(0)} to {line_of(count - 1)}" if count > 1 else ""
            if count > wanted:
                return f"{lines}; remove any row of units, totals or notes"
            if above and not self._is_known_header(above[-1]):
                return f"{lines}; line {above[-1].line} holds no number, and was taken for a heading"
            return lines

        def column(index: int, type_: Type) -> CsvColumn:
            def place(row: int) -> str:
                return f"{self._file}, line {line_of(row)}, column {index + 1}"

            text_of = Row.text_at if isinstance(contents(type_), Text) else Row.at
            texts = [text_of(row, index) for row in body]
            return CsvColumn(texts, tail.column(index) if tail else None, place, self._notation, self._settings.dates)

        columns = list(map(column, indices, self._types))
        # Where no length is fixed, nothing else tells a row of totals from the others.
        if self._length is None and count > 2:
            last = tail.last_cells if tail and tail.count else body[-1].cells
            if any(map(_TOTAL.fullmatch, last)) and any(each.ends_in_its_sum(count) for each in columns):
                raise Misfit(f"{self._file}, line {line_of(count - 1)}: the row holds totals; remove it")
        if tail:
            tail.drop_text()
        return Rows(count, laid_out(self._element, iter(columns)), str(self._file), remark)

    def _notation(self, texts: list[str]) -> Notation:
        return Notation.of(texts, self._settings.decimal, lambda: self._presumes_point)

    @cached_property
    def _presumes_point(self) -> bool:
        """Where the comma is the decimal mark, cells are separated by something else, or else some are in quotes."""
        if self._separator not in ", ":
            return False
        is_split = any(len(row.cells) > 1 for row in self._rows) or (self._tail and self._tail.is_split())
        has_comma = any("," in marks_of(cell) for row in self._rows for cell in row.cells if "," in cell)
        return bool(is_split) and not has_comma and not (self._tail and self._tail.has_decimal_comma())


def _may_be_no_number(type_: Type) -> bool:
    return isinstance(type_, Optional | Text | Enum)


def _is_comment(row: Row, separator: str) -> bool:
    return row.cells[0] == COMMENT.strip() if separator == " " else row.cells[0].startswith(COMMENT)


def _is_like_a_value(text: str) -> bool:
    return bool(_LIKE_A_VALUE.fullmatch(text)) or is_number(text)


def _may_split_a_number(row: Row, last: int, indices: list[int]) -> bool:
    """Whether two neighbours make a number, and with them as one cell the columns that are read still hold values."""
    for at in range(min(last + 1, len(row.cells) - 1)):
        joined = f"{row.cells[at]},{row.cells[at + 1]}"
        moved = (joined if index == at else row.at(index + (index > at)) for index in indices)
        if row.cells[at] and row.cells[at + 1] and is_number(joined) and all(map(_is_like_a_value, moved)):
            return True
    return False
