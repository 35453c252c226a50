"""Bounds the elements of a release's argument that one row of an input can add or remove.

A row is an element of an input's outermost list, and may be added or removed. With no list, it is an element of its
array, and may be replaced, which counts as two. The bounds follow the source, since the typed tree no longer shows
that a filter treats each row alone. Whatever no rule here covers has no bound.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeAlias

from quatrain import types
from quatrain.check.modules import Module
from quatrain.check.syntax_walk import children, descendants
from quatrain.syntax import tree as syntax
from quatrain.syntax.source import Span

_MOST_NODES_READ = 200_000


class _Rows(NamedTuple):
    bound: int
    depth: int
    """Of the arrays around the rows. One row changes only one of the lists in them."""


_Value: TypeAlias = Mapping[str, _Rows | None]
"""For each input that it depends on, a bound, or None."""
Bounds: TypeAlias = dict[str, int | None]


def _of_input(type_: types.Type) -> _Rows | None:
    depth, inner = 0, type_
    while isinstance(inner, types.Array):
        depth, inner = depth + 1, inner.element
    if isinstance(inner, types.List) and not isinstance(inner, types.Text):
        return _Rows(1, depth)
    return _Rows(2, 0) if depth else None


def _blurred(*values: _Value) -> _Value:
    return {name: None for value in values for name in value}


def _inside(value: _Value) -> _Value:
    """With one array fewer around the rows."""
    return {name: _Rows(rows.bound, rows.depth - 1) if rows and rows.depth else None for name, rows in value.items()}


def _joined(values: Iterable[_Value]) -> _Value:
    total: dict[str, _Rows | None] = {}
    for value in values:
        for name, rows in value.items():
            earlier = total.get(name, _Rows(0, 0))
            total[name] = _Rows(earlier.bound + rows.bound, 0) if earlier and rows and not rows.depth else None
    return total


def _may_return(node: syntax.Node) -> bool:
    return any(isinstance(each, syntax.Return) for each in descendants(node))


class _Reader:
    def __init__(self, inputs: Iterable[str]) -> None:
        self.anything: _Value = dict.fromkeys(inputs)
        self.found: dict[Span, Bounds] = {}
        self.nodes_read = 0
        self.conditions: _Value = {}
        """What decides whether the node that is being read runs."""

    def bound(self, names: Mapping[str, _Value], pattern: syntax.Pattern, value: _Value) -> dict[str, _Value]:
        if isinstance(pattern, syntax.Binding):
            return {**names, pattern.name.text: self.anything if pattern.mutable else value}
        names = dict(names)
        for part in pattern.parts if isinstance(pattern, syntax.TuplePattern) else ():
            names = self.bound(names, part, _blurred(value))
        return names

    def read(self, module: Module, names: Mapping[str, _Value], node: syntax.Node) -> _Value:
        self.nodes_read += 1
        if self.nodes_read > _MOST_NODES_READ:
            return self.anything
        match node:
            case syntax.Name() if not node.module and node.name in names:
                return names[node.name]
            case syntax.Name():
                owner, item = module.find(node) or (module, None)
                if isinstance(item, syntax.Function) and not owner.standard:
                    self._follow(owner, item, [self.anything] * len(item.parameters))
                return {}
            case syntax.Block():
                for statement in node.statements:
                    if isinstance(statement, syntax.Let):
                        names = self.bound(names, statement.pattern, self.read(module, names, statement.value))
                    else:
                        self.read(module, names, statement)
                return self.read(module, names, node.value) if node.value else {}
            case syntax.For():
                names = self.bound(names, node.pattern, _inside(self.read(module, names, node.over)))
                return self.read(module, names, node.body)
            case syntax.Closure():
                for pattern in node.parameters:
                    names = self.bound(names, pattern, self.anything)
                return _blurred(self.read(module, names, node.body))
            case syntax.Index():
                return {
                    **_inside(self.read(module, names, node.base)),
                    **_blurred(self.read(module, names, node.index)),
                }
            case syntax.If():
                arms = [(arm.condition, arm.body) for arm in node.arms]
                return self._arms(module, names, [*arms, (None, node.otherwise)])
            case syntax.Match():
                return self._arms(module, names, [(node.subject, None), *[(None, arm.value) for arm in node.arms]])
            case syntax.Comprehension():
                return self._comprehension(module, names, node)
            case syntax.Call():
                return self._call(module, names, node)
        return _blurred(*[self.read(module, names, each) for each in children(node)])

    def _arms(
        self, module: Module, names: Mapping[str, _Value], arms: Iterable[tuple[syntax.Node | None, syntax.Node | None]]
    ) -> _Value:
        """Each is a condition and a body. A row that changes which release runs changes more than its elements."""
        outer, found = self.conditions, []
        for condition, body in arms:
            if condition:
                found.append(self.read(module, names, condition))
                self.conditions = _blurred(self.conditions, found[-1])
            if body:
                found.append(self.read(module, names, body))
        self.conditions = outer
        return _blurred(*found)

    def _comprehension(self, module: Module, names: Mapping[str, _Value], node: syntax.Comprehension) -> _Value:
        over = self.read(module, names, node.over)
        parts = [node.element, *filter(None, [node.condition])]
        # A release within it is bounded by what its item really is.
        for part in parts:
            self.read(module, self.bound(names, node.pattern, _inside(over)), part)
        besides = _blurred(*[self.read(module, self.bound(names, node.pattern, {}), part) for part in parts])
        return {**{name: rows if rows and not rows.depth else None for name, rows in over.items()}, **besides}

    def _call(self, module: Module, names: Mapping[str, _Value], node: syntax.Call) -> _Value:
        arguments, callee = [self.read(module, names, each) for each in node.arguments], node.callee
        if not callee.module and callee.name in names:
            return self.anything
        owner, item = module.find(callee) or (None, None)
        if not owner:
            if callee.name in ("concat", "reverse"):
                return _joined(arguments)
            return _inside(arguments[0]) if callee.name == "flatten" else _blurred(*arguments)
        if owner.standard and owner.path.stem == "dp":
            self._note(node.span, {**arguments[0], **self.conditions})
            # What was released is paid for, so a later release may depend on it.
            return {}
        if owner.standard or not isinstance(item, syntax.Function):
            return _blurred(*arguments)
        return self._follow(owner, item, arguments)

    def _follow(self, owner: Module, item: syntax.Function, arguments: list[_Value]) -> _Value:
        pairs = zip(item.parameters, arguments, strict=True)
        inner = {each.name.text: self.anything if each.mutable else value for each, value in pairs}
        value = self.read(owner, inner, item.body)
        return self.anything if _may_return(item.body) else value

    def _note(self, span: Span, value: _Value) -> None:
        bounds = self.found.setdefault(span, {})
        for name, rows in value.items():
            earlier = bounds.get(name, 0)
            bounds[name] = max(earlier, rows.bound) if rows and not rows.depth and earlier is not None else None


def bounds_of(module: Module, entry: syntax.Function, inputs: Mapping[str, types.Type]) -> dict[Span, Bounds]:
    """For calls of `std::dp`, by each of the private `inputs` that the first argument depends on."""
    reader = _Reader(inputs)
    names: dict[str, _Value] = {}
    for parameter in entry.parameters:
        name = parameter.name.text
        own = {name: _of_input(inputs[name])} if name in inputs else {}
        # An input that its owner computes follows that owner's other inputs.
        names[name] = reader.anything if parameter.mutable or parameter.default else own
    reader.read(module, names, entry.body)
    return reader.found if reader.nodes_read <= _MOST_NODES_READ else {}
