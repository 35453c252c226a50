"""The diagnostics of the range analysis."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

from quatrain import types
from quatrain.check.ranges.facts import Failure
from quatrain.check.ranges.values import Scalar
from quatrain.check.reporting import counted, excerpt
from quatrain.diagnostics import CallSite, Diagnostic, Edit, Fix, Label
from quatrain.limits import Limits
from quatrain.typed import shapes, tree

_LONGEST_SHOWN = 160
"""In bits."""


def show_number(numerator: int, bits: int = 0) -> str:
    if max(numerator.bit_length(), bits) > _LONGEST_SHOWN:
        return f"about {'-' if numerator < 0 else ''}2^{numerator.bit_length() - bits}"
    return types.decimal_text(Fraction(numerator, 1 << bits))


def show_range(value: Scalar) -> str:
    return f"{show_number(value.lo, value.bits)}..={show_number(value.hi, value.bits)}"


def _found(value: Scalar) -> str:
    return f"this is {show_number(value.lo, value.bits)}" if value.lo == value.hi else f"range {show_range(value)}"


def explain(failure: Failure, limits: Limits, counterexample: str | None = None) -> Diagnostic:
    diagnostic = replace(_explain(failure, limits), calls=failure.calls)
    if counterexample:
        return replace(diagnostic, message=f"{diagnostic.message}; it fails for {counterexample}")
    return diagnostic


def _explain(failure: Failure, limits: Limits) -> Diagnostic:
    node, found, span, text = failure.node, failure.found, failure.node.span, excerpt(failure.node.span)
    match failure.kind:
        case "range":
            return _out_of_range(failure)
        case "fraction":
            return _too_fine(failure)
        case "integer":
            message = f"expected an integer, found a number with {counted(found.bits, 'fraction bit')}"
            fix = f"`floor({text}, 0)` or `round({text}, 0)` gives an integer, and `div(a, b, F)` divides fractions"
            return Diagnostic("E0402", message, span, _found(found), fix=Fix(fix))
        case "index" | "slice":
            return _out_of_bounds(failure)
        case "divisor":
            message = "the divisor is 0" if found.lo == found.hi else "the divisor may be 0"
            fix = f"guard it with `if {text} != 0`, or let the run fail with `assert {text} != 0;`"
            label = "" if isinstance(node.shape, types.Field) else _found(found)
            return Diagnostic("E0404", message, span, label, fix=Fix(fix))
        case "shift":
            message = f"a shift must be in 0..=4096, but has the range {show_range(found)}"
            return Diagnostic(
                "E0405", message, span, _found(found), fix=Fix("guard it with `if` or `assert`, or mask it")
            )
        case "negative":
            message = f"`popcount` takes no negative number, but this has the range {show_range(found)}"
            fix = f"`wrap(u{types.Number(found.lo, found.hi).bits}, {text})` gives its two's complement bits"
            return Diagnostic("E0406", message, span, _found(found), fix=Fix(fix))
        case "static":
            fix = "run the loop to a static bound, and leave it early with `if … { break; }`"
            message = "a loop's bounds must depend on no input, through data or conditions"
            return Diagnostic("E0501", message, span, "this depends on an input", fix=Fix(fix))
        case "trips":
            return limits.exceeded("trips", f"this loop may take {show_number(found.hi)} trips", span)
        case "size":
            return limits.exceeded("bits", f"this number may need more than {limits.bits} bits", span)
        case "growth":
            message = f"the bits of `{failure.subject}` grow without bound in this loop"
            note = "keep it to a type with `wrap`, `saturate` or `checked`, and its fraction bits with `floor`"
            return replace(limits.exceeded("bits", message, span), notes=(note,))


def _declaration(node: tree.Expression) -> tuple[Label, ...]:
    return (Label(node.declaration, "declared here"),) if isinstance(node, tree.Promise) and node.declaration else ()


def _out_of_range(failure: Failure) -> Diagnostic:
    node, found, wanted = failure.node, failure.found, failure.wanted
    assert isinstance(wanted, types.Number)
    allowed = show_range(Scalar(wanted.lo, wanted.hi, wanted.fraction_bits))
    message = f"{failure.subject} must fit `{wanted}` ({allowed}), but has the range {show_range(found)}"
    bits = max(found.bits, wanted.fraction_bits)
    wider = types.Number(found.lo << bits - found.bits, found.hi << bits - found.bits)
    enough = f"fixed<{wider.bits + (found.lo >= 0)}, {bits}>" if bits else f"{'i' if found.lo < 0 else 'u'}{wider.bits}"
    if wider.bits >= 4096:
        enough = "fixed" if bits else "int"
    is_value = shapes.is_scalar(node.shape) and not node.span.text.endswith(";")
    text = excerpt(node.span) if is_value else "…"
    advice = (
        f"declare `{enough}`; or say what happens outside the type: "
        f"`wrap({wanted}, {text})`, `saturate({wanted}, {text})`, or `checked({wanted}, {text})` to fail the run"
    )
    edits = (Edit(node.span, f"checked({wanted}, {node.span.text})"),) if is_value else ()
    return Diagnostic("E0401", message, node.span, _found(found), _declaration(node), fix=Fix(advice, edits))


def _too_fine(failure: Failure) -> Diagnostic:
    node, found, wanted = failure.node, failure.found, failure.wanted
    bits = wanted.fraction_bits if isinstance(wanted, types.Number) else 0
    has = counted(found.bits, "fraction bit")
    message = f"{failure.subject} must fit `{wanted}`, which has {counted(bits, 'fraction bit')}, but has {has}"
    text = excerpt(node.span) if shapes.is_scalar(node.shape) and not node.span.text.endswith(";") else "…"
    fix = Fix(f"say how it is rounded: `floor({text}, {bits})` or `round({text}, {bits})`")
    return Diagnostic("E0402", message, node.span, has, _declaration(node), fix=fix)


def _out_of_bounds(failure: Failure) -> Diagnostic:
    node, found, wanted = failure.node, failure.found, failure.wanted
    assert isinstance(wanted, types.Number)
    if isinstance(node, tree.Slice) and failure.kind == "slice":
        array = f"an array of {counted(shapes.length_of(node.base.shape), 'element')}"
        if wanted.hi < 0:
            message = "this slice ends before it starts" if node.length < 0 else f"this slice is longer than {array}"
            return Diagnostic("E0403", message, node.span)
        message = f"a slice of {node.length} in {array} must start in 0..={wanted.hi}"
        node = node.start
    elif wanted.hi < 0:
        return Diagnostic("E0403", "an empty array has no element to index", node.span)
    else:
        message = f"the index must be in 0..={wanted.hi}"
    text = excerpt(node.span)
    tests = [f"{text} >= 0"] * (found.lo < 0) + [f"{text} < {wanted.hi + 1}"] * (found.hi > wanted.hi)
    fix = Fix(
        f"guard it with `if {' && '.join(tests)}`, or let the run fail with `checked(int<0..{wanted.hi + 1}>, {text})`"
    )
    message += f", but has the range {show_range(found)}"
    return Diagnostic("E0403", message, node.span, _found(found), fix=None if found.lo == found.hi else fix)


def always_fails(node: tree.Expression, calls: tuple[CallSite, ...]) -> Diagnostic:
    if isinstance(node, tree.While):
        return Diagnostic(
            "W0401", "this loop always reaches its limit, and fails the run", node.condition.span, calls=calls
        )
    subject = "assertion" if isinstance(node, tree.Assert) else "check"
    return Diagnostic(
        "W0401", f"this {subject} always fails, and with it any run that gets here", node.span, calls=calls
    )
