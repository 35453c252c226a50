"""Asks Z3 whether a condition over terms can hold. Importing this module loads Z3.

Integers are tried first. They leave bitwise operations unknown, so a goal that has some, or has products, is tried
again over bit-vectors wide enough for every range in it.
"""

from __future__ import annotations

import functools
import itertools
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import z3

from quatrain import types
from quatrain.check.ranges import values
from quatrain.check.ranges.intervals import magnitude_bits
from quatrain.check.ranges.messages import show_number
from quatrain.check.ranges.terms import Route, Term
from quatrain.check.ranges.values import Parts, Scalar, Value
from quatrain.typed import shapes

_RESOURCE_LIMIT = 2_000_000
_MOST_TERMS = 10_000
# Z3's resource limit counts steps, and with many or wide products its steps grow slow. Others stand for their ranges.
_MOST_PRODUCTS = 32
_WIDEST_PRODUCT = 260
_WIDEST_VECTOR = 300
_LONGEST_EXPANDED = 256
_MOST_SHOWN = 8

Formula: TypeAlias = Any
Path: TypeAlias = tuple[Any, ...]
"""From a value to one of its scalars: each step is a part's position, or a `Formula` for an index."""
Scaled: TypeAlias = tuple[Formula, int]
"""A numerator and its fraction bits."""

_COMPARISONS = {
    "<": lambda a, b: a < b,
    "<=": lambda a, b: a <= b,
    ">": lambda a, b: a > b,
    ">=": lambda a, b: a >= b,
}
_BITWISE = {"&": lambda a, b: a & b, "|": lambda a, b: a | b, "^": lambda a, b: a ^ b}


@dataclass(frozen=True, slots=True)
class Answer:
    impossible: bool
    counterexample: str | None = None


class _TooLarge(Exception):
    pass


def refute(goal: Term, prime: int) -> Answer:
    try:
        integers = _Translation(prime, None)
        answer = integers.solve(goal)
        width = 2 * integers.widest + 4 if integers.has_fractions else integers.widest + 4
        if answer.impossible or answer.counterexample or not integers.wants_vectors or width > _WIDEST_VECTOR:
            return answer
        return _Translation(prime, width).solve(goal)
    except _TooLarge:
        return Answer(impossible=False)


@dataclass(slots=True, eq=False)
class _Instance:
    """The terms from `first_serial` on, as one element of a comprehension has them."""

    first_serial: int
    outer: _Instance | None
    known: dict[Any, Any] = field(default_factory=dict)


