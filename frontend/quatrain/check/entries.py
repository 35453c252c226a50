"""The functions that a command can run: who owns each input, and who learns each result."""

from __future__ import annotations

from quatrain import types
from quatrain.check import declared
from quatrain.check.program import Entry
from quatrain.check.reporting import refusal
from quatrain.check.scope import Scope
from quatrain.diagnostics import Diagnostic, Edit, Fix
from quatrain.syntax import tree as syntax
from quatrain.syntax.source import Span
from quatrain.typed import shapes, tree


def entry(scope: Scope, item: syntax.Function, function: tree.Function) -> Entry | None:
    """The function as an entry, if it is one. One that names some owners or recipients must name them all."""
    parties = [each.owner for each in item.parameters] + [each.recipient for each in item.results]
    if parties and not any(parties):
        return None
    if not parties and item.generics:
        return None
    generic = [*item.generics, *(each.name for each in item.parameters if not each.type)]
    if generic:
        fix = "declare a `const` item instead, which `-D` can replace"
        raise refusal("E0602", "an entry cannot be generic", generic[0].span, "", fix)
    sizes = [size for each in scope.module.tree.items if isinstance(each, syntax.Parties) for size in each.sizes]
    marked: list[syntax.Node | None] = [each.default or (each if each.each else None) for each in item.parameters]
    for node in filter(None, [*sizes, *marked, *(each for each in item.results if each.each)]):
        raise refusal("E0602", "families of parties and computed inputs are not supported", node.span)
    parameters = []
    for written, variable in zip(item.parameters, function.parameters, strict=True):
        assert written.type
        if not shapes.is_bounded(variable.type):
            message = f"an entry's parameter needs a bounded type, and `{variable.type}` is not"
            scope.report(
                refusal("E0602", message, written.type.span, "", "give a width, as in `i32` or `fixed<32, 8>`")
            )
        owner = _party(scope, written.owner, written.type.span, "from")
        parameters.append(types.Slot(variable.name, variable.type, owner))
    results = [
        types.Slot(
            written.name.text if written.name else "result",
            declared.resolve(scope, written.type),
            _party(scope, written.recipient, written.type.span, "to"),
        )
        for written in item.results
    ]
    if any(slot.type is shapes.INVALID or not shapes.is_bounded(slot.type) for slot in parameters):
        return None
    signature = types.Signature(function.name, tuple(scope.module.parties), tuple(parameters), tuple(results))
    return Entry(signature, item.name.span, function)


def _party(scope: Scope, name: syntax.Identifier | None, type_span: Span, keyword: str) -> str | None:
    if name is None:
        subject = "who owns this input" if keyword == "from" else "who learns this result"
        end = Span(type_span.source, type_span.end, type_span.end)
        edits = (Edit(end, " to all"),) if keyword == "to" and not scope.module.parties else ()
        fix = Fix(f"add `{keyword} PARTY` or `{keyword} all`", edits)
        scope.report(Diagnostic("E0602", f"an entry must say {subject}", type_span, fix=fix))
        return None
    if name.text != "all" and name.text not in scope.module.parties:
        advice = scope.checker.speller.did_you_mean(name.text, [*scope.module.parties, "all"], name.span)
        scope.report(
            refusal("E0601", f"there is no party `{name.text}`", name.span, "", advice or f"add `party {name.text};`")
        )
        return None
    return None if name.text == "all" else name.text
