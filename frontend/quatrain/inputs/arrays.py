"""NumPy arrays, from Python and from `.npy` files."""

from __future__ import annotations

import math
import sys
from pathlib import Path
from typing import Any

from quatrain.files import file_error
from quatrain.inputs.columns import contents
from quatrain.inputs.ports import Converted
from quatrain.inputs.scalars import Misfit, is_decimal
from quatrain.limits import Limits
from quatrain.overwrites import note_read
from quatrain.types import Array, Bool, Field, List, Modular, Number, Struct, Text, Tuple, Type, leaves

_MOST_EMPTY = 1 << 20


def is_numpy(raw: object) -> bool:
    numpy = sys.modules.get("numpy")
    return numpy is not None and isinstance(raw, (numpy.ndarray, numpy.generic))


def plain(raw: Any, type_: Type) -> object:
    """A NumPy array or scalar as Python lists, dicts and numbers. Anything else stays as it is."""
    if not is_numpy(raw):
        return raw
    # An empty axis takes no bytes, so the size of its file does not bound the lists around it.
    if not raw.nbytes and math.prod(filter(None, raw.shape)) > _MOST_EMPTY:
        raise Misfit(f"the array holds nothing, in more than {_MOST_EMPTY:,} places")
    array, wanted = shaped(raw, type_), contents(type_)
    try:
        if array.dtype.names:
            return list(array) if array.ndim else _record(array, wanted)
        if array.dtype.kind == "M":
            return _dates(array)
        scalars = [leaf.scalar for leaf in leaves(type_)] if array.dtype.kind in "iuf" else []
        if array.ndim and any(isinstance(scalar, Bool) or is_decimal(scalar) for scalar in scalars):
            # Each element comes here again with its own type, which says what a 1 or a short float stands for.
            return list(array)
        if scalars and isinstance(wanted, Bool):
            return {0: False, 1: True}.get(array.item(), array.item())
        if array.dtype.kind == "f" and is_decimal(wanted) and math.isfinite(array):
            return str(array[()])
        return array.tolist()
    except (SystemError, UnicodeError):
        raise Misfit("the array holds text that is not Unicode") from None


def _record(record: Any, type_: Type) -> object:
    fields = {name: record[name] for name in record.dtype.names}
    return list(fields.values()) if type(type_) is Tuple else fields


def _dates(array: Any) -> object:
    """NumPy gives a time that is finer than Python's as a bare number."""
    if array.ndim:
        return list(array)
    day = array.astype("datetime64[D]")
    return day.item() if day == array or day != day else str(array)


def read_npy(file: Path, limits: Limits) -> Any:
    """The file is mapped, so a wrong one costs no memory."""
    import numpy

    note_read(file)
    try:
        if file.stat().st_size > limits.npy_bytes:
            raise Misfit(f"{file} is too long: {limits.advice('npy_bytes')}")
        array = numpy.lib.format.open_memmap(file, mode="r")
    except OSError as error:
        raise file_error("read", file, error) from None
    except (Misfit, MemoryError):
        raise
    except Exception:
        # NumPy reports a damaged header by whatever its parsers raise.
        raise Misfit(f"{file} is not a `.npy` of numbers, or is damaged or cut short") from None
    if array.dtype.kind not in "biufMSUV" or (array.dtype.kind == "V" and not array.dtype.names):
        raise Misfit(f"{file} holds `{array.dtype.name}`, not integers, floats, bools, dates or text")
    return array


def require_shape(array: Any, file: Path, type_: Array | List) -> None:
    count = rows_in(array, type_.element)
    if isinstance(type_, List) and count > type_.capacity:
        raise Misfit(f"{file} has {count} rows, more than the capacity of `{type_}`")
    shape, element = _shape(Array(type_.element, count) if isinstance(type_, List) else type_)
    if (array.shape[: len(shape)] if _takes_axes(element) else shaped(array, type_).shape) != shape:
        raise Misfit(f"expected the shape {shape} for `{type_}`, and {file} has {array.shape}")


def rows_in(array: Any, element: Type) -> int:
    """An array of scalars may have more axes, of length 1."""
    if not isinstance(element, Array) and not _takes_axes(element) and array.size == max(array.shape, default=1):
        return int(array.size)
    return len(array) if array.ndim else 1


def shaped(array: Any, type_: Type) -> Any:
    """In the shape of an array type from which it differs only by axes of length 1, as (N, 1) does from (N,)."""
    if isinstance(type_, List) and not isinstance(type_, Text):
        type_ = Array(type_.element, rows_in(array, type_.element))
    shape, element = _shape(type_)
    if not shape or shape == array.shape or _takes_axes(element):
        return array
    is_alike = [side for side in shape if side != 1] == [side for side in array.shape if side != 1]
    return array.reshape(shape) if is_alike else array


def _takes_axes(element: Type) -> bool:
    return isinstance(contents(element), Array | Tuple) and not isinstance(contents(element), Text)


def _shape(type_: Type) -> tuple[tuple[int, ...], Type]:
    if not isinstance(type_, Array):
        return (), type_
    shape, element = _shape(type_.element)
    return (type_.length, *shape), element


def convert_array(array: Any, element: Type) -> Converted | None:
    """The rows along its first axis. None unless it holds just bools and binary numbers, in the right shape."""
    import numpy

    from quatrain.inputs.vector_numbers import from_floats, from_integers

    moved, is_settled, columns = numpy.zeros(len(array), numpy.int64), numpy.ones(len(array), bool), []

    def add(part: Any, type_: Type, axes: int) -> bool:
        if isinstance(type_, Array):
            return part.shape[axes : axes + 1] == (type_.length,) and add(part, type_.element, axes + 1)
        if type(type_) is Tuple and part.shape[axes : axes + 1] == (len(type_.parts),):
            return all(add(part.take(at, axes), each, axes) for at, each in enumerate(type_.parts))
        if part.ndim != axes or not part.size:
            return False
        if isinstance(type_, Struct) and sorted(part.dtype.names or [""]) == sorted(dict(type_.fields)):
            return all(add(part[name], field, axes) for name, field in type_.fields)
        kind, flat = part.dtype.kind, part.reshape(-1)
        number = Number(0, 1) if isinstance(type_, Bool) else type_
        is_taken = kind in "iu" or (kind == "f" and part.itemsize <= 8) or (kind == "b" and isinstance(type_, Bool))
        if not is_taken or not isinstance(number, Number | Field) or type(number) not in (Number, Modular, Field):
            return False
        flat = flat.astype(numpy.uint8 if kind == "b" else flat.dtype.newbyteorder("="), copy=False)
        numbers = from_floats(flat, number, are_exact=True) if kind == "f" else from_integers(flat, number)
        is_settled[:] &= numbers.is_settled.reshape(len(array), -1).all(axis=1)
        moved[:] += numbers.is_moved.reshape(len(array), -1).sum(axis=1)
        columns.append(numbers.numerators)
        return True

    if not add(numpy.asarray(array), element, 1):
        return None
    return Converted(columns, moved, None if is_settled.all() else int(is_settled.argmin()))
