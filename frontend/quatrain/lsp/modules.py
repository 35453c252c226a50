"""The items of a file and of the modules that it uses, from whatever part of each parses."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from pathlib import Path

from quatrain.api.checked import source_file
from quatrain.errors import Error
from quatrain.limits import Limits
from quatrain.lsp.index import Kind, Symbol
from quatrain.packages import locate
from quatrain.syntax import tree
from quatrain.syntax.names import Namespace, is_standard, names_of
from quatrain.syntax.parser import parse_leniently
from quatrain.syntax.source import Source, Span
from quatrain.syntax.standard import STANDARD_FOLDER, standard_module

_LONGEST_DETAIL = 400
_KINDS: dict[type, Kind] = {
    tree.Const: "constant",
    tree.Alias: "alias",
    tree.Struct: "struct",
    tree.Enum: "enum",
    tree.Function: "function",
}


def path_of(span: Span) -> str:
    """The server names sources by their whole paths, and the front end names those of `std` from their package."""
    return str(STANDARD_FOLDER.parent / span.file)


class Module(Namespace):
    def __init__(self, path: str, parsed: tree.Module) -> None:
        super().__init__(parsed)
        self.path = path
        self.symbols: dict[tree.Node, Symbol] = {}
        """By item, `use`, test, or party's name."""
        for item in parsed.items:
            self._list(item)

    def symbol(self, name: tree.Identifier, kind: Kind, whole: Span, doc: str = "", end: int | None = None) -> Symbol:
        text = whole.source.text[whole.start : end or whole.end].rstrip()
        detail = text if len(text) <= _LONGEST_DETAIL else re.sub(r"\S*$", "…", text[:_LONGEST_DETAIL], count=1)
        return Symbol(name.text, kind, self.path, name.span.start, (whole.start, whole.end), detail, doc)

    def _list(self, item: tree.Item) -> None:
        match item:
            case tree.Parties():
                self.symbols |= {name: self.symbol(name, "party", item.span) for name in item.names}
            case tree.Test():
                name = tree.Identifier(item.span, f'"{item.name}"')
                self.symbols[item] = self.symbol(name, "test", item.span, item.doc, item.body.span.start)
            case tree.Const() | tree.Alias() | tree.Struct() | tree.Enum() | tree.Function():
                end = item.body.span.start if isinstance(item, tree.Function) else None
                symbol = self.symbols[item] = self.symbol(item.name, _KINDS[type(item)], item.span, item.doc, end)
                if isinstance(item, tree.Struct):
                    symbol.members = [self.symbol(each.name, "field", each.span, each.doc) for each in item.fields]
                elif isinstance(item, tree.Enum):
                    symbol.members = [self.symbol(each.name, "variant", each.span, each.doc) for each in item.variants]
                elif isinstance(item, tree.Function):
                    symbol.members = [self.symbol(each.name, "parameter", each.span) for each in item.parameters]
                    owners = [each.owner for each in item.parameters] + [each.recipient for each in item.results]
                    symbol.is_entry = all(owners) and (bool(owners) or symbol.name == "main")


class Modules:
    """Loads each file once. `unsaved` holds the editor's texts, by path."""

    def __init__(self, unsaved: Mapping[str, str], limits: Limits) -> None:
        self._unsaved = unsaved
        self._limits = limits
        self.loaded: dict[str, Module] = {}
        self.broken: set[str] = set()

    def source(self, path: str) -> Source:
        return Source(path, self._unsaved[path]) if path in self._unsaved else source_file(path, self._limits)

    def load(self, path: str, source: Source | None = None) -> Module:
        if path in self.loaded:
            return self.loaded[path]
        module = self.loaded[path] = Module(path, self._parse(path, source))
        for name, use in module.imports.items():
            if len(self.loaded) <= self._limits.modules and (used := self._used(Path(path).parent, use)):
                module.uses[name] = used
                symbol = Symbol(name, "module", used.path, 0, (use.span.start, use.span.end), use.span.text)
                symbol.members = [used.symbols[item] for item in used.items.values() if item.public]
                module.symbols[use] = symbol
        return module

    def _used(self, folder: Path, use: tree.Use) -> Module | None:
        names = names_of(use)
        if is_standard(use):
            return self.load(str(STANDARD_FOLDER.joinpath(*names[1:]).with_suffix(".quat")))
        try:
            location = locate(folder, names, lambda file: str(file) in self._unsaved or os.path.exists(file))
        except Error:
            return None
        module: Module | None = self.load(str(location.file))
        for name in names[location.count :]:
            module = module.uses.get(name) if module and module.passes_on(name) else None
        return module

    def _parse(self, path: str, source: Source | None) -> tree.Module:
        if source is None and Path(path).parent == STANDARD_FOLDER and (standard := standard_module(Path(path).stem)):
            return standard
        try:
            source = source or self.source(path)
            parsed, errors = parse_leniently(source, self._limits)
            if errors and (unclosed := source.text.count("{") - source.text.count("}")) > 0:
                # The function that is being written at the end of a file would be dropped whole.
                parsed, _ = parse_leniently(Source(path, source.text + "\n;" + "}" * unclosed), self._limits)
        except Error:
            self.broken.add(path)
            return tree.Module(Span(Source(path, ""), 0, 0), (), ())
        if errors:
            self.broken.add(path)
        return parsed
