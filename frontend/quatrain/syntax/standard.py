"""The standard library's modules, parsed once."""

from __future__ import annotations

import functools
import pickle
from pathlib import Path

from quatrain.syntax import tree
from quatrain.syntax.cache import cached
from quatrain.syntax.parser import parse
from quatrain.syntax.source import Source

STANDARD_FOLDER = Path(__file__).parent.parent / "std"
OPERATIONS = "_operations"
"""The module that only the checker calls."""


def standard_names() -> list[str]:
    return sorted(path.stem for path in STANDARD_FOLDER.glob("[!_]*.quat"))


@functools.cache
def standard_module(name: str) -> tree.Module | None:
    """One whose name starts with `_` is for the library and the checker alone."""
    if name not in [path.stem for path in STANDARD_FOLDER.glob("*.quat")]:
        return None
    source = Source(f"std/{name}.quat", (STANDARD_FOLDER / f"{name}.quat").read_text(encoding="utf-8"))
    module: tree.Module = pickle.loads(cached(f"std-{name}", source.text, lambda: pickle.dumps(parse(source))))
    return module
