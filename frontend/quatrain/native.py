"""The one way to the native modules. Each is imported when first needed: running a `yao` `.qc` never loads LLVM."""

from __future__ import annotations

import importlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from quatrain.errors import InputError, RunFailed, SurroundingsError


def left_out(what: str) -> SurroundingsError:
    return SurroundingsError(f"this build lacks {what}, as that of `./dev demo` does; `./dev build` builds everything")


class _LazyModule:
    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> Any:
        try:
            module = importlib.import_module(self._name)
        except ImportError as error:
            raise SurroundingsError(f"cannot load the native module `{self._name}`: {error}") from None
        if not attribute.startswith("_") and not hasattr(module, attribute):
            raise left_out(f"`{self._name}.{attribute}`")
        return getattr(module, attribute)


if TYPE_CHECKING:
    from quatrain import _compiler as compiler
    from quatrain import _runtime as runtime
else:
    compiler = _LazyModule("quatrain._compiler")
    runtime = _LazyModule("quatrain._runtime")

__all__ = ["compiler", "left_out", "native_text", "public_errors", "runtime"]


def native_text(text: str, what: str) -> str:
    """The native modules take UTF-8, and a command line may hold any bytes."""
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InputError(f"{what} is not UTF-8") from None
    return text


@contextmanager
def public_errors(prefix: str = "") -> Iterator[None]:
    """Turns the runtime's exceptions into those of the API that have the same exit status."""
    native_error = runtime.Error
    try:
        yield
    except native_error as error:
        kinds = {kind.exit_status: kind for kind in (InputError, RunFailed, SurroundingsError)}
        raise kinds[error.status](prefix + str(error)) from None
