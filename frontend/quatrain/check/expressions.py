"""Resolves the names in an expression and finds its shape."""

from __future__ import annotations

from quatrain import types
from quatrain.check import (
    builtins,
    closures,
    declared,
    functions,
    intrinsics,
    lists,
    loops,
    matching,
    modular,
    operators,
    ragged,
    statements,
    structs,
)
from quatrain.check.building import Code, step_into
from quatrain.check.coercion import coerce, require, sequence_shape, unify, unit, valid
from quatrain.check.like_terms import difference
from quatrain.check.reporting import Refused, refusal
from quatrain.check.scope import Callback, ConstantArgument, Global, Scope, Size, TypeParameter
from quatrain.diagnostics import Label
from quatrain.syntax import tree as syntax
from quatrain.typed import shapes, tree
from quatrain.typed.exact import from_fraction

# A longer list of literals becomes one constant. A shorter one keeps a place for each element's errors.
_LONGEST_LISTED = 16
_WITH_A_SHOWN_VALUE = (syntax.Name, syntax.Unary, syntax.Call, syntax.Index, syntax.Slice, syntax.Member, syntax.Part)


def expression(scope: Scope, node: syntax.Expression) -> tree.Expression:
    first_mention = len(scope.mentions)
    try:
        result = _expression(scope, node)
        scope.checker.sizes.within_limits(result.shape, node.span)
        result.is_written |= isinstance(node, _WITH_A_SHOWN_VALUE)
        return result
    except Refused as refused:
        scope.report(refused)
        return tree.Invalid(node.span, shapes.INVALID, tuple(scope.mentions[first_mention:]))


def _expression(scope: Scope, node: syntax.Expression) -> tree.Expression:
    match node:
        case syntax.Name():
            return _name(scope, node)
        case syntax.Integer():
            return tree.Constant(node.span, shapes.NUMBER, node.value)
        case syntax.Chain():
            result = expression(scope, node.first)
            for link in node.links:
                result = operators.link(scope, result, link)
                result.is_written = True
            return result
        case syntax.Decimal():
            return _decimal(scope, node)
        case syntax.Boolean():
            return tree.Constant(node.span, shapes.BOOL, node.value)
        case syntax.String():
            return tree.Constant(
                node.span, types.Array(shapes.NUMBER, len(node.value)), list(node.value), is_string=True
            )
        case syntax.TypeArgument():
            raise refusal("E0106", f"`{node.span.text}` is a type, not a value", node.span)
        case syntax.Unary():
            return operators.unary(scope, node, expression(scope, node.operand))
        case syntax.Call():
            return _call(scope, node)
        case syntax.StructLiteral():
            return structs.build(scope, node, node.struct, node.fields)
        case syntax.Index():
            base, index = expression(scope, node.base), expression(scope, node.index)
            element, index = sequence_shape(base).element, require(index, shapes.NUMBER)
            if isinstance(base.shape, types.List):
                return lists.element(scope, node.span, base, index)
            return step_into(base, lambda array: tree.Index(node.span, element, array, index))
        case syntax.Slice():
            return _slice(scope, node)
        case syntax.Member() | syntax.Part():
            return structs.part(scope, node, expression(scope, node.base))
        case syntax.Tuple():
            parts = [expression(scope, part) for part in node.parts]
            shape = types.Tuple(tuple([part.shape for part in parts]))
            return tree.Record(node.span, shape, tuple(parts), tuple(range(len(parts))))
        case syntax.Array():
            elements = [expression(scope, each) for each in node.elements]
            elements, element = unify(scope, elements, "element", ragged=lambda: ragged.is_allowed(scope, node))
            values = [each.value for each in elements if isinstance(each, tree.Constant)]
            if len(values) == len(elements) > _LONGEST_LISTED:
                return tree.Constant(node.span, types.Array(element, len(values)), values)
            return tree.Elements(node.span, types.Array(element, len(elements)), tuple(elements))
        case syntax.Repeat():
            repeated, count = expression(scope, node.element), declared.length(scope, node.count)
            valid(repeated)
            return tree.Repeat(node.span, types.Array(repeated.shape, count), repeated, count)
        case syntax.Comprehension():
            return loops.comprehension(scope, node)
        case syntax.Block():
            return statements.block(scope, node)
        case syntax.If():
            return _if(scope, node)
        case syntax.Match():
            return matching.match(scope, node)
        case syntax.Closure():
            raise refusal("E0106", "a closure can only be the argument for a parameter of a `fn(…)` type", node.span)


