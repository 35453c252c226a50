"""The jobs that search the workspace: references, and renaming."""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

from quatrain.api.formatting import source_files
from quatrain.errors import Error, InputError
from quatrain.lsp.index import Index, Symbol
from quatrain.lsp.jobs import Send, Snapshot
from quatrain.lsp.modules import Modules
from quatrain.lsp.resolver import index_of
from quatrain.lsp.vocabulary import KEYWORDS, SHORT_TYPE
from quatrain.packages import fetched_root
from quatrain.syntax.standard import STANDARD_FOLDER

Places: TypeAlias = dict[str, list[tuple[int, int]]]


def _indexes(file: Snapshot, symbol: Symbol, folders: list[str]) -> dict[str, Index]:
    """Of the files that may mention the symbol."""
    paths = {file.path, symbol.path}
    if symbol.visible is None and symbol.kind != "party":
        candidates = {*file.texts, *(str(path) for folder in folders for path in source_files(folder))}
        for path in candidates:
            with suppress(Error):
                text = file.modules.source(path).text
                if symbol.name in text and re.search(r"\buse\b", text):
                    paths.add(path)
    found = {}
    for path in sorted(paths):
        modules = Modules(file.texts, file.limits)
        index = index_of(modules, modules.load(path))
        if symbol.path in modules.loaded:
            found[path] = index
    return found


def _places(indexes: dict[str, Index], symbol: Symbol) -> Places:
    def stands_for_it(other: Symbol | None) -> bool:
        return other is not None and (other.key, other.kind) == (symbol.key, symbol.kind)

    found = {path: [m[:2] for m in index.mentions if stands_for_it(m.symbol)] for path, index in indexes.items()}
    return {path: places for path, places in found.items() if places}


def references(send: Send, file: Snapshot, symbol: Symbol, folders: list[str]) -> None:
    send("result", _places(_indexes(file, symbol, folders), symbol))


def require_renamable(symbol: Symbol) -> None:
    if symbol.kind == "module":
        raise InputError("a module is named after its file; rename that")
    if Path(symbol.path).parent == STANDARD_FOLDER:
        raise InputError(f"`{symbol.name}` belongs to the standard library")
    if fetched_root(Path(symbol.path)):
        raise InputError(f"`{symbol.name}` belongs to a fetched package")


def _bindings(index: Index) -> list[int | None]:
    """Which mentions stand for the same thing."""
    first: dict[tuple[str, int], int] = {}
    return [first.setdefault(each.symbol.key, at) if each.symbol else None for at, each in enumerate(index.mentions)]


def rename(send: Send, file: Snapshot, symbol: Symbol, folders: list[str], name: str) -> None:
    """Raises `InputError` unless every name would still stand for what it does now."""
    require_renamable(symbol)
    is_reserved = name in (*KEYWORDS, "_") or SHORT_TYPE.fullmatch(name) or (name, symbol.kind) == ("all", "party")
    if is_reserved or not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
        raise InputError(f"`{name}` cannot be a name")
    indexes = _indexes(file, symbol, folders)
    for path, index in indexes.items():
        if not index.parses:
            raise InputError(f"{path} has syntax errors, which may hide a use of `{symbol.name}`")
        if symbol.kind == "field" and symbol.name in index.open_fields:
            raise InputError(f"{path} has a `.{symbol.name}` whose struct is not declared; give its variable a type")
    places, texts = _places(indexes, symbol), dict(file.texts)
    for path, extents in places.items():
        texts[path] = file.modules.source(path).text
        for start, end in reversed(extents):
            texts[path] = texts[path][:start] + name + texts[path][end:]
    for path, index in indexes.items():
        modules = Modules(texts, file.limits)
        if _bindings(index_of(modules, modules.load(path))) != _bindings(index):
            raise InputError(f"`{name}` would clash with another name in {path}")
    send("result", places)
