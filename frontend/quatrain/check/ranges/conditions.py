"""Conditions: what each outcome of one tells about the variables, and the constructs that branch on one."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, TypeVar

from quatrain.check.ranges import intervals, places
from quatrain.check.ranges.analysis import Analysis
from quatrain.check.ranges.intervals import narrowed, such_that
from quatrain.check.ranges.state import State, Unreachable
from quatrain.check.ranges.values import UNIT, Scalar, Value, tainted
from quatrain.typed import shapes, tree, walk

T = TypeVar("T")

_NEGATED = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}


class Branches(NamedTuple):
    """The state after each outcome, or None for an outcome that cannot happen."""

    false: State | None
    true: State | None
    sources: int


def branch(analysis: Analysis, node: tree.Expression) -> Branches:
    """Evaluates a condition. The current state is used up."""
    match node:
        case tree.Logical():
            branches = _logical(analysis, node)
        case tree.Apply(operation="!"):
            inner = branch(analysis, node.operands[0])
            branches = Branches(inner.true, inner.false, inner.sources)
        case _:
            return _simple(analysis, node)
    analysis.log.append((node, _outcomes(branches)))
    return branches


def _outcomes(branches: Branches) -> Scalar:
    if not branches.true and not branches.false:
        raise Unreachable
    return Scalar(int(not branches.false), int(bool(branches.true)), 1, branches.sources)


def _simple(analysis: Analysis, node: tree.Expression) -> Branches:
    value = analysis.number(node)
    compares = isinstance(node, tree.Apply) and node.operation in _NEGATED
    sides = analysis.operands[node] if compares else None
    branches = _split(analysis, node, value, sides if sides and type(sides[0]) is Scalar else None)
    if type(node) is not tree.Constant:
        analysis.log[-1] = node, _outcomes(branches)
    return branches


def _split(analysis: Analysis, node: tree.Expression, value: Scalar, sides: list[Scalar] | None) -> Branches:
    states: list[State | None] = [None, None]
    path = analysis.state.path
    for outcome in range(value.lo, value.hi + 1):
        state = analysis.state if outcome == value.hi else analysis.state.copy()
        if path:
            state.path = analysis.condition("and", path, value if outcome else analysis.condition("not", value))
        if sides and isinstance(node, tree.Apply):
            if not _narrow_sides(analysis, state, node, node.operation if outcome else _NEGATED[node.operation], sides):
                continue
        elif known := narrowed(value, outcome, outcome):
            places.narrow(analysis, state, node, known)
        states[outcome] = state
    return Branches(states[0], states[1], value.sources)


def _narrow_sides(analysis: Analysis, state: State, node: tree.Apply, relation: str, sides: list[Scalar]) -> bool:
    left, right = such_that(sides[0], relation, sides[1]), such_that(sides[1], _MIRRORED[relation], sides[0])
    if left is None or right is None:
        return False
    if not walk.effects(node).writes:
        for operand, old, new in zip(node.operands, sides, (left, right), strict=True):
            if new is not old:
                places.narrow(analysis, state, operand, new)
        if node.operands[0].shape == shapes.NUMBER and left.lo < left.hi and right.lo < right.hi:
            difference = such_that(intervals.subtract(left, right), relation, intervals.point(0))
            if difference:
                places.note_difference(analysis, state, node.operands[0], node.operands[1], difference)
    return True


def _under(analysis: Analysis, state: State | None, sources: int, run: Callable[[], T]) -> T | None:
    """Runs code that a condition controls. None if it gives nothing."""
    if state is None:
        return None
    frame, analysis.state = analysis.frame, state
    frame.enter_condition(sources)
    try:
        return run()
    except Unreachable:
        return None
    finally:
        frame.conditions.pop()


def _logical(analysis: Analysis, node: tree.Logical) -> Branches:
    left = branch(analysis, node.left)
    decided, undecided = (left.true, left.false) if node.decisive else (left.false, left.true)
    right = _under(analysis, undecided, left.sources, lambda: branch(analysis, node.right)) or Branches(None, None, 0)
    sources = left.sources | right.sources
    if node.decisive:
        return Branches(right.false, analysis.merge(decided, right.true), sources)
    return Branches(analysis.merge(decided, right.false), right.true, sources)


def logical(analysis: Analysis, node: tree.Logical) -> Value:
    branches = _logical(analysis, node)
    value, holds = _outcomes(branches), branches.true and branches.true.path
    analysis.resume(analysis.merge(branches.true, branches.false))
    return analysis.tag(value, "same", holds) if holds else value


def choice(analysis: Analysis, node: tree.If) -> Value:
    branches = branch(analysis, node.condition)
    first = _under(analysis, branches.true, branches.sources, lambda: analysis.evaluate(node.then))
    after_first = analysis.state if first else None
    second = _under(analysis, branches.false, branches.sources, lambda: analysis.evaluate(node.otherwise))
    value = analysis.choose(after_first.path, first, second) if after_first and first and second else first or second
    analysis.resume(analysis.merge(after_first, analysis.state if second else None))
    assert value
    return value if value is UNIT else tainted(value, branches.sources)


def assertion(analysis: Analysis, node: tree.Assert) -> Value:
    branches = branch(analysis, node.condition)
    analysis.log += [(node, passes) for passes in (False, True) if branches[passes]]
    analysis.resume(branches.true)
    return UNIT
