"""One round of analysis: runs an entry over ranges, and logs what it sees."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any

from quatrain.check.fan_out import FanOut
from quatrain.check.ranges import conditions, loops, obligations, operations, places, values
from quatrain.check.ranges.analysis import Abandoned, Analysis
from quatrain.check.ranges.facts import Facts, summarise
from quatrain.check.ranges.state import BlurredTrips, Frame, State, Unknowable, Unreachable
from quatrain.check.ranges.values import LOOPS, UNIT, Parts, Row, Term, Value, tainted
from quatrain.diagnostics import CallSite
from quatrain.typed import shapes, tree, walk

# Z3 sees into calls of functions up to this many nodes, up to this many times.
_LARGEST_INLINED = 400
_MOST_INLINED = 4096


@dataclass(slots=True, eq=False)
class _Outcome:
    facts: Facts
    result: Value | None
    path: Term | None
    unknowable: bool = False


@dataclass(slots=True, eq=False)
class Round(Analysis):
    _outcomes: dict[Hashable, _Outcome] = field(default_factory=dict)
    _specialisations: int = 0
    _inlined: int = 0
    _keys: values.Keys = field(default_factory=values.Keys)
    _constants: dict[Hashable, Value] = field(default_factory=dict)

    def run(self, function: tree.Function, arguments: list[Value]) -> Facts:
        self.state, self.frame = State({}, {}, {}, None), Frame(function)
        return self._specialise(function, arguments, inlined=False).facts

    def evaluate(self, node: tree.Expression) -> Value:
        if type(node) is tree.Constant:
            return self._constants.get(node) or self._constant(node)
        value = _EVALUATORS[type(node)](self, node)
        self.log.append((node, value))
        return value

    def _constant(self, node: tree.Constant) -> Value:
        # Every use of a table shares its list.
        key = id(node.value), node.shape
        if key not in self._constants:
            self._constants[key] = self.free(values.of_constant(node.value, node.shape))
        self._constants[node] = self._constants[key]
        return self._constants[key]

    def bind(self, pattern: tree.Pattern, value: Value) -> None:
        if isinstance(pattern, tuple):
            for position, part in enumerate(pattern):
                self.bind(part, places.select(self, value, (position,)))
        elif pattern:
            if self.state.places:
                places.forget(self.state, pattern, ())
            self.state.variables[pattern] = value
            self.frame.declared[pattern] = self.frame.tick()
            self.log.append((pattern, value))

    def for_trial(self) -> Analysis:
        return replace(self, unproved=set(), log=[], always_unrolled=set(self.always_unrolled), _outcomes={})

    # Calls

    def _call(self, node: tree.Call) -> Value:
        function, site = node.function, CallSite(node.function.name, node.span)
        arguments = [self.evaluate(argument) for argument in node.arguments]
        inlined = (
            self.effort.with_terms and self._inlined < _MOST_INLINED and self.cache.size(function) <= _LARGEST_INLINED
        )
        key = function, *[self._keys.of(argument) for argument in arguments]
        outcome = None if inlined else self._outcomes.get(key)
        if not outcome:
            self._count_specialisation(node)
            before = self._specialisations
            self._inlined += inlined
            self._calls.append((site, self.frame))
            try:
                outcome = self._specialise(function, arguments, inlined)
            finally:
                self._calls.pop()
            root = (self._calls[0][1] if self._calls else self.frame).function
            fan_out = FanOut(self.cache.callees, self.limits.specialisations + 8 * self.iterations)
            if not inlined and fan_out.will_pass_limit(root, function, self._specialisations - before + 1):
                raise self._too_many_specialisations(node)
            if not inlined:
                self._outcomes[key] = outcome
        self.log.append((node, outcome.facts))
        for failures in outcome.facts.failures.values():
            blame = self.frame.control_since(0) & LOOPS
            self.log += [(None, replace(f, blame=f.blame | blame, calls=(*f.calls, site))) for f in failures]
        if outcome.unknowable:
            raise Unknowable
        if outcome.result is None:
            raise Unreachable
        if not inlined:
            if walk.effects(function.body).checks:
                self.assume_unknown()
            return self.tag(outcome.result, "known")
        self.state.path = outcome.path
        return outcome.result

    def _count_specialisation(self, node: tree.Call) -> None:
        """Each iteration that is taken alone may specialise a few functions more."""
        self._specialisations += 1
        if self._specialisations > self.limits.specialisations + 8 * self.iterations:
            raise self._too_many_specialisations(node)
        if len(self._outcomes) > 1 << 14 and self.unrolled_trips > 1:
            self._outcomes.clear()

    def _too_many_specialisations(self, node: tree.Call) -> Abandoned:
        message = "functions are specialised to too many ranges of arguments"
        return Abandoned(self.limits.exceeded("specialisations", message, node.span, self.call_chain()))

    def _specialise(self, function: tree.Function, arguments: list[Value], inlined: bool) -> _Outcome:
        caller = self.state, self.frame, self.log
        self.state = State({}, {}, {}, self.state.path if inlined else self.condition("and"))
        self.frame, self.log, unknowable = Frame(function), [], False
        if self._calls and not inlined:
            self.assume_unknown()
        for parameter, argument in zip(function.parameters, arguments, strict=True):
            self.bind(parameter, argument if inlined else self.free(argument, (parameter.name, parameter.shape)))
        try:
            self._return(self.evaluate(function.body))
        except Unreachable:
            pass
        except Unknowable:
            unknowable = True
        except BlurredTrips:
            self.state, self.frame, self.log = caller
            raise
        result, path = self.frame.returned or (None, None)
        outcome = _Outcome(summarise(self.log), result, path, unknowable)
        self.state, self.frame, self.log = caller
        return outcome

    def _return(self, value: Value) -> None:
        value, path = tainted(value, self.frame.control_since(0)), self.state.path
        self.log.append((self.frame.function.returned, value))
        if self.frame.returned:
            earlier, earlier_path = self.frame.returned
            value, path = self.choose(earlier_path, earlier, value), self.condition("or", earlier_path, path)
        self.frame.returned = value, path

    # Statements and constructors

    def _exit(self, node: tree.Exit) -> Value:
        value = self.evaluate(node.value)
        self.log.append((node, UNIT))
        if node.kind == "return":
            self._return(value)
            self.frame.note_exit(None, "return")
            raise Unreachable
        loop = self.frame.loops[-1]
        self.frame.note_exit(loop, node.kind)
        if node.kind == "break":
            loop.broken = self.merge(loop.broken, self.state)
        else:
            loop.continued = self.merge(loop.continued, self.state)
        raise Unreachable

    def _block(self, node: tree.Block) -> Value:
        run = self.evaluate if self.frame.function.valid else self._run_despite_errors
        for statement in node.statements:
            run(statement)
        return run(node.value) if node.shape == shapes.UNIT else self.evaluate(node.value)

    def _run_despite_errors(self, statement: tree.Expression) -> Value:
        """Skips a statement that cannot be analysed, and forgets every variable that it might have told us about."""
        before = self.state.copy()
        try:
            return self.evaluate(statement)
        except Unknowable:
            if walk.always_exits(statement):
                raise Unreachable from None
        self.state, effects = before, walk.effects(statement)
        is_plain = isinstance(statement, tree.Let) and not effects.writes and not effects.exits
        for variable in () if is_plain else walk.mentioned(statement):
            before.variables.pop(variable, None)
        return UNIT

    def _invalid(self, _: tree.Invalid) -> Value:
        raise Unknowable

    def _let(self, node: tree.Let) -> Value:
        self.bind(node.pattern, self.evaluate(node.value))
        return UNIT

    def _record(self, node: tree.Record) -> Value:
        if not node.parts:
            return UNIT
        placed = dict(zip(node.positions, [self.evaluate(part) for part in node.parts], strict=True))
        parts = [placed[position] for position in range(len(placed))]
        return self.tag(Parts(tuple(parts)), "parts", *parts)

    def _elements(self, node: tree.Elements) -> Value:
        elements = [self.evaluate(element) for element in node.elements]
        if not elements:
            return values.zero(node.shape)
        return self.tag(Row.of_runs([(1, element) for element in elements], UNIT), "elements", *elements)

    def _repeat(self, node: tree.Repeat) -> Value:
        element = self.evaluate(node.element)
        return self.tag(Row(node.count, element), "repeat", element) if node.count else values.zero(node.shape)


_EVALUATORS: dict[type, Callable[[Round, Any], Value]] = {
    tree.Apply: operations.apply,
    tree.Assert: conditions.assertion,
    tree.Assign: places.assign,
    tree.Block: Round._block,
    tree.Call: Round._call,
    tree.Elements: Round._elements,
    tree.Exit: Round._exit,
    tree.For: loops.run,
    tree.If: conditions.choice,
    tree.Index: places.read,
    tree.Invalid: Round._invalid,
    tree.Let: Round._let,
    tree.Logical: conditions.logical,
    tree.Part: places.read,
    tree.Promise: obligations.promise,
    tree.Read: places.read_variable,
    tree.Record: Round._record,
    tree.Repeat: Round._repeat,
    tree.Slice: places.read,
    tree.While: loops.run,
}
