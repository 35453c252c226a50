"""Follows each `dp::Coins` of an entry through every trip and call, to prove that no run uses one twice.

It is one more round over ranges. Only `std::dp` can look inside coins, so here their first bytes hold a serial number,
and the ranges of any copy say which of the entry's coins it may be.
"""

from __future__ import annotations

import functools
import itertools
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from quatrain import types
from quatrain.check.ranges import values
from quatrain.check.ranges.analysis import Abandoned, Effort
from quatrain.check.ranges.facts import summarise
from quatrain.check.ranges.round import Round
from quatrain.check.ranges.state import Frame, State, Unreachable
from quatrain.check.ranges.syntax_cache import SyntaxCache
from quatrain.check.ranges.values import UNIT, Parts, Row, Scalar, Value
from quatrain.diagnostics import CallSite, Diagnostic, Fix, Label
from quatrain.limits import Limits
from quatrain.syntax.source import Span
from quatrain.typed import shapes, tree, walk

_SERIAL_BYTES = 4
_UNSPENT, _SPENT = Scalar(0, 0), Scalar(1, 1)
_ADVICE = "give each release its own: take `coins: [dp::Coins; K] from random`, and index it by constants or counters"


def is_coins(type_: types.Type) -> bool:
    return isinstance(type_, types.Struct) and type_.name == "std::dp::Coins"


def holds_coins(type_: types.Type) -> bool:
    if isinstance(type_, types.Array):
        return holds_coins(type_.element)
    return is_coins(type_) or True in [holds_coins(part) for part in shapes.parts_of(type_)]


def is_release(node: tree.Expression) -> bool:
    return (
        isinstance(node, tree.Call)
        and node.function.library == "dp"
        and any(is_coins(parameter.shape) for parameter in node.function.parameters)
    )


def _numbered(type_: types.Type, sources: int, serials: Iterator[int]) -> Value:
    if is_coins(type_):
        digits = next(serials).to_bytes(_SERIAL_BYTES)
        rest = shapes.length_of(shapes.parts_of(type_)[0]) - _SERIAL_BYTES
        return Parts((Row.of_runs([*[(1, Scalar(each, each)) for each in digits], (rest, _UNSPENT)], UNIT),))
    if not holds_coins(type_):
        return values.of_type(type_, sources)
    if isinstance(type_, types.Array):
        elements = [(1, _numbered(type_.element, sources, serials)) for _ in range(type_.length)]
        return Row.of_runs(elements, values.zero(type_.element))
    return Parts(tuple([_numbered(part, sources, serials) for part in shapes.parts_of(type_)]))


def _serials_of(coins: Value) -> range:
    digits = [values.scalar(values.row(values.parts(coins)[0]).hull_of(k, k + 1)) for k in range(_SERIAL_BYTES)]
    return range(int.from_bytes([each.lo for each in digits]), int.from_bytes([each.hi for each in digits]) + 1)


