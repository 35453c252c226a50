"""Functions: their definitions, and the calls that give them generic arguments."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from quatrain import types
from quatrain.check import closures, declared, generics, patterns, ragged, statements
from quatrain.check.coercion import meet
from quatrain.check.modules import Module, declared_twice
from quatrain.check.reporting import Refused, counted, refusal
from quatrain.check.scope import Bindings, Bound, Callback, ConstantArgument, Declared, Scope, Size, TypeParameter
from quatrain.diagnostics import CallSite, Label
from quatrain.syntax import tree as syntax
from quatrain.syntax.source import Span
from quatrain.typed import shapes, tree, walk
from quatrain.typed.exact import Exact, split


@dataclass(frozen=True, slots=True)
class _Header:
    parameters: list[tuple[syntax.Parameter, tree.Variable, Declared]]
    """Those that take a value."""
    result: Declared


def _is_constant(parameter: syntax.Parameter) -> bool:
    return parameter.type is None


def _is_generic(item: syntax.Function) -> bool:
    return bool(item.generics) or any(
        _is_constant(each) or isinstance(each.type, syntax.FunctionType) for each in item.parameters
    )


def _storage_of(parameter: syntax.Parameter) -> str:
    """The name under which an instance is told how the argument's lists are stored."""
    return f"#{parameter.name.text}"


def _header(scope: Scope, item: syntax.Function) -> _Header:
    parameters = []
    with scope.locals.block():
        for each in item.parameters:
            if each.type and not isinstance(each.type, syntax.FunctionType):
                name, type_ = each.name.text, declared.resolve(scope, each.type)
                if isinstance(given := scope.locals.get(_storage_of(each)), TypeParameter):
                    type_ = shapes.adapted(type_, given.shape, keeps_arrays=scope.module.standard)
                variable = tree.Variable(name, each.name.span, type_, shapes.shape_of(type_), each.mutable)
                parameters.append((each, variable, Declared(type_, f"the argument for `{name}`", each.type.span)))
                # A later type may take its `len`, but is more likely to mean an item of the same name.
                if not scope.find_item(name):
                    scope.declare(variable)
        results = [declared.resolve(scope, result.type) for result in item.results]
    result = results[0] if len(results) == 1 else types.Tuple(tuple(results))
    if any(each is shapes.INVALID for each in results):
        result = shapes.INVALID
    span = item.results[0].type.span.through(item.results[-1].type.span) if results else None
    return _Header(parameters, Declared(result, "the result", span, any(each.recipient for each in item.results)))


def define(scope: Scope, item: syntax.Function, bindings: Bindings | None) -> tree.Function:
    require_distinct(scope, [*item.generics, *(each.name for each in item.parameters)], "parameter")
    require_distinct(scope, [result.name for result in item.results if result.name], "result")
    if bindings is None:
        bindings, scope.is_generic = _placeholders(scope, item), _is_generic(item)
    scope.locals.update(bindings)
    header = _header(scope, item)
    scope.result = header.result
    parameters = [variable for _, variable, _ in header.parameters]
    captured = [
        variable
        for each in item.parameters
        if isinstance(each.type, syntax.FunctionType)
        for variable in closures.receive(scope, each.name, each.type)
    ]
    for parameter in parameters:
        scope.declare(parameter)
    return _with_body(scope, item.name.text, item.name.span, (*parameters, *captured), item.body)


def test(scope: Scope, item: syntax.Test) -> tree.Function:
    scope.result = Declared(shapes.UNIT, "the result")
    return _with_body(scope, item.name, item.span, (), item.body)


