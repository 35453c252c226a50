"""Arithmetic on `modular<M>`, as arithmetic on the representatives from 0 up."""

from __future__ import annotations

import functools
import random

from quatrain import types
from quatrain.check.building import Code
from quatrain.check.coercion import coerce
from quatrain.check.reporting import excerpt, refusal
from quatrain.check.scope import Scope
from quatrain.syntax.source import Span
from quatrain.typed import shapes, tree
from quatrain.typed.shapes import NUMBER

_PRIMALITY_ROUNDS = 32


def _labelled(code: Code, type_: types.Modular, value: tree.Expression) -> tree.Expression:
    return code.giving(code.apply("int", value, shape=type_))


def _representative(code: Code, value: tree.Expression) -> tree.Expression:
    return code.apply("int", value, shape=NUMBER)


def reduced(span: Span, type_: types.Modular, integer: tree.Expression) -> tree.Expression:
    if not type_.modulus:
        return tree.Block(span, type_, (integer,), tree.Invalid(span, type_))
    if isinstance(integer, tree.Constant) and type(integer.value) is int:
        return tree.Constant(span, type_, integer.value % type_.modulus)
    return tree.Apply(span, type_, "%", (integer, tree.Constant(span, NUMBER, type_.modulus)))


def binary(scope: Scope, span: Span, operator: str, left: tree.Expression, right: tree.Expression) -> tree.Expression:
    type_ = next(each.shape for each in (left, right) if isinstance(each.shape, types.Modular))
    if operator not in ("+", "-", "*", "/"):
        fix = "`modular` has `+ - * / ** == !=`; `int(m)` gives the representative from 0 up"
        raise refusal("E0203", f"`{type_}` has no operator `{operator}`", span, "", fix)
    code, modulus = Code(span), type_.modulus
    left, right = coerce(scope, left, type_), coerce(scope, right, type_)
    if operator == "/" and modulus and not _is_prime(modulus):
        raise refusal("E0203", "`/` needs a prime modulus", span, f"this is `{type_}`")
    if operator == "/" and isinstance(right, tree.Constant) and right.value and modulus:
        operator, right = "*", tree.Constant(right.span, type_, pow(right.value, -1, modulus))
    if operator == "*" or not modulus:
        return reduced(span, type_, code.apply("*", left, right, shape=NUMBER))
    if operator == "/":
        text = excerpt(right.span)
        problem = tree.Problem("E0404", "the divisor may be 0", f"let the run fail with `assert {text} != 0;`")
        divisor = tree.Promise(right.span, NUMBER, right, types.Number(1, modulus - 1), "", None, problem)
        return _labelled(
            code, type_, scope.library(span, "quotient", code.number(modulus), _representative(code, left), divisor)
        )
    # The result is less than one modulus out of range, so no division is needed.
    raw = code.variable(code.apply(operator, left, right, shape=NUMBER))
    is_out = code.apply(">=", raw, code.number(modulus)) if operator == "+" else code.apply("<", raw, code.number(0))
    back = code.apply("-" if operator == "+" else "+", raw, code.number(modulus))
    return _labelled(code, type_, code.choose(is_out, back, raw))


def power(scope: Scope, span: Span, base: tree.Expression, exponent: tree.Expression) -> tree.Expression:
    assert isinstance(base.shape, types.Modular)
    if not base.shape.modulus:
        return tree.Block(span, base.shape, (base,), tree.Invalid(span, base.shape))
    return scope.library(span, "power", base, exponent)


def total(span: Span, array: tree.Expression) -> tree.Expression:
    type_ = shapes.element_of(array.shape)
    assert isinstance(type_, types.Modular)
    return reduced(span, type_, tree.Apply(span, NUMBER, "sum", (array,)))


@functools.cache
def _is_prime(number: int) -> bool:
    """Miller and Rabin's test. The bases follow from the number, so every party decides alike."""
    if number < 4 or number % 2 == 0:
        return number in (2, 3)
    twos = ((number - 1) & (1 - number)).bit_length() - 1
    bases = random.Random(number)
    for _ in range(_PRIMALITY_ROUNDS):
        x = pow(bases.randrange(2, number - 1), (number - 1) >> twos, number)
        if x == 1:
            continue
        for _ in range(twos):
            if x == number - 1:
                break
            x = x * x % number
        else:
            return False
    return True
