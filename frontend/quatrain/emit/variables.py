"""Binding, reading and assigning variables. An immutable one is the value itself; a `mut` one has cells and buffers."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeAlias

from quatrain import types
from quatrain.check.ranges.values import INPUTS, Scalar, join_scalars
from quatrain.emit import slices
from quatrain.emit.body import Body
from quatrain.emit.buffers import Leaf, Leaves, Storage, View, needs_buffer, uniform
from quatrain.emit.builder import Operand
from quatrain.emit.regions import Cell, Dead
from quatrain.typed import shapes, tree, walk

_Step: TypeAlias = tree.Index | tree.Slice | tree.Part


def let(body: Body, node: tree.Let) -> Leaves:
    bind(body, node.pattern, body.evaluate(node.value), node.value.shape)
    return []


def bind(body: Body, pattern: tree.Pattern, value: Leaves, shape: types.Type) -> None:
    if isinstance(pattern, tuple):
        for position, (part, part_shape) in enumerate(zip(pattern, shapes.parts_of(shape), strict=True)):
            bind(body, part, value[shapes.leaves_of_part(shape, position)], part_shape)
    elif pattern:
        facts = body.fact(pattern)
        value = body.fitted(value, facts)
        body.variables[pattern] = [_hold(body, pattern, k, leaf, facts[k]) for k, leaf in enumerate(value)]


def _hold(body: Body, variable: tree.Variable, position: int, leaf: Leaf, fact: Scalar) -> Cell | Leaf:
    assigned = body.assigned.get((variable, position))
    if isinstance(leaf, Operand):
        return body.code.cell(leaf) if assigned else leaf
    if not assigned:
        (kept,) = body.kept([leaf])
        assert isinstance(kept, View)
        return replace(kept, is_fresh=False)
    hull = join_scalars(fact, assigned)
    if not needs_buffer(leaf.dimensions, hull):
        return uniform(leaf.dimensions, hull)
    if not leaf.is_fresh or leaf.scale != hull.scale:
        source, leaf = leaf, body.code.allocate(leaf.dimensions, hull)
        body.code.copy(leaf, source)
    return replace(leaf, range=Scalar(hull.lo, hull.hi, 1, hull.sources), owner=variable, is_fresh=False)


def _follow(body: Body, storage: Sequence[Cell | Leaf], steps: list[_Step]) -> tuple[Storage, bool]:
    """The part that the steps lead to, and whether an input decides which."""
    code, places, sources = body.code, list(storage), 0
    for step in steps:
        if isinstance(step, tree.Part):
            places = places[shapes.leaves_of_part(step.base.shape, step.position)]
            continue
        length = step.length if isinstance(step, tree.Slice) else None
        last = shapes.length_of(step.base.shape) - (1 if length is None else length)
        index = body.integer(walk.children(step)[1])
        if last < 0 or (length or 0) < 0:
            raise Dead
        sources |= index.range.sources
        index, views = code.narrow(index, 0, last), [place for place in places if isinstance(place, View)]
        places = [code.at(view, index) if length is None else code.sliced(view, index, length) for view in views]
    return places, bool(sources & INPUTS)


def read(body: Body, node: tree.Read | _Step) -> Leaves:
    base, steps = walk.path(node)
    whole = body.code.get(body.variables[base.variable]) if isinstance(base, tree.Read) else body.evaluate(base)
    if any(walk.effects(child).writes for step in steps for child in walk.children(step)[1:]):
        whole = body.kept(whole)
    places, is_hidden = _follow(body, whole, steps)
    value: Leaves = []
    for leaf, fact in zip(body.code.get(places), body.fact(node), strict=True):
        # The circuits have cheaper ways into a constant table.
        if isinstance(leaf, View) and leaf.range.sources & INPUTS and fact.lo != fact.hi and slices.shifting_pays(leaf):
            value.append(body.code.fit_leaf(slices.read(body.code, leaf), fact))
            continue
        leaf = body.code.fit_leaf(leaf, fact)
        if isinstance(leaf, View):
            # Each load at a secret index costs the whole buffer, so it is done once.
            leaf = body.code.detached(leaf) if is_hidden and leaf.dimensions else body.code.loaded(leaf)
        value.append(leaf)
    return value


def assign(body: Body, node: tree.Assign) -> Leaves:
    value = body.kept(body.evaluate(node.value), walk.effects(node).writes)
    _store(body, node.targets, value, node.value.shape)
    return []


def _store(body: Body, targets: tree.Targets, value: Leaves, shape: types.Type) -> None:
    if isinstance(targets, tuple):
        for position, (part, part_shape) in enumerate(zip(targets, shapes.parts_of(shape), strict=True)):
            _store(body, part, value[shapes.leaves_of_part(shape, position)], part_shape)
    elif targets:
        variable = walk.root(targets)
        assert variable
        places, _ = _follow(body, body.variables[variable], walk.path(targets)[1])
        for place, leaf in zip(places, body.fitted(value, body.fact(targets)), strict=True):
            if isinstance(place, View) and isinstance(leaf, View) and slices.shifting_pays(place, passes=2):
                slices.write(body.code, place, leaf)
            else:
                body.code.put([place], [leaf])
