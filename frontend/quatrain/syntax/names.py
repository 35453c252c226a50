"""The language's rules for what a name stands for. The checker and the language server both follow them from here."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self, TypeAlias, TypeVar

from quatrain.syntax import tree

Item: TypeAlias = tree.Const | tree.Alias | tree.Struct | tree.Enum | tree.Function
_T = TypeVar("_T")


def is_standard(use: tree.Use) -> bool:
    return use.path[0].text == "std" and len(use.path) > 1


def names_of(use: tree.Use) -> list[str]:
    return [name.text for name in use.path]


class Namespace:
    """What one file declares. Items, parties and modules have names apart, and the first of each name counts."""

    def __init__(self, parsed: tree.Module) -> None:
        self.tree = parsed
        self.items: dict[str, Item] = {}
        self.parties: dict[str, tree.Identifier] = {}
        self.imports: dict[str, tree.Use] = {}
        self.uses: dict[str, Self | None] = {}
        """The module of each import, which a loader fills in. None for one that could not be loaded."""
        self.repeats: list[tuple[str, tree.Identifier, tree.Identifier]] = []
        """The kind of each name that is declared again, with that declaration and the first."""
        first: dict[tuple[str, str], tree.Identifier] = {}

        def declare(table: dict[str, _T], kind: str, name: tree.Identifier, meaning: _T) -> None:
            if first.setdefault((kind, name.text), name) is name:
                table[name.text] = meaning
            else:
                self.repeats.append((kind, name, first[kind, name.text]))

        for item in parsed.items:
            match item:
                case tree.Parties():
                    for name in item.names:
                        declare(self.parties, "party", name, name)
                case tree.Use():
                    declare(self.imports, "module", item.alias or item.path[-1], item)
                case tree.Const() | tree.Alias() | tree.Struct() | tree.Enum() | tree.Function():
                    declare(self.items, "name", item.name, item)

    def passes_on(self, name: str) -> bool:
        return name in self.imports and self.imports[name].public

    def module_of(self, name: tree.Name | tree.NamedType) -> Self | None:
        """In `a::b::name`, it is the `b` that `a` passes on."""
        if not name.module:
            return self
        first, *rest = *name.outer, name.module
        module = self.uses.get(first.text)
        for inner in rest:
            module = module.uses.get(inner.text) if module and module.passes_on(inner.text) else None
        return module

    def find(self, name: tree.Name | tree.NamedType) -> tuple[Self, Item] | None:
        """The item of this module, or of the one that qualifies the name, whether or not it is `pub`."""
        module = self.module_of(name)
        return (module, module.items[name.name]) if module and name.name in module.items else None


class Locals(dict[str, _T]):
    """The names inside a function. Each hides an item or an earlier local, until its block ends."""

    def __init__(self) -> None:
        self._hidden: list[tuple[str, _T | None]] = []

    def declare(self, name: str, meaning: _T) -> None:
        self._hidden.append((name, self.get(name)))
        self[name] = meaning

    def find(self, name: tree.Name | tree.NamedType) -> _T | None:
        return None if name.module else self.get(name.name)

    @contextmanager
    def block(self) -> Iterator[None]:
        height = len(self._hidden)
        try:
            yield
        finally:
            while len(self._hidden) > height:
                name, outer = self._hidden.pop()
                if outer is None:
                    del self[name]
                else:
                    self[name] = outer
