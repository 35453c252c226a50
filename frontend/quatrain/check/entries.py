"""The functions that a command can run: who owns each input, and who learns each result."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from quatrain import types
from quatrain.check import declared, functions, generics
from quatrain.check.modules import Module
from quatrain.check.program import Entry, OpenEntry
from quatrain.check.reporting import Refused, refusal
from quatrain.check.scope import Bindings, Scope, Size
from quatrain.diagnostics import Diagnostic, Edit, Fix
from quatrain.signatures import MOST_PARTIES, bounds_of
from quatrain.syntax import tree as syntax
from quatrain.syntax.source import Span
from quatrain.typed import shapes, tree

_WORD = re.compile(r"\w+")


def is_entry(item: syntax.Function) -> bool:
    parties = [each.owner for each in item.parameters] + [each.recipient for each in item.results]
    return any(parties) or not (parties or item.generics)


def length_names(module: Module) -> list[str]:
    """The generics of its entries, which `-D` may give."""
    entries = [item for item in module.items.values() if isinstance(item, syntax.Function) and is_entry(item)]
    return [generic.text for item in entries for generic in item.generics]


def _families(scope: Scope) -> dict[str, int]:
    """The size of each. That is 1 if it has an error."""
    found, count = {}, 0
    for item in scope.module.tree.items:
        for name, written in zip(item.names, item.sizes, strict=True) if isinstance(item, syntax.Parties) else ():
            size = 1
            try:
                size = declared.natural(scope, written, "a family's size") or 0 if written else 1
                if not 1 <= size <= MOST_PARTIES - count:
                    size = 1
                    message = f"a family has at least one member, and a program at most {MOST_PARTIES} parties"
                    raise refusal("E0601", message, written.span if written else name.span)
            except Refused as refused:
                scope.report(refused)
            if written and scope.module.parties.get(name.text) is name:
                found[name.text] = size
            count = min(count + size, MOST_PARTIES - 1)
    return found


def parties(scope: Scope) -> tuple[str, ...]:
    """With the members of each family in its place."""
    families = _families(scope)
    return tuple(
        member
        for name in scope.module.parties
        for member in ([f"{name}.{index}" for index in range(families[name])] if name in families else [name])
    )


def entries(scope: Scope, item: syntax.Function, lengths: Mapping[str, int]) -> dict[str, Entry | OpenEntry]:
    """A function that `is_entry`, by name, and as `NAME.PARAMETER` the entry that works out each computed input."""
    written_types = filter(None, [each.type for each in item.parameters])
    kinds = generics.placeholders(scope.module, item.generics, written_types)
    wrong = [each for each in item.generics if not isinstance(kinds.get(each.text, Size(None)), Size)]
    wrong += [each.name for each in item.parameters if not each.type or isinstance(each.type, syntax.FunctionType)]
    if wrong:
        fix = "declare a `const` item instead, which `-D` can replace"
        raise refusal("E0602", "an entry can be generic only in lengths", wrong[0].span, "", fix)
    known = {each.text: lengths[each.text] for each in item.generics if each.text in lengths}
    missing = tuple([each.text for each in item.generics if each.text not in known])
    bindings = tuple([(each.text, Size(known.get(each.text))) for each in item.generics])
    function = scope.checker.function(scope.module, item, None if missing else bindings, item.name.span)
    scope.is_generic = bool(missing)
    if not (signature := signature_of(scope, item, bindings)):
        return {}
    found: dict[str, Entry | OpenEntry] = {}
    for index, written in enumerate(item.parameters):
        if written.default:
            found[f"{item.name.text}.{written.name.text}"] = _computed(scope, item, index, signature, bindings)
    if missing:
        marks = {each.name.text: dict(_marks(each.type, missing)) for each in item.parameters if each.type}
        return {item.name.text: OpenEntry(signature, item.name.span, missing, marks)}
    return {item.name.text: Entry(signature, item.name.span, function), **found}


def signature_of(scope: Scope, item: syntax.Function, bindings: Bindings) -> types.Signature | None:
    """One that names some owners or recipients must name them all."""
    families, names = _families(scope), parties(scope)
    scope.locals.update(bindings)
    parameters, results = [], []
    for written in item.parameters:
        assert written.type
        name, type_ = written.name.text, declared.resolve(scope, written.type)
        if not scope.find_item(name):
            scope.declare(tree.Variable(name, written.name.span, type_, shapes.shape_of(type_), False))
        if not shapes.is_bounded(type_) and not scope.is_generic:
            message = f"an entry's parameter needs a bounded type, and `{type_}` is not"
            fix = "give a width, as in `i32` or `fixed<32, 8>`"
            scope.report(refusal("E0602", message, written.type.span, "", fix))
        parameters.append(_parameter(scope, written, type_, families))
    for result in item.results:
        slot = types.Slot(result.name.text if result.name else "result", declared.resolve(scope, result.type), None)
        results.append(_assigned(scope, slot, result, families))
    if any(
        slot.type is shapes.INVALID or not (scope.is_generic or shapes.is_bounded(slot.type)) for slot in parameters
    ):
        return None
    lengths = [(name, size.value) for name, size in bindings if isinstance(size, Size) and size.value is not None]
    return types.Signature(item.name.text, names, tuple(parameters), tuple(results), lengths=tuple(lengths))


def _parameter(scope: Scope, written: syntax.Parameter, type_: types.Type, families: Mapping[str, int]) -> types.Slot:
    assert written.type
    owner = written.owner
    is_random = bool(owner and owner.text == "random" and "random" not in scope.module.parties and not written.each)
    if written.default and (written.each or is_random):
        message = "only an input from one party, or from all, can be computed"
        scope.report(refusal("E0602", message, written.default.span))
    if not is_random:
        slot = types.Slot(written.name.text, type_, None, is_computed=bool(written.default))
        return _assigned(scope, slot, written, families)
    if type_ is not shapes.INVALID and not _is_of_bits(type_):
        message = f"a random input needs a type with a power of two of values, and `{type_}` has not"
        scope.report(refusal("E0602", message, written.type.span, "", "use `bool`s, or integers such as `u32`"))
    return types.Slot(written.name.text, type_, "random", is_random=True)


def _is_of_bits(type_: types.Type) -> bool:
    scalars = [leaf.scalar for leaf in types.leaves(type_)]
    spans = [bounds.hi - bounds.lo + 1 for bounds in map(bounds_of, scalars)]
    is_plain = not shapes.has_hidden_places(type_) and not any(isinstance(each, types.Field) for each in scalars)
    return is_plain and all(span.bit_count() <= 1 for span in spans)


def _assigned(
    scope: Scope, slot: types.Slot, written: syntax.Parameter | syntax.Result, families: Mapping[str, int]
) -> types.Slot:
    """With its owner or its recipient."""
    assert written.type
    keyword, name = ("from", written.owner) if isinstance(written, syntax.Parameter) else ("to", written.recipient)
    party = _party(scope, name, written.type.span, keyword)
    if not name or (party is None and name.text != "all") or slot.type is shapes.INVALID:
        return slot
    size = families.get(name.text)
    if written.each and size is None:
        fix = f"declare it as `party {party}[K];`" if party else None
        scope.report(
            refusal("E0601", f"`each` needs a family of parties, and `{name.text}` is none", name.span, "", fix)
        )
    elif written.each:
        if not isinstance(slot.type, types.Array) or slot.type.length not in (size, shapes.UNKNOWN_LENGTH):
            message = f"`{keyword} each {party}` needs an array with an element for each of its {size} members"
            scope.report(refusal("E0602", message, written.type.span, f"this is `{slot.type}`"))
    elif size is not None and keyword == "from":
        fix = f"take an array `from each {party}`"
        scope.report(refusal("E0602", f"an input has one owner, and `{party}` is a family", name.span, "", fix))
    return replace(slot, party=party, is_each=written.each)


def _party(scope: Scope, name: syntax.Identifier | None, type_span: Span, keyword: str) -> str | None:
    if name is None:
        subject = "who owns this input" if keyword == "from" else "who learns this result"
        end = Span(type_span.source, type_span.end, type_span.end)
        edits = (Edit(end, " to all"),) if keyword == "to" and not scope.module.parties else ()
        fix = Fix(f"add `{keyword} PARTY` or `{keyword} all`", edits)
        scope.report(Diagnostic("E0602", f"an entry must say {subject}", type_span, fix=fix))
        return None
    if name.text != "all" and name.text not in scope.module.parties:
        known = [*scope.module.parties, "all", *["random"] * (keyword == "from")]
        advice = scope.checker.speller.did_you_mean(name.text, known, name.span)
        scope.report(
            refusal("E0601", f"there is no party `{name.text}`", name.span, "", advice or f"add `party {name.text};`")
        )
        return None
    return None if name.text == "all" else name.text


def _marks(
    written: syntax.Type, names: tuple[str, ...], route: tuple[int, ...] = ()
) -> Iterator[tuple[tuple[int, ...], str]]:
    """The arrays whose length is one of `names`, as `OpenEntry.marks` has them."""
    match written:
        case syntax.ArrayType(length=length):
            if not written.is_list and isinstance(length, syntax.Name) and not length.module and length.name in names:
                yield route, length.name
            yield from _marks(written.element, names, (*route, 0))
        case syntax.OptionalType():
            yield from _marks(written.value, names, route)
        case syntax.TupleType():
            for index, part in enumerate(written.parts):
                yield from _marks(part, names, (*route, index))


def _computed(scope: Scope, item: syntax.Function, index: int, signature: types.Signature, bindings: Bindings) -> Entry:
    """A function of those inputs that the expression names, of the ones that its owner has by then."""
    written, slot = item.parameters[index], signature.parameters[index]
    assert written.default and written.type
    words = {*_WORD.findall(written.default.span.text), *_WORD.findall(written.type.span.text)}
    own: dict[int, syntax.Parameter] = {}
    for at, (other, each) in reversed(list(enumerate(zip(signature.parameters, item.parameters, strict=True)))):
        is_known = other.party in (slot.party, None) and (at < index or (other.party is None and not other.is_computed))
        if is_known and not other.is_random and other.name in words and each.type:
            own = {at: replace(each, mutable=False, default=None), **own}
            words |= set(_WORD.findall(each.type.span.text))
    result = syntax.Result(written.span, None, written.type, written.owner, False)
    body = syntax.Block(written.default.span, (), written.default)
    helper = syntax.Function(written.span, written.name, (), tuple(own.values()), (result,), body, False, "")
    inner, diagnostics = type(scope)(scope.checker, scope.module), scope.checker.program.diagnostics
    inner.is_generic, before = scope.is_generic, len(diagnostics)
    function = functions.define(inner, helper, bindings)
    for at, found in enumerate(diagnostics[before:], before):
        if found.code == "E0101" and found.span.text in [other.name for other in signature.parameters]:
            message = f"`{slot.name}` is computed from its owner's earlier inputs and the public ones, not from this"
            diagnostics[at] = Diagnostic("E0602", message, found.span)
    inputs = tuple([types.Slot(signature.parameters[at].name, signature.parameters[at].type, None) for at in own])
    name, output = f"{item.name.text}.{slot.name}", types.Slot(slot.name, slot.type, None)
    return Entry(types.Signature(name, signature.parties, inputs, (output,)), written.name.span, function)