def _with_body(
    scope: Scope, name: str, span: Span, parameters: tuple[tree.Variable, ...], block: syntax.Block
) -> tree.Function:
    assert scope.result
    ragged.allow(scope, block, shapes.has_hidden_places(scope.result.type))
    body = scope.expression(block)
    if not scope.result.is_revealed and "return" not in walk.effects(body).exits:
        scope.result = replace(scope.result, type=shapes.adapted(scope.result.type, body.shape))
    body = patterns.after_packing(scope, parameters, meet(scope, body, scope.result))
    if not scope.module.standard:
        statements.warn_of_unused(scope)
    result, library = shapes.shape_of(scope.result.type), scope.module.path.stem if scope.module.standard else ""
    return tree.Function(name, span, parameters, result, body, scope.valid, scope.call_depth + 1, library)


def require_distinct(scope: Scope, names: list[syntax.Identifier], kind: str) -> None:
    seen: dict[str, Span] = {}
    for name in names:
        if name.text in seen and name.text != "_":
            scope.report(declared_twice(name, seen[name.text], kind))
        seen[name.text] = name.span


def _placeholders(scope: Scope, item: syntax.Function) -> Bindings:
    found = generics.placeholders(scope.module, item.generics, filter(None, [each.type for each in item.parameters]))
    for generic in item.generics:
        if generic.text not in found:
            fix = f"let it stand alone as an array's length or a type there, or take `const {generic.text}`"
            message = f"`{generic.text}` cannot be inferred from the parameters"
            scope.report(refusal("E0205", message, generic.span, "", fix))
    constants = [(each.name.text, Size(None, is_constant=True)) for each in item.parameters if _is_constant(each)]
    return (*[(each.text, found.get(each.text, Size(None))) for each in item.generics], *constants)


def call(scope: Scope, node: syntax.Call, module: Module, item: syntax.Function) -> tree.Expression:
    for parameter, argument in zip(item.parameters, node.arguments, strict=False):
        ragged.allow(scope, argument, ragged.has_list(module, parameter.type))
    takes_function = [isinstance(each.type, syntax.FunctionType) for each in item.parameters]
    is_deferred = (
        takes_function if len(takes_function) == len(node.arguments) else [any(takes_function)] * len(node.arguments)
    )
    arguments = [
        each if deferred else scope.expression(each) for each, deferred in zip(node.arguments, is_deferred, strict=True)
    ]
    if not (_is_generic(item) and module.standard):
        scope.checker.function(module, item, None, node.span)
    if len(arguments) != len(item.parameters):
        name = item.name.text
        message = f"`{name}` takes {counted(len(item.parameters), 'argument')}, but is given {len(arguments)}"
        raise refusal("E0202", message, node.span, "", None, Label(item.name.span, "declared here"))
    return _Call(scope, node.span, module, item, arguments).checked()


def library(scope: Scope, span: Span, name: str, *arguments: tree.Expression) -> tree.Expression:
    module = scope.checker.operations()
    item = module.items[name]
    assert isinstance(item, syntax.Function)
    return call_with(scope, span, module, item, arguments)


def call_with(
    scope: Scope, span: Span, module: Module, item: syntax.Function, arguments: Sequence[tree.Expression]
) -> tree.Expression:
    return _Call(scope, span, module, item, arguments).checked()


