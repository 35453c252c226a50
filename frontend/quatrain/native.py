"""The one way to the native modules. Each is imported when first needed: running a `yao` `.qc` never loads LLVM."""

from __future__ import annotations

import importlib
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

from quatrain.errors import InputError, RunFailed, SurroundingsError

_T = TypeVar("_T")


class _LazyModule:
    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> Any:
        try:
            module = importlib.import_module(self._name)
        except ImportError as error:
            raise SurroundingsError(f"cannot load the native module `{self._name}`: {error}") from None
        return getattr(module, attribute)


if TYPE_CHECKING:
    from quatrain import _compiler as compiler
    from quatrain import _runtime as runtime
else:
    compiler = _LazyModule("quatrain._compiler")
    runtime = _LazyModule("quatrain._runtime")

__all__ = ["compiler", "interruptibly", "public_errors", "runtime"]


@contextmanager
def public_errors(prefix: str = "") -> Iterator[None]:
    """Turns the runtime's exceptions into those of the API that have the same exit status."""
    native_error = runtime.Error
    try:
        yield
    except native_error as error:
        kinds = {kind.exit_status: kind for kind in (InputError, RunFailed, SurroundingsError)}
        raise kinds[error.status](prefix + str(error)) from None


def interruptibly(call: Callable[[], _T]) -> _T:
    """Makes a native call that never looks for signals answer Ctrl-C. Once abandoned, it runs on in the background."""
    if threading.current_thread() is not threading.main_thread():
        return call()
    results: list[_T] = []
    errors: list[Exception] = []

    def work() -> None:
        try:
            results.append(call())
        except Exception as error:
            errors.append(error)

    worker = threading.Thread(target=work, daemon=True)
    worker.start()
    # The signal may be delivered to the worker, and then only a timeout wakes this thread.
    while worker.is_alive():
        worker.join(0.1)
    if errors:
        raise errors[0]
    return results[0]
