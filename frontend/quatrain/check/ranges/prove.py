"""Proves each entry and test in rounds of rising effort, until nothing is left or nothing more can be tried.

An obligation is proved once any whole round shows it for all its executions. That round may assume the obligations met
on the way there: if each holds whenever all the earlier ones did, none is ever the first to break.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from quatrain.check.program import Program
from quatrain.check.ranges import messages, values
from quatrain.check.ranges.analysis import Abandoned, Effort
from quatrain.check.ranges.facts import Facts, Failure, Obligation
from quatrain.check.ranges.loops import MOST_ITERATIONS
from quatrain.check.ranges.round import Round
from quatrain.check.ranges.syntax_cache import SyntaxCache
from quatrain.check.ranges.values import LOOPS, Term, Value
from quatrain.diagnostics import Diagnostic
from quatrain.signatures import members_of
from quatrain.typed.tree import Function
from quatrain.types import Signature, Slot

if TYPE_CHECKING:
    from quatrain.check.ranges.solver import Answer

_FOR_Z3 = ("range", "index", "slice", "divisor", "shift", "negative")
_FIRST_GOALS, _GOALS_AT_ONCE = 8, 128
_FEW_ITERATIONS = 1 << 11
_FEW_ITERATIONS_FOR_Z3 = 1 << 8


class _Prover:
    def __init__(self, program: Program, cache: SyntaxCache, function: Function, arguments: list[Value]) -> None:
        self._program, self._cache, self._function, self._arguments = program, cache, function, arguments
        self.facts: Facts | None = None
        self._iterations_of_facts = 0
        self._unproved: set[Obligation] | None = None
        self._failures: dict[Obligation, Failure] = {}
        self._counterexamples: dict[Obligation, tuple[Failure, str]] = {}
        self._blamed = 0
        self._nest_sizes: dict[int, int] = {}

    def prove(self) -> list[Diagnostic]:
        try:
            self._climb()
        except Abandoned as abandoned:
            assert abandoned.diagnostic
            return [abandoned.diagnostic]
        errors = []
        growing = {key: failure for key, failure in self._failures.items() if failure.kind == "growth"}
        for (node, kind), failure in (growing or self._failures).items():
            if kind in _FOR_Z3 and ((node, "fraction") in self._failures or (node, "integer") in self._failures):
                continue
            example_failure, example = self._counterexamples.get((node, kind), (failure, None))
            shown = failure if example_failure.calls == failure.calls else example_failure
            errors.append(messages.explain(shown, self._program.limits, example))
        return errors

    def _climb(self) -> None:
        self._round(Effort())
        self._unroll_blamed(_FEW_ITERATIONS)
        self._ask_z3(0, 0)
        if small := self._loops_within(_FEW_ITERATIONS_FOR_Z3):
            self._ask_z3(small, _FEW_ITERATIONS_FOR_Z3)
        self._unroll_blamed(MOST_ITERATIONS, self._loops_within(MOST_ITERATIONS))
        if blamed := self._blamed & self._loops_within(_FEW_ITERATIONS) & ~small:
            self._ask_z3(blamed | small, _FEW_ITERATIONS)
        # A loop can bear on a value that it does not compute, by asserting something of it.
        if self._failures and (rest := self._loops_within(_FEW_ITERATIONS)):
            self._round(Effort(rest, 2 * _FEW_ITERATIONS))

    def _loops_within(self, iterations: int) -> int:
        """Allows half as many again, since the size of a triangular nest is overestimated."""
        return sum(bit for bit, size in self._nest_sizes.items() if size <= iterations * 3 // 2)

    def _unroll_blamed(self, iterations: int, allowed: int = LOOPS) -> None:
        """Following one loop more closely can turn up another that is to blame."""
        tried = 0
        while self._failures and self._blamed & allowed & ~tried:
            tried = self._blamed & allowed
            self._round(Effort(tried, iterations))

    def _ask_z3(self, unrolled: int, iterations: int) -> None:
        if any(kind in _FOR_Z3 and (node, kind) not in self._counterexamples for node, kind in self._failures):
            self._round(Effort(unrolled, iterations, with_terms=True))

    def _round(self, effort: Effort) -> None:
        program = self._program
        analysis = Round(program.limits, program.prime, self._cache, effort, self._unproved)
        try:
            facts = analysis.run(self._function, [values.twin(argument) for argument in self._arguments])
        except Abandoned as abandoned:
            if abandoned.diagnostic and (self._unproved is None or analysis.hopeless):
                raise
            self._failures |= analysis.hopeless
            return
        self._nest_sizes = analysis.nest_sizes | self._nest_sizes
        left = {}
        for obligation, failures in facts.failures.items():
            if failure := self._first_unproved(obligation, failures):
                left[obligation] = failure
                for each in failures:
                    self._blamed |= each.blame
        if any(kind == "growth" for _, kind in left):
            # Its ranges were not invariants, so the round proves nothing.
            self._failures = left if self._unproved is None else self._failures
            return
        # Any whole round's facts hold once everything is proved. Those that took most iterations alone are sharpest.
        if analysis.iterations >= self._iterations_of_facts:
            self.facts, self._iterations_of_facts = facts, analysis.iterations
        self._unproved = set(left)
        self._failures = {
            key: self._failures.get(key, each) if effort.with_terms else each for key, each in left.items()
        }

    def _first_unproved(self, obligation: Obligation, failures: list[Failure]) -> Failure | None:
        if failures[-1].goal is None:
            return failures[-1]
        # The first few give the plainest counterexamples. The last is the hardest, and if it fails the rest can wait.
        for failure in (*failures[:-1][:_FIRST_GOALS], failures[-1]):
            if not self._is_proved(obligation, failure):
                return failure
        # Each goal holds the conditions of all the iterations before it, which one query for many states only once.
        for start in range(_FIRST_GOALS, len(failures) - 1, _GOALS_AT_ONCE):
            several = failures[start : start + _GOALS_AT_ONCE]
            if not self._refute(Term(0, "or", tuple(each.goal for each in several if each.goal))).impossible:
                for failure in several:
                    if not self._is_proved(obligation, failure):
                        return failure
        return None

    def _is_proved(self, obligation: Obligation, failure: Failure) -> bool:
        assert failure.goal
        answer = self._refute(failure.goal)
        if answer.counterexample:
            self._counterexamples.setdefault(obligation, (failure, answer.counterexample))
        return answer.impossible

    def _refute(self, goal: Term) -> Answer:
        from quatrain.check.ranges import solver

        return solver.refute(goal, self._program.prime)


def _sources_of(slot: Slot, signature: Signature) -> int:
    if slot.party is None:
        return values.PUBLIC
    # A protocol adds a second party if the source has only one.
    everyone = range(max(2, len(signature.parties)))
    owners = everyone if slot.is_random else map(signature.parties.index, members_of(signature, slot.party))
    return sum({values.party_bit(position) for position in owners})


def prove(program: Program) -> None:
    """Adds the diagnostics of the ranges, and gives each entry its facts."""
    found: list[Diagnostic] = []
    for entry in program.entries.values():
        arguments = []
        for slot in entry.signature.parameters:
            arguments.append(values.of_type(slot.type, _sources_of(slot, entry.signature)))
        prover = _Prover(program, SyntaxCache(), entry.function, arguments)
        found += prover.prove()
        entry.facts = prover.facts
        for facts, calls in prover.facts.reachable() if prover.facts else ():
            found += [messages.always_fails(node, calls) for node, seen in facts.outcomes.items() if True not in seen]
    for test in program.tests:
        found += _Prover(program, SyntaxCache(), test.function, []).prove()
    program.diagnostics += {(each.span, each.code): each for each in reversed(found)}.values()
