"""What checking a main file yields."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from quatrain.check.reporting import Speller
from quatrain.diagnostics import Diagnostic, has_errors
from quatrain.limits import Limits
from quatrain.syntax.source import Source, Span
from quatrain.typed.tree import Function
from quatrain.types import Release, Signature, Type, Value

if TYPE_CHECKING:
    from quatrain.check.ranges.facts import Facts


@dataclass(slots=True, eq=False)
class Entry:
    signature: Signature
    span: Span
    """Of its name."""
    function: Function
    facts: Facts | None = None
    """The range and secrecy of every expression that the entry reaches."""
    releases: tuple[Release, ...] = ()


@dataclass(slots=True, eq=False)
class OpenEntry:
    """A generic entry some of whose lengths are not given. Only its names and shapes have been checked."""

    signature: Signature
    """Those lengths are `shapes.UNKNOWN_LENGTH` in it."""
    span: Span
    missing: tuple[str, ...]
    marks: dict[str, dict[tuple[int, ...], str]]
    """For each parameter, the arrays that show one of them, as `inputs.lengths` takes those."""


@dataclass(slots=True, eq=False)
class Test:
    name: str
    fails: bool
    failure: str | None
    """What the message of its failure must contain."""
    span: Span
    function: Function


@dataclass(slots=True, eq=False)
class Program:
    """A main file and its modules. Only one that is `valid` may be run or emitted."""

    limits: Limits
    prime: int
    diagnostics: list[Diagnostic] = field(default_factory=list)
    """Errors, of syntax too, and warnings, sorted by line."""
    parties: tuple[str, ...] = ()
    entries: dict[str, Entry] = field(default_factory=dict)
    """Also `ENTRY.PARAMETER`, which works out that computed input."""
    open_entries: dict[str, OpenEntry] = field(default_factory=dict)
    instances: dict[Function, Signature] = field(default_factory=dict)
    """The generic entries, at the lengths with which the program calls them."""
    tests: list[Test] = field(default_factory=list)
    functions: dict[str, Span] = field(default_factory=dict)
    """The name of every function of the main file, entry or not."""
    defines: dict[str, tuple[Type, Value]] = field(default_factory=dict)
    """The constants that were replaced, as they were read."""
    sources: dict[str, Source] = field(default_factory=dict)
    """Every file, by the name that emitted locations give it: its path from the main file's folder."""
    speller: Speller = field(default_factory=Speller)

    @property
    def valid(self) -> bool:
        return not has_errors(self.diagnostics)
