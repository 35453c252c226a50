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


def standard_names() -> list[str]:
    return sorted(path.stem for path in STANDARD_FOLDER.glob("*.quat"))


@functools.cache
def standard_module(name: str) -> tree.Module | None:
    if name not in standard_names():
        return None
    source = Source(f"std/{name}.quat", (STANDARD_FOLDER / f"{name}.quat").read_text(encoding="utf-8"))
    module: tree.Module = pickle.loads(cached(f"std-{name}", source.text, lambda: pickle.dumps(parse(source))))
    return module
