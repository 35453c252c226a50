"""What each name in a file stands for, as plain data that a worker can send."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

Kind: TypeAlias = Literal[
    "module", "party", "constant", "alias", "struct", "field", "enum", "variant", "function", "generic", "parameter",
    "variable", "test",
]  # fmt: skip


@dataclass(eq=False)
class Symbol:
    name: str
    kind: Kind
    path: str
    start: int
    """Of its name, where it is declared."""
    extent: tuple[int, int]
    detail: str = ""
    """The declaration, without a body."""
    doc: str = ""
    members: list[Symbol] = field(default_factory=list)
    """A function's parameters, a struct's fields, an enum's variants, or a module's `pub` items."""
    visible: tuple[int, int] | None = None
    """The offsets at which a local name can be used."""
    is_entry: bool = False

    @property
    def key(self) -> tuple[str, int]:
        return self.path, self.start


class Mention(NamedTuple):
    """`symbol` is None for a built-in function, and for a name that cannot be resolved."""

    start: int
    end: int
    symbol: Symbol | None


@dataclass
class Index:
    items: list[Symbol] = field(default_factory=list)
    locals: list[Symbol] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)
    """Declarations too, in the order of the text."""
    open_fields: set[str] = field(default_factory=set)
    """The names after a `.` whose struct is not known."""
    modules: set[str] = field(default_factory=set)
    """The path of every file that this one uses, directly or not."""
    parses: bool = False

    def at(self, offset: int) -> Mention | None:
        return next((each for each in self.mentions if each.start <= offset <= each.end), None)

    def visible_at(self, offset: int) -> dict[str, Symbol]:
        """The names that an expression or a type may use."""
        found = {each.name: each for each in self.items if each.kind not in ("module", "party", "test")}
        inside = (each for each in self.locals if each.visible and each.visible[0] <= offset <= each.visible[1])
        return found | {each.name: each for each in inside}

    def exports(self, module: str) -> dict[str, Symbol]:
        """What may follow `module::`. A module hides an enum of its name."""
        exported = (member for each in self.items if each.kind == "module" for member in each.members)
        named = [each for each in (*self.items, *exported) if each.kind in ("module", "enum") and each.name == module]
        first = min(named, key=lambda each: each.kind != "module", default=None)
        return {member.name: member for member in first.members} if first else {}
