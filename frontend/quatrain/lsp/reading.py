"""Requests that show what a file means: hover, hints, definitions, symbols and colours."""

from __future__ import annotations

import re

from lsprotocol import types

from quatrain.lsp import renaming
from quatrain.lsp.index import Kind, Symbol
from quatrain.lsp.server import Server
from quatrain.lsp.values import Values
from quatrain.lsp.vocabulary import BUILTINS, KEYWORDS, LEXEME, NAMED_TYPES, SHORT_TYPE, SOFT_KEYWORDS, TYPE_WORDS

_SYMBOLS, _COMPLETIONS = types.SymbolKind, types.CompletionItemKind
KINDS: dict[Kind, tuple[str, types.SymbolKind, types.CompletionItemKind]] = {
    "module": ("namespace", _SYMBOLS.Module, _COMPLETIONS.Module),
    "party": ("enumMember", _SYMBOLS.EnumMember, _COMPLETIONS.EnumMember),
    "constant": ("variable", _SYMBOLS.Constant, _COMPLETIONS.Constant),
    "alias": ("type", _SYMBOLS.Class, _COMPLETIONS.Class),
    "struct": ("struct", _SYMBOLS.Struct, _COMPLETIONS.Struct),
    "field": ("property", _SYMBOLS.Field, _COMPLETIONS.Field),
    "enum": ("enum", _SYMBOLS.Enum, _COMPLETIONS.Enum),
    "variant": ("enumMember", _SYMBOLS.EnumMember, _COMPLETIONS.EnumMember),
    "function": ("function", _SYMBOLS.Function, _COMPLETIONS.Function),
    "generic": ("typeParameter", _SYMBOLS.TypeParameter, _COMPLETIONS.TypeParameter),
    "parameter": ("parameter", _SYMBOLS.Variable, _COMPLETIONS.Variable),
    "variable": ("variable", _SYMBOLS.Variable, _COMPLETIONS.Variable),
    "test": ("function", _SYMBOLS.Method, _COMPLETIONS.Method),
}
_TOKENS = ["comment", "string", "number", "keyword", *dict.fromkeys(kinds[0] for kinds in KINDS.values())]
LEGEND = types.SemanticTokensLegend(_TOKENS, ["readonly"])


def markdown(text: str) -> types.MarkupContent:
    return types.MarkupContent(types.MarkupKind.Markdown, text)


def _code(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}quat\n{text}\n{fence}"


async def hover(ls: Server, params: types.HoverParams) -> types.Hover | None:
    """Ranges are left out until the checker has them, which may wait on Z3."""
    document = ls.document(params.text_document.uri)
    offset, text = document.lines.offset(params.position), document.lines.text
    mention = (await document.index()).at(offset)
    values = await document.values() if "checked" in document.analysis.results else Values()
    extent = values.around(offset)
    symbol = mention.symbol or BUILTINS.get(text[mention.start : mention.end]) if mention else None
    if mention and symbol and not mention.start <= offset < mention.end and extent:
        symbol = None
    if mention and symbol and symbol.kind not in ("field", "function"):
        extent = mention[:2] if mention[:2] in values.found else None
    elif mention and symbol and symbol.key == (document.path, mention.start):
        extent = None
    type_ = values.type_at(extent) if extent else None
    if symbol and symbol.kind == "variable" and type_:
        parts = [_code(f"{symbol.name}: {type_}")]
    elif symbol:
        parts = [_code(symbol.detail), symbol.doc]
    elif type_:
        parts = [_code(type_)]
    else:
        return None
    if extent:
        bounds = values.range_at(extent)
        parts += [f"Range: `{bounds}`" if bounds else "", f"Known to {values.knowers_at(extent)}"]
    shown = mention[:2] if mention and symbol else extent
    return types.Hover(markdown("\n\n".join(filter(None, parts))), shown and document.lines.range(*shown))


