"""The exceptions of the public API. No message contains a secret value."""

from __future__ import annotations

from collections.abc import Iterable
from typing import ClassVar

from quatrain.diagnostics import Diagnostic, in_order


class Error(Exception):
    """Anything that Quatrain refuses or cannot finish."""

    exit_status: ClassVar[int] = 1


class CompileError(Error):
    """The program is refused. `diagnostics` holds the errors and any warnings, sorted by line."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = in_order(diagnostics)
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


class InputError(Error):
    """An input, a `-D` value, a file or a peer's settings are refused."""


class UsageError(Error):
    """The arguments make no sense together, whatever the program."""

    exit_status = 2


class RunFailed(Error):
    """An assertion or check failed, or a peer cheated. `diagnostic` names the line where the back end may know it."""

    exit_status = 3

    def __init__(self, message: str, diagnostic: Diagnostic | None = None) -> None:
        super().__init__(message)
        self.diagnostic = diagnostic


class SurroundingsError(Error):
    """The network, disk, memory or a device failed."""

    exit_status = 4
