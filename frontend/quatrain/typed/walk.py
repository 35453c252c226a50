"""Questions about the structure of a typed tree."""

from __future__ import annotations

from collections.abc import Hashable, Iterator

from quatrain.typed import tree
from quatrain.typed.exact import split
from quatrain.typed.shapes import NEVER
from quatrain.typed.tree import Effects, Expression, Variable

_NO_EFFECTS = Effects()


def children(node: Expression) -> tuple[Expression, ...]:
    match node:
        case tree.Apply():
            return node.operands
        case tree.Read() | tree.Constant() | tree.Invalid():
            return ()
        case tree.Index():
            return node.base, node.index
        case tree.Slice():
            return node.base, node.start
        case tree.Part():
            return (node.base,)
        case tree.Logical():
            return node.left, node.right
        case tree.Promise() | tree.Let() | tree.Exit():
            return (node.value,)
        case tree.Record():
            return node.parts
        case tree.Elements():
            return node.elements
        case tree.Repeat():
            return (node.element,)
        case tree.Call():
            return node.arguments
        case tree.Block():
            return *node.statements, node.value
        case tree.If():
            return node.condition, node.then, node.otherwise
        case tree.Assign():
            return node.value, *places(node.targets)
        case tree.For(over=tree.Counting() as over):
            return over.start, over.end, node.body
        case tree.For(over=Expression() as array):
            return array, node.body
        case tree.While():
            return node.limit, node.condition, node.body
        case tree.Assert():
            return (node.condition,)
    raise TypeError(node)


def descendants(node: Expression) -> Iterator[Expression]:
    """The node and all below it, parents first, without entering called functions."""
    pending = [node]
    while pending:
        node = pending.pop()
        yield node
        pending += reversed(children(node))


def bare(node: Expression) -> Expression:
    """Without the promises around it."""
    return bare(node.value) if isinstance(node, tree.Promise) else node


def is_string(node: Expression) -> bool:
    return isinstance(node, tree.Constant) and node.is_string


def places(targets: tree.Targets) -> list[Expression]:
    if isinstance(targets, tuple):
        return [place for part in targets for place in places(part)]
    return [targets] if targets else []


def bound_by(pattern: tree.Pattern) -> list[Variable]:
    if isinstance(pattern, tuple):
        return [variable for part in pattern for variable in bound_by(part)]
    return [pattern] if pattern else []


def path(node: Expression) -> tuple[Expression, list[tree.Index | tree.Slice | tree.Part]]:
    """What stands under all indices, slices and fields, and those steps from the inside out."""
    steps = []
    while isinstance(node, tree.Index | tree.Slice | tree.Part):
        steps.append(node)
        node = node.base
    return node, steps[::-1]


def root(node: Expression) -> Variable | None:
    base, _ = path(node)
    return base.variable if isinstance(base, tree.Read) else None


def free_reads(node: Expression) -> list[tree.Read]:
    """The reads, and the places written, of variables declared outside `node`."""
    nodes = list(descendants(node))
    inside = {name for each in nodes if isinstance(each, tree.Let | tree.For) for name in bound_by(each.pattern)}
    return [each for each in nodes if isinstance(each, tree.Read) and each.variable not in inside]


def mentioned(node: Expression) -> tuple[Variable, ...]:
    """The variables that the node reads or writes, or would if it had no errors."""
    found: dict[Variable, None] = {}
    for each in descendants(node):
        if isinstance(each, tree.Read | tree.Invalid):
            found |= dict.fromkeys([each.variable] if isinstance(each, tree.Read) else each.mentions)
    return tuple(found)


def effects(node: Expression) -> Effects:
    if node.known_effects is None:
        node.known_effects = _effects(node)
    return node.known_effects


def _effects(node: Expression) -> Effects:
    found = [effects(child) for child in children(node)]
    match node:
        case tree.Assign():
            found.append(Effects(writes=frozenset(filter(None, map(root, places(node.targets))))))
        case tree.Exit():
            found.append(Effects(exits=frozenset([node.kind])))
        case tree.Call():
            found.append(Effects(checks=effects(node.function.body).checks))
        case tree.For(collects=False) | tree.While():
            body = found.pop()
            checks = body.checks or isinstance(node, tree.While)
            found.append(Effects(body.writes, body.exits - {"break", "continue"}, checks))
        case tree.Assert() | tree.Apply(operation="checked"):
            found.append(Effects(checks=True))
    found = [each for each in found if each is not _NO_EFFECTS and each != _NO_EFFECTS]
    if len(found) < 2:
        return found[0] if found else _NO_EFFECTS
    return Effects(
        frozenset().union(*[each.writes for each in found]),
        frozenset().union(*[each.exits for each in found]),
        any(each.checks for each in found),
    )


def spelling(node: Expression) -> Hashable:
    """Equal for two expressions only if they have one value while no variable in them is assigned."""
    if effects(node).writes:
        return node
    words: list[Hashable] = []
    local: dict[Variable, int] = {}

    def pattern_word(pattern: tree.Pattern) -> Hashable:
        if isinstance(pattern, tuple):
            return tuple([pattern_word(part) for part in pattern])
        return pattern and local.setdefault(pattern, len(local))

    for each in descendants(node):
        detail: Hashable = None
        match each:
            case tree.Read():
                detail = local.get(each.variable, each.variable)
            case tree.Constant():
                detail = id(each.value) if isinstance(each.value, list) else split(each.value)
            case tree.Apply():
                detail = each.operation, each.type
            case tree.Slice() | tree.Repeat():
                detail = each.shape
            case tree.Part():
                detail = each.position
            case tree.Record():
                detail = each.positions
            case tree.Logical():
                detail = each.decisive
            case tree.Call():
                detail = each.function
            case tree.Exit():
                detail = each.kind
            case tree.Let():
                detail = pattern_word(each.pattern)
            case tree.For():
                inclusive = isinstance(each.over, tree.Counting) and each.over.inclusive
                detail = pattern_word(each.pattern), each.collects, inclusive
            case tree.Invalid():
                detail = each.span.text
        words.append((type(each).__name__, len(children(each)), detail))
    return tuple(words)


def always_exits(node: Expression) -> bool:
    """Whether the shapes alone show that the node gives no value."""
    return node.shape is NEVER or (isinstance(node, tree.Block) and always_exits(node.value))
