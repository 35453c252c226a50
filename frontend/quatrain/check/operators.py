"""The shapes that operators take and give."""

from __future__ import annotations

from quatrain import types
from quatrain.check import declared, modular, ordering, ragged
from quatrain.check.coercion import coerce, require, valid
from quatrain.check.reporting import Refused, refusal
from quatrain.check.scope import Scope
from quatrain.interpret.operations import Fault
from quatrain.syntax import tree as syntax
from quatrain.syntax.source import Span
from quatrain.typed import shapes, tree, walk


def apply(
    scope: Scope,
    span: Span,
    shape: types.Type,
    operation: str,
    *operands: tree.Expression,
    type_: types.Number | None = None,
) -> tree.Expression:
    """Folds an operation on scalar constants. One that fails is left, as it is an error only if it is reached."""
    node = tree.Apply(span, shape, operation, operands, type_)
    values = [each.value for each in operands if isinstance(each, tree.Constant) and shapes.is_scalar(each.shape)]
    if len(values) < len(operands) or not shapes.is_scalar(shape):
        return node
    try:
        return tree.Constant(span, shape, scope.checker.machine.operation(node)(*values))
    except Fault:
        return node


def unary(scope: Scope, node: syntax.Unary, operand: tree.Expression) -> tree.Expression:
    if node.operator == "-":
        shape: types.Type = operand.shape if isinstance(operand.shape, types.Field | types.Modular) else shapes.NUMBER
        return binary(scope, node.span, "-", tree.Constant(node.span, shape, 0), operand)
    if node.operator == "~" and operand.shape == shapes.BOOL:
        raise refusal("E0203", "`~` takes an integer", node.span, "", "`!` negates a `bool`")
    shape = shapes.BOOL if node.operator == "!" else shapes.NUMBER
    return apply(scope, node.span, shape, node.operator, require(operand, shape))


def link(scope: Scope, left: tree.Expression, node: syntax.Link) -> tree.Expression:
    ragged.allow(scope, node.operand, shapes.has_hidden_places(left.shape))
    right = scope.expression(node.operand)
    try:
        return binary(scope, node.span, node.operator, left, right)
    except Refused as refused:
        scope.report(refused)
        # The operands may have errors of range of their own.
        is_chain = isinstance(left, tree.Block) and left.shape is shapes.INVALID
        earlier = walk.children(left) if is_chain else (left,)
        return tree.Block(node.span, shapes.INVALID, (*earlier, right), tree.Invalid(node.span, shapes.INVALID))


def binary(scope: Scope, span: Span, operator: str, left: tree.Expression, right: tree.Expression) -> tree.Expression:
    if operator in ("&&", "||"):
        left, right = coerce(scope, left, shapes.BOOL), coerce(scope, right, shapes.BOOL)
        return tree.Logical(span, shapes.BOOL, operator == "||", left, right)
    valid(left, right)
    if operator == "??":
        return ordering.otherwise(scope, span, left, right)
    is_plain = [
        each.shape == shapes.NUMBER or isinstance(each.shape, types.Field) or walk.always_exits(each)
        for each in (left, right)
    ]
    if operator in ("==", "!=") or (operator in ("<", "<=", ">", ">=") and not all(is_plain)):
        node = ordering.compare(scope, span, operator, left, right)
        is_simple = isinstance(node, tree.Apply) and node not in scope.compared
        return (
            apply(scope, span, shapes.BOOL, node.operation, *node.operands)
            if isinstance(node, tree.Apply) and is_simple
            else node
        )
    if operator == "**":
        return _power(scope, span, left, right)
    if isinstance(left.shape, types.Modular) or isinstance(right.shape, types.Modular):
        return modular.binary(scope, span, operator, left, right)
    if isinstance(left.shape, types.Field) or isinstance(right.shape, types.Field):
        if operator not in ("+", "-", "*", "/"):
            fix = "`field` has `+ - * / ** == !=`; `int(f)` gives the representative from 0 up"
            raise refusal("E0203", f"`field` has no operator `{operator}`", span, "", fix)
        field = scope.checker.field
        return apply(scope, span, field, f"field{operator}", coerce(scope, left, field), coerce(scope, right, field))
    if operator in ("&", "|", "^") and left.shape == shapes.BOOL:
        return apply(scope, span, shapes.BOOL, operator, left, require(right, shapes.BOOL))
    shape = shapes.BOOL if operator in ("<", "<=", ">", ">=") else shapes.NUMBER
    return apply(scope, span, shape, operator, require(left, shapes.NUMBER), require(right, shapes.NUMBER))


def _power(scope: Scope, span: Span, base: tree.Expression, exponent: tree.Expression) -> tree.Expression:
    is_field = isinstance(base.shape, types.Field)
    is_modular = isinstance(base.shape, types.Modular)
    base = base if is_field or is_modular else require(base, shapes.NUMBER)
    if scope.is_constant and not is_modular:
        exponent = require(exponent, shapes.NUMBER)
    elif (value := declared.integer_of(scope, exponent, "an exponent")) is None:
        exponent = tree.Invalid(exponent.span, shapes.NUMBER)
    elif value < 0:
        raise refusal("E0302", "an exponent must be 0 or more", exponent.span, "this is negative")
    else:
        exponent = tree.Constant(exponent.span, shapes.NUMBER, value)
    if is_modular:
        return modular.power(scope, span, base, exponent)
    return apply(scope, span, base.shape, "field**" if is_field else "**", base, exponent)
