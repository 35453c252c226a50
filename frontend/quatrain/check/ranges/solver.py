"""Asks Z3 whether a condition over terms can hold. Importing this module loads Z3.

Integers are tried first. They leave bitwise operations unknown, so a goal that has some, or has products, is tried
again over bit-vectors wide enough for every range in it. Only Z3's resource limit ends a query, never a clock.
"""

from __future__ import annotations

import functools
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import z3

from quatrain import types
from quatrain.check.ranges import values
from quatrain.check.ranges.formulas import Formula, Formulas, Scaled, literal
from quatrain.check.ranges.intervals import magnitude_bits
from quatrain.check.ranges.messages import show_number
from quatrain.check.ranges.values import Parts, Route, Row, Scalar, Term, Value
from quatrain.typed import exact, shapes

_RESOURCE_LIMIT = 2_000_000
_MOST_TERMS = 10_000
# That limit counts steps, and with many or wide products the steps grow slow. Other products stand for their ranges.
_MOST_PRODUCTS = 32
_WIDEST_PRODUCT = 260
# Nor does it count the building of dividers for vectors, which takes about 7 kB for each of their width's square.
_MOST_DIVIDER_CELLS = 40_000
# The procedure for real algebra can run for hours between two looks at the limit, unless the problem is tiny.
_MOST_PRODUCTS_FOR_ALGEBRA = 3
_MOST_UNKNOWNS_FOR_ALGEBRA = 3
_WIDEST_VECTOR = 300
_LONGEST_EXPANDED = 256
_MOST_SHOWN = 8

Path: TypeAlias = tuple[Any, ...]
"""From a value to one of its scalars: each step is a part's position, or a `Formula` for an index."""

_FOLDS = {"sum": "+", "least": "min", "greatest": "max", "all": "min", "any": "max"}


@dataclass(frozen=True, slots=True)
class Answer:
    impossible: bool
    counterexample: str | None = None


class _TooLarge(Exception):
    pass


def refute(goal: Term, prime: int) -> Answer:
    try:
        integers = Formulas(prime, None)
        answer = _Query(integers).solve(goal)
        width = integers.widest + integers.finest + 4
        if answer.impossible or answer.counterexample or not integers.wants_vectors or width > _WIDEST_VECTOR:
            return answer
        vectors = Formulas(prime, width)
        second = _Query(vectors).solve(goal)
        return second if vectors.widest + vectors.finest < width else answer
    except _TooLarge:
        return Answer(impossible=False)


@dataclass(slots=True, eq=False)
class _Instance:
    """The terms from `first_serial` on, as one element of a comprehension has them."""

    first_serial: int
    outer: _Instance | None
    known: dict[Any, Any] = field(default_factory=dict)


