"""Finds the length of `i..j` by collecting the like terms of `j - i`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable
from typing import TypeAlias

from quatrain.check.reporting import Refused, excerpt, refusal
from quatrain.check.scope import Scope
from quatrain.syntax import tree as syntax
from quatrain.typed import tree, walk

_Polynomial: TypeAlias = dict[tuple[int, ...], int]
"""From a product of numbered atoms to its coefficient."""

_MOST_TERMS = 256


class _Collector:
    def __init__(self, scope: Scope | None) -> None:
        """With a scope, constants that are not yet folded are computed."""
        self._scope = scope
        self._atoms: dict[Hashable, int] = {}
        self.has_unknown = False

    def difference(self, start: tree.Expression, end: tree.Expression) -> int | None:
        if walk.effects(start).writes or walk.effects(end).writes:
            return None
        terms = _sum(self._collect(end), self._collect(start), -1)
        return None if terms.keys() - {()} else terms.get((), 0)

    def _collect(self, node: tree.Expression) -> _Polynomial:
        match node:
            case tree.Constant(value=int(value)):
                return {(): value}
            case tree.Block(statements=(tree.Let(pattern=None),), value=tree.Constant() as length):
                return self._collect(length)
            case tree.Apply(operation="+" | "-", operands=(left, right)):
                return _sum(self._collect(left), self._collect(right), 1 if node.operation == "+" else -1)
            case tree.Apply(operation="<<", operands=(left, tree.Constant(value=int(k)))) if 0 <= k <= 4096:
                return _sum({}, self._collect(left), 1 << k)
            case tree.Apply(operation="*", operands=(left, right)):
                a, b = self._collect(left), self._collect(right)
                if len(a) * len(b) <= _MOST_TERMS:
                    product: Counter[tuple[int, ...]] = Counter()
                    for x in a:
                        for y in b:
                            product[tuple(sorted(x + y))] += a[x] * b[y]
                    return product
        if self._scope and not walk.free_reads(node) and not walk.effects(node).exits:
            constant = self._scope.evaluate(node)
            self.has_unknown |= constant is None
            if isinstance(constant, int):
                return {(): constant}
        elif any(isinstance(each, tree.Invalid) for each in walk.descendants(node)):
            self.has_unknown = True
        return {(self._atoms.setdefault(walk.spelling(node), len(self._atoms)),): 1}


def _sum(a: _Polynomial, b: _Polynomial, factor: int) -> _Polynomial:
    total = {term: a.get(term, 0) + factor * b.get(term, 0) for term in {**a, **b}}
    return {term: coefficient for term, coefficient in total.items() if coefficient}


def evident_difference(start: tree.Expression, end: tree.Expression) -> int | None:
    """`end - start`, if that is plainly a constant."""
    return _Collector(None).difference(start, end)


def difference(
    scope: Scope, start: tree.Expression, end: tree.Expression, written: syntax.Range, noun: str
) -> int | None:
    """The length of a range, which must be a constant. None if that constant has no value yet."""
    collector = _Collector(scope)
    length = collector.difference(start, end)
    if length is not None:
        return length + written.inclusive
    if collector.has_unknown and scope.is_generic:
        return None
    if collector.has_unknown:
        raise Refused
    first = excerpt(written.start.span)
    fix = f"write the end as the start plus a constant, as in `{first}..{first} + 4`"
    raise refusal("E0306", f"the length of a {noun} must be a constant", written.span, "this may vary", fix)
