"""Room for recursive walks over anything within the limit on nesting."""

from __future__ import annotations

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

# Calls between Python functions use no C stack, so only memory bounds this.
_FRAMES = 1_000_000

_lock = threading.Lock()
_limits_to_restore: list[int] = []


@contextmanager
def deep() -> Iterator[None]:
    """Raises Python's recursion limit until the last thread inside has left."""
    with _lock:
        _limits_to_restore.append(sys.getrecursionlimit())
        sys.setrecursionlimit(max(_FRAMES, _limits_to_restore[-1]))
    try:
        yield
    finally:
        with _lock:
            sys.setrecursionlimit(_limits_to_restore.pop())
