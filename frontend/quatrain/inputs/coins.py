"""The inputs that come `from random`."""

from __future__ import annotations

from quatrain.inputs.ports import assemble, flatten
from quatrain.native import runtime
from quatrain.signatures import bounds_of
from quatrain.types import Leaf, Type, Value, leaves


def _offsets(leaf: Leaf) -> list[int]:
    bounds = bounds_of(leaf.scalar)
    mask = bounds.hi - bounds.lo
    size = max(1, (mask.bit_length() + 7) // 8)
    data = runtime.random_bytes(size * leaf.count)
    return [int.from_bytes(data[at : at + size], "little") & mask for at in range(0, len(data), size)]


def drawn_offsets(type_: Type) -> list[list[int]]:
    """For each leaf, uniform offsets from its least value. Each leaf has a power of two of values."""
    return list(map(_offsets, leaves(type_)))


def offsets_of(value: Value, type_: Type) -> list[list[int]]:
    pairs = zip(leaves(type_), flatten([value], type_), strict=True)
    return [[number - bounds_of(leaf.scalar).lo for number in numbers] for leaf, numbers in pairs]


def drawn(type_: Type) -> Value:
    pairs = zip((bounds_of(leaf.scalar) for leaf in leaves(type_)), drawn_offsets(type_), strict=True)
    return assemble((([each + b.lo for each in offsets], b.fraction_bits) for b, offsets in pairs), type_)[0]
