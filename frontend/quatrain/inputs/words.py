"""The values that are written as strings: text, an enum's names, and dates."""

from __future__ import annotations

import datetime
import re
from collections.abc import Mapping, Sequence

from quatrain.inputs.scalars import Misfit, kind_of
from quatrain.types import Date, Enum, Text

_MIDNIGHT = r"[T ]0?0:00(?::00(?:[.,]0+)?)? ?(?:Z|UTC|[-+][0-9]{2}(?::?[0-9]{2})?)?"
_ISO_DATE = re.compile(rf"([0-9]{{4}})-([0-9]{{2}})-([0-9]{{2}})(?:{_MIDNIGHT}|([T ][0-9].*))?")
_OTHER_DATE = re.compile(r"([0-9]{1,4})([-./])[0-9]{1,2}\2([0-9]{1,4})")
_HAS_A_TIME = "the date has a time other than midnight"
_MOST_NAMES_LISTED = 12


def matches(name: str, candidates: Sequence[str]) -> list[int]:
    """An exact match wins. Otherwise case is ignored, and `Unit price` matches `unit_price`."""

    def loosely(text: str) -> list[str]:
        return re.split(r"[\s_-]+", text.casefold())

    if exact := [index for index, each in enumerate(candidates) if each == name]:
        return exact
    words = loosely(name)
    return [index for index, each in enumerate(candidates) if loosely(each) == words]


def read_variant(raw: object, type_: Enum) -> str:
    if not isinstance(raw, str):
        raise Misfit(f"expected the name of a `{type_}`, found {kind_of(raw)}")
    found = matches(raw, type_.variants)
    if len(found) == 1:
        return type_.variants[found[0]]
    if found:
        raise Misfit(f"the name is like several of `{type_}`; spell it exactly")
    listed = ", ".join(f"`{name}`" for name in type_.variants[:_MOST_NAMES_LISTED])
    more = len(type_.variants) - _MOST_NAMES_LISTED
    raise Misfit(f"`{type_}` has no such name; expected {listed}{f' or one of {more} more' * (more > 0)}")


def bytes_of(raw: Mapping[object, object]) -> bytes:
    """Of `{"hex": …}` or `{"text": …}`."""
    ((form, text),) = raw.items()
    if not isinstance(text, str):
        raise Misfit(f'"{form}" must be a string, not {kind_of(text)}')
    try:
        return text.encode() if form == "text" else bytes.fromhex(re.sub(r"^0[xX]", "", text))
    except ValueError:
        expected = "valid Unicode" if form == "text" else "pairs of hexadecimal digits"
        raise Misfit(f'"{form}" must be {expected}') from None


def read_text_value(raw: object, type_: Text) -> str | bytes:
    if isinstance(raw, str):
        raw = {"text": raw}
    if isinstance(raw, Mapping) and set(raw) in ({"hex"}, {"text"}):
        raw = bytes_of(raw)
    if not isinstance(raw, bytes | bytearray):
        raise Misfit(f'expected a string or {{"hex": …}} for `{type_}`, found {kind_of(raw)}')
    if len(raw) > type_.capacity:
        raise Misfit(f"the text is too long for `{type_}`, which holds {type_.capacity} bytes of UTF-8")
    value: str | bytes = type_.decode((len(raw), raw))
    return value


def require_date_format(spelling: object) -> str:
    """A format of `strptime` that tells the year, the month and the day."""
    sample = datetime.datetime(2031, 11, 23)
    try:
        if isinstance(spelling, str) and datetime.datetime.strptime(sample.strftime(spelling), spelling) == sample:
            return spelling
    except (ValueError, re.error):
        pass
    raise Misfit('"dates" must spell the day, the month and the year, as "%d.%m.%Y" does')


def read_date(raw: object, type_: Date, spelling: str | None = None) -> datetime.date:
    """`spelling` is the format of a string, if that is not ISO 8601."""
    if isinstance(raw, str):
        raw = _spelled_date(raw, spelling) if spelling else _iso_date(raw)
    if isinstance(raw, datetime.datetime):
        # pandas's NaT is a `datetime`, and its timestamps also have nanoseconds.
        if raw != raw:
            raise Misfit("expected a date, found NaT")
        if (raw.time(), getattr(raw, "nanosecond", 0)) != (datetime.time(), 0):
            raise Misfit(_HAS_A_TIME)
        raw = raw.date()
    if not isinstance(raw, datetime.date):
        raise Misfit(f'expected a date such as "2001-12-31", found {kind_of(raw)}')
    if not type_.lo <= type_.encode(raw) <= type_.hi:
        raise Misfit(f"the value is outside `date`, which holds {type_.decode(type_.lo)} to {type_.decode(type_.hi)}")
    return raw


def _spelled_date(text: str, spelling: str) -> datetime.datetime:
    try:
        return datetime.datetime.strptime(text, spelling)
    except ValueError:
        raise Misfit(f'the value is no date as "dates": "{spelling}" spells them') from None


def _iso_date(text: str) -> datetime.date:
    if not (found := _ISO_DATE.fullmatch(text)):
        raise Misfit(_advice_on_spelling(text))
    if found[4]:
        raise Misfit(_HAS_A_TIME)
    try:
        return datetime.date(int(found[1]), int(found[2]), int(found[3]))
    except ValueError:
        raise Misfit("the calendar has no such day") from None


def _advice_on_spelling(text: str) -> str:
    """It shows the marks between the numbers, and nothing that follows from their values."""
    found = _OTHER_DATE.fullmatch(text)
    if not found:
        return 'expected a date such as 2001-12-31; for a table, "dates": "%d %b %Y" gives another spelling'
    mark, year = found[2], "%Y" if len(found[3]) == 4 else "%y"
    if len(found[1]) == 4:
        return f'expected a date such as 2001-12-31; for a table, "dates": "%Y{mark}%m{mark}%d" gives this spelling'
    choices = f'"dates": "%d{mark}%m{mark}{year}" or "dates": "%m{mark}%d{mark}{year}"'
    return f"the date is ambiguous, since the day or the month may come first; for a table, {choices} settles it"
