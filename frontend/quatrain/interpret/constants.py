"""Computes constants: code that nothing has been proved about, under the limits on steps and bits."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeAlias

from quatrain.interpret import operations
from quatrain.interpret.machine import Code, Frame, Machine
from quatrain.interpret.operations import Fault, OverLimit
from quatrain.limits import Limits
from quatrain.syntax.source import Span
from quatrain.typed import shapes, tree, walk
from quatrain.typed.exact import Exact, fraction_bits, split
from quatrain.types import Array

_GROWING = ("+", "-", "*", "**", "<<", "sum", "floor", "round", "div")

Outlasts: TypeAlias = Callable[[tree.For | tree.While, Frame, range], bool]
"""Whether a loop that starts from these values is proved to take all these trips, unless it fails."""


class ConstantMachine(Machine):
    """One serves a whole program, whose constants share the limit on steps."""

    trusts_promises = False

    def __init__(self, limits: Limits, prime: int, outlasts: Outlasts) -> None:
        super().__init__(limits, prime, lambda _: None)
        self._steps = 0
        self._fewest: dict[tree.Expression, int] = {}
        self._outlasts = outlasts
        self._examined: set[tree.For] = set()

    def evaluate(self, node: tree.Expression) -> Exact:
        """The value of an expression that reads no variable from outside itself. Raises `Fault`."""
        self._foresee(self._fewest_steps(node), node.span)
        return self.compile(node)({})

    def compile(self, node: tree.Expression) -> Code:
        code = super().compile(node)
        if isinstance(node, tree.Promise):
            return lambda frame: self._kept(node, code(frame))
        if isinstance(node, tree.Repeat | tree.Slice | tree.Apply) and isinstance(node.shape, Array):
            return self._charged(code, node.shape.length, node.span)
        return code

    def compile_body(self, body: tree.Expression) -> Code:
        return self._charged(self.compile(body), sum(1 for _ in walk.descendants(body)), body.span)

    def before_loop(self, node: tree.For, items: Sequence[Exact], frame: Frame) -> None:
        trips = items.stop - items.start if isinstance(items, range) else len(items)
        if not walk.effects(node.body).exits:
            self._foresee(trips * self._fewest_steps(node.body), node.span)
        elif isinstance(items, range) and not node.collects and node not in self._examined:
            self._examined.add(node)
            self._foresee_end(node, items.start, trips, frame)

    def during_while(self, node: tree.While, trips_left: int, frame: Frame) -> None:
        self._foresee_end(node, 0, trips_left, frame)

    def _foresee_end(self, node: tree.For | tree.While, start: int, trips: int, frame: Frame) -> None:
        """Refuses a loop that may leave early, but provably will not before its steps have run out."""
        steps = max(sum(1 for _ in walk.descendants(node.body)), self._fewest_steps(node.body))
        too_many = (self.limits.steps - self._steps) // steps + 1
        if trips >= too_many and self._outlasts(node, frame, range(start, start + too_many)):
            self._foresee(too_many * steps, node.span)

    def operation(self, node: tree.Apply) -> Callable[..., Exact]:
        operate, most = super().operation(node), self.limits.bits
        if node.operation not in _GROWING:
            return operate

        def within_limit(*operands: Exact) -> Exact:
            if node.operation != "**" or operations.bits_of_power(*operands) <= most:
                result = operate(*operands)
                numerator, scale = split(result)
                if numerator.bit_length() <= most and fraction_bits(scale) <= most:
                    return result
            raise OverLimit("bits", f"this number needs more than {most} bits")

        return within_limit

    def _kept(self, node: tree.Promise, value: Exact) -> Exact:
        try:
            operations.keep_promise(value, node.type, node.subject)
        except Fault as fault:
            if node.problem:
                raise Fault(node.problem.message, code=node.problem.code, span=node.span) from None
            fault.span = node.span
            raise
        return value

    def _charged(self, code: Code, steps: int, span: Span) -> Code:
        def charged(frame: Frame) -> Exact:
            self._foresee(steps, span)
            self._steps += steps
            return code(frame)

        return charged

    def _foresee(self, steps: int, span: Span) -> None:
        if self._steps + steps > self.limits.steps:
            raise OverLimit("steps", "the constants take too many steps to evaluate", span)

    def _fewest_steps(self, node: tree.Expression) -> int:
        """A lower bound, by which most hopeless constants are refused before they start."""
        if node not in self._fewest:
            self._fewest[node] = 1 + self._fewest_steps_below(node)
        return self._fewest[node]

    def _fewest_steps_below(self, node: tree.Expression) -> int:
        match node:
            case tree.If() | tree.Logical() | tree.While():
                return self._fewest_steps(walk.children(node)[0])
            case tree.For():
                over = node.over
                trips = over.count if isinstance(over, tree.Counting) else shapes.length_of(over.shape)
                return 0 if walk.effects(node.body).exits else max(trips or 0, 0) * self._fewest_steps(node.body)
        steps = 0
        for child in walk.children(node):
            steps += self._fewest_steps(child)
            if walk.effects(child).exits:
                return steps
        return steps + (self._fewest_steps(node.function.body) if isinstance(node, tree.Call) else 0)
