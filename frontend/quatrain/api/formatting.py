"""The formatter, on texts and on files."""

from __future__ import annotations

import os
from pathlib import Path

from quatrain.api.checked import LimitChanges, source_file
from quatrain.files import read_file, rewrite_file
from quatrain.limits import Limits
from quatrain.paths import PathLike
from quatrain.syntax.source import Source


def source_files(folder: PathLike) -> list[Path]:
    """The `.quat` files under a folder. Hidden ones, and hidden folders, are skipped."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(parent, name) for name in names if name.endswith(".quat") and not name.startswith(".")]
    return sorted(found)


def format_source(text: str, *, name: str = "<source>", limits: LimitChanges = None) -> str:
    """Keeps a BOM, and the first line's kind of line end. Raises `CompileError` if the text does not parse."""
    from quatrain.syntax.layout import laid_out

    formatted = laid_out(Source(name, text), Limits.of(limits))
    if "\n" in text and text.partition("\n")[0].endswith("\r"):
        formatted = formatted.replace("\n", "\r\n")
    return "\ufeff" * text.startswith("\ufeff") + formatted


def format_file(path: PathLike, *, write: bool = True, limits: LimitChanges = None) -> bool:
    """Whether the file was out of format. Only then, and with `write`, is it replaced."""
    path = Path(path)
    # This refuses what is too long or not UTF-8, but drops a BOM.
    source_file(path, Limits.of(limits))
    text = read_file(path).decode()
    formatted = format_source(text, name=str(path), limits=limits)
    if write and formatted != text:
        rewrite_file(path, formatted.encode())
    return formatted != text
