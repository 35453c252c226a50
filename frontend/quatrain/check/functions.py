"""Functions: their definitions, and the calls that give them generic arguments."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from quatrain import types
from quatrain.check import declared, statements
from quatrain.check.coercion import meet, valid
from quatrain.check.modules import Module, declared_twice
from quatrain.check.reporting import Refused, counted, refusal
from quatrain.check.scope import Bindings, Declared, Scope, Size, TypeParameter
from quatrain.diagnostics import CallSite, Label
from quatrain.syntax import tree as syntax
from quatrain.syntax.source import Span
from quatrain.typed import shapes, tree


@dataclass(frozen=True, slots=True)
class _Header:
    parameters: list[tuple[tree.Variable, Declared]]
    result: Declared


def _header(scope: Scope, item: syntax.Function) -> _Header:
    parameters = []
    with scope.locals.block():
        for each in item.parameters:
            if each.type:
                name, type_ = each.name.text, declared.resolve(scope, each.type)
                variable = tree.Variable(name, each.name.span, type_, shapes.shape_of(type_), each.mutable)
                parameters.append((variable, Declared(type_, f"the argument for `{name}`", each.type.span)))
                # A later type may take its `len`, but is more likely to mean an item of the same name.
                if not scope.find_item(name):
                    scope.declare(variable)
        results = [declared.resolve(scope, result.type) for result in item.results]
    result = results[0] if len(results) == 1 else types.Tuple(tuple(results))
    if any(each is shapes.INVALID for each in results):
        result = shapes.INVALID
    span = item.results[0].type.span.through(item.results[-1].type.span) if results else None
    return _Header(parameters, Declared(result, "the result", span))


def define(scope: Scope, item: syntax.Function, bindings: Bindings | None) -> tree.Function:
    require_distinct(scope, [*item.generics, *(each.name for each in item.parameters)], "parameter")
    require_distinct(scope, [result.name for result in item.results if result.name], "result")
    if bindings is None:
        bindings = _placeholders(scope, item)
        scope.is_generic = bool(bindings)
    scope.locals.update(bindings)
    header = _header(scope, item)
    scope.result = header.result
    parameters = [variable for variable, _ in header.parameters]
    for parameter in parameters:
        scope.declare(parameter)
    return _with_body(scope, item.name.text, item.name.span, tuple(parameters), item.body)


def test(scope: Scope, item: syntax.Test) -> tree.Function:
    scope.result = Declared(shapes.UNIT, "the result")
    return _with_body(scope, item.name, item.span, (), item.body)


def _with_body(
    scope: Scope, name: str, span: Span, parameters: tuple[tree.Variable, ...], block: syntax.Block
) -> tree.Function:
    assert scope.result
    body = meet(scope, scope.expression(block), scope.result)
    if not scope.module.standard:
        statements.warn_of_unused(scope)
    result = shapes.shape_of(scope.result.type)
    return tree.Function(name, span, parameters, result, body, scope.valid, scope.call_depth + 1)


def require_distinct(scope: Scope, names: list[syntax.Identifier], kind: str) -> None:
    seen: dict[str, Span] = {}
    for name in names:
        if name.text in seen and name.text != "_":
            scope.report(declared_twice(name, seen[name.text], kind))
        seen[name.text] = name.span


def _occurrences(written: syntax.Type, shape: types.Type | None) -> Iterator[tuple[str, Size | TypeParameter]]:
    """The names that stand alone as a length or a type, with what an argument of this shape makes them."""
    match written:
        case syntax.NamedType(module=None):
            yield written.name, TypeParameter(shape or shapes.opaque(written.name))
        case syntax.ArrayType() if shape is None or isinstance(shape, types.Array):
            if isinstance(written.length, syntax.Name) and not written.length.module:
                known = shape and shape.length != shapes.UNKNOWN_LENGTH
                yield written.length.name, Size(shape.length if shape and known else None)
            yield from _occurrences(written.element, shape and shape.element)
        case syntax.TupleType() if shape is None or isinstance(shape, types.Tuple):
            parts = shape.parts if shape else [None] * len(written.parts)
            for part, part_shape in zip(written.parts, parts, strict=False):
                yield from _occurrences(part, part_shape)


def _placeholders(scope: Scope, item: syntax.Function) -> Bindings:
    found: dict[str, Size | TypeParameter] = {}
    for parameter in item.parameters:
        for name, local in _occurrences(parameter.type, None) if parameter.type else ():
            found.setdefault(name, local)
    for generic in item.generics:
        if generic.text not in found:
            fix = f"let it stand alone as an array's length or a type there, or take `const {generic.text}`"
            message = f"`{generic.text}` cannot be inferred from the parameters"
            scope.report(refusal("E0205", message, generic.span, "", fix))
    generics = [(each.text, found.get(each.text, Size(None))) for each in item.generics]
    return (*generics, *((each.name.text, Size(None)) for each in item.parameters if not each.type))


def _infer(item: syntax.Function, arguments: list[tree.Expression]) -> dict[str, Size | TypeParameter]:
    """Where two arguments disagree the first wins, and the other is refused when it meets its type."""
    found: dict[str, Size | TypeParameter] = {}
    generics = [each.text for each in item.generics]
    for parameter, argument in zip(item.parameters, arguments, strict=True):
        for name, local in _occurrences(parameter.type, argument.shape) if parameter.type else ():
            earlier = found.setdefault(name, local)
            if isinstance(earlier, TypeParameter) and isinstance(local, TypeParameter):
                found[name] = TypeParameter(shapes.common(earlier.shape, local.shape, to_field=True) or earlier.shape)
    for parameter, argument in zip(item.parameters, arguments, strict=True):
        wanted = [name for name, _ in _occurrences(parameter.type, None)] if parameter.type else []
        if parameter.type and any(name in generics and name not in found for name in wanted):
            message = f"expected `{parameter.type.span.text}`, found {shapes.describe(argument.shape)}"
            raise refusal("E0201", message, argument.span, "", None, Label(parameter.type.span, "declared here"))
    if any(name not in found for name in generics):
        raise Refused
    return {name: found[name] for name in generics}


def call(scope: Scope, node: syntax.Call, module: Module, item: syntax.Function) -> tree.Expression:
    checker, name = scope.checker, item.name.text
    arguments = [scope.expression(argument) for argument in node.arguments]
    is_generic = bool(item.generics) or any(each.type is None for each in item.parameters)
    if not (is_generic and module.standard):
        function = checker.function(module, item, None, node.span)
    if len(arguments) != len(item.parameters):
        message = f"`{name}` takes {counted(len(item.parameters), 'argument')}, but is given {len(arguments)}"
        raise refusal("E0202", message, node.span, "", None, Label(item.name.span, "declared here"))

    callee = type(scope)(checker, module)
    if is_generic:
        valid(*arguments)
        checker.note_generic_call(item, node.span)
        bindings = _infer(item, arguments)
        for parameter, argument in zip(item.parameters, arguments, strict=True):
            if not parameter.type:
                role = f"the argument for `const {parameter.name.text}`"
                bindings[parameter.name.text] = Size(declared.integer_of(scope, argument, role))
        callee.locals.update(bindings)
        callee.is_generic, callee.call = scope.is_generic, CallSite(name, node.span)
    callee.is_ruled_out = scope.is_ruled_out
    header = _header(callee, item)
    if not callee.valid:
        raise Refused
    values = [argument for parameter, argument in zip(item.parameters, arguments, strict=True) if parameter.type]
    values = [meet(scope, value, type_) for value, (_, type_) in zip(values, header.parameters, strict=True)]
    result = shapes.shape_of(header.result.type)
    if is_generic and scope.is_generic:
        # Its instances are made when this function's are.
        return tree.Block(node.span, result, tuple(values), tree.Invalid(node.span, result))
    if is_generic:
        function = checker.function(module, item, tuple(bindings.items()), node.span)
    if function.depth > checker.limits.nesting:
        function.depth = 0
        raise Refused(checker.limits.exceeded("nesting", "calls are nested too deeply", node.span))
    scope.valid &= function.valid
    scope.call_depth = max(scope.call_depth, function.depth)
    return tree.Call(node.span, result, function, tuple(values))
