"""`v = f(v)` with no copy: the old `v` is past use, so `f` is written into the caller, on the buffers of `v`."""

from __future__ import annotations

import math
from dataclasses import replace

from quatrain import types
from quatrain.emit import variables
from quatrain.emit.body import Body, assigned_in
from quatrain.emit.buffers import Leaf, Leaves, View
from quatrain.emit.regions import Cell
from quatrain.typed import shapes, tree, walk

# Copying fewer scalars costs less than a second copy of the function's text; and that text stays bounded.
FEWEST_SCALARS = 64
_MOST_NODES = 20_000


def _is_large(body: Body, variable: tree.Variable) -> bool:
    views = (place for place in body.variables[variable] if isinstance(place, View) and place.owner is variable)
    return sum(math.prod(view.dimensions) for view in views) >= FEWEST_SCALARS


def _handed_over(body: Body, targets: list[tree.Variable], call: tree.Call) -> dict[tree.Variable, int]:
    """The targets that go to a parameter which the function changes, each with that parameter's position."""
    changed = {variable for variable, _ in assigned_in(call.function.body, body.facts.calls[call])}
    return {
        argument.variable: position
        for position, argument in enumerate(map(walk.bare, call.arguments))
        if isinstance(argument, tree.Read)
        and argument.variable in targets
        and call.function.parameters[position] in changed
        and _is_large(body, argument.variable)
    }


def assign(body: Body, node: tree.Assign) -> Leaves:
    call, places = walk.bare(node.value), list(walk.places(node.targets))
    targets = [place.variable for place in places if isinstance(place, tree.Read)]
    is_simple = (
        isinstance(call, tree.Call)
        and call in body.facts.calls
        and len(set(targets)) == len(places)
        and not walk.effects(call).writes
        and not walk.effects(call.function.body).exits
    )
    if is_simple and isinstance(call, tree.Call) and (handed := _handed_over(body, targets, call)):
        body.module.nodes_inlined += sum(1 for _ in walk.descendants(call.function.body))
        if body.module.nodes_inlined <= _MOST_NODES:
            _store(body, node, body.fitted(_inline(body, call, handed), body.fact(node.value)))
            return []
    return variables.assign(body, node)


def _inline(body: Body, call: tree.Call, handed: dict[tree.Variable, int]) -> Leaves:
    def passed(position: int, leaf: Leaf) -> Leaf:
        if not isinstance(leaf, View) or leaf.owner is None:
            return leaf
        if handed.get(leaf.owner, position) != position:
            return body.code.detached(leaf)
        return replace(leaf, owner=None, is_fresh=leaf.owner in handed)

    arguments = [passed(k, leaf) for k, value in enumerate(body.in_order(call.arguments)) for leaf in value]
    parameters = call.function.parameters
    with body.inlining(call) as callee:
        variables.bind(callee, parameters, arguments, types.Tuple(tuple(each.shape for each in parameters)))
        return callee.evaluate(call.function.body)


def _destinations(targets: tree.Targets, shape: types.Type) -> list[tuple[tree.Read, int] | None]:
    """For each leaf of the value, the target that takes it, and as which of its own leaves."""
    if isinstance(targets, tuple):
        parts = zip(targets, shapes.parts_of(shape), strict=True)
        return [each for part, part_shape in parts for each in _destinations(part, part_shape)]
    return [(targets, k) if isinstance(targets, tree.Read) else None for k, _ in enumerate(types.leaves(shape))]


def _is_there(place: Cell | Leaf, leaf: Leaf) -> bool:
    if not isinstance(place, View) or not isinstance(leaf, View) or not leaf.buffer:
        return False
    return leaf.buffer is place.buffer and leaf.dimensions == place.dimensions


def _store(body: Body, node: tree.Assign, value: Leaves) -> None:
    places, leaves = [], []
    for destination, leaf in zip(_destinations(node.targets, node.value.shape), value, strict=True):
        if destination:
            target, position = destination
            place, fact = body.variables[target.variable][position], body.fact(target)[position]
            if not _is_there(place, leaf):
                places.append(place)
                # It may be a view of any target.
                leaves.append(body.code.detached(body.code.fit_leaf(leaf, fact)))
    body.code.put(places, leaves)
