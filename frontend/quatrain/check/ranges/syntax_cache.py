"""What the analysis needs to know of the tree's structure, worked out once for all rounds."""

from __future__ import annotations

import functools
from collections.abc import Hashable
from dataclasses import dataclass

from quatrain.check.ranges.values import FIRST_LOOP
from quatrain.typed import shapes, tree, walk
from quatrain.types import Optional


@dataclass(frozen=True, slots=True)
class Place:
    base: tree.Expression
    variable: tree.Variable | None
    steps: list[tree.Index | tree.Slice | tree.Part]
    spelling: Hashable | None
    """None unless it is a scalar place that can be recognised when it is written again."""
    in_indices: frozenset[tree.Variable]
    counters: tuple[tree.Variable | None, ...] = ()
    """The variable that is the index at each step. Empty unless each index is a constant, or a variable of its own."""

    def counter_at(self, position: int) -> tree.Variable | None:
        """The variable that is, alone, the index at this step, with no slice before it to shift it."""
        if position >= len(self.steps) or any(isinstance(step, tree.Slice) for step in self.steps[:position]):
            return None
        step = self.steps[position]
        return step.index.variable if isinstance(step, tree.Index) and isinstance(step.index, tree.Read) else None


@dataclass(frozen=True, slots=True)
class Addend:
    """One of the terms that an assignment adds to its own place: an operand of a `+` or `-`."""

    sum: tree.Apply
    operand: int
    fallback: tree.Constant | None = None
    """The `c` of `s = (s ?? c) + e`, on the term that stands beside it."""


@dataclass(frozen=True, slots=True)
class LoopUse:
    bit: int
    written: list[tree.Variable]
    accumulators: frozenset[tree.Variable]
    fallbacks: list[tuple[Place, tree.Constant]]
    """The optionals that are added to, and what each starts from if it is `none`."""
    counter: tree.Variable | None
    partitioned: dict[tree.Variable, int]
    """Those always written with the counter as one index, and that index's position among the steps."""
    read_elsewhere: frozenset[tree.Variable]
    """Those of `partitioned` that are also read at some other index."""
    leaves_early: bool
    may_stop: bool
    """Whether an iteration may fail the run, or exit, so that its end knows more than its start."""


