"""The lengths that a generic entry takes from its inputs."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeAlias

from quatrain.errors import InputError
from quatrain.inputs.arrays import is_numpy, rows_in
from quatrain.inputs.columns import Rows, contents, parts_by_name
from quatrain.inputs.given import Given, Input, refusal
from quatrain.inputs.reader import BYTE, Reader, Rounded, Stored
from quatrain.inputs.scalars import Misfit, kind_of
from quatrain.inputs.words import bytes_of
from quatrain.limits import Limits
from quatrain.types import Array, List, Slot, Tuple, Type

Marks: TypeAlias = Mapping[tuple[int, ...], str]
"""The name of an array's length, by the way to it: 0 for the elements of an array, or a tuple's part."""


class Lengths:
    def __init__(self, limits: Limits) -> None:
        self.found: dict[str, int] = {}
        self._limits = limits
        self._witnesses: dict[str, str] = {}

    def measure(self, given: Given, slot: Slot, marks: Marks) -> Given:
        """Gives the same input with its tables opened, so that they are not read twice.

        A length that is not yet known is negative in `slot`.
        """
        raw = given.raw.value if isinstance(given.raw, Input) else given.raw
        try:
            opened = self._walk(Reader(given.folder, self._limits, Rounded()), raw, slot.type, marks, slot.name)
        except InputError as error:
            raise refusal(given, str(error)) from None
        return replace(given, raw=opened)

    def _walk(self, reader: Reader, raw: Any, type_: Type, marks: Marks, path: str) -> object:
        type_ = contents(type_)
        if not marks or raw is None:
            return raw
        try:
            if isinstance(type_, Array | List):
                return self._array(reader, raw, type_, marks, path)
        except Misfit as misfit:
            raise InputError(f"`{path}`: {misfit}") from None
        if not (isinstance(type_, Tuple) and isinstance(raw, list | tuple) and len(raw) == len(type_.parts)):
            return raw
        parts = enumerate(zip(raw, type_.parts, strict=True))
        return [self._walk(reader, item, part, _under(marks, at), f"{path}.{at}") for at, (item, part) in parts]

    def _array(self, reader: Reader, raw: Any, type_: Array | List, marks: Marks, path: str) -> object:
        element, inner = type_.element, _under(marks, 0)
        if isinstance(raw, Mapping) and set(raw) in ({"hex"}, {"text"}) and element == BYTE:
            raw = bytes_of(raw)
        length = type_.length if isinstance(type_, Array) and type_.length >= 0 else None
        raw = reader.opened(raw, element, length, path)
        items = raw.array if isinstance(raw, Stored) else raw
        if isinstance(raw, Rows):
            count = raw.count
            if () in inner and isinstance(raw.layout, list):
                self._note(inner[()], len(raw.layout), f"{path}[0]")
            elif _is_open(element):
                raise Misfit("a table does not show the lengths inside its rows; give those with `-D`")
        elif is_numpy(items) and items.ndim:
            count = rows_in(items, element)
            if count and inner:
                self._walk(reader, items[0], element, inner, f"{path}[0]")
        elif isinstance(raw, list | tuple | bytes | bytearray):
            count = len(raw)
            if inner:
                raw = [self._walk(reader, item, element, inner, f"{path}[{at}]") for at, item in enumerate(raw)]
        else:
            raise Misfit(f"expected a list, found {kind_of(raw)}")
        if () in marks:
            self._note(marks[()], count, path)
        return raw

    def _note(self, name: str, count: int, path: str) -> None:
        first, witness = self.found.setdefault(name, count), self._witnesses.setdefault(name, path)
        if first != count:
            raise InputError(f"`{witness}` makes the length `{name}` {first}, and `{path}` makes it {count}")


def _under(marks: Marks, step: int) -> Marks:
    return {route[1:]: name for route, name in marks.items() if route[:1] == (step,)}


def _is_open(type_: Type) -> bool:
    if isinstance(type_, Array):
        return type_.length < 0 or _is_open(type_.element)
    return any(_is_open(part) for _, part in parts_by_name(type_) or ())