@dataclass(slots=True, eq=False)
class _Ledger(Round):
    spent: tree.Variable = field(kw_only=True)
    """Stands for an array that says which coins may have been used. Each function that can release has it."""
    may_release: Callable[[tree.Call], bool] = field(kw_only=True)
    releases: Counter[tree.Call] = field(default_factory=Counter)
    _uses: list[tuple[range, Span]] = field(default_factory=list)
    _at_returns: list[Value] = field(default_factory=list)

    def evaluate(self, node: tree.Expression) -> Value:
        if isinstance(node, tree.Call) and self.frame.function.library != "dp" and self.may_release(node):
            arguments = [self.evaluate(argument) for argument in node.arguments]
            self._calls.append((CallSite(node.function.name, node.span), self.frame))
            try:
                return self._release(node, arguments) if is_release(node) else self.enter(node.function, arguments)
            finally:
                self._calls.pop()
        return Round.evaluate(self, node)

    def enter(self, function: tree.Function, arguments: list[Value]) -> Value:
        """Runs a call afresh, from what has been spent so far."""
        caller = state, _, _ = self.state, self.frame, self._at_returns
        self.state = State({self.spent: state.variables[self.spent]}, {}, {}, None)
        self.frame, self._at_returns = Frame(function), []
        frame, at_returns = self.frame, self._at_returns
        try:
            for parameter, argument in zip(function.parameters, arguments, strict=True):
                self.bind(parameter, argument)
            self._return(self.evaluate(function.body))
        except Unreachable:
            pass
        finally:
            self.state, self.frame, self._at_returns = caller
        if not frame.returned:
            raise Unreachable
        state.variables[self.spent] = at_returns[0]
        for spent in at_returns[1:]:
            state.variables[self.spent] = values.join(state.variables[self.spent], spent)
        return frame.returned[0]

    def _return(self, value: Value) -> None:
        if self.spent in self.state.variables:
            self._at_returns.append(self.state.variables[self.spent])
        Round._return(self, value)

    def _release(self, node: tree.Call, arguments: list[Value]) -> Value:
        (position,) = [k for k, parameter in enumerate(node.function.parameters) if parameter.name == "coins"]
        serials, span = _serials_of(arguments[position]), node.arguments[position].span
        spent, calls = values.row(self.state.variables[self.spent]), self.call_chain()[1:]
        if any(frame.summary_depth for _, frame in self._calls):
            message = "this loop is too long to prove that each trip has its own coins"
            raise Abandoned(Diagnostic("E0502", message, span, calls=calls, fix=Fix(_ADVICE)))
        if values.scalar(spent.hull_of(serials.start, serials.stop)).hi:
            first = next(at for used, at in self._uses[::-1] if used.start < serials.stop and serials.start < used.stop)
            label, labels = ("on an earlier trip or call", ()) if first == span else ("", (Label(first, "used here"),))
            message = "these coins may have been used already, and the same noise twice hides nothing"
            raise Abandoned(Diagnostic("E0502", message, span, label, labels, calls=calls, fix=Fix(_ADVICE)))
        self.state.variables[self.spent] = spent.changed(serials.start, serials.stop, lambda _: _SPENT)
        self._uses.append((serials, span))
        self.releases[node] += 1
        arguments[position] = values.of_type(node.arguments[position].shape, values.INPUTS)
        key = node.function, *[self._keys.of(argument) for argument in arguments]
        if key not in self._outcomes:
            self._outcomes[key] = self._specialise(node.function, arguments, inlined=False)
        if (result := self._outcomes[key].result) is None:
            raise Unreachable
        return result


def releases_of(
    function: tree.Function, reached: list[tree.Function], limits: Limits, prime: int
) -> Counter[tree.Call] | Diagnostic:
    """How often each call of `std::dp` may run, or else why that is not proved safe.

    `reached` has the entry and all that it calls outside `std::dp`.
    """

    @functools.cache
    def holds_release(node: tree.Expression) -> bool:
        return True in [may_release(each) for each in walk.descendants(node) if isinstance(each, tree.Call)]

    def may_release(call: tree.Call) -> bool:
        return is_release(call) or holds_release(call.function.body)

    if not holds_release(function.body):
        return Counter()
    spent = tree.Variable("_", function.span, shapes.UNIT, shapes.UNIT, mutable=True)
    ledger = _Ledger(limits, prime, SyntaxCache(), Effort(), set(), spent=spent, may_release=may_release)
    for node in [node for each in reached for node in walk.descendants(each.body)]:
        if isinstance(node, tree.For | tree.While):
            moved = [node.shape, *[variable.shape for variable in walk.effects(node).writes]]
            if holds_release(node) or any(map(holds_coins, moved)):
                ledger.always_unrolled.add(node)
    serials = itertools.count()
    arguments = [_numbered(parameter.type, values.INPUTS, serials) for parameter in function.parameters]
    ledger.state, ledger.frame = State({spent: Row(next(serials), _UNSPENT)}, {}, {}, None), Frame(function)
    unproved = Diagnostic("E0502", "this entry is too involved to prove that no coins are used twice", function.span)
    try:
        ledger.enter(function, arguments)
    except Unreachable:
        pass
    except Abandoned as abandoned:
        return abandoned.diagnostic or unproved
    return unproved if summarise(ledger.log).failures else ledger.releases
