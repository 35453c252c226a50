"""The limits on the size of a type."""

from __future__ import annotations

from quatrain import types
from quatrain.check.reporting import Refused
from quatrain.limits import Limits
from quatrain.syntax.source import Span
from quatrain.typed import shapes


class Sizes:
    """Holds types to the limits on scalars and nesting, in time that follows their text and not their expansion."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._known: dict[int, tuple[int, int, types.Type]] = {}

    def within_limits(self, type_: types.Type, span: Span) -> types.Type:
        scalars, depth = self._measure(type_)
        if scalars > self._limits.scalars:
            raise Refused(self._limits.exceeded("scalars", "this value has too many scalars", span))
        if depth > self._limits.nesting:
            raise Refused(self._limits.exceeded("nesting", "this type is nested too deeply", span))
        return type_

    def _measure(self, type_: types.Type) -> tuple[int, int]:
        if shapes.is_scalar(type_):
            return 1, 0
        if id(type_) not in self._known:
            if isinstance(type_, types.Array):
                scalars, depth = self._measure(type_.element)
                scalars = max(scalars, 1) * max(type_.length, 0)
            else:
                parts = [self._measure(part) for part in shapes.parts_of(type_)]
                scalars, depth = sum(max(count, 1) for count, _ in parts), max((deep for _, deep in parts), default=0)
            # Holding the type keeps its `id` from being used again.
            self._known[id(type_)] = scalars, depth + 1, type_
        return self._known[id(type_)][:2]
