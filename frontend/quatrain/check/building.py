"""Writes the typed trees that the richer constructs stand for."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from quatrain import types
from quatrain.syntax.source import Span
from quatrain.typed import shapes, tree, walk
from quatrain.typed.exact import Exact
from quatrain.typed.shapes import BOOL, NUMBER, UNIT

_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_ANY_COUNT = 1 << 64


def zero(shape: types.Type) -> Exact:
    if isinstance(shape, types.Array):
        return [zero(shape.element)] * shape.length
    return (
        [zero(part) for part in shapes.parts_of(shape)]
        if not shapes.is_scalar(shape)
        else False
        if shape == BOOL
        else 0
    )


def unshown(node: tree.Expression) -> tree.Expression:
    return node.operands[0] if isinstance(node, tree.Apply) and node.operation == "shown" else node


def shown(node: tree.Expression) -> tree.Expression:
    """The value of a place, where it is known not to be hidden."""
    return tree.Apply(node.span, node.shape, "shown", (unshown(node),))


def step_into(base: tree.Expression, step: Callable[[tree.Expression], tree.Expression]) -> tree.Expression:
    """Takes a step before `shown`, so that what stands under it stays a place."""
    inner = unshown(base)
    return step(base) if inner is base else shown(step(inner))


def is_place(node: tree.Expression) -> bool:
    """Whether it can be read again, to the same value and at no cost but its indices', while nothing is assigned."""
    base, _ = walk.path(unshown(node))
    return isinstance(base, tree.Read | tree.Constant) and walk.effects(node) == tree.Effects()


def again(node: tree.Expression) -> tree.Expression:
    """A copy of a place. The facts of a node hold of all its uses, so each use has its own."""
    if unshown(node) is not node:
        return shown(again(unshown(node)))
    if isinstance(node, tree.Index | tree.Slice | tree.Part):
        return replace(node, base=again(node.base))
    return replace(node) if isinstance(node, tree.Read) else node