async def inlay_hints(ls: Server, params: types.InlayHintParams) -> list[types.InlayHint]:
    document = ls.document(params.text_document.uri)
    start, end = document.lines.offset(params.range.start), document.lines.offset(params.range.end)
    index, values = await document.index(), await document.values()
    hints = []
    for symbol in index.locals:
        extent = symbol.start, symbol.start + len(symbol.name)
        is_shown = symbol.kind == "variable" and start <= extent[1] <= end and extent in values.found
        if is_shown and (bounds := values.range_at(extent)):
            position = document.lines.position(extent[1])
            hints.append(types.InlayHint(position, bounds, types.InlayHintKind.Type, padding_left=True))
    return hints


async def symbol_at(ls: Server, uri: str, position: types.Position) -> Symbol | None:
    document = ls.document(uri)
    mention = (await document.index()).at(document.lines.offset(position))
    return mention.symbol if mention else None


async def definition(ls: Server, params: types.DefinitionParams) -> list[types.Location] | None:
    symbol = await symbol_at(ls, params.text_document.uri, params.position)
    if not symbol:
        return None
    return ls.locations(symbol.path, [(symbol.start, symbol.start + len(symbol.name) * (symbol.kind != "module"))])


async def references(ls: Server, params: types.ReferenceParams) -> list[types.Location] | None:
    document = ls.document(params.text_document.uri)
    symbol = await symbol_at(ls, document.uri, params.position)
    if not symbol:
        return None
    places: renaming.Places = await ls.ask(document, renaming.references, symbol, ls.folders(document)) or {}
    found = []
    for path, extents in places.items():
        wanted = [each for each in extents if params.context.include_declaration or (path, each[0]) != symbol.key]
        found += ls.locations(path, wanted)
    return found


async def symbols(ls: Server, params: types.DocumentSymbolParams) -> list[types.DocumentSymbol]:
    document = ls.document(params.text_document.uri)

    def outline(symbol: Symbol) -> types.DocumentSymbol:
        is_named = symbol.kind not in ("module", "test")
        name = (symbol.start, symbol.start + len(symbol.name)) if is_named else symbol.extent
        whole, selected = document.lines.range(*symbol.extent), document.lines.range(*name)
        children = [outline(each) for each in symbol.members] if symbol.kind in ("struct", "enum") else None
        return types.DocumentSymbol(symbol.name, KINDS[symbol.kind][1], whole, selected, children=children)

    return [outline(symbol) for symbol in (await document.index()).items]


def _token(lexeme: re.Match[str], names: dict[int, Symbol | None]) -> str | None:
    word = lexeme[0]
    if lexeme.lastgroup != "word":
        return lexeme.lastgroup
    if lexeme.start() in names:
        symbol = names[lexeme.start()] or BUILTINS.get(word)
        return KINDS[symbol.kind][0] if symbol else "type" if word in NAMED_TYPES else None
    if word in TYPE_WORDS or SHORT_TYPE.fullmatch(word):
        return "type"
    return "keyword" if word in KEYWORDS or word in SOFT_KEYWORDS else None


async def semantic_tokens(ls: Server, params: types.SemanticTokensParams) -> types.SemanticTokens:
    """Keywords, literals and comments too, so that an editor with no grammar still has colours."""
    document = ls.document(params.text_document.uri)
    lines, names = document.lines, {each.start: each.symbol for each in (await document.index()).mentions}
    data: list[int] = []
    last = types.Position(0, 0)
    for lexeme in LEXEME.finditer(lines.text):
        if token := _token(lexeme, names):
            symbol = names.get(lexeme.start())
            for piece in re.finditer(r"[^\r\n]+", lexeme[0]):
                at = lines.position(lexeme.start() + piece.start())
                data += (at.line - last.line, at.character - (last.character if at.line == last.line else 0))
                data += (lines.units(piece[0]), _TOKENS.index(token), int(bool(symbol and symbol.kind == "constant")))
                last = at
    return types.SemanticTokens(data)
