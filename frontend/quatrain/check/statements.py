"""Resolves the names in blocks, statements and loops, and checks their shapes."""

from __future__ import annotations

from dataclasses import replace

from quatrain import types
from quatrain.check import declared, loops, math_intrinsics, operators, patterns, ragged
from quatrain.check.building import shown, unshown
from quatrain.check.coercion import coerce, dropped_bool, meet, unit, valid
from quatrain.check.reporting import Refused, excerpt, refusal
from quatrain.check.scope import Declared, Scope
from quatrain.diagnostics import Diagnostic, Edit, Fix, Label
from quatrain.syntax import tree as syntax
from quatrain.typed import shapes, tree, walk


def block(scope: Scope, node: syntax.Block) -> tree.Expression:
    with scope.locals.block():
        done = [_checked_statement(scope, each) for each in node.statements]
        value = scope.expression(node.value) if node.value else unit(node.span)
    if scope.packed:
        done = [
            each
            for first in done
            for each in (first, *patterns.packing(scope, first.pattern if isinstance(first, tree.Let) else None))
        ]
    if any(_exits(scope, each) for each in done):
        shape = shapes.NEVER if value.shape in (shapes.UNIT, shapes.INVALID) else value.shape
        return tree.Block(node.span, shape, (*done, value), tree.Record(node.span, shapes.NEVER, (), ()))
    return tree.Block(node.span, value.shape, tuple(done), value)


def _exits(scope: Scope, statement: tree.Expression) -> bool:
    # The library also moves the hidden places of `[]`, which have the shape of an exit and are none.
    if scope.module.standard and not walk.effects(statement).exits:
        return False
    return walk.always_exits(statement.value if isinstance(statement, tree.Let | tree.Assign) else statement)


def _checked_statement(scope: Scope, node: syntax.Statement) -> tree.Expression:
    first_mention = len(scope.mentions)
    try:
        return _statement(scope, node)
    except Refused as refused:
        scope.report(refused)
        shape = shapes.NEVER if isinstance(node, syntax.Return) else shapes.UNIT
        return tree.Invalid(node.span, shape, tuple(scope.mentions[first_mention:]))


def _statement(scope: Scope, node: syntax.Statement) -> tree.Expression:
    match node:
        case syntax.Let():
            return _let(scope, node)
        case syntax.Assign():
            return _assign(scope, node)
        case syntax.ExpressionStatement():
            return _dropped(scope, node.expression)
        case syntax.For() if copies := math_intrinsics.unrolled(scope, node):
            return copies
        case syntax.For():
            return loops.for_loop(scope, node, lambda: _loop_body(scope, node.body))
        case syntax.While():
            in_loop, scope.in_loop = scope.in_loop, False
            condition = coerce(scope, scope.expression(node.condition), shapes.BOOL)
            scope.in_loop = in_loop
            limit = coerce(scope, scope.expression(node.limit), shapes.NUMBER)
            return tree.While(node.span, shapes.UNIT, condition, limit, _loop_body(scope, node.body))
        case syntax.Break() | syntax.Continue():
            if not scope.in_loop:
                raise refusal("E0109", f"`{node.span.text.rstrip('; ')}` stands outside a loop's body", node.span)
            return tree.Exit(
                node.span, shapes.NEVER, "break" if isinstance(node, syntax.Break) else "continue", unit(node.span)
            )
        case syntax.Return():
            if not scope.result:
                raise refusal("E0109", "`return` stands outside a function", node.span)
            ragged.allow(scope, node.value, shapes.has_hidden_places(scope.result.type))
            value = scope.expression(node.value) if node.value else unit(node.span)
            return tree.Exit(node.span, shapes.NEVER, "return", meet(scope, value, scope.result))
        case syntax.Assert():
            condition = coerce(scope, scope.expression(node.condition), shapes.BOOL)
            return tree.Assert(node.span, shapes.UNIT, condition, node.message, scope.compared.get(condition, ()))


def _dropped(scope: Scope, node: syntax.Expression) -> tree.Expression:
    """An expression whose value nothing uses."""
    value = scope.expression(node)
    if shapes.is_of_bools(value.shape):
        while isinstance(node, syntax.Block) and node.value:
            node = node.value
        scope.report(dropped_bool(tree.Invalid(node.span, value.shape)))
    return value


def _let(scope: Scope, node: syntax.Let) -> tree.Expression:
    ragged.allow(scope, node.value, ragged.has_list(scope.module, node.type))
    value = scope.expression(node.value)
    type_, is_mutable = value.shape, patterns.has_mutable(node.pattern)
    if is_mutable and not node.type and shapes.has_hidden_places(type_):
        type_ = shapes.dense(type_)
        value = coerce(scope, value, type_)
    if node.type:
        type_ = declared.resolve(scope, node.type)
        type_ = type_ if is_mutable else shapes.adapted(type_, value.shape)
        value = meet(
            scope, value, Declared(type_, f"`{excerpt(node.pattern.span).removeprefix('mut ')}`", node.type.span)
        )
    pattern = patterns.declare(scope, node.pattern, type_, is_declared=node.type is not None)
    variables = walk.bound_by(pattern)
    scope.named_by_let += variables
    loops.note_length(scope, pattern, value)
    if type_ is shapes.INVALID or any(variable.shape is shapes.INVALID for variable in variables):
        value = tree.Invalid(value.span, shapes.INVALID, walk.mentioned(value))
    return tree.Let(node.span, shapes.UNIT, pattern, value)