def _variant(scope: Scope, node: syntax.Name) -> tree.Expression | None:
    """A module hides an enum of its name."""
    if not node.module or (
        not node.outer and (node.module.text in scope.module.uses or not scope.find_item(node.module.text))
    ):
        return None
    if scope.module.module_of(node):
        return None
    enum = declared.enum_named(scope, syntax.Name.of_path(node.module.span, node.outer, node.module.text))
    if not enum:
        fix = "write `use std::module;` at the top, and `module::name` here" if node.outer else None
        raise refusal("E0106", f"`{node.module.text}` is not an enum or a module", node.module.span, "", fix)
    if node.name not in enum.variants:
        fix_ = scope.checker.speller.did_you_mean(node.name, enum.variants, node.span)
        raise refusal("E0101", f"the enum `{enum}` has no `{node.name}`", node.span, "", fix_)
    return tree.Constant(node.span, enum, enum.variants.index(node.name))


def _name(scope: Scope, node: syntax.Name) -> tree.Expression:
    if variant := _variant(scope, node):
        return variant
    match scope.find(node):
        case tree.Variable() as variable:
            scope.mentions.append(variable)
            if variable.shape is shapes.INVALID:
                raise Refused
            return tree.Read(node.span, variable.shape, variable)
        case ConstantArgument(shape, _, value):
            return tree.Constant(node.span, shape, value)
        case Callback():
            raise refusal("E0106", f"`{node.name}` is a function, which can only be called or passed on", node.span)
        case None if node.name == "none":
            return Code(node.span).none(shapes.NEVER)
        case Size(None, is_constant):
            scope.open_constants += [node.span] * is_constant
            return tree.Invalid(node.span, shapes.NUMBER)
        case Size(value):
            return tree.Constant(node.span, shapes.NUMBER, value)
        case Global(module, syntax.Const() as item):
            return scope.checker.constant(module, item, node.span)
        case Global(_, syntax.Function()):
            raise refusal("E0106", f"`{node.name}` is a function, not a value", node.span, "", "call it")
        case None if node.name in builtins.NAMES:
            raise refusal("E0106", f"`{node.name}` is a function, not a value", node.span, "", "call it")
        case None:
            raise scope.unknown(node, "name", "true", "false", "none")
    raise refusal("E0106", f"`{node.name}` is a type, not a value", node.span)


def _decimal(scope: Scope, node: syntax.Decimal) -> tree.Expression:
    if max(node.value.numerator.bit_length(), node.value.denominator.bit_length() - 1) > scope.checker.limits.bits:
        raise Refused(scope.checker.limits.exceeded("bits", "this number has too many bits", node.span))
    return tree.Constant(node.span, shapes.NUMBER, from_fraction(node.value))


def is_include(scope: Scope, node: syntax.Call) -> bool:
    return node.callee.name == "include" and scope.find(node.callee) is None


