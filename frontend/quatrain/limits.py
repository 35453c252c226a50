"""The sizes past which the compiler refuses at once. `--limit NAME=VALUE` changes one."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields

from quatrain.diagnostics import CallSite, Diagnostic, Fix
from quatrain.errors import UsageError
from quatrain.syntax.source import Span


@dataclass(frozen=True, slots=True)
class Limits:
    source_bytes: int = 16 << 20
    modules: int = 1024
    diagnostics: int = 100
    nesting: int = 256
    """Of syntax, types, JSON and calls."""
    bits: int = 16_384
    """In any number, fraction bits included."""
    scalars: int = 1 << 28
    """In one value."""
    trips: int = 1 << 40
    """Of one loop."""
    specialisations: int = 100_000
    steps: int = 10**8
    """To evaluate the constants."""
    gates: int = 1 << 40
    constraints: int = 1 << 28
    input_bytes: int = 1 << 30
    """Of a JSON or CSV input."""
    npy_bytes: int = 16 << 30
    """Of a `.npy` input, or a Parquet one once it is unpacked."""

    @staticmethod
    def of(changes: Mapping[str, int] | Limits | None) -> Limits:
        if isinstance(changes, Limits):
            return changes
        names = [field.name for field in fields(Limits)]
        for name, value in (changes or {}).items():
            if name not in names:
                raise UsageError(f"there is no limit named `{name}`; the limits are {', '.join(names)}")
            if type(value) is not int or not 0 < value < 1 << 63:
                raise UsageError(f"the limit `{name}` must be an integer from 1 to 2^63 - 1")
        return Limits(**(changes or {}))

    def advice(self, name: str) -> str:
        return f"the limit `{name}` is {getattr(self, name)}; `--limit {name}=VALUE` raises it"

    def exceeded(self, name: str, message: str, span: Span, calls: tuple[CallSite, ...] = ()) -> Diagnostic:
        """The error for passing the limit `name`, where `message` says what is too large."""
        return Diagnostic("E0800", message, span, calls=calls, fix=Fix(self.advice(name)))


DEFAULT_LIMITS = Limits()