def warn_of_unused(scope: Scope) -> None:
    used = set(scope.mentions)
    for variable in scope.named_by_let:
        if variable not in used and not variable.name.startswith("_"):
            fix = Fix(f"if that is meant, call it `_{variable.name}`", (Edit(variable.span, f"_{variable.name}"),))
            scope.checker.report(Diagnostic("W0101", f"`{variable.name}` is never used", variable.span, fix=fix))


def _loop_body(scope: Scope, node: syntax.Block) -> tree.Expression:
    in_loop, scope.in_loop = scope.in_loop, True
    body = _dropped(scope, node)
    scope.in_loop = in_loop
    return body


def _assign(scope: Scope, node: syntax.Assign) -> tree.Expression:
    variable = scope.find(node.target) if isinstance(node.target, syntax.Name) else None
    ragged.allow(scope, node.value, isinstance(variable, tree.Variable) and shapes.has_hidden_places(variable.shape))
    value = scope.expression(node.value)
    targets = _targets(scope, node.target)
    if node.operator and isinstance(targets, tree.Expression):
        return _update(scope, node, node.operator, targets, value)
    return _store(scope, node, targets, value)


def _store(scope: Scope, node: syntax.Assign, targets: tree.Targets, value: tree.Expression) -> tree.Expression:
    variables = [walk.root(place) for place in walk.places(targets)]
    only = variables[0] if len(variables) == 1 else None
    wanted = Declared(_type_of(targets, value.shape), f"`{excerpt(node.target.span)}`", only.span if only else None)
    return tree.Assign(node.span, shapes.UNIT, targets, meet(scope, value, wanted))


def _update(
    scope: Scope, node: syntax.Assign, operator: str, place: tree.Expression, value: tree.Expression
) -> tree.Expression:
    """`place op= value` as `place = place op value`, after naming whatever must be evaluated once, or first."""
    first: list[tree.Expression] = []

    def held(operand: tree.Expression) -> tree.Expression:
        variable = tree.Variable("_", operand.span, operand.shape, operand.shape, mutable=False)
        first.append(tree.Let(operand.span, shapes.UNIT, variable, operand))
        return tree.Read(operand.span, operand.shape, variable)

    if any(effects.writes or effects.exits for effects in map(walk.effects, (place, value))) or _prints(place):
        valid(value)
        value = value if isinstance(value, tree.Constant) else held(value)
        place, steps = walk.path(place)
        for step in steps:
            place = replace(step, base=place)
            if isinstance(place, tree.Index):
                place.index = held(place.index)
            elif isinstance(place, tree.Slice):
                place.start = held(place.start)
    is_in_list = any(isinstance(step.base.shape, types.List) for step in walk.path(place)[1])
    old = shown(replace(place)) if is_in_list else replace(place)
    assign = _store(scope, node, place, operators.binary(scope, node.span, operator, old, value))
    return tree.Block(node.span, shapes.UNIT, tuple(first), assign) if first else assign


def _prints(node: tree.Expression) -> bool:
    return any(isinstance(each, tree.Apply) and each.operation == "print" for each in walk.descendants(node))


def _targets(scope: Scope, node: syntax.Expression) -> tree.Targets:
    if isinstance(node, syntax.Tuple):
        return tuple([_targets(scope, part) for part in node.parts])
    if isinstance(node, syntax.Name) and node.name == "_":
        return None
    place = unshown(scope.expression(node))
    valid(place)
    variable = walk.root(place)
    if variable is None:
        raise refusal("E0108", "a constant cannot be assigned", node.span, "", "copy it first, with `let mut`")
    if not variable.mutable:
        variable = variable.elements_of or variable
        fix = Fix(f"declare it `mut {variable.name}`", (Edit(variable.span, f"mut {variable.name}"),))
        label = Label(variable.span, "declared here")
        raise refusal("E0108", f"`{variable.name}` is not `mut`", node.span, "so this cannot be assigned", fix, label)
    return place


def _type_of(targets: tree.Targets, given: types.Type) -> types.Type:
    """What the places promise. `_` takes whatever shape it is given."""
    match targets:
        case tuple():
            parts = [*shapes.parts_of(given), *[shapes.UNIT] * len(targets)]
            return types.Tuple(tuple([_type_of(*pair) for pair in zip(targets, parts, strict=False)]))
        case tree.Read():
            return targets.variable.type
        case tree.Index():
            return shapes.element_of(_type_of(targets.base, given))
        case tree.Slice():
            return types.Array(shapes.element_of(_type_of(targets.base, given)), shapes.length_of(targets.shape))
        case tree.Part():
            return shapes.parts_of(_type_of(targets.base, given))[targets.position]
    return given
