"""The variables that a `let`, a loop or a closure declares."""

from __future__ import annotations

from quatrain import types
from quatrain.check.modules import declared_twice
from quatrain.check.reporting import Refused, counted, refusal
from quatrain.check.scope import Scope
from quatrain.syntax import tree as syntax
from quatrain.syntax.source import Span
from quatrain.typed import shapes, tree, walk


def declare(
    scope: Scope,
    node: syntax.Pattern,
    type_: types.Type,
    seen: dict[str, Span] | None = None,
    is_declared: bool = False,
) -> tree.Pattern:
    """Declares the pattern's names, even after an error."""
    seen = {} if seen is None else seen
    match node:
        case syntax.Binding(name=name):
            if name.text in seen:
                scope.report(declared_twice(name, seen[name.text], "name"))
            seen[name.text] = name.span
            if any(part is shapes.INVALID for part in shapes.parts_of(type_)):
                type_ = shapes.INVALID
            shape = shapes.shape_of(type_) if is_declared else type_
            variable = tree.Variable(name.text, name.span, type_, shape, node.mutable)
            scope.declare(variable)
            return variable
        case syntax.TuplePattern():
            parts = shapes.parts_of(type_)
            if type_ is shapes.NEVER:
                parts = (shapes.NEVER,) * len(node.parts)
            elif not shapes.is_tuple(type_) or len(parts) != len(node.parts):
                message = f"expected a tuple of {counted(len(node.parts), 'part')}, found {shapes.describe(type_)}"
                scope.report(Refused() if type_ is shapes.INVALID else refusal("E0201", message, node.span))
                return tuple([declare(scope, part, shapes.INVALID, seen) for part in node.parts])
            return tuple([declare(scope, *pair, seen, is_declared) for pair in zip(node.parts, parts, strict=True)])
    return None


def has_mutable(node: syntax.Pattern) -> bool:
    return (
        True in map(has_mutable, node.parts)
        if isinstance(node, syntax.TuplePattern)
        else isinstance(node, syntax.Binding) and node.mutable
    )


def packing(scope: Scope, pattern: tree.Pattern) -> list[tree.Expression]:
    """The statements that follow a declaration, for its filtered lists whose positions turned out to matter.

    Any later need of those positions moves the rows where it arises.
    """
    return [let for variable in walk.bound_by(pattern) if (let := scope.packed.pop(variable, None))]


def after_packing(scope: Scope, pattern: tree.Pattern, body: tree.Expression) -> tree.Expression:
    statements = packing(scope, pattern)
    return tree.Block(body.span, body.shape, tuple(statements), body) if statements else body
