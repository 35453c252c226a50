"""Proves that a loop in a constant cannot end within the steps that are left."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from quatrain.check.ranges import values
from quatrain.check.ranges.analysis import Abandoned, Effort
from quatrain.check.ranges.loops import MOST_ITERATIONS
from quatrain.check.ranges.round import Round
from quatrain.check.ranges.syntax_cache import SyntaxCache
from quatrain.limits import Limits
from quatrain.typed import shapes, tree, walk
from quatrain.typed.exact import Exact


def outlasts(
    limits: Limits, prime: int, loop: tree.For | tree.While, frame: Mapping[tree.Variable, Exact], trips: range
) -> bool:
    """Whether the loop, with these values at its head, takes all of `trips` or fails the run."""

    def constant(value: int) -> tree.Constant:
        return tree.Constant(loop.span, shapes.NUMBER, value)

    if isinstance(loop, tree.While):
        cut: tree.Expression = replace(loop, limit=constant(len(trips)))
    else:
        cut = replace(loop, over=tree.Counting(constant(trips.start), constant(trips.stop), False, len(trips)))
    names = tuple({read.variable: None for read in walk.free_reads(cut)})
    # An analysis that has spent its iterations only summarises, which takes no time.
    analysis = Round(limits, prime, SyntaxCache(), Effort(), None, iterations=2 * MOST_ITERATIONS)
    try:
        arguments = [values.of_constant(frame[name], name.shape) for name in names]
        facts = analysis.run(tree.Function("", loop.span, names, shapes.UNIT, cut), arguments)
    except Abandoned:
        return False
    if any(kind in ("growth", "size") for _, kind in facts.failures):
        return False
    if isinstance(loop, tree.While) and facts.values.get(loop.condition, [values.Scalar(1, 1)])[0].lo == 0:
        return False
    exits = (each for each in walk.descendants(loop) if isinstance(each, tree.Exit) and each.kind != "continue")
    return not any(each in facts.values for each in exits)
