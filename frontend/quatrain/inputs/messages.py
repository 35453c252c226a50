"""Names from the user's data, as messages show them."""

from __future__ import annotations

import difflib
import json
from collections.abc import Iterable


def quoted(name: object) -> str:
    """A key from the user's data, safe to print."""
    text = json.dumps(str(name), ensure_ascii=not str(name).isprintable())[1:-1]
    return f"`{text if len(text) <= 60 else text[:60] + '…'}`"


def suggestion(name: object, known: Iterable[str]) -> str:
    names = list(known)
    if close := difflib.get_close_matches(str(name)[:100], names, n=1):
        return f"did you mean `{close[0]}`?"
    return f"expected {', '.join(f'`{each}`' for each in names)}" if names else "there are none"
