"""The columns of a CSV file."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any, ClassVar

from quatrain.inputs.columns import Column
from quatrain.inputs.csv_cells import Cell, Notation
from quatrain.inputs.json_text import parse_decimal
from quatrain.inputs.scalars import Misfit


@dataclass
class CsvColumn(Column):
    texts: list[str]
    """Of the first rows."""
    tail: Any
    """Those of the other rows as an Arrow array, or None."""
    place_of: Callable[[int], str]
    notation_of: Callable[[list[str]], Notation]
    dates: str | None
    is_csv: ClassVar[bool] = True

    def raw(self, row: int) -> Cell:
        text = self.texts[row] if row < len(self.texts) else self.tail[row - len(self.texts)].as_py()
        return Cell(text, self.notation, self.dates)

    def place(self, row: int) -> str:
        return self.place_of(row)

    def vector(self) -> Any:
        import pyarrow

        rest = [] if self.tail is None else self.tail.chunks
        return pyarrow.chunked_array([pyarrow.array(self.texts, pyarrow.string()), *rest])

    def notation(self) -> Notation:
        return self._notation

    @cached_property
    def _notation(self) -> Notation:
        if self.tail is None:
            return self.notation_of(self.texts)
        from quatrain.inputs.csv_tail import telling_cells

        return self.notation_of(telling_cells(self.vector()))

    def ends_in_its_sum(self, count: int) -> bool:
        def number_at(row: int) -> Decimal:
            cell = self.raw(row)
            return parse_decimal(cell.as_number(is_whole=False)) if cell.text else Decimal(0)

        try:
            total = number_at(count - 1)
            return bool(total) and total == sum(map(number_at, range(count - 1)))
        except (Misfit, ArithmeticError):
            return False


class HeadedRow(CsvColumn):
    """One row under a header. Each cell is of another column, and says nothing of its neighbours' decimal mark."""

    def raw(self, row: int) -> Cell:
        return Cell(self.texts[row], lambda: self.notation_of([self.texts[row]]), self.dates)

    def notation(self) -> Notation:
        return Notation()
