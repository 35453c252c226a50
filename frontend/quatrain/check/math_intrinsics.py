"""The intrinsics of `std::math` and `std::dp`."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction

from quatrain.check import approximations, declared
from quatrain.check.coercion import require
from quatrain.check.operators import apply
from quatrain.check.reporting import Refused, refusal
from quatrain.check.scope import Scope, Size
from quatrain.syntax import tree as syntax
from quatrain.typed import shapes, tree
from quatrain.typed.exact import Exact, split
from quatrain.typed.shapes import NUMBER
from quatrain.types import Array, Struct, Type


def _constants(scope: Scope, node: syntax.Call) -> list[Fraction]:
    return [Fraction(*split(scope.evaluate(require(scope.expression(each), NUMBER)))) for each in node.arguments]


def _wrong_constant(scope: Scope, node: syntax.Call, message: str) -> Refused:
    """Stands at the call that entered the module, so that it is reported once."""
    outside = (call.span for call in scope.checker.generic_calls() if call.span.source is not node.span.source)
    return refusal("E0302", message, next(outside, node.span))


def _real(compute: Callable[..., int]) -> Callable[[Scope, syntax.Call], tree.Expression]:
    """The last argument is a count of fraction bits, and the result a numerator."""

    def call(scope: Scope, node: syntax.Call) -> tree.Expression:
        *arguments, bits = _constants(scope, node)
        return tree.Constant(node.span, NUMBER, compute(*arguments, int(bits)))

    return call


def _pieces(scope: Scope, node: syntax.Call) -> tree.Expression:
    """`approximations.Pieces` as a struct, whose `coefficients` has a row for each power."""
    function, bits = map(int, _constants(scope, node))
    if not 0 <= bits <= approximations.MOST_FRACTION_BITS:
        message = f"this function gives 0 to {approximations.MOST_FRACTION_BITS} fraction bits, and not {bits}"
        raise _wrong_constant(scope, node, message)
    found = approximations.pieces(function, bits)
    columns = [list(column) for column in zip(*found.coefficients, strict=True)]
    fields: dict[str, tuple[Type, Exact]] = {
        "piece_bits": (NUMBER, found.piece_bits),
        "fraction_bits": (NUMBER, found.fraction_bits),
        "t_bits": (Array(NUMBER, len(columns)), found.t_bits),
        "coefficients": (Array(Array(NUMBER, len(found.coefficients)), len(columns)), columns),
    }
    shape = Struct("Pieces", tuple([(name, shape) for name, (shape, _) in fields.items()]))
    return tree.Constant(node.span, shape, [value for _, value in fields.values()])


def _constant(scope: Scope, node: syntax.Call) -> tree.Expression:
    """Its argument, computed now."""
    value = scope.expression(node.arguments[0])
    return tree.Constant(node.span, value.shape, scope.evaluate(value))


def _given(scope: Scope, node: syntax.Call) -> tree.Expression:
    """`_given(condition, "why not", value)` refuses the library's caller unless the constant condition holds."""
    condition, message, value = node.arguments
    assert isinstance(message, syntax.String)
    if not scope.evaluate(require(scope.expression(condition), shapes.BOOL)):
        raise _wrong_constant(scope, node, message.value.decode())
    return scope.expression(value)


def _isqrt(scope: Scope, node: syntax.Call) -> tree.Expression:
    """Of an integer of any width, rounded down, or 0 for a negative one. Its cost follows the proved range."""
    return apply(scope, node.span, NUMBER, "isqrt", require(scope.expression(node.arguments[0]), NUMBER))


def _rest(scope: Scope, node: syntax.Call) -> tree.Expression:
    """`x - floor(x, F)`, which is then known to be less than `2^-F`."""
    number, bits = scope.expression(node.arguments[0]), declared.fraction_bits(scope, node.arguments[1]) or 0
    return apply(scope, node.span, NUMBER, "rest", require(number, NUMBER), tree.Constant(node.span, NUMBER, 1 << bits))


def unrolled(scope: Scope, node: syntax.For) -> tree.Expression | None:
    """`for k in _unrolled(N)` has a body for each `k` below `N`, in which `k` is a constant. None for other loops.

    So each trip has ranges of its own, and one that they rule out costs nothing.
    """
    if not (scope.module.standard and isinstance(node.over, syntax.Call) and node.over.callee.name == "_unrolled"):
        return None
    assert isinstance(node.pattern, syntax.Binding)
    bodies = []
    for k in range(declared.natural(scope, node.over.arguments[0], "a count of trips") or 0):
        with scope.locals.block():
            scope.locals.declare(node.pattern.name.text, Size(k))
            bodies.append(scope.expression(node.body))
    return tree.Block(node.span, shapes.UNIT, tuple(bodies), tree.Record(node.span, shapes.UNIT, (), ()))


INTRINSICS = {
    "_constant": _constant,
    "_decay": _real(lambda x, divisor, bits: approximations.decay(x / divisor, bits)),
    "_given": _given,
    "_isqrt": _isqrt,
    "_ln2": _real(approximations.ln2),
    "_pieces": _pieces,
    "_rest": _rest,
    "_two_over_pi": _real(approximations.two_over_pi),
}
