"""`match`, as a chain of `if`s with a proof that some arm fits."""

from __future__ import annotations

import functools
import itertools
from typing import TypeAlias

from quatrain import types
from quatrain.check import declared, ragged
from quatrain.check.building import Code, is_place
from quatrain.check.coercion import coerce, promise, unify, valid
from quatrain.check.reporting import Refused, refusal
from quatrain.check.scope import Declared, Scope
from quatrain.syntax import tree as syntax
from quatrain.typed import shapes, tree
from quatrain.typed.shapes import BOOL, NUMBER

_Span: TypeAlias = tuple[int, int]
"""The least and the greatest value that one pattern takes."""

_ADVICE = "add an arm for the rest: `_ => …`"


def match(scope: Scope, node: syntax.Match) -> tree.Expression:
    subject, code = scope.expression(node.subject), Code(node.subject.span)
    values = [scope.expression(arm.value) for arm in node.arms]
    values, shape = unify(scope, values, "arm", ragged=lambda: ragged.is_allowed(scope, node))
    valid(subject)
    if subject.shape not in (NUMBER, BOOL) and not isinstance(subject.shape, types.Enum):
        fix = "`x ?? y` and `x == none` take an optional apart" if isinstance(subject.shape, types.Optional) else None
        message = f"`match` takes an enum, a `bool` or an integer, not {shapes.describe(subject.shape)}"
        raise refusal("E0201", message, subject.span, "", fix)
    subject = subject if is_place(subject) else code.hold(subject)
    try:
        arms = [_spans(scope, arm.pattern, subject.shape) for arm in node.arms]
    except _NoValueYet:
        return tree.Block(node.span, shape, (*code.statements, subject, *values), tree.Invalid(node.span, shape))
    if subject.shape == NUMBER:
        code.bind(None, promise(code.apply("int", subject), Declared(types.Unbounded(), "what `match` takes")))
    if None in arms:
        arms = arms[: arms.index(None) + 1]
    else:
        _require_covered(code, subject, sorted(span for spans in arms for span in spans or ()))
    result = values[len(arms) - 1]
    for written, spans, value in reversed(list(zip(node.arms, arms[:-1], values, strict=False))):
        test = Code(written.pattern.span)
        fits = functools.reduce(test.either, [_lies_in(test, subject, span) for span in spans or ()])
        result = tree.If(written.span, shape, fits, value, result)
    return tree.Block(node.span, shape, tuple(code.statements), result)


class _NoValueYet(Exception):
    """A pattern depends on a generic parameter."""


def _spans(scope: Scope, node: syntax.Range | syntax.Expression, shape: types.Type) -> list[_Span] | None:
    """None for `_`."""
    if isinstance(node, syntax.Name) and node.name == "_" and not node.module:
        return None
    if not isinstance(node, syntax.Range):
        return [(value, value) for value in [_value(scope, each, shape) for each in _alternatives(node)]]
    if len(_alternatives(node.start)) + len(_alternatives(node.end)) > 2:
        raise refusal("E0207", "`|` cannot join a range with another pattern", node.span, "", "give each its own arm")
    least, greatest = _value(scope, node.start, shape), _value(scope, node.end, shape) - (not node.inclusive)
    if greatest < least:
        raise refusal("E0207", "this range is empty, so its arm is never taken", node.span)
    return [(least, greatest)]


def _alternatives(node: syntax.Expression) -> list[syntax.Expression]:
    if isinstance(node, syntax.Chain) and node.links[0].operator == "|" and node.span.start == node.first.span.start:
        return [node.first, *[link.operand for link in node.links]]
    return [node]


def _value(scope: Scope, node: syntax.Expression, shape: types.Type) -> int:
    pattern = coerce(scope, scope.expression(node), shape)
    value = (
        declared.integer_of(scope, pattern, "a pattern")
        if shape == NUMBER
        else declared.constant(scope, pattern, "a pattern")
    )
    if value is None:
        raise _NoValueYet if scope.is_generic else Refused
    return int(value)


def _lies_in(code: Code, subject: tree.Expression, span: _Span) -> tree.Expression:
    least, greatest = [
        tree.Constant(code.span, subject.shape, bool(end) if subject.shape == BOOL else end) for end in span
    ]
    if span[0] == span[1]:
        return code.apply("==", subject, least)
    return code.both(code.apply(">=", subject, least), code.apply("<=", subject, greatest))


def _require_covered(code: Code, subject: tree.Expression, spans: list[_Span]) -> None:
    """`spans` are sorted."""
    if subject.shape != NUMBER:
        names = (
            [f"{subject.shape}::{each}" for each in subject.shape.variants]
            if isinstance(subject.shape, types.Enum)
            else ["false", "true"]
        )
        covered = {value for least, greatest in spans for value in range(least, greatest + 1)}
        for value in sorted(set(range(len(names))) - covered):
            is_it = code.apply("int", _lies_in(code, subject, (value, value)), shape=NUMBER)
            code.promise(is_it, 0, tree.Problem("E0207", f"no arm fits `{names[value]}`", _ADVICE), 0)
        return
    reaches = list(itertools.accumulate((greatest for _, greatest in spans), max))
    problem = tree.Problem(
        "E0207", f"the arms cover no more than {spans[0][0]}..={reaches[-1]}, and this may lie outside", _ADVICE
    )
    code.promise(subject, spans[0][0], problem, reaches[-1])
    for reach, (least, _) in zip(reaches, spans[1:], strict=False):
        if least > reach + 1:
            gap = f"{reach + 1}" if least == reach + 2 else f"{reach + 1}..={least - 1}"
            in_gap = code.apply("int", _lies_in(code, subject, (reach + 1, least - 1)), shape=NUMBER)
            code.promise(in_gap, 0, tree.Problem("E0207", f"no arm fits {gap}", _ADVICE), 0)
