"""The shapes that built-in functions take and give."""

from __future__ import annotations

import datetime
import functools
from collections.abc import Callable
from dataclasses import dataclass

from quatrain import types
from quatrain.check import declared, lists, modular, ragged
from quatrain.check.building import Code
from quatrain.check.coercion import coerce, meet, require, sequence_shape, unify, valid
from quatrain.check.operators import apply
from quatrain.check.reporting import Refused, counted, refusal
from quatrain.check.scope import Declared, Scope
from quatrain.syntax import tree as syntax
from quatrain.typed import shapes, tree, walk
from quatrain.typed.shapes import BOOL, NUMBER


@dataclass(frozen=True)
class _Call:
    scope: Scope
    node: syntax.Call

    @property
    def name(self) -> str:
        return self.node.callee.name

    def values(self, first: int = 0) -> list[tree.Expression]:
        return [self.scope.expression(argument) for argument in self.node.arguments[first:]]

    def apply(self, shape: types.Type, *operands: tree.Expression, type_: types.Type | None = None) -> tree.Expression:
        if type_ is not None and not isinstance(type_, types.Number):
            # The type depends on a generic parameter that has no value yet.
            return tree.Block(self.node.span, shape, operands, tree.Invalid(self.node.span, shape))
        return apply(self.scope, self.node.span, shape, self.name, *operands, type_=type_)

    def array_of(self, element: types.Type, value: tree.Expression) -> tree.Expression:
        return coerce(self.scope, value, types.Array(element, shapes.capacity_of(sequence_shape(value))))

    def filled(self, element: types.Type, value: tree.Expression, neutral: int) -> tree.Expression:
        """An array, with a value that changes nothing for each place that a list hides."""
        shape = sequence_shape(value)
        value = coerce(self.scope, value, shapes.sequence(shapes.form_of(shape), element, shapes.capacity_of(shape)))
        return lists.filled(self.node.span, value, neutral)

    @functools.cached_property
    def type(self) -> types.Type:
        argument = self.node.arguments[0]
        if isinstance(argument, syntax.Name):
            type_ = declared.named(self.scope, argument)
        elif isinstance(argument, syntax.TypeArgument):
            type_ = declared.resolve(self.scope, argument.type)
        else:
            raise refusal("E0106", f"the first argument of `{self.name}` is a type", argument.span, "this is a value")
        if type_ is shapes.INVALID:
            raise Refused
        return type_

    def number_type(self, wanted: str, accepts: Callable[[types.Number], bool]) -> types.Type:
        argument, type_ = self.node.arguments[0], self.type
        is_sized = isinstance(argument, syntax.TypeArgument) and not isinstance(argument.type, syntax.KeywordType)
        if is_sized and isinstance(type_, types.Unbounded):
            return type_
        if not isinstance(type_, types.Number) or shapes.shape_of(type_) != NUMBER or not accepts(type_):
            raise refusal("E0203", f"`{self.name}` takes {wanted}", argument.span, f"this is `{type_}`")
        return type_

    def fitting(self, value: tree.Expression, type_: types.Type) -> tree.Expression:
        return meet(self.scope, value, Declared(type_, f"the argument of `{self.name}`"))


def _conversion(call: _Call) -> tree.Expression:
    if call.name == "checked" and isinstance(call.type, types.Array | types.Tuple | types.Instance):
        return lists.checked(call.scope, call.node.span, call.values(1)[0], call.type)
    if call.name == "wrap":
        type_ = call.number_type("a bounded integer or `fixed` type", lambda each: not isinstance(each, types.Decimal))
    else:
        type_ = call.number_type("a bounded number type", lambda _: True)
    return call.apply(NUMBER, require(call.values(1)[0], NUMBER), type_=type_)


def _is_unsigned(type_: types.Number) -> bool:
    return type_ == types.Number.unsigned(type_.bits)


def _is_sized(type_: types.Number) -> bool:
    return _is_unsigned(type_) or type_ == types.Number.signed(type_.bits)


def _rotation(call: _Call) -> tree.Expression:
    type_ = call.number_type("an unsigned type `uN`", _is_unsigned)
    value, count = call.values(1)
    return call.apply(NUMBER, call.fitting(value, type_), require(count, NUMBER), type_=type_)


