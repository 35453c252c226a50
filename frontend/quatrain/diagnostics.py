"""What the compiler tells a user. The terminal, `--json` and an editor render the same object.

A code is `E` or `W` and four digits, and has a page, `codes/CODE.md`, that `quatrain explain CODE` prints. The first
two digits name its origin: `00` text and syntax, `01` to `07` the checker, `08` limits, `09` back ends.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from quatrain.syntax.source import Span

Severity = Literal["error", "warning"]


@dataclass(frozen=True, slots=True)
class Label:
    """A second place that bears on a diagnostic, such as the declaration whose promise is broken."""

    span: Span
    message: str


@dataclass(frozen=True, slots=True)
class CallSite:
    """A call of `function` at `span`."""

    function: str
    span: Span


@dataclass(frozen=True, slots=True)
class Edit:
    span: Span
    replacement: str


@dataclass(frozen=True, slots=True)
class Fix:
    """Advice, with the edits that carry it out where they are known."""

    message: str
    edits: tuple[Edit, ...] = ()


@dataclass(frozen=True, slots=True)
class Diagnostic:
    code: str
    message: str
    span: Span
    label: str = ""
    """A few words beside the underline."""
    labels: tuple[Label, ...] = ()
    notes: tuple[str, ...] = ()
    calls: tuple[CallSite, ...] = ()
    """The calls that lead to `span`, innermost first."""
    fix: Fix | None = None

    @property
    def severity(self) -> Severity:
        return "warning" if self.code.startswith("W") else "error"

    def to_json(self) -> dict[str, object]:
        return {
            "severity": self.severity,
            "code": self.code,
            "message": self.message,
            **_place(self.span),
            "calls": [{"function": call.function, **_place(call.span)} for call in self.calls],
            "fix": self.fix.message if self.fix else None,
            "edits": [
                {"replacement": edit.replacement, **_place(edit.span)} for edit in (self.fix.edits if self.fix else ())
            ],
            "label": self.label,
            "labels": [{"message": label.message, **_place(label.span)} for label in self.labels],
            "notes": list(self.notes),
        }

    def __str__(self) -> str:
        return f"{self.span}: {self.severity}[{self.code}]: {self.message}"


def _place(span: Span) -> dict[str, object]:
    line, column = span.source.position(span.start)
    end_line, end_column = span.source.position(span.end)
    return {"file": span.file, "line": line, "column": column, "end_line": end_line, "end_column": end_column}


def has_errors(diagnostics: Iterable[Diagnostic]) -> bool:
    return any(diagnostic.severity == "error" for diagnostic in diagnostics)


def in_order(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Sorted by file and line, with exact repeats dropped."""
    return sorted(dict.fromkeys(diagnostics), key=lambda each: (each.span.file, each.span.start))
