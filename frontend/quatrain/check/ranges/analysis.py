"""What a round of analysis knows so far, and the steps by which the rule for each construct adds to that."""

from __future__ import annotations

import itertools
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from typing import Any

from quatrain.check.ranges import messages, values
from quatrain.check.ranges.facts import Failure, Kind, Obligation, Record
from quatrain.check.ranges.state import Frame, State, Unreachable
from quatrain.check.ranges.syntax_cache import SyntaxCache
from quatrain.check.ranges.values import LOOPS, Parts, Row, Scalar, Term, V, Value, join
from quatrain.diagnostics import CallSite, Diagnostic
from quatrain.limits import Limits
from quatrain.typed import tree
from quatrain.types import Type


@dataclass(frozen=True, slots=True)
class Effort:
    unrolled: int = 0
    """The loops to take one iteration at a time, as bits."""
    iterations: int = 0
    """How many iterations those may take in all."""
    with_terms: bool = False


class Abandoned(Exception):
    """The rest of the round could show nothing more, or a limit has certainly been passed."""

    def __init__(self, diagnostic: Diagnostic | None = None) -> None:
        self.diagnostic = diagnostic


@dataclass(slots=True, eq=False)
class Analysis(ABC):
    limits: Limits
    prime: int
    cache: SyntaxCache
    effort: Effort
    unproved: set[Obligation] | None
    """What earlier rounds left, or None for everything. The rest is taken as proved."""
    state: State = field(init=False)
    frame: Frame = field(init=False)
    log: list[Record] = field(default_factory=list)
    hopeless: dict[Obligation, Failure] = field(default_factory=dict)
    """Failures that no summarised loop is to blame for."""
    iterations: int = 0
    """Taken one at a time so far."""
    passes: int = 0
    """Over the body of any loop so far, whether for one iteration or for a summary."""
    unrolled_trips: int = 1
    """The product of the trips of the enclosing loops that are taken one iteration at a time."""
    nest: list[tuple[int, int]] = field(default_factory=list)
    """Each enclosing loop's bit, and about how many iterations it takes in all."""
    nest_sizes: dict[int, int] = field(default_factory=dict)
    """For each loop's bit, about how many iterations it, or the busiest loop inside it, takes in all."""
    always_unrolled: set[tree.Expression] = field(default_factory=set)
    short_summaries: int = 0
    """The enclosing loops, as bits, that are being summarised and could as well be taken one iteration at a time."""
    selectors: dict[tree.Expression, tuple[Any, ...]] = field(default_factory=dict)
    """Of the latest read of each place."""
    operands: dict[tree.Expression, list[Any]] = field(default_factory=dict)
    """Of the latest evaluation of each operation."""
    _serials: itertools.count[int] = field(default_factory=itertools.count)
    _calls: list[tuple[CallSite, Frame]] = field(default_factory=list)

    @abstractmethod
    def evaluate(self, node: tree.Expression) -> Value:
        """Runs the node in the current state, and logs its value."""

    @abstractmethod
    def bind(self, pattern: tree.Pattern, value: Value) -> None: ...

    @abstractmethod
    def for_trial(self) -> Analysis:
        """A copy with nothing to prove, so that a number is cut down to the limit and no failure is logged."""

    def number(self, node: tree.Expression) -> Scalar:
        value = self.evaluate(node)
        assert type(value) is Scalar
        return value

    # Terms

    def tag(self, value: V, operation: str, *operands: Value | Term | None, detail: object = None) -> V:
        """The value, marked as computed by that operation if this round records terms."""
        if not self.effort.with_terms:
            return value
        value = values.twin(value)
        value.term = Term(next(self._serials), operation, self._terms(operands), value, self.state.path, detail)
        return value

    def free(self, value: V, name: tuple[str, Type] | None = None) -> V:
        value = self.tag(value, "free")
        if value.term:
            value.term.name = name
        return value

    def condition(self, operation: str, *operands: Value | Term | None) -> Term | None:
        return Term(next(self._serials), operation, self._terms(operands)) if self.effort.with_terms else None

    def _terms(self, operands: tuple[Value | Term | None, ...]) -> tuple[Term, ...]:
        terms = []
        for operand in operands:
            if isinstance(operand, Scalar | Parts | Row):
                operand = operand.term or Term(next(self._serials), "known", (), operand)
            assert operand
            terms.append(operand)
        return tuple(terms)

    def assume(self, condition: Value | Term | None) -> None:
        self.state.path = self.condition("and", self.state.path, condition)

    def assume_unknown(self) -> None:
        """Stands for conditions that hold and that the terms leave out. Past it no model is a counterexample."""
        self.assume(self.tag(Scalar(0, 1), "known"))

    # States

    def choose(self, path: Term | None, first: Value, second: Value) -> Value:
        """`first` if the run came by `path`, and `second` if not."""
        value = join(first, second)
        if not path:
            return value
        value = values.twin(value)
        if first.term and first.term is second.term:
            value.term = first.term
        else:
            operands = self._terms((path, first, second))
            value.term = Term(next(self._serials), "if", operands, value)
        return value

    def merge(self, a: State | None, b: State | None) -> State | None:
        """Reuses `a`."""
        if a is None or b is None:
            return a or b
        others = b.variables
        a.variables = {
            name: value if value is others[name] else self.choose(a.path, value, others[name])
            for name, value in a.variables.items()
            if name in others
        }
        if a.places:
            a.places = {key: known.joined(b.places[key]) for key, known in a.places.items() if key in b.places}
        if a.changes:
            a.changes = {name: join(change, b.changes[name]) for name, change in a.changes.items()}
        a.path = self.condition("or", a.path, b.path)
        return a

    def resume(self, state: State | None) -> None:
        if state is None:
            raise Unreachable
        self.state = state

    # Failures

    def fail(
        self,
        node: tree.Expression,
        kind: Kind,
        found: Scalar,
        holds: Term | None = None,
        wanted: Type | None = None,
        subject: str = "",
    ) -> None:
        """Logs an obligation that the ranges do not prove. The caller goes on as if it held."""
        if self.unproved is None or (node, kind) in self.unproved or kind == "growth":
            blame = (found.sources | self.frame.control_since(0)) & LOOPS
            goal = holds and self.condition("and", self.state.path, self.condition("not", holds))
            failure = Failure(node, kind, found, blame, wanted, subject, goal)
            self.log.append((None, failure))
            if not blame and not goal and not any(frame.control_since(0) & LOOPS for _, frame in self._calls):
                self._give_up_on(replace(failure, calls=self.call_chain()))
        elif holds:
            self.assume(holds)

    def refuse_growth(self, loop: tree.Expression, variable: tree.Variable) -> None:
        failure = Failure(loop, "growth", Scalar(0, 0), 0, subject=variable.name, calls=self.call_chain())
        raise Abandoned(messages.explain(failure, self.limits))

    def _give_up_on(self, failure: Failure) -> None:
        self.hopeless.setdefault((failure.node, failure.kind), failure)
        if failure.kind == "size":
            raise Abandoned(messages.explain(failure, self.limits))
        if self.unproved is not None and len(self.hopeless) == len(self.unproved):
            raise Abandoned

    def call_chain(self) -> tuple[CallSite, ...]:
        return tuple(site for site, _ in reversed(self._calls))
