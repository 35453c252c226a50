"""A loop that is being analysed, and one pass over its body."""

from __future__ import annotations

from dataclasses import dataclass, field

from quatrain.check.ranges import conditions, intervals, places, values
from quatrain.check.ranges.analysis import Analysis
from quatrain.check.ranges.state import Selector, State, Subscript, Target, Unreachable
from quatrain.check.ranges.syntax_cache import LoopUse
from quatrain.check.ranges.values import Row, Scalar, Term, Value
from quatrain.typed import shapes, tree, walk


@dataclass(slots=True, eq=False)
class Loop:
    """One execution of a loop."""

    analysis: Analysis
    node: tree.For | tree.While
    use: LoopUse
    trips: Scalar
    target: Target
    counters: Scalar | None = None
    """The hull of a counter, with the term of its start."""
    start: Scalar | None = None
    array: Row | None = None
    selectors: tuple[Selector, ...] = ()
    """Of the place that the array was read from."""
    list_places: Row | None = None
    """Those of a list that the iterations may narrow. The selectors then lead to the list."""
    items: list[tuple[int, Value]] = field(default_factory=list)
    """What the iterations have shown of the array's elements, as counts of like ones."""
    finished: State | None = None
    """After the last trip."""
    elements: list[tuple[int, Value]] = field(default_factory=list)
    element_term: tuple[Value, Scalar, Term | None, int] | None = None

    @property
    def collects(self) -> bool:
        return isinstance(self.node, tree.For) and self.node.collects

    def iterate(self, positions: Scalar) -> tuple[State | None, Value | None]:
        """Runs the body for any of these positions. Gives the state at its end, and a comprehension's element."""
        analysis, node, target = self.analysis, self.node, self.target
        end = element = None
        analysis.passes += 1
        if self.list_places:
            assert isinstance(node, tree.For) and node.listed
            # So each outlives the test of whether the trip counts, and its `shown` says what holds if it does.
            for variable in walk.bound_by(node.listed.pattern):
                analysis.state.variables[variable] = values.hidden(values.zero(variable.shape))
        try:
            if isinstance(node, tree.While):
                self._test(node)
            elif node.pattern:
                analysis.bind(node.pattern, self._item(node.pattern, positions))
            element = analysis.evaluate(node.body)
            end = analysis.state
        except Unreachable:
            pass
        end, target.continued = analysis.merge(end, target.continued), None
        analysis.frame.exits.pop((target, "continue"), None)
        return end, element

    def _test(self, node: tree.While) -> None:
        analysis = self.analysis
        branches = conditions.branch(analysis, node.condition)
        self.target.broken = analysis.merge(self.target.broken, branches.false)
        analysis.frame.note_exit(self.target, "break", branches.sources)
        analysis.resume(branches.true)

    def _item(self, pattern: tree.Pattern, positions: Scalar) -> Value:
        analysis = self.analysis
        if self.array:
            return places.select(analysis, self.array, (Subscript(positions, None),))
        assert self.start and self.counters
        counter = intervals.meet(intervals.add(self.start, positions), self.counters, self.counters.sources)
        if counter is None:
            raise Unreachable
        counter = analysis.tag(counter, "+", self.start, positions)
        if counter.term and isinstance(pattern, tree.Variable) and positions.lo < positions.hi:
            counter.term.name = pattern.name, shapes.NUMBER
        return counter
