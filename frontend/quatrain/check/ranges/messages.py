"""The diagnostics of the range analysis."""

from __future__ import annotations

import math
from dataclasses import replace
from fractions import Fraction

from quatrain import types
from quatrain.check.ranges.facts import Failure
from quatrain.check.ranges.values import Scalar
from quatrain.check.reporting import counted, excerpt
from quatrain.diagnostics import CallSite, Diagnostic, Edit, Fix, Label
from quatrain.limits import Limits
from quatrain.typed import shapes, tree
from quatrain.typed.exact import fraction_bits

_LONGEST_SHOWN = 160
"""In bits."""


def show_number(numerator: int, scale: int = 1) -> str:
    if max(numerator.bit_length(), fraction_bits(scale)) > _LONGEST_SHOWN:
        return f"about {'-' if numerator < 0 else ''}2^{numerator.bit_length() - fraction_bits(scale)}"
    return types.decimal_text(Fraction(numerator, scale))


def _fineness(scale: int, in_places: bool = False) -> str:
    if in_places or scale.bit_count() > 1:
        return counted(types.places_of(scale), "decimal place")
    return counted(fraction_bits(scale), "fraction bit")


def show_range(value: Scalar) -> str:
    return f"{show_number(value.lo, value.scale)}..={show_number(value.hi, value.scale)}"


def _found(value: Scalar) -> str:
    return f"this is {show_number(value.lo, value.scale)}" if value.lo == value.hi else f"range {show_range(value)}"


def explain(failure: Failure, limits: Limits, counterexample: str | None = None) -> Diagnostic:
    diagnostic = replace(_explain(failure, limits), calls=failure.calls)
    if counterexample:
        return replace(diagnostic, message=f"{diagnostic.message}; it fails for {counterexample}")
    return diagnostic


def _explain(failure: Failure, limits: Limits) -> Diagnostic:
    node, found, span, text = failure.node, failure.found, failure.node.span, excerpt(failure.node.span)
    if isinstance(node, tree.Promise) and node.problem and failure.kind == "range":
        return Diagnostic(node.problem.code, node.problem.message, span, fix=Fix(node.problem.advice))
    match failure.kind:
        case "range" if isinstance(failure.wanted, types.Domain):
            test = f"{failure.wanted.relation} {failure.wanted.bound}"
            message = f"{failure.subject} must be proved `{test}`, but has the range {show_range(found)}"
            fix = f"guard it with `if {text} {test}`, or let the run fail with `assert {text} {test};`"
            return Diagnostic("E0401", message, span, _found(found), fix=Fix(fix))
        case "range":
            return _out_of_range(failure)
        case "fraction":
            return _too_fine(failure)
        case "integer":
            message = f"expected an integer, found a number with {_fineness(found.scale)}"
            is_decimal = found.scale.bit_count() > 1
            divides = "`div_places(a, b, S)` divides decimals" if is_decimal else "`div(a, b, F)` divides fractions"
            fix = f"`floor({text}, 0)` or `round({text}, 0)` gives an integer, and {divides}"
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


def _enough(found: Scalar, wanted: types.Number) -> str:
    """A type like `wanted` that holds what was found."""
    scale = math.lcm(found.scale, wanted.denominator)
    is_decimal = isinstance(wanted, types.Decimal) or scale.bit_count() > 1
    scale = 10 ** types.places_of(scale) if is_decimal else scale
    wider = types.Number(found.lo * scale // found.scale, found.hi * scale // found.scale)
    if wider.bits >= 4096:
        return "decimal" if is_decimal else "fixed" if scale > 1 else "int"
    if is_decimal:
        return f"decimal<{len(str(max(wider.hi, -wider.lo)))}, {types.places_of(scale)}>"
    if scale > 1:
        return f"fixed<{wider.bits + (found.lo >= 0)}, {fraction_bits(scale)}>"
    return f"{'i' if found.lo < 0 else 'u'}{wider.bits}"


def _out_of_range(failure: Failure) -> Diagnostic:
    node, found, wanted = failure.node, failure.found, failure.wanted
    assert isinstance(wanted, types.Number)
    allowed = show_range(Scalar(wanted.lo, wanted.hi, wanted.denominator))
    message = f"{failure.subject} must fit `{wanted}` ({allowed}), but has the range {show_range(found)}"
    is_value = shapes.is_scalar(node.shape) and not node.span.text.endswith(";")
    text = excerpt(node.span) if is_value else "…"
    wrap = "" if isinstance(wanted, types.Decimal) else f"`wrap({wanted}, {text})`, "
    advice = (
        f"declare `{_enough(found, wanted)}`; or say what happens outside the type: "
        f"{wrap}`saturate({wanted}, {text})`, or `checked({wanted}, {text})` to fail the run"
    )
    edits = (Edit(node.span, f"checked({wanted}, {node.span.text})"),) if is_value else ()
    return Diagnostic("E0401", message, node.span, _found(found), _declaration(node), fix=Fix(advice, edits))


def _too_fine(failure: Failure) -> Diagnostic:
    node, found, wanted = failure.node, failure.found, failure.wanted
    in_places = isinstance(wanted, types.Decimal)
    count, suffix = str(wanted.fraction_bits if isinstance(wanted, types.Number) else 0), "_places" * in_places
    allowed = _fineness(wanted.denominator if isinstance(wanted, types.Number) else 1, in_places)
    if isinstance(wanted, types.Unbounded) and wanted.is_fixed:
        count, allowed = "F", "only binary fractions"
    has = _fineness(found.scale, in_places)
    message = f"{failure.subject} must fit `{wanted}`, which has {allowed}, but has {has}"
    text = excerpt(node.span) if shapes.is_scalar(node.shape) and not node.span.text.endswith(";") else "…"
    fix = Fix(f"say how it is rounded: `floor{suffix}({text}, {count})` or `round{suffix}({text}, {count})`")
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
