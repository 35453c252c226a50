"""Resolves written types, and computes the constants that they and other constructs need."""

from __future__ import annotations

import math

from quatrain import types
from quatrain.check.coercion import require, sequence_shape
from quatrain.check.reporting import Refused, excerpt, refusal
from quatrain.check.scope import Global, Scope, Size, TypeParameter
from quatrain.diagnostics import Label
from quatrain.syntax import tree as syntax
from quatrain.typed import shapes, tree, walk
from quatrain.typed.exact import Exact, Fixed

WIDEST_TYPE = 4096
MOST_DIGITS = 1232
"""Of a `decimal`, so that it is no wider than the widest type."""
_DOMAINS = {"_from": ">=", "_above": ">", "_below": "<"}
BUILT_IN = {"date": "date", "decimal": "decimal<P, S>", "modular": "modular<M>", "text": "text<N>"}


def resolve(scope: Scope, node: syntax.Type) -> types.Type:
    """The type, or `INVALID` once its error is reported. A number whose bounds have no value yet is unbounded."""
    try:
        return scope.checker.sizes.within_limits(_resolve(scope, node), node.span)
    except Refused as refused:
        scope.report(refused)
        return shapes.INVALID


def _resolve(scope: Scope, node: syntax.Type) -> types.Type:
    match node:
        case syntax.KeywordType(keyword="bool"):
            return shapes.BOOL
        case syntax.KeywordType(keyword="field"):
            return scope.checker.field
        case syntax.KeywordType():
            return types.Unbounded(is_fixed=node.keyword == "fixed")
        case syntax.SizedType():
            width = _width(scope, node.width)
            if width is None:
                return types.Unbounded()
            return types.Number.signed(width) if node.signed else types.Number.unsigned(width)
        case syntax.RangeType():
            return _range(scope, node.range)
        case syntax.FixedType():
            width, bits = _width(scope, node.width), fraction_bits(scope, node.fraction_bits)
            return shapes.NUMBER if width is None or bits is None else types.Number.fixed(width, bits)
        case syntax.ArrayType():
            form = types.List if node.is_list else types.Array
            return shapes.sequence(form, _resolve(scope, node.element), length(scope, node.length))
        case syntax.OptionalType():
            value = _resolve(scope, node.value)
            if isinstance(value, types.Optional) and not scope.module.standard:
                raise refusal("E0201", "an optional cannot hold an optional", node.span, f"this would be `{value}?`")
            return types.Optional.of(value)
        case syntax.FunctionType():
            raise refusal("E0106", "only a parameter can be a function", node.span)
        case syntax.TupleType():
            return types.Tuple(tuple([_resolve(scope, part) for part in node.parts]))
        case syntax.NamedType():
            return named(scope, node)


def named(scope: Scope, node: syntax.NamedType | syntax.Name) -> types.Type:
    found = scope.find(node)
    if isinstance(found, tree.Variable):
        found = scope.find_item(node.name) or (None if node.name in BUILT_IN else found)
    arguments = node.generic.arguments if isinstance(node, syntax.NamedType) and node.generic else ()
    if scope.module.standard and node.name in _DOMAINS:
        return types.Domain(
            relation=_DOMAINS[node.name], bound=integer(scope, as_constant(arguments[0]), "a bound") or 0
        )
    if found is None and node.name in BUILT_IN:
        return _built_in(scope, node, arguments)
    if isinstance(found, Global) and isinstance(found.item, syntax.Struct) and found.item.generics:
        if len(arguments) != len(found.item.generics):
            written = f"{node.name}<{', '.join(each.text for each in found.item.generics)}>"
            raise refusal("E0202", f"this type is written `{written}`", node.span)
        given = tuple([_argument(scope, each) for each in arguments])
        return scope.checker.instance(found.module, found.item, given, node.span)
    if found is None and scope.module.standard and node.name == "_like":
        return _like(scope, arguments)
    if found and arguments:
        raise refusal("E0202", f"`{node.name}` takes no arguments", node.span)
    match found:
        case TypeParameter(shape):
            return shape
        case Global(module, syntax.Alias() | syntax.Struct() | syntax.Enum() as item):
            return scope.checker.named_type(module, item, node.span)
        case None:
            raise scope.unknown(node, "type", "bool", "field", "fixed", "int", *BUILT_IN)
    raise refusal("E0106", f"`{node.name}` is not a type", node.span)


def _argument(scope: Scope, node: syntax.Type | syntax.Expression) -> types.Type | int | None:
    """One of a generic struct's arguments."""
    found = scope.find(node) if isinstance(node, syntax.NamedType) else None
    is_constant = isinstance(found, Size) or (isinstance(found, Global) and isinstance(found.item, syntax.Const))
    if isinstance(node, syntax.Type) and not is_constant:
        return shapes.dense(_resolve(scope, node))
    return integer(scope, as_constant(node), "an argument of a struct")


def _like(scope: Scope, arguments: tuple[syntax.Type | syntax.Expression, ...]) -> types.Type:
    """The standard library's `_like<rows, T>`: an array of `T` if the parameter `rows` is an array, and else a list."""
    rows, element = arguments
    assert isinstance(element, syntax.Type)
    shape = sequence_shape(scope.expression(as_constant(rows)))
    return shapes.sequence(
        shapes.form_of(shape) if isinstance(shape, types.Array) else types.List,
        _resolve(scope, element),
        shapes.capacity_of(shape),
    )


def enum_named(scope: Scope, node: syntax.Name) -> types.Enum | None:
    """The enum that a name stands for, itself or through aliases."""
    found = None if node.module and (*node.outer, node.module)[0].text not in scope.module.uses else scope.find(node)
    if not isinstance(found, Global) or not isinstance(found.item, syntax.Enum | syntax.Alias):
        return None
    type_ = scope.checker.named_type(found.module, found.item, node.span)
    return type_ if isinstance(type_, types.Enum) else None