def _digits(call: _Call) -> tree.Expression:
    size = 8 if call.name.endswith("bytes") else 1
    wanted = "a `uN` or `iN` of whole bytes" if size == 8 else "a `uN` or an `iN`"
    type_ = call.number_type(wanted, lambda each: _is_sized(each) and each.bits % size == 0)
    length = type_.bits // size if isinstance(type_, types.Number) else shapes.UNKNOWN_LENGTH
    digits = types.Array(types.Number.unsigned(8) if size == 8 else BOOL, length)
    (value,) = call.values(1)
    if call.name.startswith("to"):
        return call.apply(shapes.shape_of(digits), call.fitting(value, type_), type_=type_)
    return call.apply(NUMBER, call.fitting(value, digits), type_=type_)


def _rounding(call: _Call) -> tree.Expression:
    *written, last = call.node.arguments
    operands = [call.scope.expression(each) for each in written]
    operands = [require(operand, NUMBER) for operand in operands]
    operation, in_places, _ = call.name.partition("_places")
    count = (declared.places if in_places else declared.fraction_bits)(call.scope, last)
    if count is None:
        scale: tree.Expression = tree.Invalid(last.span, NUMBER)
    else:
        scale = tree.Constant(last.span, NUMBER, (10 if in_places else 2) ** count)
    return apply(call.scope, call.node.span, NUMBER, operation, *operands, scale)


def _extreme(call: _Call) -> tree.Expression:
    first, *others = call.values()
    if not others:
        valid(first)
        if isinstance(first.shape, types.List):
            first = lists.filled_for_extreme(call.scope, call.node.span, call.name, first)
        if not isinstance(first.shape, types.Array) or first.shape.length == 0:
            raise refusal("E0202", f"`{call.name}` takes several numbers, or one non-empty array", call.node.span)
        operation = "least" if call.name == "min" else "greatest"
        return tree.Apply(call.node.span, NUMBER, operation, (call.array_of(NUMBER, first),))
    result = require(first, NUMBER)
    for other in others:
        result = call.apply(NUMBER, result, require(other, NUMBER))
    return result


def _of_number(call: _Call) -> tree.Expression:
    return call.apply(NUMBER, require(call.values()[0], NUMBER))


def _sum(call: _Call) -> tree.Expression:
    (array,) = call.values()
    element = sequence_shape(array).element
    if isinstance(element, types.Field):
        return tree.Apply(call.node.span, element, "field_sum", (call.filled(element, array, 0),))
    if isinstance(element, types.Modular):
        return modular.total(call.node.span, call.filled(element, array, 0))
    return call.apply(NUMBER, call.filled(NUMBER, array, 0))


def _quantifier(call: _Call) -> tree.Expression:
    return call.apply(BOOL, call.filled(BOOL, call.values()[0], call.name == "all"))


def _length(call: _Call) -> tree.Expression:
    (array,) = call.values()
    span, length = call.node.span, shapes.capacity_of(sequence_shape(array))
    if isinstance(array.shape, types.List):
        return Code(span).part(array, 0)
    if length == shapes.UNKNOWN_LENGTH:
        return tree.Invalid(span, NUMBER)
    constant = tree.Constant(span, NUMBER, length)
    if walk.effects(array) == tree.Effects():
        return constant
    return tree.Block(span, NUMBER, (tree.Let(span, shapes.UNIT, None, array),), constant)


def _reverse(call: _Call) -> tree.Expression:
    (array,) = call.values()
    if isinstance(array.shape, types.List):
        return lists.reverse(call.node.span, array)
    return call.apply(sequence_shape(array), array)


def _flatten(call: _Call) -> tree.Expression:
    ragged.allow(call.scope, call.node.arguments[0], is_toward_list=True)
    return lists.flatten(call.node.span, *call.values())


def _date(call: _Call) -> tree.Expression:
    (argument,) = call.node.arguments
    written = argument.value.decode(errors="replace") if isinstance(argument, syntax.String) else ""
    try:
        day = datetime.date.fromisoformat(written)
    except ValueError:
        day = None
    date = types.Date()
    if not day or day.isoformat() != written or not date.lo <= date.encode(day) <= date.hi:
        message = f"`date` takes a day from {date.decode(date.lo)} to {date.decode(date.hi)}, in quotes"
        raise refusal("E0004", message, argument.span, "", 'write it as in `date("1995-03-15")`')
    return tree.Constant(call.node.span, NUMBER, date.encode(day))


