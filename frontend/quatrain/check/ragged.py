"""Where arrays of different lengths may stand side by side, as lists: toward a declared list, and as strings."""

from __future__ import annotations

from collections.abc import Iterator

from quatrain.check.modules import Module
from quatrain.check.scope import Scope
from quatrain.syntax import tree as syntax


def _pieces(node: syntax.Expression) -> Iterator[syntax.Expression]:
    """The node, and the expressions whose values become parts of its own."""
    pending: list[syntax.Expression | None] = [node]
    while pending:
        match piece := pending.pop():
            case None:
                continue
            case syntax.Array(elements=inner) | syntax.Tuple(parts=inner):
                pending += inner
            case syntax.Repeat(element=one) | syntax.Comprehension(element=one) | syntax.Block(value=one):
                pending.append(one)
            case syntax.StructLiteral():
                pending += [field.value for field in piece.fields]
            case syntax.If():
                pending += [*[arm.body for arm in piece.arms], piece.otherwise]
            case syntax.Match():
                pending += [arm.value for arm in piece.arms]
        yield piece


def has_list(module: Module, written: syntax.Type | None) -> bool:
    """Whether a type holds a list outside any struct's own fields."""
    pending: list[tuple[Module, syntax.Node | None]] = [(module, written)]
    seen: set[syntax.Node] = set()
    while pending:
        module, node = pending.pop()
        match node:
            case syntax.ArrayType(is_list=True):
                return True
            case syntax.ArrayType(element=inner) | syntax.OptionalType(value=inner):
                pending.append((module, inner))
            case syntax.TupleType():
                pending += [(module, part) for part in node.parts]
            case syntax.NamedType():
                found = module.find(node)
                if not found and node.name == "text":
                    return True
                pending += [(module, each) for each in node.generic.arguments] if node.generic else []
                if found and isinstance(found[1], syntax.Alias) and found[1] not in seen:
                    seen.add(found[1])
                    pending.append((found[0], found[1].type))
    return False


def allow(scope: Scope, node: syntax.Expression | None, is_toward_list: bool) -> None:
    """Called before the node is checked."""
    if node and is_toward_list:
        scope.toward_lists.update(_pieces(node))


def is_allowed(scope: Scope, node: syntax.Expression) -> bool:
    return node in scope.toward_lists or any(isinstance(piece, syntax.String) for piece in _pieces(node))