def as_constant(node: syntax.Type | syntax.Expression) -> syntax.Expression:
    """One of a type's arguments, where a number is needed."""
    if isinstance(node, syntax.NamedType) and not node.generic:
        return node.as_name()
    if isinstance(node, syntax.Type):
        raise refusal("E0106", f"`{excerpt(node.span)}` is a type, not a value", node.span)
    return node


def _built_in(
    scope: Scope, node: syntax.NamedType | syntax.Name, arguments: tuple[syntax.Type | syntax.Expression, ...]
) -> types.Type:
    any_decimal = types.Unbounded(is_fixed=True, is_decimal=True)
    match node.name, [as_constant(each) for each in arguments]:
        case "date", []:
            return types.Date()
        case "text", [capacity]:
            return types.Text.of(types.Number.unsigned(8), length(scope, capacity))
        case "modular", [written]:
            modulus = integer(scope, written, "a modulus")
            if modulus is None:
                return types.Modular.of(0)
            if modulus < 2 or modulus.bit_length() > WIDEST_TYPE:
                raise refusal("E0302", f"a modulus must have 2 to {WIDEST_TYPE} bits", written.span, _this_is(modulus))
            return types.Modular.of(modulus)
        case "decimal", []:
            return any_decimal
        case "decimal", [first, second]:
            digits, count = natural(scope, first, "a count of digits"), natural(scope, second, "a count of places")
            if digits is None or count is None:
                return any_decimal
            if not 1 <= digits <= MOST_DIGITS or count > MOST_DIGITS:
                message = f"a `decimal` has 1 to {MOST_DIGITS} digits, and at most {MOST_DIGITS} places"
                raise refusal("E0302", message, node.span)
            return types.Decimal.of(digits, count)
    raise refusal("E0202", f"this type is written `{BUILT_IN[node.name]}`", node.span)


def _width(scope: Scope, node: syntax.Expression) -> int | None:
    width = integer(scope, node, "a width")
    if width is not None and not 1 <= width <= WIDEST_TYPE:
        fix = "`int` holds an integer of any width" if width > 0 else None
        raise refusal("E0302", f"a width must be from 1 to {WIDEST_TYPE}", node.span, _this_is(width), fix)
    return width


def _range(scope: Scope, node: syntax.Range) -> types.Type:
    lo, end = integer(scope, node.start, "a bound of a type"), integer(scope, node.end, "a bound of a type")
    if lo is None or end is None:
        return types.Unbounded()
    if end + node.inclusive <= lo:
        raise refusal("E0302", "the range of a type must not be empty", node.span, "", "`A..B` stops before `B`")
    return types.Number(lo, end + node.inclusive - 1)


def fraction_bits(scope: Scope, node: syntax.Expression) -> int | None:
    bits = natural(scope, node, "a count of fraction bits")
    if bits is not None and bits > scope.checker.limits.bits:
        raise Refused(scope.checker.limits.exceeded("bits", "these are too many fraction bits", node.span))
    return bits


def places(scope: Scope, node: syntax.Expression) -> int | None:
    count = natural(scope, node, "a count of places")
    if count is not None and count * math.log2(10) > scope.checker.limits.bits:
        raise Refused(scope.checker.limits.exceeded("bits", "these are too many decimal places", node.span))
    return count


def length(scope: Scope, node: syntax.Expression) -> int:
    count = natural(scope, node, "an array's length")
    return shapes.UNKNOWN_LENGTH if count is None else count


def natural(scope: Scope, node: syntax.Expression, role: str) -> int | None:
    value = integer(scope, node, role)
    if value is not None and value < 0:
        raise refusal("E0302", f"{role} must be 0 or more", node.span, _this_is(value))
    return value


def integer(scope: Scope, node: syntax.Expression, role: str) -> int | None:
    """A constant integer, or None if it depends on a generic parameter that has no value yet."""
    return integer_of(scope, scope.expression(node), role)


def constant(scope: Scope, node: tree.Expression, role: str) -> Exact | None:
    node = without_lengths_operands(node)
    require_constant(node, role)
    return scope.evaluate(node)


def integer_of(scope: Scope, node: tree.Expression, role: str) -> int | None:
    value = constant(scope, require(node, shapes.NUMBER), role)
    if isinstance(value, Fixed):
        raise refusal("E0402", f"{role} must be an integer", node.span, "this has a fraction")
    return value


def without_lengths_operands(node: tree.Expression) -> tree.Expression:
    """`len(f(x))` keeps `f(x)` in case it fails. Where a constant is needed, only the length counts."""
    match node:
        case tree.Block(statements=(tree.Let(pattern=None),), value=tree.Constant() as value):
            return value
        case tree.Apply():
            operands = tuple([without_lengths_operands(operand) for operand in node.operands])
            return tree.Apply(node.span, node.shape, node.operation, operands, node.type)
    return node


def require_constant(node: tree.Expression, role: str) -> None:
    if reads := walk.free_reads(node):
        variable = reads[0].variable
        fix = "a constant is built from literals, `const` items and parameters, and `len`"
        label = Label(variable.span, "a variable, declared here")
        raise refusal("E0301", f"{role} must be a constant", reads[0].span, "this is not one", fix, label)
    if walk.effects(node).exits:
        raise refusal("E0301", f"{role} must be a constant", node.span, "control may leave this")


def _this_is(value: int) -> str:
    return f"this is {value}" if value.bit_length() <= 128 else ""