class _Query:
    def __init__(self, formulas: Formulas) -> None:
        self._formulas = formulas
        self._facts: list[Formula] = []
        self._instance = _Instance(-1, None)
        self._terms = self._products = self._unknowns = self._divider_cells = 0
        self._functions: dict[Any, Formula] = {}
        self._named: list[tuple[Term, Path, Scaled]] = []
        self._is_exact = True

    def solve(self, goal: Term) -> Answer:
        self._facts.append(self._truth(goal))
        context = self._formulas.context
        if self._formulas.width:
            solver = z3.SolverFor("QF_AUFBV", ctx=context)
        else:
            solver = z3.SimpleSolver(ctx=context)
            is_tiny = self._products <= _MOST_PRODUCTS_FOR_ALGEBRA and self._unknowns <= _MOST_UNKNOWNS_FOR_ALGEBRA
            solver.set("arith.nl.nra", is_tiny)
        solver.set("rlimit", _RESOURCE_LIMIT)
        solver.add(self._facts)
        outcome = solver.check()
        # What is proved must not depend on the machine.
        if outcome == z3.unknown and "memory" in solver.reason_unknown():
            raise MemoryError
        if outcome == z3.sat and self._is_exact:
            return Answer(impossible=False, counterexample=self._describe(solver.model()))
        return Answer(impossible=bool(outcome == z3.unsat))

    def _describe(self, model: Formula) -> str | None:
        def value(formula: Formula) -> int:
            return literal(model.eval(formula, model_completion=True)) or 0

        shown = {}
        for term, path, (formula, scale) in sorted(self._named, key=lambda each: each[0].serial):
            assert term.name
            name, shape = term.name
            for step in path:
                if isinstance(shape, types.Array):
                    name, shape = f"{name}[{value(step)}]" if 0 <= value(step) < shape.length else "", shape.element
                elif isinstance(shape, types.List):
                    name, shape = name if step else name and f"len({name})", shape.parts[step]
                elif isinstance(shape, types.Optional):
                    name, shape = name if step else name and f"{name} != none", shape.parts[step]
                else:
                    name += f".{shape.fields[step][0] if isinstance(shape, types.Struct) else step}"
                    shape = shapes.parts_of(shape)[step]
            # The checker's own variables are all called `_`.
            if name[:1].isidentifier() and not re.match(r"_\b", name):
                number = value(formula)
                is_named = isinstance(shape, types.Bool | types.Enum)
                shown[name] = exact.show(number, shape) if is_named else show_number(number, scale)
        listed = [f"{name} = {text}" for name, text in shown.items()]
        return ", ".join(listed[:_MOST_SHOWN] + ["…"] * (len(listed) > _MOST_SHOWN)) or None

    def _owner(self, term: Term) -> _Instance:
        self._terms += 1
        if self._terms > _MOST_TERMS:
            raise _TooLarge
        instance = self._instance
        while instance.outer and term.serial < instance.first_serial:
            instance = instance.outer
        return instance

    def _truth(self, term: Term) -> Formula:
        memory = self._owner(term).known
        if term not in memory:
            if term.operation in ("and", "or"):
                operands = [self._truth(operand) for operand in term.operands]
                memory[term] = (z3.And if term.operation == "and" else z3.Or)(operands, self._formulas.context)
            elif term.operation == "not":
                memory[term] = z3.Not(self._truth(term.operands[0]))
            else:
                memory[term] = self._scalar(term)[0] != 0
        return memory[term]

    def _scalar(self, term: Term, path: Path = ()) -> Scaled:
        formulas, owner = self._formulas, self._owner(term)
        key = term, *[step if isinstance(step, int) else (step.get_id(),) for step in path]
        if key not in owner.known:
            known = term.value if isinstance(term.value, Scalar) else None
            if known and known.lo == known.hi:
                result = formulas.constant(known.lo), known.scale
            else:
                modelled = self._structure(term, path) or (None if path else self._arithmetic(term))
                result = modelled or self._unknown(term, path, owner)
            if known:
                formulas.widest = max(formulas.widest, magnitude_bits(known))
                result = formulas.rescaled(result, known.scale), known.scale
                if term.operation in ("select", "same", "shown"):
                    self._assert_range(term, result[0])
            if term.name:
                self._named.append((term, path, result))
            # The path is kept so that Z3 does not give its ids to other formulas.
            owner.known[key] = result, path
        scaled: Scaled = owner.known[key][0]
        return scaled

    def _assert_range(self, term: Term, formula: Formula) -> None:
        if term.guard and isinstance(term.value, Scalar):
            self._facts.append(z3.Implies(self._truth(term.guard), self._formulas.within(formula, term.value)))

    def _apply(self, key: object, arguments: list[Formula]) -> Formula:
        """A function of which nothing is known, but that it is the same one for the same key."""
        self._unknowns += 1
        if key not in self._functions:
            sorts = [self._formulas.sort] * (len(arguments) + 1)
            self._functions[key] = z3.Function(f"f{len(self._functions)}", *sorts)
        return self._functions[key](*arguments)

    def _unknown(self, term: Term, path: Path, owner: _Instance) -> Scaled:
        """Any value in the term's range; the same one for equal indices."""
        assert term.value
        positions = [step if isinstance(step, int) else None for step in path]
        scale = _leaf(term.value, positions).scale
        known = values.refined(_leaf(term.value, [s if isinstance(s, int) else literal(s) for s in path]), scale)
        if known.lo == known.hi:
            return self._formulas.constant(known.lo), scale
        self._is_exact &= term.operation == "free"
        indices = [step for step in path if not isinstance(step, int)]
        formula = self._apply((term, owner, *positions), indices)
        self._facts.append(self._formulas.within(formula, known))
        if any(literal(index) is None for index in indices) and not _is_uniform(term.value):
            self._describe_elements(term.value, path, formula, scale)
        return formula, scale

    def _describe_elements(self, value: Value, path: Path, element: Formula, scale: int) -> None:
        if not isinstance(value, Row) or len(path) > 1 or value.length > _LONGEST_EXPANDED:
            self._is_exact = False
            return
        start = 0
        for count, item in value.runs():
            inside, known = (
                z3.And(path[0] >= start, path[0] < start + count),
                values.refined(values.scalar(item), scale),
            )
            self._facts.append(z3.Implies(inside, self._formulas.within(element, known)))
            start += count

    # Arrays, tuples and structs

    def _structure(self, term: Term, path: Path) -> Scaled | None:
        formulas, operands = self._formulas, term.operands
        if isinstance(term.value, Row):
            formulas.widest = max(formulas.widest, term.value.length.bit_length())
        match term.operation:
            case "same":
                return formulas.number(self._truth(operands[0]))
            case "int" | "checked" | "shown" | "kept":
                return self._scalar(operands[0], path)
            case "if":
                condition = self._truth(operands[0])
                return formulas.either(condition, self._scalar(operands[1], path), self._scalar(operands[2], path))
            case "select":
                steps = self._steps(term.detail, operands[1:])
                if term.detail and isinstance(term.detail[-1], tuple):
                    return self._scalar(operands[0], (*steps[:-1], z3.simplify(steps[-1] + path[0]), *path[1:]))
                return self._scalar(operands[0], (*steps, *path))
            case "store":
                return self._stored(term, path)
            case "parts":
                return self._scalar(operands[path[0]], path[1:])
            case "repeat":
                return self._scalar(operands[0], path[1:])
            case "elements":
                return self._piecewise(path[0], [(1, element, False) for element in operands], path[1:])
            case "concat":
                return self._piecewise(path[0], [(_length(each), each, True) for each in operands], path[1:])
            case "each":
                return self._element(term, path)
            case "reverse":
                return self._scalar(operands[0], (z3.simplify(_length(term) - 1 - path[0]), *path[1:]))
            case "to_bits" | "to_bytes" if (position := literal(path[0])) is not None and 0 <= position < _length(term):
                if term.operation == "to_bits":
                    return formulas.digit(self._scalar(operands[0]), position, 1)
                return formulas.digit(self._scalar(operands[0]), _length(term) - 1 - position, 8)
        return None

    def _steps(self, route: Route, indices: tuple[Term, ...]) -> list[Any]:
        found = iter([z3.simplify(self._formulas.rescaled(self._scalar(index), 1)) for index in indices])
        return [step if isinstance(step, int) else next(found) for step in route]

    def _stored(self, term: Term, path: Path) -> Scaled:
        old, new, *indices = term.operands
        hits, rest = [], path[len(term.detail) :]
        for kind, written, read in zip(term.detail, self._steps(term.detail, tuple(indices)), path, strict=False):
            if isinstance(kind, int):
                if written != read:
                    return self._scalar(old, path)
            elif kind is None:
                hits.append(written == read)
            else:
                hits += [written <= read, read < written + kind[0]]
                rest = (z3.simplify(read - written), *rest)
        hit = z3.simplify(z3.And(hits, self._formulas.context))
        if z3.is_true(hit) or z3.is_false(hit):
            return self._scalar(new, rest) if z3.is_true(hit) else self._scalar(old, path)
        return self._formulas.either(hit, self._scalar(new, rest), self._scalar(old, path))

    def _piecewise(self, index: Formula, pieces: list[tuple[int, Term, bool]], rest: Path) -> Scaled | None:
        """Each piece is a count of elements, and a term that is either the one element or an array of them."""
        result, position = None, literal(index)
        starts = itertools.accumulate([count for count, _, _ in pieces], initial=0)
        for start, (count, term, is_array) in zip(starts, pieces, strict=False):
            if count and (position is None or start <= position < start + count):
                own = self._scalar(term, (z3.simplify(index - start), *rest) if is_array else rest)
                result = self._formulas.either(index >= start, own, result) if result else own
        return result

    def _element(self, term: Term, path: Path) -> Scaled:
        element, position, end = term.operands
        assert term.guard
        reached, owner, outer = self._truth(term.guard), self._owner(term), self._instance
        key = "instance", term, path[0].get_id()
        if key not in owner.known:
            owner.known[key] = _Instance(term.detail, owner, {(position,): ((path[0], 1), path)})
        self._instance = owner.known[key]
        self._facts.append(z3.Implies(z3.And(reached, path[0] >= 0, path[0] < _length(term)), self._truth(end)))
        result = self._scalar(element, path[1:])
        self._instance = outer
        return result

    def _paths(self, value: Value) -> Iterator[Path]:
        if isinstance(value, Parts):
            yield from ((k, *rest) for k, part in enumerate(value.parts) for rest in self._paths(part))
        elif isinstance(value, Row):
            constant = self._formulas.constant
            yield from ((constant(k), *rest) for k in range(value.length) for rest in self._paths(value.hull))
        else:
            yield ()

    def _scalars(self, term: Term) -> list[Scaled] | None:
        """All of a value's, unless they are too many."""
        assert term.value
        if _scalar_count(term.value) > _LONGEST_EXPANDED:
            return None
        return [self._scalar(term, path) for path in self._paths(term.value)]

    # Numbers

    def _arithmetic(self, term: Term) -> Scaled | None:
        formulas, operation = self._formulas, term.operation
        if not term.operands or operation in ("known", "free"):
            return None
        if not all(isinstance(each.value, Scalar) for each in term.operands):
            return self._of_many(term)
        rounds = operation in ("floor", "round", "div")
        # The last operand of a rounding is the scale of its result.
        operands = [self._scalar(operand) for operand in (term.operands[:-1] if rounds else term.operands)]
        result = None
        if self._is_tractable(term):
            if rounds:
                result = formulas.rounded(operation, operands, _ranges(term)[0].scale)
            elif len(operands) == 1:
                result = formulas.unary(operation, operands[0], term.detail)
            elif operation == "precedes":
                a, b, _ = formulas.aligned(operands[0], operands[1])
                result = formulas.number(z3.If(operands[2][0] != 0, a <= b, a < b))
            elif operation in ("rotl", "rotr"):
                result = formulas.rotated(operation, operands[0], operands[1], term.detail)
            else:
                result = formulas.binary(operation, operands[0], operands[1])
        return result or self._opaque(term, operands)

    def _is_tractable(self, term: Term) -> bool:
        varies = [known.lo != known.hi for known in _ranges(*term.operands)]
        is_quotient = term.operation in ("/", "%", "div") and varies[1]
        if not (is_quotient or term.operation == "**" or (term.operation == "*" and all(varies))):
            return True
        self._formulas.wants_vectors = True
        self._products += _ranges(*term.operands)[1].hi - 1 if term.operation == "**" else 1
        if is_quotient and (width := self._formulas.width):
            # A quotient is found by way of the remainder.
            self._divider_cells += width**2 * (1 if term.operation == "%" else 2)
            if self._divider_cells > _MOST_DIVIDER_CELLS:
                return False
        widest = max(map(magnitude_bits, _ranges(term, *term.operands)))
        return self._products <= _MOST_PRODUCTS and widest <= _WIDEST_PRODUCT

    def _opaque(self, term: Term, operands: list[Scaled]) -> Scaled:
        (known,) = _ranges(term)
        self._is_exact = False
        key = term.operation, term.detail, known.scale, *[scale for _, scale in operands]
        formula = self._apply(key, [operand for operand, _ in operands])
        self._assert_range(term, formula)
        if term.operation == "field*" and term.guard:
            has_zero = z3.Or([operand == 0 for operand, _ in operands])
            self._facts.append(z3.Implies(self._truth(term.guard), (formula == 0) == has_zero))
        return formula, known.scale

    def _of_many(self, term: Term) -> Scaled | None:
        formulas, operation = self._formulas, term.operation
        scalars = self._scalars(term.operands[0])
        if not scalars:
            return None
        if operation in ("==", "!="):
            others = self._scalars(term.operands[1]) or []
            pairs = [formulas.aligned(a, b) for a, b in zip(scalars, others, strict=True)]
            same = z3.And([a == b for a, b, _ in pairs])
            return formulas.number(same if operation == "==" else z3.Not(same))
        if operation in ("from_bits", "from_bytes"):
            size, digits = (1, scalars) if operation == "from_bits" else (8, scalars[::-1])
            total = sum(formulas.rescaled(each, 1) * formulas.constant(1 << size * k) for k, each in enumerate(digits))
            return formulas.wrapped(total, term.detail), 1
        if operation in _FOLDS:
            return functools.reduce(lambda a, b: formulas.binary(_FOLDS[operation], a, b) or a, scalars)
        return None


def _ranges(*terms: Term) -> list[Scalar]:
    return [term.value for term in terms if isinstance(term.value, Scalar)]


def _length(term: Term) -> int:
    assert term.value
    return values.row(term.value).length


def _scalar_count(value: Value) -> int:
    """Counts an empty part as one, since it too takes time to walk."""
    if isinstance(value, Parts):
        return max(sum(map(_scalar_count, value.parts)), 1)
    return max(value.length * _scalar_count(value.hull), 1) if isinstance(value, Row) else 1


def _is_uniform(value: Value) -> bool:
    if isinstance(value, Row):
        return value.item is not None and _is_uniform(value.item)
    return isinstance(value, Scalar) or all(map(_is_uniform, value.parts))


def _leaf(value: Value, steps: list[int | None]) -> Scalar:
    """None stands for any index."""
    for step in steps:
        if isinstance(value, Parts):
            value = value.parts[step or 0]
        else:
            row = values.row(value)
            value = row.hull if step is None or not 0 <= step < row.length else row.hull_of(step, step + 1)
    return values.scalar(value)
