"""Functions as arguments. Each becomes a function that also takes the variables that it reads around it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from quatrain import types
from quatrain.check import declared, patterns
from quatrain.check.coercion import coerce, meet
from quatrain.check.reporting import Refused, counted, refusal
from quatrain.check.scope import Callback, Declared, Global, Scope
from quatrain.diagnostics import Label
from quatrain.syntax import tree as syntax
from quatrain.syntax.source import Span
from quatrain.typed import shapes, tree, walk


@dataclass(frozen=True, slots=True)
class Passed:
    function: tree.Function
    captured: tuple[tree.Expression, ...]
    """The arguments for its last parameters."""


@contextmanager
def _outside_any_function(scope: Scope) -> Iterator[None]:
    outer = scope.result, scope.in_loop
    scope.result, scope.in_loop = None, False
    try:
        with scope.locals.block():
            yield
    finally:
        scope.result, scope.in_loop = outer


def _as_closure(scope: Scope, node: syntax.Expression, count: int) -> syntax.Closure:
    """A function's name stands for the closure that calls it."""
    if isinstance(node, syntax.Closure):
        return node
    found = scope.find(node) if isinstance(node, syntax.Name) else None
    is_function = (
        found is None
        or isinstance(found, Callback)
        or (isinstance(found, Global) and isinstance(found.item, syntax.Function))
    )
    if not isinstance(node, syntax.Name) or not is_function:
        raise refusal("E0201", "expected a function", node.span, "", "pass a function's name, or `|x| expression`")
    names = [f"#{k}" for k in range(count)]
    parameters = tuple([syntax.Binding(node.span, syntax.Identifier(node.span, name), False) for name in names])
    arguments = tuple([syntax.Name(node.span, None, name) for name in names])
    return syntax.Closure(node.span, parameters, syntax.Call(node.span, node, arguments))


def passed(scope: Scope, node: syntax.Expression, written: syntax.FunctionType, given: Sequence[types.Type]) -> Passed:
    """Checks an argument for a parameter of a function type, whose own parameters have these shapes."""
    closure = _as_closure(scope, node, len(given))
    if len(closure.parameters) != len(given):
        message = f"this function takes {counted(len(closure.parameters), 'argument')}, but will be given {len(given)}"
        raise refusal("E0202", message, node.span, "", None, Label(written.span, "declared here"))
    parameters = [tree.Variable("_", node.span, shape, shape, mutable=False) for shape in given]
    with _outside_any_function(scope):
        seen: dict[str, Span] = {}
        pattern = tuple([patterns.declare(scope, *pair, seen) for pair in zip(closure.parameters, given, strict=True)])
        value = scope.expression(closure.body)
        if shapes.has_invalid(value.shape):
            raise Refused
        value = patterns.after_packing(scope, pattern, coerce(scope, value, shapes.dense(value.shape)))
    statements = []
    for k, (own, parameter) in enumerate(zip(pattern, parameters, strict=True)):
        if isinstance(own, tree.Variable):
            parameters[k] = own
        else:
            statements.append(tree.Let(node.span, shapes.UNIT, own, tree.Read(node.span, parameter.shape, parameter)))
    body = tree.Block(node.span, value.shape, tuple(statements), value)
    captured = {read.variable: read for read in walk.free_reads(body) if read.variable not in parameters}
    for variable, read in captured.items():
        if variable in walk.effects(body).writes:
            raise refusal(
                "E0108", f"a closure cannot assign `{variable.name}`, which is declared outside it", read.span
            )
    name = node.name if isinstance(node, syntax.Name) else "closure"
    function = tree.Function(
        name, node.span, (*parameters, *captured), body.shape, body, scope.valid, scope.call_depth + 1
    )
    return Passed(function, tuple([replace(read) for read in captured.values()]))


def receive(scope: Scope, name: syntax.Identifier, written: syntax.FunctionType) -> tuple[tree.Variable, ...]:
    """Declares a parameter of a function type. Gives the parameters that stand for what its argument captured."""
    bound = scope.locals.get(name.text)
    function = bound.function if isinstance(bound, Callback) else None
    captured = (
        tuple([replace(each, mutable=False) for each in function.parameters[len(written.parameters) :]])
        if function
        else ()
    )
    parameters = [
        Declared(declared.resolve(scope, each), f"an argument of `{name.text}`", each.span)
        for each in written.parameters
    ]
    result = Declared(
        declared.resolve(scope, written.result) if written.result else shapes.UNIT,
        f"the result of `{name.text}`",
        written.span,
    )
    scope.locals.declare(name.text, Callback(function, tuple(parameters), result, captured))
    return captured


def call(scope: Scope, node: syntax.Call, callback: Callback) -> tree.Expression:
    assert callback.result
    arguments = [scope.expression(each) for each in node.arguments]
    if len(arguments) != len(callback.parameters):
        message = (
            f"`{node.callee.name}` takes {counted(len(callback.parameters), 'argument')}, but is given {len(arguments)}"
        )
        raise refusal("E0202", message, node.span)
    values = [meet(scope, *pair) for pair in zip(arguments, callback.parameters, strict=True)]
    if not callback.function:
        result = shapes.shape_of(callback.result.type)
        return tree.Block(node.span, result, tuple(values), tree.Invalid(node.span, result))
    function = callback.function
    values = [
        coerce(scope, value, parameter.shape) for value, parameter in zip(values, function.parameters, strict=False)
    ]
    captured = [tree.Read(node.span, each.shape, each) for each in callback.captured]
    return meet(scope, scope.calling(function, node.span, (*values, *captured)), callback.result)
