"""What an analysis found: the range of every expression that it reached, and what it could not prove."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

from quatrain.check.ranges.values import Scalar, Term, Value, hull_of_scalars, join_scalars, leaves
from quatrain.diagnostics import CallSite
from quatrain.typed.tree import Call, Expression, Variable
from quatrain.types import Type

Kind: TypeAlias = Literal[
    "range",
    "fraction",
    "integer",
    "index",
    "slice",
    "divisor",
    "shift",
    "negative",
    "static",
    "trips",
    "size",
    "growth",
]
Obligation: TypeAlias = tuple[Expression, Kind]

MOST_GOALS = 1024
"""For one obligation. Z3 is not asked about more."""


@dataclass(slots=True, frozen=True)
class Failure:
    """One execution, or several, of an obligation that the ranges do not prove."""

    node: Expression
    kind: Kind
    found: Scalar
    blame: int
    """The summarised loops that, taken one iteration at a time, might prove it."""
    wanted: Type | None = None
    subject: str = ""
    goal: Term | None = None
    """A condition that Z3 must show impossible."""
    calls: tuple[CallSite, ...] = ()


@dataclass(slots=True, eq=False)
class Facts:
    """Of one function, over all the calls that one call site makes. Each range is the hull of every execution."""

    values: dict[Expression | Variable, list[Scalar]] = field(default_factory=dict)
    """One for each leaf of an expression's shape, and no entry unless it may give a value.

    A `Constant` has none. For a place on the left of an assignment this is what is assigned, for a variable it is what
    it is bound to, and an `Exit` has an entry if it is reached.
    """
    calls: dict[Expression, Facts] = field(default_factory=dict)
    outcomes: dict[Expression, set[bool]] = field(default_factory=dict)
    """Whether each `assert`, `checked` and `while` may pass, and whether it may fail."""
    failures: dict[Obligation, list[Failure]] = field(default_factory=dict)

    def reachable(self) -> Iterator[tuple[Facts, tuple[CallSite, ...]]]:
        """These facts and those of every call below, once each, with the calls that lead there."""
        pending: list[tuple[Facts, tuple[CallSite, ...]]] = [(self, ())]
        seen = {self}
        for facts, chain in pending:
            yield facts, chain
            for node, inner in facts.calls.items():
                if inner not in seen and isinstance(node, Call):
                    seen.add(inner)
                    pending.append((inner, (CallSite(node.function.name, node.span), *chain)))


Record: TypeAlias = tuple[Expression | Variable | None, Value | Facts | Failure | bool]
"""A line of an analysis's log. `Facts` are a call's, or with no node stand for earlier lines."""


def summarise(log: Iterable[Record]) -> Facts:
    facts, earlier = Facts(), []
    values = facts.values
    calls: dict[Expression, dict[Facts, None]] = defaultdict(dict)
    for node, item in log:
        if type(item) is Scalar and node in values:
            known = values[node]
            known[0] = join_scalars(known[0], item)
        elif isinstance(item, Failure):
            _add_failure(facts, item)
        elif node is None:
            assert isinstance(item, Facts)
            earlier.append(item)
        elif isinstance(item, Facts | bool):
            assert isinstance(node, Expression)
            if isinstance(item, Facts):
                calls[node][item] = None
            else:
                facts.outcomes.setdefault(node, set()).add(item)
        elif node in values:
            values[node] = list(map(join_scalars, values[node], leaves(item)))
        else:
            values[node] = leaves(item)
    merged: dict[tuple[Facts, ...], Facts] = {}
    facts.calls = {node: _merge(tuple(each), merged) for node, each in calls.items()}
    if not earlier:
        return facts
    whole = _merge((*earlier, facts), merged)
    for each in (*earlier, facts):
        for failures in each.failures.values():
            for failure in failures:
                _add_failure(whole, failure)
    return whole


def _merge(several: tuple[Facts, ...], merged: dict[tuple[Facts, ...], Facts]) -> Facts:
    """Leaves out the failures, which each call has already handed to its caller."""
    if len(several) == 1:
        return several[0]
    if several not in merged:
        result = Facts()
        values: dict[Expression | Variable, list[list[Scalar]]] = defaultdict(list)
        calls: dict[Expression, dict[Facts, None]] = defaultdict(dict)
        for facts in several:
            for key, scalars in facts.values.items():
                values[key].append(scalars)
            for node, inner in facts.calls.items():
                calls[node][inner] = None
            for node, outcomes in facts.outcomes.items():
                result.outcomes.setdefault(node, set()).update(outcomes)
        result.values = {key: list(map(hull_of_scalars, zip(*each, strict=True))) for key, each in values.items()}
        result.calls = {node: _merge(tuple(each), merged) for node, each in calls.items()}
        merged[several] = result
    return merged[several]


def _add_failure(facts: Facts, failure: Failure) -> None:
    known = facts.failures.setdefault((failure.node, failure.kind), [])
    if not known or (known[-1].goal and len(known) < MOST_GOALS):
        known.append(failure)
        return
    last = known[-1]
    found = join_scalars(last.found, failure.found) if last.calls == failure.calls else last.found
    known[-1] = replace(last, found=found, blame=last.blame | failure.blame, goal=None)
