"""Resolves the names in blocks, statements and loops, and checks their shapes."""

from __future__ import annotations

from dataclasses import replace

from quatrain import types
from quatrain.check import declared, math_intrinsics, operators
from quatrain.check.coercion import array_shape, coerce, dropped_bool, meet, unit, valid
from quatrain.check.like_terms import difference, evident_difference
from quatrain.check.modules import declared_twice
from quatrain.check.reporting import Refused, counted, excerpt, refusal
from quatrain.check.scope import Declared, Scope
from quatrain.diagnostics import Diagnostic, Edit, Fix, Label
from quatrain.syntax import tree as syntax
from quatrain.syntax.source import Span
from quatrain.typed import shapes, tree, walk


def block(scope: Scope, node: syntax.Block) -> tree.Expression:
    with scope.locals.block():
        done = [_checked_statement(scope, each) for each in node.statements]
        value = scope.expression(node.value) if node.value else unit(node.span)
    if any(_exits(each) for each in done):
        shape = shapes.NEVER if value.shape in (shapes.UNIT, shapes.INVALID) else value.shape
        return tree.Block(node.span, shape, (*done, value), tree.Record(node.span, shapes.NEVER, (), ()))
    return tree.Block(node.span, value.shape, tuple(done), value)


def _exits(statement: tree.Expression) -> bool:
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
            over, element = _over(scope, node.over)
            with scope.locals.block():
                pattern = _pattern(scope, node.pattern, element, {})
                return tree.For(node.span, shapes.UNIT, pattern, over, _loop_body(scope, node.body), collects=False)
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
            value = scope.expression(node.value) if node.value else unit(node.span)
            return tree.Exit(node.span, shapes.NEVER, "return", meet(scope, value, scope.result))
        case syntax.Assert():
            condition = coerce(scope, scope.expression(node.condition), shapes.BOOL)
            return tree.Assert(node.span, shapes.UNIT, condition, node.message)


def _dropped(scope: Scope, node: syntax.Expression) -> tree.Expression:
    """An expression whose value nothing uses."""
    value = scope.expression(node)
    if shapes.is_of_bools(value.shape):
        last = value
        while isinstance(last, tree.Block):
            last = last.value
        scope.report(dropped_bool(last))
    return value


def _let(scope: Scope, node: syntax.Let) -> tree.Expression:
    value = scope.expression(node.value)
    type_ = value.shape
    if node.type:
        type_ = declared.resolve(scope, node.type)
        value = meet(
            scope, value, Declared(type_, f"`{excerpt(node.pattern.span).removeprefix('mut ')}`", node.type.span)
        )
    pattern = _pattern(scope, node.pattern, type_, {}, is_declared=node.type is not None)
    variables = walk.bound_by(pattern)
    scope.named_by_let += variables
    if type_ is shapes.INVALID or any(variable.shape is shapes.INVALID for variable in variables):
        value = tree.Invalid(value.span, shapes.INVALID, walk.mentioned(value))
    return tree.Let(node.span, shapes.UNIT, pattern, value)


def _pattern(
    scope: Scope, node: syntax.Pattern, type_: types.Type, seen: dict[str, Span], is_declared: bool = False
) -> tree.Pattern:
    """Declares the pattern's names, even after an error."""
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
            elif not isinstance(type_, types.Tuple) or len(parts) != len(node.parts):
                message = f"expected a tuple of {counted(len(node.parts), 'part')}, found {shapes.describe(type_)}"
                scope.report(Refused() if type_ is shapes.INVALID else refusal("E0201", message, node.span))
                return tuple([_pattern(scope, part, shapes.INVALID, seen) for part in node.parts])
            return tuple(
                [_pattern(scope, part, own, seen, is_declared) for part, own in zip(node.parts, parts, strict=True)]
            )
    return None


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


def _over(scope: Scope, node: syntax.Range | syntax.Expression) -> tuple[tree.Counting | tree.Expression, types.Type]:
    """What a loop runs over, and the shape of each item."""
    if isinstance(node, syntax.Range):
        start, end = [coerce(scope, scope.expression(each), shapes.NUMBER) for each in (node.start, node.end)]
        count = evident_difference(start, end)
        return tree.Counting(
            start, end, node.inclusive, None if count is None else max(0, count + node.inclusive)
        ), shapes.NUMBER
    array = scope.expression(node)
    try:
        return array, array_shape(array).element
    except Refused as refused:
        scope.report(refused)
        return tree.Invalid(array.span, shapes.INVALID, walk.mentioned(array)), shapes.INVALID


def comprehension(scope: Scope, node: syntax.Comprehension) -> tree.Expression:
    if node.condition:
        raise refusal("E0106", "this is not supported", node.span)
    over, item = _over(scope, node.over)
    with scope.locals.block():
        pattern = _pattern(scope, node.pattern, item, {})
        element = scope.expression(node.element)
    if isinstance(over, tree.Counting):
        assert isinstance(node.over, syntax.Range)
        count = difference(scope, over.start, over.end, node.over, "comprehension")
        length = over.count = shapes.UNKNOWN_LENGTH if count is None else max(0, count)
    else:
        length = array_shape(over).length
    valid(element)
    return tree.For(node.span, types.Array(element.shape, length), pattern, over, element, collects=True)


def _assign(scope: Scope, node: syntax.Assign) -> tree.Expression:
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
    assign = _store(scope, node, place, operators.binary(scope, node.span, operator, replace(place), value))
    return tree.Block(node.span, shapes.UNIT, tuple(first), assign) if first else assign


def _prints(node: tree.Expression) -> bool:
    return any(isinstance(each, tree.Apply) and each.operation == "print" for each in walk.descendants(node))


def _targets(scope: Scope, node: syntax.Expression) -> tree.Targets:
    if isinstance(node, syntax.Tuple):
        return tuple([_targets(scope, part) for part in node.parts])
    if isinstance(node, syntax.Name) and node.name == "_":
        return None
    place = scope.expression(node)
    valid(place)
    variable = walk.root(place)
    if variable is None:
        raise refusal("E0108", "a constant cannot be assigned", node.span, "", "copy it first, with `let mut`")
    if not variable.mutable:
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