class _Translation:
    def __init__(self, prime: int, width: int | None) -> None:
        """With no width, numbers are integers."""
        self._prime, self._width = prime, width
        # A context of its own keeps each answer independent of earlier queries and of other threads.
        self._context = z3.Context()
        self._sort = z3.BitVecSort(width, self._context) if width else z3.IntSort(self._context)
        self._solver = z3.SolverFor("QF_AUFBV", ctx=self._context) if width else z3.SimpleSolver(ctx=self._context)
        if not width:
            # The procedure for real algebra can run for hours between two looks at the resource limit.
            self._solver.set("arith.nl.nra", False)
        self._solver.set("rlimit", _RESOURCE_LIMIT)
        self._instance = _Instance(-1, None)
        self._count = self._products = 0
        self._unknowns = itertools.count()
        self._named: list[tuple[Term, Path, Scaled]] = []
        self._is_exact = True
        self.wants_vectors = self.has_fractions = False
        self.widest = 16

    def solve(self, goal: Term) -> Answer:
        self._solver.add(self._truth(goal))
        outcome = self._solver.check()
        if outcome == z3.sat and self._is_exact:
            return Answer(impossible=False, counterexample=self._describe(self._solver.model()))
        return Answer(impossible=bool(outcome == z3.unsat))

    def _describe(self, model: Formula) -> str | None:
        def value(formula: Formula) -> int:
            found = model.eval(formula, model_completion=True)
            return int(found.as_signed_long() if self._width else found.as_long())

        shown = {}
        for term, path, (formula, bits) in sorted(self._named, key=lambda each: each[0].serial):
            assert term.name
            name, shape = term.name
            for step in path:
                if isinstance(shape, types.Array):
                    name, shape = f"{name}[{value(step)}]" if 0 <= value(step) < shape.length else "", shape.element
                else:
                    name += f".{shape.fields[step][0] if isinstance(shape, types.Struct) else step}"
                    shape = shapes.parts_of(shape)[step]
            number = value(formula)
            if name[:1].isidentifier():
                shown[name] = str(bool(number)).lower() if shape == shapes.BOOL else show_number(number, bits)
        listed = [f"{name} = {text}" for name, text in shown.items()]
        return ", ".join(listed[:_MOST_SHOWN] + ["…"] * (len(listed) > _MOST_SHOWN)) or None

    def _constant(self, number: int) -> Formula:
        self.widest = max(self.widest, number.bit_length())
        if number.bit_length() > 8192:
            # Python refuses to write such a number in decimal, which is how Z3 takes it.
            return self._constant(number >> 8000) * self._constant(1 << 8000) + self._constant(number % (1 << 8000))
        return z3.BitVecVal(number, self._width, self._context) if self._width else z3.IntVal(number, self._context)

    def _memory(self, term: Term) -> dict[Any, Any]:
        self._count += 1
        if self._count > _MOST_TERMS:
            raise _TooLarge
        instance = self._instance
        while instance.outer and term.serial < instance.first_serial:
            instance = instance.outer
        return instance.known

    def _truth(self, term: Term) -> Formula:
        memory = self._memory(term)
        if term not in memory:
            if term.operation in ("and", "or"):
                operands = [self._truth(operand) for operand in term.operands]
                memory[term] = (z3.And if term.operation == "and" else z3.Or)(operands, self._context)
            elif term.operation == "not":
                memory[term] = z3.Not(self._truth(term.operands[0]))
            else:
                memory[term] = self._scalar(term)[0] != 0
        return memory[term]

    def _number(self, condition: Formula) -> Scaled:
        return z3.If(condition, self._constant(1), self._constant(0)), 0

    def _scalar(self, term: Term, path: Path = ()) -> Scaled:
        memory, key = (
            self._memory(term),
            (term, *[step if isinstance(step, int) else (step.get_id(),) for step in path]),
        )
        if key not in memory:
            known = term.value if isinstance(term.value, Scalar) else None
            if known and known.lo == known.hi:
                result = self._constant(known.lo), known.bits
            else:
                modelled = self._structure(term, path) or (None if path else self._arithmetic(term))
                result = modelled or self._unknown(term, path, memory)
            if known:
                self.widest = max(self.widest, magnitude_bits(known), known.bits)
                self.has_fractions |= known.bits > 0
                result = self._rescaled(result, known.bits), known.bits
                if term.guard and term.operation in ("select", "same"):
                    self._solver.add(z3.Implies(self._truth(term.guard), self._within(result[0], known)))
            if term.name:
                self._named.append((term, path, result))
            # The path is kept so that Z3 does not give its ids to other formulas.
            memory[key] = result, path
        scaled: Scaled = memory[key][0]
        return scaled

    def _within(self, formula: Formula, known: Scalar) -> Formula:
        bounds = [formula >= self._constant(known.lo), formula <= self._constant(known.hi)]
        return z3.And([*bounds, formula != 0] if known.nonzero else bounds)

    def _unknown(self, term: Term, path: Path, memory: dict[Any, Any]) -> Scaled:
        """Any value in the term's range; the same one for equal indices."""
        assert term.value
        hull = _leaf(term.value, [step if isinstance(step, int) else None for step in path])
        known = _leaf(term.value, [step if isinstance(step, int) else _literal(step) for step in path])
        known = values.refined(known, hull.bits)
        self.has_fractions |= hull.bits > 0
        if known.lo == known.hi:
            return self._constant(known.lo), known.bits
        self._is_exact &= term.operation == "free"
        indices = [step for step in path if not isinstance(step, int)]
        key = "function", term, *[step if isinstance(step, int) else None for step in path]
        if key not in memory:
            memory[key] = z3.Function(f"v{next(self._unknowns)}", *[self._sort] * (len(indices) + 1))
        formula = memory[key](*indices)
        self._solver.add(self._within(formula, known))
        if len(path) == 1 and indices and _literal(indices[0]) is None:
            self._describe_runs(values.row(term.value), indices[0], formula, hull.bits)
        return formula, hull.bits

    def _describe_runs(self, row: values.Row, index: Formula, element: Formula, bits: int) -> None:
        if row.item is None and row.length > _LONGEST_EXPANDED:
            self._is_exact = False
        elif row.item is None:
            start = 0
            for count, item in row.runs():
                inside = z3.And(index >= start, index < start + count)
                self._solver.add(z3.Implies(inside, self._within(element, values.refined(values.scalar(item), bits))))
                start += count

    def _rescaled(self, number: Scaled, bits: int) -> Formula:
        formula, own = number
        if bits >= own:
            return formula * self._constant(1 << bits - own) if bits > own else formula
        return formula >> own - bits if self._width else formula / self._constant(1 << own - bits)

    def _aligned(self, a: Scaled, b: Scaled) -> tuple[Formula, Formula, int]:
        bits = max(a[1], b[1])
        return self._rescaled(a, bits), self._rescaled(b, bits), bits

    def _either(self, condition: Formula, a: Scaled, b: Scaled) -> Scaled:
        first, second, bits = self._aligned(a, b)
        return z3.If(condition, first, second), bits

    # Arrays, tuples and structs

    def _structure(self, term: Term, path: Path) -> Scaled | None:
        operands = term.operands
        match term.operation:
            case "same" | "int" | "checked":
                is_condition = operands[0].operation in ("and", "or", "not")
                return self._number(self._truth(operands[0])) if is_condition else self._scalar(operands[0], path)
            case "if":
                return self._either(
                    self._truth(operands[0]), self._scalar(operands[1], path), self._scalar(operands[2], path)
                )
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
                return self._listed(operands, path)
            case "each":
                return self._element(term, path)
            case "reverse":
                return self._scalar(operands[0], (z3.simplify(_length(term) - 1 - path[0]), *path[1:]))
        return None

    def _steps(self, route: Route, indices: tuple[Term, ...]) -> list[int | Formula]:
        formulas = iter([z3.simplify(self._rescaled(self._scalar(index), 0)) for index in indices])
        return [step if isinstance(step, int) else next(formulas) for step in route]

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
        hit = z3.simplify(z3.And(hits, self._context))
        if z3.is_true(hit) or z3.is_false(hit):
            return self._scalar(new, rest) if z3.is_true(hit) else self._scalar(old, path)
        return self._either(hit, self._scalar(new, rest), self._scalar(old, path))

    def _listed(self, elements: tuple[Term, ...], path: Path) -> Scaled:
        position = _literal(path[0])
        if position is not None and 0 <= position < len(elements):
            return self._scalar(elements[position], path[1:])
        result = self._scalar(elements[0], path[1:])
        for position in range(1, len(elements)):
            result = self._either(path[0] == position, self._scalar(elements[position], path[1:]), result)
        return result

    def _element(self, term: Term, path: Path) -> Scaled:
        element, position, end = term.operands
        assert term.guard
        reached, memory, outer = self._truth(term.guard), self._memory(term), self._instance
        key = "instance", term, path[0].get_id()
        if key not in memory:
            owner = outer
            while owner.outer and owner.known is not memory:
                owner = owner.outer
            memory[key] = _Instance(term.detail, owner, {(position,): ((path[0], 0), path)})
        self._instance = memory[key]
        self._solver.add(z3.Implies(z3.And(reached, path[0] >= 0, path[0] < _length(term)), self._truth(end)))
        result = self._scalar(element, path[1:])
        self._instance = outer
        return result

    # Numbers

    def _arithmetic(self, term: Term) -> Scaled | None:
        operation = term.operation
        if operation in ("sum", "least", "greatest", "any", "all"):
            return self._reduction(operation, term.operands[0])
        if not term.operands or not all(isinstance(each.value, Scalar) for each in term.operands):
            return None
        operands = [self._scalar(operand) for operand in term.operands]
        if len(operands) == 1:
            return self._unary(term, operands[0])
        if _is_nonlinear(term):
            self.wants_vectors, self._products = True, self._products + 1
            widest = max(magnitude_bits(known) for known in _ranges(term, *term.operands))
            if self._products > _MOST_PRODUCTS or widest > _WIDEST_PRODUCT:
                return None
        if operation in ("floor", "round", "div"):
            return self._rounded(term, operands)
        return self._binary(operation, operands[0], operands[1])

    def _reduction(self, operation: str, array: Term) -> Scaled | None:
        if not array.value or not 0 < _length(array) <= _LONGEST_EXPANDED:
            return None
        symbol = {"sum": "+", "least": "min", "all": "min"}.get(operation, "max")
        elements = [self._scalar(array, (self._constant(k),)) for k in range(_length(array))]
        self.widest += len(elements).bit_length()
        return functools.reduce(lambda a, b: self._binary(symbol, a, b) or a, elements)

    def _unary(self, term: Term, a: Scaled) -> Scaled | None:
        type_ = term.detail
        match term.operation:
            case "!":
                return self._number(a[0] == 0)
            case "~":
                return -self._rescaled(a, 0) - 1, 0
            case "abs":
                return z3.If(a[0] < 0, -a[0], a[0]), a[1]
            case "field":
                return self._rescaled(a, 0) % self._constant(self._prime), 0
            case "wrap" | "saturate":
                x, lo, hi = self._rescaled(a, type_.fraction_bits), self._constant(type_.lo), self._constant(type_.hi)
                if term.operation == "wrap":
                    return (x - lo) % self._constant(type_.hi - type_.lo + 1) + lo, type_.fraction_bits
                return z3.If(x < lo, lo, z3.If(x > hi, hi, x)), type_.fraction_bits
            case "popcount" if self._width:
                return sum(a[0] >> k & 1 for k in range(self._width - 1)), 0
        self.wants_vectors |= term.operation == "popcount"
        return None

    def _rounded(self, term: Term, operands: list[Scaled]) -> Scaled:
        assert isinstance(term.value, Scalar)
        bits, number = term.value.bits, operands[0]
        self.has_fractions = True
        if term.operation == "div":
            a, b, _ = self._aligned(number, operands[1])
            self.widest += bits
            return self._quotient(a * self._constant(1 << bits), b), bits
        if term.operation == "round" and number[1] > bits:
            number = number[0] + self._constant(1 << number[1] - bits - 1), number[1]
        return self._rescaled(number, bits), bits

    def _quotient(self, a: Formula, b: Formula) -> Formula:
        return (a - a % b) / b if self._width else z3.If(b > 0, a / b, -a / -b)

    def _binary(self, operation: str, left: Scaled, right: Scaled) -> Scaled | None:
        fixed = _literal(right[0])
        if operation == "*":
            return left[0] * right[0], left[1] + right[1]
        if operation == "**":
            return (
                (functools.reduce(lambda x, y: x * y, [left[0]] * fixed), left[1] * fixed)
                if fixed and fixed <= 8
                else None
            )
        if operation in ("field+", "field-"):
            return (left[0] + right[0] if operation == "field+" else left[0] - right[0]) % self._constant(
                self._prime
            ), 0
        if operation in ("/", "%", "<<", ">>", *_BITWISE):
            result = self._on_integers(operation, self._rescaled(left, 0), self._rescaled(right, 0))
            return None if result is None else (result, 0)
        a, b, bits = self._aligned(left, right)
        match operation:
            case "+" | "-":
                return a + b if operation == "+" else a - b, bits
            case "min" | "max":
                return z3.If(a < b if operation == "min" else a > b, a, b), bits
            case "==" | "!=":
                return self._number(a == b if operation == "==" else a != b)
        return self._number(_COMPARISONS[operation](a, b)) if operation in _COMPARISONS else None

    def _on_integers(self, operation: str, a: Formula, b: Formula) -> Formula | None:
        fixed = _literal(b)
        if operation in ("/", "%"):
            quotient = self._quotient(a, b)
            return quotient if operation == "/" else a % b if self._width else z3.If(b > 0, a % b, -(-a % -b))
        if self._width:
            return _BITWISE[operation](a, b) if operation in _BITWISE else a << b if operation == "<<" else a >> b
        if operation == "&" and fixed is not None and fixed >= 0 and (fixed + 1).bit_count() == 1:
            return a % self._constant(fixed + 1)
        if operation in ("<<", ">>") and fixed is not None and fixed >= 0:
            return a * self._constant(1 << fixed) if operation == "<<" else a / self._constant(1 << fixed)
        self.wants_vectors = True
        return None


def _ranges(*terms: Term) -> list[Scalar]:
    return [term.value for term in terms if isinstance(term.value, Scalar)]


def _is_nonlinear(term: Term) -> bool:
    varies = [known.lo != known.hi for known in _ranges(*term.operands)]
    if term.operation in ("/", "%", "div"):
        return varies[1]
    return term.operation == "**" or (term.operation == "*" and all(varies))


def _literal(formula: Formula) -> int | None:
    if z3.is_int_value(formula):
        return int(formula.as_long())
    return int(formula.as_signed_long()) if z3.is_bv_value(formula) else None


def _length(term: Term) -> int:
    assert term.value
    return values.row(term.value).length


def _leaf(value: Value, steps: list[int | None]) -> Scalar:
    """None stands for any index."""
    for step in steps:
        if isinstance(value, Parts):
            value = value.parts[step or 0]
        else:
            row = values.row(value)
            value = row.hull if step is None or not 0 <= step < row.length else row.hull_of(step, step + 1)
    return values.scalar(value)
