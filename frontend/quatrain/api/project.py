"""A project's folder: its `quatrain.toml`, and a first program."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from quatrain.api.backends import backend_named
from quatrain.api.options import checked_options
from quatrain.curves import DEFAULT_CURVE, prime_of
from quatrain.errors import InputError, UsageError
from quatrain.files import all_or_none, file_error, read_file, write_file
from quatrain.inputs.json_text import decode, parse_decimal
from quatrain.inputs.messages import quoted, suggestion
from quatrain.limits import Limits
from quatrain.packages import Dependency, manifest_for, parse_dependencies
from quatrain.paths import PathLike

_STARTER = Path(__file__).with_name("starter")
_KEYS = {
    "backend": str,
    "entry": str,
    "curve": str,
    "defines": dict,
    "limits": dict,
    "options": dict,
    "dependencies": dict,
}


@dataclass(frozen=True, slots=True)
class Settings:
    """The defaults that a `quatrain.toml` gives. `path` is None where there is no such file."""

    path: Path | None = None
    backend: str | None = None
    entry: str | None = None
    curve: str | None = None
    defines: Mapping[str, object] = field(default_factory=dict)
    limits: Mapping[str, int] = field(default_factory=dict)
    options: Mapping[str, object] = field(default_factory=dict)
    dependencies: Mapping[str, Dependency] = field(default_factory=dict)


def settings_for(source: PathLike) -> Settings:
    """From the nearest `quatrain.toml` beside or above a source file."""
    manifest = manifest_for(Path(os.path.abspath(source)).parent)
    return _read_settings(manifest) if manifest else Settings()


def _read_settings(path: Path) -> Settings:
    import tomllib

    text = decode(read_file(path), str(path))
    try:
        table = tomllib.loads(text, parse_float=parse_decimal)
        for key, value in table.items():
            if key not in _KEYS:
                raise UsageError(f"there is no setting {quoted(key)}; {suggestion(key, _KEYS)}")
            if not isinstance(value, _KEYS[key]):
                raise UsageError(f"`{key}` must be a {'string' if _KEYS[key] is str else 'table'}")
        table["dependencies"] = parse_dependencies(table.get("dependencies", {}), path)
        settings = Settings(path, **table)
        Limits.of(settings.limits)
        checked_options(settings.options)
        prime_of(settings.curve or DEFAULT_CURVE)
        if settings.backend is not None:
            backend_named(settings.backend)
    except (ValueError, RecursionError, UsageError) as error:
        raise InputError(f"{path}: {error}") from None
    return settings


def new_project(folder: PathLike) -> list[Path]:
    """Makes a folder with a program, its inputs and a test, and gives the files. It may exist if it is empty."""
    folder = Path(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise InputError(f"{folder} exists and is not empty")
    except OSError as error:
        raise file_error("create", folder, error) from None
    originals = sorted(_STARTER.iterdir())
    with all_or_none():
        for original in originals:
            write_file(folder / original.name, original.read_bytes())
    return [folder / original.name for original in originals]