def _call(scope: Scope, node: syntax.Call) -> tree.Expression:
    callee = node.callee
    if _variant(scope, callee):
        raise refusal("E0106", f"`{callee.span.text}` is not a function", callee.span)
    found = scope.find(callee)
    match found:
        case Callback():
            return closures.call(scope, node, found)
        case Global(_, syntax.Alias()) | TypeParameter() if len(node.arguments) == 1 and isinstance(
            type_ := declared.named(scope, callee), types.Modular
        ):
            value = expression(scope, node.arguments[0])
            return value if value.shape == type_ else modular.reduced(node.span, type_, require(value, shapes.NUMBER))
        case Global(module, syntax.Function() as item):
            return functions.call(scope, node, module, item)
        case Global(_, syntax.Struct() | syntax.Alias()) if not node.arguments:
            return structs.build(scope, node, callee, ())
        case Global(_, syntax.Struct() as struct):
            example = ", ".join(f"{field.name.text}: …" for field in struct.fields)
            message = "a struct is built with its fields named"
            raise refusal("E0204", message, node.span, "", f"write `{callee.name}({example})`")
        case None if callee.name in builtins.NAMES:
            return builtins.call(scope, node)
        case None if scope.module.standard and callee.name in intrinsics.INTRINSICS:
            return intrinsics.INTRINSICS[callee.name](scope, node)
        case None if callee.name == "include":
            fix = 'write `const NAME: TYPE = include("FILE");`'
            raise refusal("E0304", "`include` must be the whole value of a `const` item", node.span, "", fix)
        case None:
            raise scope.unknown(callee, "function", *builtins.NAMES)
    hides = callee.name in builtins.NAMES or scope.find_item(callee.name) not in (None, found)
    labels = [Label(found.span, "a variable, declared here")] if isinstance(found, tree.Variable) else []
    fix_ = "it hides the function of that name: rename it" if hides else None
    raise refusal("E0106", f"`{callee.name}` is not a function", callee.span, "", fix_, *labels)


def _slice(scope: Scope, node: syntax.Slice) -> tree.Expression:
    base, start, end = [expression(scope, each) for each in (node.base, node.range.start, node.range.end)]
    element = sequence_shape(base).element
    start, end = require(start, shapes.NUMBER), require(end, shapes.NUMBER)
    length = difference(scope, start, end, node.range, "slice")
    if isinstance(base.shape, types.List):
        if length is None:
            shape = types.Array(element, shapes.UNKNOWN_LENGTH)
            return tree.Block(node.span, shape, (base, start), tree.Invalid(node.span, shape))
        return lists.sliced(scope, node.span, base, start, length)
    if length is None:
        return tree.Slice(node.span, types.Array(element, shapes.UNKNOWN_LENGTH), base, start, 0)
    return step_into(
        base, lambda array: tree.Slice(node.span, types.Array(element, max(length, 0)), array, start, length)
    )


def _evident(condition: tree.Expression) -> bool | None:
    """The value of a condition that constants decide."""
    if isinstance(condition, tree.Logical):
        left, right = _evident(condition.left), _evident(condition.right)
        return condition.decisive if condition.decisive in (left, right) else left if left == right else None
    return bool(condition.value) if isinstance(condition, tree.Constant) else None


def _arm(scope: Scope, node: syntax.Block, is_ruled_out: bool) -> tree.Expression:
    """An arm that is ruled out may hold constants that make no sense, as `if L > 0 { [0; L - 1] … }` does."""
    if not is_ruled_out:
        return expression(scope, node)
    never = tree.Block(node.span, shapes.NEVER, (), tree.Record(node.span, shapes.NEVER, (), ()))
    if scope.module.standard:
        # The library's arms may be for arguments of different kinds.
        return never
    outer = scope.is_ruled_out, scope.valid
    scope.is_ruled_out, scope.valid = True, True
    body = expression(scope, node)
    if not scope.valid:
        body = never
    scope.is_ruled_out, scope.valid = outer
    return body


def _if(scope: Scope, node: syntax.If) -> tree.Expression:
    conditions, bodies, is_decided = [], [], False
    for arm in node.arms:
        conditions.append(coerce(scope, expression(scope, arm.condition), shapes.BOOL))
        outcome = _evident(conditions[-1])
        bodies.append(_arm(scope, arm.body, is_ruled_out=is_decided or outcome is False))
        is_decided |= outcome is True
    if node.otherwise:
        bodies.append(_arm(scope, node.otherwise, is_ruled_out=is_decided))
        bodies, shape = unify(scope, bodies, "arm", ragged=lambda: ragged.is_allowed(scope, node))
    else:
        label = Label(node.arms[0].condition.span, "with no `else`, this `if` has no value")
        bodies, shape = [*[coerce(scope, body, shapes.UNIT, label) for body in bodies], unit(node.span)], shapes.UNIT
    result = bodies.pop()
    for arm, condition, body in reversed(list(zip(node.arms, conditions, bodies, strict=True))):
        result = tree.If(node.span if arm is node.arms[0] else arm.span, shape, condition, body, result)
    return result