class _Call:
    def __init__(
        self,
        scope: Scope,
        span: Span,
        module: Module,
        item: syntax.Function,
        arguments: Sequence[tree.Expression | syntax.Expression],
    ) -> None:
        """An argument that is a function is still as it was written: its parameters' shapes follow from the others."""
        self.scope, self.span, self.module, self.item = scope, span, module, item
        pairs = list(zip(item.parameters, arguments, strict=True))
        self.values = {parameter: each for parameter, each in pairs if isinstance(each, tree.Expression)}
        self.written = {parameter: each for parameter, each in pairs if not isinstance(each, tree.Expression)}
        self.captured: list[tree.Expression] = []
        self.bindings: dict[str, Bound] = {}

    def checked(self) -> tree.Expression:
        scope, item = self.scope, self.item
        if _is_generic(item):
            if any(shapes.has_invalid(value.shape) for value in self.values.values()):
                raise Refused
            scope.checker.note_generic_call(item, self.span)
            self._specialise()
        header = self._header()
        if self._note_storage(header):
            header = self._header()
        values = [meet(scope, self.values[parameter], type_) for parameter, _, type_ in header.parameters]
        if self.bindings and scope.is_generic:
            # Its instances are made when this function's are.
            result = shapes.shape_of(header.result.type)
            return tree.Block(self.span, result, (*values, *self.captured), tree.Invalid(self.span, result))
        function = scope.checker.function(self.module, item, tuple(self.bindings.items()) or None, self.span)
        return scope.calling(function, self.span, (*values, *self.captured))

    def _callee(self, bindings: Mapping[str, Bound]) -> Scope:
        callee = type(self.scope)(self.scope.checker, self.module)
        callee.locals.update(bindings)
        callee.is_ruled_out = self.scope.is_ruled_out
        if bindings:
            callee.is_generic, callee.call = self.scope.is_generic, CallSite(self.item.name.text, self.span)
        return callee

    def _header(self) -> _Header:
        callee = self._callee(self.bindings)
        header = _header(callee, self.item)
        if not callee.valid:
            raise Refused
        return header

    def _note_storage(self, header: _Header) -> bool:
        """A filtered list is passed as it is stored, to an instance of its own. Gives whether there is any."""
        count = len(self.bindings)
        for parameter, variable, _ in header.parameters:
            shape = shapes.adapted(variable.shape, self.values[parameter].shape, keeps_arrays=self.module.standard)
            if shape != variable.shape and not parameter.mutable and not parameter.owner:
                self.bindings[_storage_of(parameter)] = TypeParameter(shape)
        return len(self.bindings) > count

    def _specialise(self) -> None:
        inference = generics.Inference(self.module, self.item.generics)
        constants: dict[str, Bound] = {}
        typed = [(parameter.type, value) for parameter, value in self.values.items() if parameter.type]
        for written, value in typed:
            inference.learn(written, value.shape)
        for written, value in typed:
            inference.require_learnt(written, value)
        for parameter, value in self.values.items():
            if _is_constant(parameter):
                constants[parameter.name.text] = self._constant(parameter, value)
        for parameter, node in self.written.items():
            assert isinstance(parameter.type, syntax.FunctionType)
            constants[parameter.name.text] = self._callback(parameter.type, node, inference, constants)
        if not inference.is_complete:
            raise Refused
        self.bindings = {**inference.found, **constants}

    def _callback(
        self,
        written: syntax.FunctionType,
        node: syntax.Expression,
        inference: generics.Inference,
        constants: Mapping[str, Bound],
    ) -> Callback:
        def shape(type_: syntax.Type | None) -> types.Type:
            callee = self._callee({**inference.found, **constants})
            resolved = declared.resolve(callee, type_) if type_ else shapes.UNIT
            if not callee.valid:
                raise Refused
            return shapes.shape_of(resolved)

        passed = closures.passed(self.scope, node, written, list(map(shape, written.parameters)))
        result = passed.function.result
        inference.learn(written, result)
        inference.require_learnt(written, passed.function.body)
        if not shapes.fits(result, wanted := shape(written.result)):
            message = f"this function must give {shapes.describe(wanted)}, and gives {shapes.describe(result)}"
            raise refusal("E0201", message, node.span, "", None, Label(written.span, "declared here"))
        self.captured += passed.captured
        return Callback(passed.function)

    def _constant(self, parameter: syntax.Parameter, node: tree.Expression) -> Bound:
        value = declared.constant(self.scope, node, f"the argument for `const {parameter.name.text}`")
        if value is None or (node.shape == shapes.NUMBER and type(value) is int):
            return Size(value, is_constant=True)
        return ConstantArgument(node.shape, _spelling(value), value)


def _spelling(value: Exact) -> str:
    """Unlike `repr`, it has no limit on a number's digits."""
    return f"[{','.join(map(_spelling, value))}]" if isinstance(value, list) else "{:x}/{:x}".format(*split(value))