class Code:
    """Statements that lead to a value. Every operand that is a place is read afresh."""

    def __init__(self, span: Span) -> None:
        self.span = span
        self.statements: list[tree.Expression] = []

    def giving(self, value: tree.Expression) -> tree.Expression:
        value = again(value)
        return tree.Block(self.span, value.shape, tuple(self.statements), value) if self.statements else value

    def bind(self, pattern: tree.Pattern, value: tree.Expression) -> None:
        self.statements.append(tree.Let(self.span, UNIT, pattern, again(value)))

    def variable(self, value: tree.Expression, *, mutable: bool = False) -> tree.Read:
        variable = tree.Variable("_", self.span, value.shape, value.shape, mutable)
        self.bind(variable, value)
        return tree.Read(value.span, value.shape, variable)

    def hold(self, value: tree.Expression) -> tree.Expression:
        """A place that has the value, whatever is assigned later."""
        base, steps = walk.path(value)
        is_fixed = isinstance(base, tree.Constant) or (isinstance(base, tree.Read) and not base.variable.mutable)
        return value if is_fixed and all(isinstance(step, tree.Part) for step in steps) else self.variable(value)

    def assign(self, target: tree.Read, value: tree.Expression) -> tree.Expression:
        return tree.Assign(self.span, UNIT, again(target), again(value))

    def promise(self, value: tree.Expression, least: int, problem: tree.Problem, most: int = _ANY_COUNT) -> None:
        """Has the checker prove that a number lies between two integers."""
        self.bind(None, tree.Promise(self.span, NUMBER, again(value), types.Number(least, most), "this", None, problem))

    def number(self, value: int) -> tree.Expression:
        return tree.Constant(self.span, NUMBER, value)

    def truth(self, value: bool) -> tree.Expression:
        return tree.Constant(self.span, BOOL, value)

    def apply(self, operation: str, *operands: tree.Expression, shape: types.Type | None = None) -> tree.Expression:
        """The shape is the first operand's unless it is given, or this is a comparison."""
        shape = shape or (BOOL if operation in _COMPARISONS else operands[0].shape)
        return tree.Apply(self.span, shape, operation, tuple(map(again, operands)))

    def both(self, left: tree.Expression, right: tree.Expression) -> tree.Expression:
        return tree.Logical(self.span, BOOL, False, again(left), again(right))

    def either(self, left: tree.Expression, right: tree.Expression) -> tree.Expression:
        return tree.Logical(self.span, BOOL, True, again(left), again(right))

    def choose(self, condition: tree.Expression, then: tree.Expression, otherwise: tree.Expression) -> tree.Expression:
        shape = otherwise.shape if walk.always_exits(then) else then.shape
        return tree.If(self.span, shape, again(condition), again(then), again(otherwise))

    def when(self, condition: tree.Expression, *statements: tree.Expression) -> tree.Expression:
        return self.choose(condition, tree.Block(self.span, UNIT, statements, self.record(UNIT)), self.record(UNIT))

    def record(self, shape: types.Type, *parts: tree.Expression) -> tree.Expression:
        return tree.Record(self.span, shape, tuple(map(again, parts)), tuple(range(len(parts))))

    def part(self, base: tree.Expression, position: int) -> tree.Expression:
        shape = shapes.shape_of(shapes.parts_of(base.shape)[position])
        if position and isinstance(base.shape, types.Optional | types.List):
            # What hides these places is the optional or list itself.
            return tree.Part(self.span, shape, again(unshown(base)), position)
        return step_into(again(base), lambda inner: tree.Part(self.span, shape, inner, position))

    def element(self, array: tree.Expression, index: tree.Expression) -> tree.Expression:
        shape = shapes.element_of(array.shape)
        return step_into(again(array), lambda inner: tree.Index(self.span, shape, inner, again(index)))

    def slice(self, array: tree.Expression, start: int, length: int) -> tree.Expression:
        shape = types.Array(shapes.element_of(array.shape), length)
        return tree.Slice(self.span, shape, again(array), self.number(start), length)

    def some(self, value: tree.Expression) -> tree.Expression:
        return self.record(types.Optional.of(value.shape), self.truth(True), value)

    def none(self, contents: types.Type) -> tree.Expression:
        return tree.Constant(self.span, types.Optional.of(contents), [False, zero(contents)])

    def hidden(self, shape: types.Type) -> tree.Expression:
        """A value that may stand only in a hidden place."""
        return self.part(self.none(shape), 1)

    def joined(self, arrays: Sequence[tree.Expression]) -> tree.Expression:
        lengths = [shapes.length_of(array.shape) for array in arrays]
        length = shapes.UNKNOWN_LENGTH if shapes.UNKNOWN_LENGTH in lengths else sum(lengths)
        return self.apply("concat", *arrays, shape=types.Array(shapes.element_of(arrays[0].shape), length))

    def _loop(self, count: int, body: Callable[[Code, tree.Expression], tree.Expression], collects: bool) -> tree.For:
        counter, inner = tree.Variable("_", self.span, NUMBER, NUMBER, mutable=False), Code(self.span)
        value = inner.giving(body(inner, tree.Read(self.span, NUMBER, counter)))
        end = tree.Invalid(self.span, NUMBER) if count == shapes.UNKNOWN_LENGTH else self.number(count)
        over = tree.Counting(self.number(0), end, inclusive=False, count=count)
        return tree.For(
            self.span, types.Array(value.shape, count) if collects else UNIT, counter, over, value, collects
        )

    def array(self, count: int, element: Callable[[Code, tree.Expression], tree.Expression]) -> tree.For:
        """`element` takes the code of one iteration, and its position."""
        return self._loop(count, element, collects=True)

    def loop(self, count: int, body: Callable[[Code, tree.Expression], tree.Expression]) -> tree.For:
        return self._loop(count, body, collects=False)
