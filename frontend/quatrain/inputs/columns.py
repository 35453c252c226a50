"""A table whose cells are not yet read as their types, whatever kind of file or object holds it."""

from __future__ import annotations

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, TypeAlias

from quatrain.inputs.csv_cells import MARKS, Notation
from quatrain.inputs.messages import quoted, suggestion
from quatrain.inputs.scalars import Misfit, is_decimal
from quatrain.inputs.words import require_date_format
from quatrain.types import Array, Field, List, Number, Optional, Struct, Text, Tuple, Type, Unbounded, leaves

MANY_CELLS = 20_000
"""From here on, reading by column saves more time than importing Arrow takes."""
MOST_COLUMNS = 1 << 20


@dataclass(frozen=True, slots=True)
class Settings:
    """What may stand beside `"file"`."""

    column: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    """The heading of each field that has another than its name."""
    dates: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    skip: int | None = None

    @staticmethod
    def of(given: Mapping[str, Any]) -> Settings:
        known = [each.name for each in dataclasses.fields(Settings)]
        for key in sorted(given.keys() - known):
            raise Misfit(f"a file has no setting {quoted(key)}; {suggestion(key, known)}")
        column, columns, dates, decimal, encoding, skip = map(given.get, known)
        if not isinstance(column, str | None):
            raise Misfit('"column" must be the text of a heading')
        columns = {} if columns is None else columns
        if not isinstance(columns, Mapping) or not all(isinstance(each, str) for each in columns.values()):
            raise Misfit('"columns" must give one heading for each of some fields, as {"price": "Unit cost"} does')
        if not isinstance(decimal, str | None) or decimal not in (None, *MARKS):
            raise Misfit('"decimal" must be "." or ","')
        if not isinstance(encoding, str | None):
            raise Misfit('"encoding" must be a name, such as "windows-1252" or "utf-16"')
        if not isinstance(skip, int | None) or isinstance(skip, bool) or (skip or 0) < 0:
            raise Misfit('"skip" must be a count of lines')
        return Settings(column, columns, None if dates is None else require_date_format(dates), decimal, encoding, skip)

    def headings(self, element: Type, fields: list[str]) -> list[str]:
        """`fields` are all those that `element` has."""
        if self.columns and not isinstance(element, Struct):
            raise Misfit(f'"columns" names the fields of a struct, and `{element}` is none; "column" picks one column')
        for name in self.columns:
            if name not in fields:
                raise Misfit(f'"columns": `{element}` has no field {quoted(name)}; {suggestion(name, fields)}')
        return [self.columns.get(name, name) for name in fields]


def missing_headings(origin: object, headings: list[str], is_of_fields: bool) -> Misfit:
    advice = '; "columns": {"field": "Heading"} gives a field another heading' * is_of_fields
    return Misfit(f"{origin} has no column headed {', '.join(map(repr, headings[:20]))}{advice}")


class Column(ABC):
    is_csv: ClassVar[bool] = False
    """Then every cell is a string, and an empty one is missing."""

    @abstractmethod
    def raw(self, row: int) -> object:
        """For the reader of single values."""

    @abstractmethod
    def place(self, row: int) -> str: ...

    @abstractmethod
    def vector(self) -> Any:
        """Every row, as a chunked array of Arrow. None if it has no such form."""

    @abstractmethod
    def notation(self) -> Notation:
        """Of the numbers that it holds as strings."""

    @property
    def has_groups(self) -> bool:
        """Whether such a number may have a mark between thousands."""
        return True


@dataclass(slots=True)
class Spot:
    """One cell of a column."""

    column: Column
    row: int


Layout: TypeAlias = "Column | list[Layout] | dict[str, Layout]"
"""Columns in the shape of one element."""


@dataclass(frozen=True, slots=True)
class Rows:
    count: int
    layout: Layout
    origin: str
    remark: Callable[[int], str] = lambda wanted: ""
    """For the message, if another number of rows is wanted."""

    def at(self, row: int) -> object:
        def spots(layout: Layout) -> object:
            if isinstance(layout, Column):
                return Spot(layout, row)
            if isinstance(layout, list):
                return [spots(part) for part in layout]
            return {name: spots(part) for name, part in layout.items()}

        return spots(self.layout)


def parts_by_name(type_: Type) -> Iterator[tuple[str, Type]] | None:
    """None for a type that a single column holds."""
    match type_:
        case List() | Optional():
            return None
        case Array(element, length):
            return ((str(index), element) for index in range(length))
        case Tuple(parts):
            return ((str(index), part) for index, part in enumerate(parts))
        case Struct(_, fields):
            return iter(fields)
    return None


def columns_of(type_: Type, name: str = "") -> list[tuple[str, Type]]:
    """The name and type of each column that a row of `type_` takes. A part of a part is named as in `home.zip`."""
    if (parts := parts_by_name(type_)) is None:
        return [(name, type_)]
    if isinstance(type_, Array) and max(type_.length, sum(leaf.count for leaf in leaves(type_))) > MOST_COLUMNS:
        raise Misfit(f"a table has at most {MOST_COLUMNS:,} columns, and `{type_}` needs more")
    return [each for key, part in parts for each in columns_of(part, f"{name}.{key}" if name else key)]


def laid_out(type_: Type, columns: Iterator[Column]) -> Layout:
    """`columns` are in the order of `columns_of`."""
    if (parts := parts_by_name(type_)) is None:
        return next(columns)
    named = {key: laid_out(part, columns) for key, part in parts}
    return named if isinstance(type_, Struct) else list(named.values())


def contents(type_: Type) -> Type:
    return type_.value if isinstance(type_, Optional) else type_


def takes_fractions(type_: Number | Field | Unbounded) -> bool:
    return is_decimal(type_) or (not isinstance(type_, Field) and type_.is_fixed)


def fits_a_cell(type_: Type) -> bool:
    return isinstance(contents(type_), Text) or not isinstance(contents(type_), Array | Tuple | Struct)
