"""What the checker found of each value of a file, and how an editor says it."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypeAlias

from quatrain import types
from quatrain.check.program import Program
from quatrain.check.ranges.hiding import shown_scalar
from quatrain.check.ranges.messages import show_number, show_range
from quatrain.check.ranges.values import Scalar, join_scalars, party_bit
from quatrain.syntax.source import Source
from quatrain.typed import shapes, tree

Bounds: TypeAlias = tuple[int, int, int, int]
"""The arguments of a `Scalar`, which are quicker to send than it is."""
Extent: TypeAlias = tuple[int, int]

_MOST_PARTS = 8


@dataclass
class Values:
    """By the offsets of an expression or a variable: its type, and each leaf's bounds over every call and entry."""

    parties: tuple[str, ...] = ()
    found: dict[Extent, tuple[types.Type, list[Bounds]]] = field(default_factory=dict)

    def around(self, offset: int) -> Extent | None:
        inside = (extent for extent in self.found if extent[0] <= offset < extent[1])
        return min(inside, key=lambda extent: extent[1] - extent[0], default=None)

    def type_at(self, extent: Extent) -> str:
        """The checker's shapes call every number `decimal`, and the scales tell which are `fixed` or `int`."""
        type_, bounds = self.found[extent]
        scale = math.lcm(*[each[2] for each in bounds])
        if scale.bit_count() > 1:
            return str(type_)
        return re.sub(r"\b(fixed|decimal)\b(?!<)", "fixed" if scale > 1 else "int", str(type_))

    def range_at(self, extent: Extent) -> str | None:
        """None for a value that holds no number."""
        type_, bounds = self.found[extent]
        pairs = [each for each in zip(types.leaves(type_), bounds, _labels(type_), strict=False) if each[2] is not None]
        is_number = [shapes.shape_of(leaf.scalar) == shapes.NUMBER for leaf, _, _ in pairs]
        parts = [
            f"{label}{_range(b)}" if number else str(leaf.scalar)
            for (leaf, b, label), number in zip(pairs, is_number, strict=True)
        ]
        if not any(is_number):
            return None
        if len(parts) == 1:
            return f"each {parts[0]}" if pairs[0][0].dimensions else parts[0]
        return f"({', '.join(parts[:_MOST_PARTS] + ['…'] * (len(parts) > _MOST_PARTS))})"

    def knowers_at(self, extent: Extent) -> str:
        bounds = self.found[extent][1]
        owners = [f"`{name}`" for at, name in enumerate(self.parties) if any(b[3] & party_bit(at) for b in bounds)]
        if len(owners) > 1:
            return f"no party alone: it depends on inputs of {' and '.join(owners)}"
        return owners[0] if owners else "everyone"


def _bounds(scalar: Scalar) -> Bounds:
    shown = shown_scalar(scalar) or scalar
    return shown.lo, shown.hi, shown.scale, scalar.sources


def _labels(type_: types.Type) -> Iterator[str | None]:
    """For each leaf: None if it only says what is hidden, and else what stands before its range."""
    if isinstance(type_, types.Optional | types.List):
        yield "length " if isinstance(type_, types.List) else None
        yield from _labels(type_.parts[1])
    elif isinstance(type_, types.Array):
        yield from _labels(type_.element)
    elif shapes.is_scalar(type_):
        yield ""
    else:
        for part in shapes.parts_of(type_):
            yield from _labels(part)


def _range(bounds: Bounds) -> str:
    return show_number(bounds[0], bounds[2]) if bounds[0] == bounds[1] else show_range(Scalar(*bounds))


def values_of(program: Program, source: Source) -> Values:
    merged: dict[Extent, tuple[types.Type, list[Scalar]]] = {}
    reached = (facts for entry in program.entries.values() if entry.facts for facts, _ in entry.facts.reachable())
    for facts in reached:
        for node, scalars in facts.values.items():
            is_written = node.name != "_" if isinstance(node, tree.Variable) else node.is_written
            if not is_written or node.span.source is not source:
                continue
            variable = node.variable if isinstance(node, tree.Read) else node
            type_ = variable.type if isinstance(variable, tree.Variable) else node.shape
            extent = node.span.start, node.span.end
            if extent not in merged:
                merged[extent] = type_, scalars
            elif len(merged[extent][1]) == len(scalars):
                merged[extent] = merged[extent][0], list(map(join_scalars, merged[extent][1], scalars))
    found = {at: (type_, list(map(_bounds, each))) for at, (type_, each) in merged.items()}
    return Values(program.parties, found)
