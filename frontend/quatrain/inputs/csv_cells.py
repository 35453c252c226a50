"""The numbers in a CSV file's cells. Each column has its own decimal mark, and a cell with two readings is refused."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from quatrain.inputs.json_text import parse_decimal
from quatrain.inputs.scalars import HEXADECIMAL, Misfit

MARKS = (".", ",")
BLANKS = r"\s\v\x1c-\x1f\x85\pZ"
"""What `str.strip` removes, for RE2."""
ESCAPED = re.compile(r"""'*(?:\s*[-=+@]|[\t\r]|\{"hex")""")
"""Text that is written with one more apostrophe before it, since it looks like a formula, or like bytes."""
_BYTES = re.compile(r'\{"hex": "((?:[0-9a-f]{2})+)"\}')


def _number_pattern(mark: str, between_thousands: str) -> re.Pattern[str]:
    point = re.escape(mark)
    plain = rf"(?:[0-9]++(?:{point}[0-9]*+)?|{point}[0-9]++)(?:[eE][-+]?[0-9]++)?"
    grouped = rf"[1-9][0-9]{{0,2}}([{between_thousands}])[0-9]{{3}}(?:\1[0-9]{{3}})*+(?:{point}[0-9]++)?"
    return re.compile(rf"[-+]?(?:{plain}|{grouped})")


_NEVER_DECIMAL = "'\N{RIGHT SINGLE QUOTATION MARK}\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}"
_NUMBER = {".": _number_pattern(".", f", {_NEVER_DECIMAL}"), ",": _number_pattern(",", f". {_NEVER_DECIMAL}")}
_TWO_READINGS = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")
# How a spreadsheet shows, and saves, a whole number of twelve digits or more.
_CUT_SHORT = re.compile(r"-?[1-9][.,][0-9]{4,5}E\+(?:1[1-9]|[2-9][0-9])")


def _signed(text: str) -> str:
    return text.replace("\N{MINUS SIGN}", "-")


def marks_of(text: str) -> list[str]:
    """The decimal marks with which the text is a number."""
    return [mark for mark in MARKS if _NUMBER[mark].fullmatch(_signed(text))]


def is_number(text: str) -> bool:
    return bool(marks_of(text) or HEXADECIMAL.fullmatch(_signed(text)))


@dataclass(frozen=True, slots=True)
class Notation:
    """How one column writes its numbers."""

    mark: str | None = None
    """None if the column shows neither mark, or both."""
    is_stated: bool = False
    is_presumed: bool = False
    """Only the commas between the cells suggest that a point is decimal."""

    @staticmethod
    def of(texts: Iterable[str], stated: str | None, presume_point: Callable[[], bool]) -> Notation:
        if stated:
            return Notation(stated, is_stated=True)
        whole, marked = False, []
        for text in texts:
            if "." in text or "," in text:
                marked.append(text)
            else:
                whole = whole or text.lstrip("-").isdigit()
        if shown := {marks[0] for marks in map(marks_of, marked) if len(marks) == 1}:
            return Notation(shown.pop() if len(shown) == 1 else None)
        # What writes 1.500 for one and a half writes 700.000, and what writes 700 writes 1.5.
        is_grouped = whole and any(text.endswith("0") for text in marked)
        return Notation(is_presumed=bool(marked) and not is_grouped and presume_point())


@dataclass(slots=True)
class Cell:
    text: str
    notation: Callable[[], Notation]
    dates: str | None
    """The spelling of a date, unless that is ISO 8601."""

    @property
    def filled(self) -> str:
        if not self.text:
            raise Misfit("the cell is empty")
        return self.text

    def as_text(self) -> str | bytes:
        if found := _BYTES.fullmatch(self.text):
            return bytes.fromhex(found[1])
        return self.text[1:] if self.text.startswith("'") and ESCAPED.match(self.text) else self.text

    def as_bool(self) -> bool:
        if self.text.lower() in ("true", "false"):
            return self.text.lower() == "true"
        if marks_of(self.text) and (number := parse_decimal(self.as_number(is_whole=True))) in (0, 1):
            return number == 1
        raise Misfit("expected `true`, `false`, 1 or 0")

    def as_number(self, is_whole: bool) -> str:
        """With a decimal point, and nothing between thousands. `is_whole` says that an integer is wanted."""
        text, notation = _signed(self.filled), self.notation()
        if HEXADECIMAL.fullmatch(text):
            return text
        if is_whole and _CUT_SHORT.fullmatch(text):
            raise Misfit(
                "a spreadsheet has cut this number to six digits; format its column as text, and save it again"
            )
        if notation.mark and (found := _NUMBER[notation.mark].fullmatch(text)):
            mark = notation.mark
        elif not (marks := marks_of(text)):
            raise Misfit("expected a plain number, such as -1234.5, with no unit or currency")
        elif notation.is_stated:
            raise Misfit(f'the number is not written with the mark of "decimal": "{notation.mark}"')
        elif _TWO_READINGS.fullmatch(text) and not (notation.is_presumed and "." in text and not is_whole):
            raise Misfit('the mark may separate thousands or decimals; "decimal": "," or "decimal": "." settles it')
        else:
            mark = marks[0]
            found = _NUMBER[mark].fullmatch(text)
        between_thousands = (found and found[1]) or ""
        if between_thousands == " " and not notation.is_stated:
            raise Misfit('the blank may separate thousands or two numbers; "decimal" says that it is one number')
        return text.replace(between_thousands, "").replace(mark, ".")
