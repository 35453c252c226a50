"""Requests that help to change a file: completion, signatures, fixes, renaming and formatting."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path

from lsprotocol import types

from quatrain.errors import Error, InputError
from quatrain.lsp import jobs, renaming
from quatrain.lsp.index import Index, Symbol
from quatrain.lsp.modules import path_of
from quatrain.lsp.reading import KINDS, markdown, symbol_at
from quatrain.lsp.server import Document, Server, refusal
from quatrain.lsp.vocabulary import BUILTINS, KEYWORDS, LEXEME, NAMED_TYPES, SOFT_KEYWORDS
from quatrain.packages import Dependency, dependencies_of
from quatrain.syntax.standard import standard_names

_COMMON_TYPES = tuple(f"{sign}{bits}" for sign in "ui" for bits in (8, 16, 32, 64))


def _lexemes_before(document: Document, offset: int) -> list[re.Match[str]]:
    """The code under the cursor seldom parses, so its context is read from these."""
    return list(LEXEME.finditer(document.lines.text, 0, offset))


def _offers(symbols: Iterable[Symbol]) -> list[types.CompletionItem]:
    return [
        types.CompletionItem(each.name, kind=KINDS[each.kind][2], detail=each.detail, documentation=markdown(each.doc))
        for each in symbols
    ]


def _words(words: Iterable[str], kind: types.CompletionItemKind) -> list[types.CompletionItem]:
    return [types.CompletionItem(word, kind=kind) for word in words]


def _fields(index: Index, offset: int, base: str) -> list[Symbol]:
    """Those of the struct that the declaration of `base` names, or else of every struct."""
    modules = (each for each in index.items if each.kind == "module")
    structs = [each for each in (*index.items, *(m for used in modules for m in used.members)) if each.kind == "struct"]
    variable = index.visible_at(offset).get(base)
    named = [each for each in structs if variable and each.name in re.findall(r"\w+", variable.detail)]
    return [field for struct in named or structs for field in struct.members]


def _packages(document: Document) -> dict[str, Dependency]:
    try:
        return dependencies_of(Path(document.path).parent)
    except Error:
        return {}


async def completion(ls: Server, params: types.CompletionParams) -> list[types.CompletionItem]:
    document = ls.document(params.text_document.uri)
    offset, index = document.lines.offset(params.position), await document.index()
    lexemes = _lexemes_before(document, offset)
    if lexemes and lexemes[-1].end() == offset and lexemes[-1].lastgroup and lexemes.pop().lastgroup != "word":
        return []
    *_, third, second, last = "", "", "", *(each[0] for each in lexemes[-8:] if each.lastgroup != "comment")
    if (third, second, last) == ("use", "std", "::"):
        return _words(standard_names(), types.CompletionItemKind.Module)
    if last == "use":
        beside = (each.stem for each in Path(document.path).parent.glob("*.quat") if str(each) != document.path)
        return _words(["std", *_packages(document), *sorted(beside)], types.CompletionItemKind.Module)
    if (third, last) == ("use", "::") and (package := _packages(document).get(second)):
        return _words(sorted(each.stem for each in package.folder.glob("*.quat")), types.CompletionItemKind.Module)
    if last == "::":
        return _offers(index.exports(second).values())
    if last == "." and second != ".":
        return _offers(_fields(index, offset, second))
    if last in ("from", "to", "each"):
        parties = _offers(each for each in index.items if each.kind == "party")
        return parties + _words(
            {"from": ["all", "each", "random"], "to": ["all", "each"]}.get(last, []), types.CompletionItemKind.Keyword
        )
    names = [*(BUILTINS | index.visible_at(offset)).values(), *(each for each in index.items if each.kind == "module")]
    keywords = (word for word in (*KEYWORDS, *SOFT_KEYWORDS, *NAMED_TYPES, *_COMMON_TYPES) if word not in BUILTINS)
    return _offers(names) + _words(keywords, types.CompletionItemKind.Keyword)


async def signature_help(ls: Server, params: types.SignatureHelpParams) -> types.SignatureHelp | None:
    document = ls.document(params.text_document.uri)
    offset, index = document.lines.offset(params.position), await document.index()
    words = ["", "", "", *(each[0] for each in _lexemes_before(document, offset) if each.lastgroup != "comment")]
    depth = commas = 0
    for at in reversed(range(3, len(words))):
        word = words[at]
        # The comma of `fixed<W, F>` parts no arguments.
        commas += depth == 0 and word == "," and words[at - 3] not in ("fixed", "decimal")
        depth += (word in (")", "]", "}")) - (word in ("(", "[", "{"))
        if depth >= 0:
            continue
        known = index.exports(words[at - 3]) if words[at - 2] == "::" else BUILTINS | index.visible_at(offset)
        callee = known.get(words[at - 1]) if word == "(" and words[at - 2] != "fn" else None
        if callee and callee.kind in ("function", "struct"):
            return types.SignatureHelp([_signature(callee)], 0, min(commas, max(0, len(callee.members) - 1)))
        depth = commas = 0
    return None


def _signature(callee: Symbol) -> types.SignatureInformation:
    label = f"{callee.name}("
    parameters: list[types.ParameterInformation] = []
    for each in callee.members:
        label += ", " * bool(parameters)
        # In ASCII, every encoding counts the offsets alike.
        detail = " ".join(each.detail.split()).encode("ascii", "replace").decode()
        parameters.append(types.ParameterInformation((len(label), len(label) + len(detail))))
        label += detail
    _, arrow, result = " ".join(callee.detail.split()).partition(" -> ")
    return types.SignatureInformation(f"{label}){arrow}{result}", markdown(callee.doc), parameters)


def _edit(ls: Server, changes: Iterable[tuple[str, list[tuple[int, int]], str]]) -> types.WorkspaceEdit:
    edits: dict[str, list[types.TextEdit]] = {}
    for path, extents, text in changes:
        for location in ls.locations(path, extents):
            edits.setdefault(location.uri, []).append(types.TextEdit(location.range, text))
    return types.WorkspaceEdit(edits)


def quick_fixes(ls: Server, params: types.CodeActionParams) -> list[types.CodeAction]:
    actions = []
    for found, shown in ls.document(params.text_document.uri).diagnostics:
        if (
            found.fix
            and found.fix.edits
            and shown.range.start <= params.range.end
            and params.range.start <= shown.range.end
        ):
            edit = _edit(ls, ((path_of(e.span), [(e.span.start, e.span.end)], e.replacement) for e in found.fix.edits))
            actions.append(types.CodeAction(found.fix.message, types.CodeActionKind.QuickFix, [shown], edit=edit))
    return actions


async def prepare_rename(ls: Server, params: types.PrepareRenameParams) -> types.Range | None:
    document = ls.document(params.text_document.uri)
    mention = (await document.index()).at(document.lines.offset(params.position))
    if not mention or not mention.symbol:
        return None
    try:
        renaming.require_renamable(mention.symbol)
    except InputError as error:
        raise refusal(str(error)) from None
    return document.lines.range(mention.start, mention.end)


async def rename(ls: Server, params: types.RenameParams) -> types.WorkspaceEdit | None:
    document = ls.document(params.text_document.uri)
    symbol = await symbol_at(ls, document.uri, params.position)
    if not symbol:
        return None
    places = await ls.ask(document, renaming.rename, symbol, ls.folders(document), params.new_name)
    if not places or ls.documents.get(document.uri) is not document:
        raise refusal("the file has changed")
    return _edit(ls, ((path, extents, params.new_name) for path, extents in places.items()))


async def formatting(ls: Server, params: types.DocumentFormattingParams) -> list[types.TextEdit] | None:
    document = ls.document(params.text_document.uri)
    formatted, text = await ls.ask(document, jobs.format_text), document.lines.text
    if formatted is None:
        return None
    return [] if formatted == text else [types.TextEdit(document.lines.range(0, len(text)), formatted)]
