"""What the source means for all inputs at once. Like the interpreter, it shares nothing with the checker's ranges or
with lowering."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from quatrain.typed import tree, walk
from quatrain.validator import values
from quatrain.validator.terms import Number, Pool, Undecided, between, bounds, equal, less
from quatrain.validator.values import Value, either, numerator

_Variables = dict[tree.Variable, Value]


class _Path(NamedTuple):
    """One way to get to a place in a function."""

    is_taken: Number
    variables: _Variables
    value: Value


class _Left(Exception):
    """No run gets past this point."""


def _merged(truth: Number, then: _Path, otherwise: _Path) -> _Path:
    shared = [name for name in then.variables if name in otherwise.variables]
    variables = {name: either(truth, then.variables[name], otherwise.variables[name]) for name in shared}
    return _Path(then.is_taken | otherwise.is_taken, variables, either(truth, then.value, otherwise.value))


class Meaning:
    def __init__(self, pool: Pool, prime: int) -> None:
        self.fails: Number = 0
        self._pool = pool
        self._prime = prime
        self._is_called: Number = 1
        self._is_reached: Number = 1
        """Within the call."""
        self._variables: _Variables = {}
        self._exits: dict[str, list[_Path]] = {}
        self._of_node: dict[type, Callable[[Any], Value]] = {
            tree.Constant: self._constant,
            tree.Read: lambda node: self._variables[node.variable],
            tree.Index: self._access,
            tree.Slice: self._access,
            tree.Part: lambda node: self._value(node.base)[node.position],
            tree.Apply: self._apply,
            tree.Logical: self._logical,
            tree.Promise: lambda node: self._value(node.value),
            tree.Record: self._record,
            tree.Elements: lambda node: [self._value(element) for element in node.elements],
            tree.Repeat: self._repeat,
            tree.Call: lambda node: self.call(node.function, [self._value(each) for each in node.arguments]),
            tree.Block: lambda node: [self._value(each) for each in (*node.statements, node.value)][-1],
            tree.If: lambda node: self._branch(self._value(node.condition), node.then, node.otherwise),
            tree.Let: lambda node: self._bind(node.pattern, self._value(node.value)),
            tree.Assign: lambda node: self._assign(node.targets, self._value(node.value)),
            tree.For: self._for,
            tree.While: self._while,
            tree.Exit: self._exit,
            tree.Assert: lambda node: self._require(self._value(node.condition)),
        }
        self._constants: dict[tree.Constant, Value] = {}

    def call(self, function: tree.Function, arguments: Sequence[Value]) -> Value:
        outer = self._is_called, self._is_reached, self._variables, self._exits
        self._is_called, self._is_reached = self._is_called & self._is_reached, 1
        self._variables, self._exits = dict(zip(function.parameters, arguments, strict=True)), {"return": []}
        try:
            ends = [*self._follow(function.body), *reversed(self._exits["return"])]
            return self._join([end._replace(variables={}) for end in ends])
        finally:
            self._is_called, self._is_reached, self._variables, self._exits = outer

    def _value(self, node: tree.Expression) -> Value:
        return self._of_node[type(node)](node)

    def _here(self, value: Value, truth: Number = 1) -> _Path:
        return _Path(self._is_reached & truth, dict(self._variables), value)

    def _follow(self, node: tree.Expression) -> list[_Path]:
        """The path to the node's end, if it has one."""
        try:
            value = self._value(node)
        except _Left:
            return []
        return [_Path(self._is_reached, self._variables, value)]

    def _join(self, paths: Sequence[_Path]) -> Value:
        if not paths:
            raise _Left
        joined = paths[0]
        for path in paths[1:]:
            joined = _merged(path.is_taken, path, joined)
        self._is_reached, self._variables, value = joined
        return value

    def _require(self, truth: Number) -> Value:
        self.fails |= self._is_called & self._is_reached & (truth ^ 1)
        return []

    def _branch(self, truth: Number, then: tree.Expression, otherwise: tree.Expression) -> Value:
        if isinstance(truth, int):
            return self._value(then if truth else otherwise)
        before, starts, ends = self._is_reached, [self._here(None, truth), self._here(None, truth ^ 1)], []
        for start, arm in zip(starts, (then, otherwise), strict=True):
            self._join([start])
            ends += self._follow(arm)
        if len(ends) < 2:
            return self._join(ends)
        joined = _merged(truth, *ends)
        has_exits = [end.is_taken for end in ends] != [start.is_taken for start in starts]
        return self._join([joined if has_exits else joined._replace(is_taken=before)])

    def _logical(self, node: tree.Logical) -> Value:
        decided = tree.Constant(node.span, node.shape, node.decisive)
        return self._branch(self._value(node.left) ^ int(node.decisive), node.right, decided)

    def _constant(self, node: tree.Constant) -> Value:
        if node not in self._constants:
            self._constants[node] = values.from_exact(node.value)
        return self._constants[node]

    def _record(self, node: tree.Record) -> Value:
        parts = dict(zip(node.positions, [self._value(part) for part in node.parts], strict=True))
        return [parts[position] for position in range(len(parts))]

    def _repeat(self, node: tree.Repeat) -> Value:
        self._pool.spend(node.count)
        return [self._value(node.element)] * node.count

    def _apply(self, node: tree.Apply) -> Value:
        operands = [self._value(operand) for operand in node.operands]
        if node.operation in values.OF_FIELD:
            return values.OF_FIELD[node.operation](self._prime, *operands)
        if not node.type:
            return values.PLAIN[node.operation](*operands)
        if node.operation == "checked":
            self._require(between(numerator(operands[0], node.type.denominator), node.type.lo, node.type.hi))
        return values.OF_TYPE[node.operation](node.type, *operands)

    def _places(self, node: tree.Index | tree.Slice, array: Value, start: Number) -> dict[int, int | slice]:
        """For each start that is in bounds, its key. The checker has proved that no run needs another."""
        length = node.length if isinstance(node, tree.Slice) else None
        lo, hi = bounds(start)
        starts = range(max(lo, 0), min(hi, len(array) - (1 if length is None else length)) + 1)
        if not starts or (length or 0) < 0:
            self._require(0)
            raise _Left
        self._pool.spend(len(starts))
        return {at: at if length is None else slice(at, at + length) for at in starts}

    def _access(self, node: tree.Index | tree.Slice) -> Value:
        array = self._value(node.base)
        start = numerator(self._value(node.index if isinstance(node, tree.Index) else node.start))

        def among(places: Sequence[tuple[int, int | slice]]) -> Value:
            if len(places) == 1:
                return array[places[0][1]]
            half = len(places) // 2
            return either(less(start, places[half][0]), among(places[:half]), among(places[half:]))

        return among(list(self._places(node, array, start).items()))

    def _bind(self, pattern: tree.Pattern, value: Value) -> Value:
        if isinstance(pattern, tuple):
            for part, each in zip(pattern, value, strict=True):
                self._bind(part, each)
        elif pattern:
            self._variables[pattern] = value
        return []

    def _assign(self, targets: tree.Targets, value: Value) -> Value:
        if isinstance(targets, tuple):
            for part, each in zip(targets, value, strict=True):
                self._assign(part, each)
        elif targets and (variable := walk.root(targets)):
            steps = walk.path(targets)[1]
            starts = [
                step.position if isinstance(step, tree.Part) else numerator(self._value(walk.children(step)[1]))
                for step in steps
            ]
            self._variables[variable] = self._replaced(self._variables[variable], steps, starts, value)
        return []

    def _replaced(
        self, whole: Value, steps: Sequence[tree.Index | tree.Slice | tree.Part], starts: Sequence[Number], part: Value
    ) -> Value:
        if not steps:
            return part
        step, start, result = steps[0], starts[0], list(whole)
        self._pool.spend(len(whole) // 256)
        places = {step.position: step.position} if isinstance(step, tree.Part) else self._places(step, whole, start)
        for at, key in places.items():
            result[key] = either(equal(start, at), self._replaced(whole[key], steps[1:], starts[1:], part), result[key])
        return result

    def _static(self, node: tree.Expression) -> int:
        number = numerator(self._value(node))
        if not isinstance(number, int):
            raise Undecided(f"the loop at {node.span} has no fixed number of trips")
        return number

    def _trip(self, body: tree.Expression, breaks: list[_Path]) -> None:
        outer = self._exits
        self._exits = outer | {"break": breaks, "continue": []}
        try:
            self._join([end._replace(value=[]) for end in self._follow(body) + self._exits["continue"]])
        finally:
            self._exits = outer

    def _for(self, node: tree.For) -> Value:
        over = node.over
        items: Iterable[Value]
        if isinstance(over, tree.Counting):
            items = range(self._static(over.start), self._static(over.end) + over.inclusive)
        else:
            items = self._value(over)
        collected: list[Value] = []
        ends: list[_Path] = []
        try:
            for item in items:
                self._pool.spend()
                self._bind(node.pattern, item)
                if node.collects:
                    collected.append(self._value(node.body))
                else:
                    self._trip(node.body, ends)
            ends.append(self._here(collected))
        except _Left:
            pass
        return self._join(ends[::-1])

    def _while(self, node: tree.While) -> Value:
        trips_left = self._static(node.limit)
        ends: list[_Path] = []
        try:
            while (truth := self._value(node.condition)) != 0 and trips_left > 0:
                self._pool.spend()
                ends += [] if truth == 1 else [self._here([], truth ^ 1)]
                self._is_reached &= truth
                self._trip(node.body, ends)
                trips_left -= 1
            ends.append(self._here(self._require(truth ^ 1)))
        except _Left:
            pass
        return self._join(ends[::-1])

    def _exit(self, node: tree.Exit) -> Value:
        value = self._value(node.value)
        self._exits[node.kind].append(self._here(value))
        raise _Left
