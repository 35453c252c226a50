"""Shows by linear algebra that a final constraint system has the solutions of the rows that were traced.

Folding takes variables out. So the final rows must be what is left of the traced ones once those are eliminated.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple, TypeAlias

from quatrain.validator.contents import Combination, HintKind, Record
from quatrain.validator.terms import Pool

_Vector: TypeAlias = dict[Hashable, int]
"""Its keys are variables, and products: sets of one or two factors, each a tuple of variables with coefficients."""


class Equation(NamedTuple):
    """Over the recipe's variables: the products add up to `sum`."""

    products: list[tuple[Combination, Combination]]
    sum: Combination


def equations_of(system: Record) -> list[Equation]:
    variables, wires = system.variables, len(system.variables)
    entries = [
        (variables[left], variables[right])
        for block in system.layout.blocks
        for row, left in enumerate(block.left)
        for right in block.right or block.left[: row + 1]
    ]
    equations = []
    for row in system.rows:
        a, b, c = ([(variables[wire], weight) for wire, weight in side if wire < wires] for side in row)
        pairs = [(entries[column - wires], weight) for column, weight in row[2] if column >= wires]
        equations.append(Equation([(a, b), *[([(u, -weight)], [(v, 1)]) for (u, v), weight in pairs]], c))
    return equations


class _Echelon:
    """Vectors that are known to be 0, each solved for one of its keys."""

    def __init__(self, pool: Pool, prime: int) -> None:
        self._pool, self._prime = pool, prime
        self._solved: dict[Hashable, _Vector] = {}

    def reduced(self, terms: Iterable[tuple[Hashable, int]]) -> _Vector:
        total: _Vector = {}
        for key, weight in terms:
            if key not in self._solved:
                total[key] = total.get(key, 0) + weight
                continue
            if not self._solved.keys().isdisjoint(self._solved[key].keys()):
                self._solved[key] = self.reduced(self._solved[key].items())
            for inner, coefficient in self._solved[key].items():
                total[inner] = total.get(inner, 0) + weight * coefficient
        self._pool.spend(len(total) // 4 + 1)
        return {key: residue for key, weight in total.items() if (residue := weight % self._prime)}

    def solve(self, vector: _Vector, key: Hashable) -> None:
        """The vector is reduced."""
        scale = -pow(vector[key], -1, self._prime)
        self._solved[key] = {other: weight * scale % self._prime for other, weight in vector.items() if other != key}

    def include(self, vector: _Vector) -> None:
        """Solves for a product if it can, and never for the constant unless that stands alone."""
        if reduced := self.reduced(vector.items()):
            self.solve(reduced, max(reduced, key=lambda key: key if isinstance(key, int) else float("inf")))

    def spans(self, vectors: Iterable[_Vector]) -> bool:
        return not any(self.reduced(vector.items()) for vector in vectors)


class _Eliminated:
    """Equations with their linear ones substituted into the rest, until none of the rest is linear."""

    def __init__(self, pool: Pool, prime: int, equations: list[Equation], is_gone: Callable[[Hashable], bool]) -> None:
        self._prime = prime
        self._linear = _Echelon(pool, prime)
        self.relations: list[_Vector] = []
        """The linear ones that define no variable that is gone."""
        count = -1
        while count != (count := len(equations)):
            equations = [each for each in equations if not self._absorbs(self.vector(each), is_gone)]
        self.rest = [self.vector(each) for each in equations]

    def _absorbs(self, vector: _Vector, is_gone: Callable[[Hashable], bool]) -> bool:
        variables = [key for key in vector if isinstance(key, int)]
        if len(variables) < len(vector):
            return False
        gone = list(filter(is_gone, variables))
        if gone or any(variables):
            self._linear.solve(vector, max(gone or variables))
        if vector and not gone:
            self.relations.append(vector)
        return True

    def reduced(self, vector: _Vector) -> _Vector:
        return self._linear.reduced(vector.items())

    def vector(self, equation: Equation) -> _Vector:
        terms: list[tuple[Hashable, int]] = [(variable, -weight) for variable, weight in equation.sum]
        for factors in equation.products:
            a, b = map(self._linear.reduced, factors)
            a_constant, b_constant = a.pop(0, 0), b.pop(0, 0)
            terms += [(key, weight * b_constant) for key, weight in a.items()]
            terms += [(key, weight * a_constant) for key, weight in b.items()]
            terms.append((0, a_constant * b_constant))
            if a and b:
                (left, a_scale), (right, b_scale) = self._monic(a), self._monic(b)
                terms.append((frozenset([left, right]), a_scale * b_scale))
        return self._linear.reduced(terms)

    def _monic(self, factor: _Vector) -> tuple[tuple[tuple[int, int], ...], int]:
        terms = sorted([(key, weight) for key, weight in factor.items() if isinstance(key, int)])
        scale = pow(terms[0][1], -1, self._prime)
        return tuple([(variable, weight * scale % self._prime) for variable, weight in terms]), terms[0][1]


def _variables_in_products(vector: _Vector) -> list[int]:
    factors = [factor for key in vector if isinstance(key, frozenset) for factor in key]
    return [variable for factor in factors for variable, _ in factor]


def _span(pool: Pool, prime: int, vectors: Iterable[_Vector]) -> _Echelon:
    echelon = _Echelon(pool, prime)
    for vector in vectors:
        echelon.include(vector)
    return echelon


def _statement(system: Record) -> object:
    header = system.header
    public = system.variables[: 1 + header.public_outputs + header.public_inputs]
    return header.prime, header.public_outputs, system.layout.has_limbs, public


def is_folding(pool: Pool, traced: Record, final: Record, variable_count: int) -> bool:
    """`variable_count` is that of the traced recipe, to which the final one may add sums."""
    prime, sums = final.header.prime, final.recipe[len(traced.recipe) :]
    if (
        _statement(traced) != _statement(final)
        or traced.recipe != final.recipe[: len(traced.recipe)]
        or any(hint.kind != HintKind.PRODUCT or hint.operands[0] for hint in sums)
    ):
        return False
    definitions = [Equation([], [*hint.operands[2], (at, -1)]) for at, hint in enumerate(sums, variable_count)]
    kept, after = set(final.variables), equations_of(final)

    def is_gone(key: Hashable) -> bool:
        return isinstance(key, int) and key not in kept

    before = _Eliminated(pool, prime, equations_of(traced) + definitions, is_gone)
    defined, left = _Echelon(pool, prime), []
    for vector in before.rest:
        reduced = defined.reduced(vector.items())
        if any(map(is_gone, _variables_in_products(reduced))):
            return False
        if gone := list(filter(is_gone, reduced)):
            defined.solve(reduced, gone[-1])
        else:
            left.append(reduced)
    alone = _Eliminated(pool, prime, after, is_gone)
    vectors = [before.vector(equation) for equation in after]
    return (
        _span(pool, prime, alone.rest + [alone.reduced(each) for each in alone.relations]).spans(
            map(alone.reduced, before.relations)
        )
        and _span(pool, prime, vectors).spans(left)
        and _span(pool, prime, left + [before.reduced(each) for each in before.relations]).spans(vectors)
    )