class SyntaxCache:
    def __init__(self) -> None:
        self.loop_count = 0
        self.place = functools.cache(self._place)
        self.addends = functools.cache(self._addends)
        self.callees = functools.cache(_callees)
        self.loop = functools.cache(self._loop)
        self._sizes: dict[tree.Function, int] = {}

    def size(self, function: tree.Function) -> int:
        """Its nodes, with those of what it calls."""
        if function not in self._sizes:
            nodes = list(walk.descendants(function.body))
            inner = [self.size(node.function) for node in nodes if isinstance(node, tree.Call)]
            self._sizes[function] = len(nodes) + sum(inner)
        return self._sizes[function]

    def _place(self, node: tree.Expression) -> Place:
        (base, steps), variable = walk.path(node), walk.root(node)
        if not variable or (spelling := walk.spelling(node)) is node:
            return Place(base, variable, steps, None, frozenset())
        indices = [child for step in steps for child in walk.children(step)[1:]]
        in_indices = frozenset(v for each in indices for v in walk.mentioned(each))
        return Place(
            base, variable, steps, spelling if shapes.is_scalar(node.shape) else None, in_indices, _counters(steps)
        )

    def _addends(self, node: tree.Assign) -> list[Addend]:
        """Empty unless the assignment only adds, as `s += e`, `s = e + s - f` and `s = (s ?? 0) + e` do."""
        value = node.value.value if isinstance(node.value, tree.Promise) else node.value
        own = self.place(node.targets).spelling if isinstance(node.targets, tree.Expression) else None
        optional = None
        match node.targets, value:
            case tree.Expression(shape=Optional()) as target, tree.Record(parts=(tree.Constant(value=True), value)):
                optional = None if tree.Slice in map(type, self.place(target).steps) else walk.spelling(target)
        addends: list[Addend] = []
        while (own or optional) and isinstance(value, tree.Apply) and value.operation in ("+", "-"):
            if walk.effects(value).writes:
                break
            left, right = value.operands
            for operand, other in ((1, left), (0, right)) if value.operation == "+" else ((1, left),):
                fallback = _fallback(other, optional) if optional else None
                if fallback or (own and self.place(other).spelling == own):
                    return [*addends, Addend(value, operand, fallback)]
            addends.append(Addend(value, 1))
            value = left
        return []

    def _loop(self, node: tree.For | tree.While) -> LoopUse:
        roots = (node.condition, node.body) if isinstance(node, tree.While) else (node.body,)
        nodes = [each for root in roots for each in walk.descendants(root)]
        writes: dict[tree.Variable, list[Place]] = {}
        accumulators, fallbacks = set(), []
        for assign in nodes:
            if isinstance(assign, tree.Assign):
                for place in map(self.place, walk.places(assign.targets)):
                    assert place.variable
                    writes.setdefault(place.variable, []).append(place)
                    if addends := self.addends(assign):
                        accumulators.add(place.variable)
                        fallbacks += [(place, addends[-1].fallback)] if addends[-1].fallback else []
        partitioned, elsewhere = {}, set()
        if counter := _counter(node):
            for variable, places in writes.items():
                for position in range(len(places[0].steps)):
                    if all(place.counter_at(position) is counter for place in places):
                        partitioned[variable] = position
            bases = {each.base for each in nodes if isinstance(each, tree.Index | tree.Slice | tree.Part)}
            for each in nodes if partitioned else ():
                read = None if each in bases else walk.root(each)
                if read and read in partitioned and self.place(each).counter_at(partitioned[read]) is not counter:
                    elsewhere.add(read)
        self.loop_count += 1
        leaves_early = isinstance(node, tree.While) or bool(walk.effects(node.body).exits - {"continue"})
        bit = FIRST_LOOP << self.loop_count - 1
        may_stop = leaves_early or walk.effects(node.body).checks
        return LoopUse(
            bit,
            list(writes),
            frozenset(accumulators),
            fallbacks,
            counter,
            partitioned,
            frozenset(elsewhere),
            leaves_early,
            may_stop,
        )


def _fallback(node: tree.Expression, optional: Hashable) -> tree.Constant | None:
    """The `c` of `s ?? c`, if it is a constant and `s` has that spelling."""
    match node:
        case tree.Block(
            statements=(tree.Let(pattern=held, value=place),),
            value=tree.If(
                condition=tree.Part(base=tree.Read(variable=tested), position=0),
                then=tree.Apply(operation="shown", operands=(tree.Part(base=tree.Read(variable=taken), position=1),)),
                otherwise=tree.Constant() as fallback,
            ),
        ) if held is tested is taken and walk.spelling(place) == optional:
            return fallback
    return None


def _callees(function: tree.Function) -> list[tree.Function]:
    return [node.function for node in walk.descendants(function.body) if isinstance(node, tree.Call)]


def _counters(steps: list[tree.Index | tree.Slice | tree.Part]) -> tuple[tree.Variable | None, ...]:
    counters: list[tree.Variable | None] = []
    for step in steps:
        match step:
            case tree.Index(index=tree.Read(variable=variable)) if variable not in counters:
                counters.append(variable)
            case tree.Part() | tree.Index(index=tree.Constant()):
                counters.append(None)
            case _:
                return ()
    return tuple(counters)


def _counter(node: tree.For | tree.While) -> tree.Variable | None:
    if isinstance(node, tree.While) or node.collects or not isinstance(node.over, tree.Counting):
        return None
    return node.pattern if isinstance(node.pattern, tree.Variable) and not node.pattern.mutable else None