def _concat(call: _Call) -> tree.Expression:
    arrays = call.values()
    found = [sequence_shape(array) for array in arrays]
    _, element = unify(
        call.scope,
        [tree.Invalid(array.span, shape.element) for array, shape in zip(arrays, found, strict=True)],
        "array's element",
    )
    if shapes.form_of(*found) is not types.Array:
        return lists.concat(call.scope, call.node.span, arrays, element)
    lengths = [shapes.capacity_of(shape) for shape in found]
    length = shapes.UNKNOWN_LENGTH if shapes.UNKNOWN_LENGTH in lengths else sum(lengths)
    return call.apply(types.Array(element, length), *[call.array_of(element, array) for array in arrays])


def _bit_length(call: _Call) -> tree.Expression:
    if call.scope.is_constant:
        return _of_number(call)
    value = declared.natural(call.scope, call.node.arguments[0], "the argument of `bit_length`")
    span = call.node.span
    return tree.Invalid(span, NUMBER) if value is None else tree.Constant(span, NUMBER, value.bit_length())


def _print(call: _Call) -> tree.Expression:
    values = call.values()
    valid(*values)
    return call.apply(shapes.UNIT, *values)


def _field(call: _Call) -> tree.Expression:
    (value,) = call.values()
    if isinstance(value.shape, types.Field):
        return value
    return call.apply(call.scope.checker.field, require(value, NUMBER))


def _int(call: _Call) -> tree.Expression:
    (value,) = call.values()
    valid(value)
    if value.shape != BOOL and not isinstance(value.shape, types.Field | types.Enum | types.Modular):
        fix = "`floor(x, 0)` or `round(x, 0)` makes an integer of a fraction" if value.shape == NUMBER else None
        message = f"`int` takes a `bool`, an enum, a `field` or a `modular`, not {shapes.describe(value.shape)}"
        raise refusal("E0201", message, value.span, "", fix)
    return call.apply(NUMBER, value)


_ONE_OR_MORE = -1
_ANY = -2
_BUILTINS: dict[str, tuple[int, Callable[[_Call], tree.Expression]]] = {
    **dict.fromkeys(("wrap", "saturate", "checked"), (2, _conversion)),
    **dict.fromkeys(("rotl", "rotr"), (3, _rotation)),
    **dict.fromkeys(("to_bits", "from_bits", "to_bytes", "from_bytes"), (2, _digits)),
    **dict.fromkeys(("floor", "round", "floor_places", "round_places"), (2, _rounding)),
    **dict.fromkeys(("min", "max"), (_ONE_OR_MORE, _extreme)),
    **dict.fromkeys(("abs", "popcount"), (1, _of_number)),
    **dict.fromkeys(("any", "all"), (1, _quantifier)),
    **dict.fromkeys(("div", "div_places"), (3, _rounding)),
    "sum": (1, _sum),
    "len": (1, _length),
    "reverse": (1, _reverse),
    "concat": (_ONE_OR_MORE, _concat),
    "flatten": (1, _flatten),
    **dict.fromkeys(
        ("take", "skip"), (2, lambda call: lists.cut(call.scope, call.node.span, call.name, *call.values()))
    ),
    "pad": (2, lambda call: lists.pad(call.scope, call.node.span, *call.values())),
    "date": (1, _date),
    "bit_length": (1, _bit_length),
    "print": (_ANY, _print),
    "field": (1, _field),
    "int": (1, _int),
}
NAMES = tuple(_BUILTINS)


def call(scope: Scope, node: syntax.Call) -> tree.Expression:
    name, given = node.callee.name, len(node.arguments)
    count, check = _BUILTINS[name]
    if count != given and (count >= 0 or (count == _ONE_OR_MORE and not given)):
        wanted = counted(count, "argument") if count >= 0 else "at least 1 argument"
        raise refusal("E0202", f"`{name}` takes {wanted}, but is given {given}", node.span)
    return check(_Call(scope, node))
