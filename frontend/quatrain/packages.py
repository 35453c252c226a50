"""The `[dependencies]` of a `quatrain.toml`, and the file that a `use` names. Nothing here touches the network."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from quatrain.errors import InputError, SurroundingsError
from quatrain.files import read_file

MANIFEST = "quatrain.toml"
_COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


@dataclass(frozen=True, slots=True)
class Dependency:
    name: str
    folder: Path
    """Where its modules are, or will be once it is fetched."""
    git: str | None = None
    rev: str | None = None


def store() -> Path:
    """Holds a folder for each fetched commit. A commit names its contents, so all projects share it."""
    try:
        cache = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    except RuntimeError:
        raise SurroundingsError("there is no home folder to keep packages in; set XDG_CACHE_HOME") from None
    return Path(cache, "quatrain", "packages").resolve()


def fetched_root(path: Path) -> Path | None:
    """The folder of the fetched package that a path lies in."""
    path = path.resolve()
    return next(
        (each for each in (path, *path.parents) if _COMMIT.fullmatch(each.name) and each.parent == store()), None
    )


def manifest_for(folder: Path) -> Path | None:
    """The nearest in the folder or above it. A fetched package has only its own."""
    folder = Path(os.path.abspath(folder))
    root = fetched_root(folder)
    for each in (folder, *folder.parents):
        if os.path.isfile(each / MANIFEST):
            return each / MANIFEST
        if each == root:
            break
    return None


def parse_dependencies(table: object, manifest: Path) -> dict[str, Dependency]:
    """Raises `ValueError`."""
    if not isinstance(table, Mapping):
        raise ValueError("`dependencies` must be a table")
    return {name: _dependency(name, fields, manifest.parent) for name, fields in table.items()}


def _dependency(name: str, fields: object, folder: Path) -> Dependency:
    if not _NAME.fullmatch(name) or name == "std":
        raise ValueError(f"a dependency cannot be named {name!r}")
    texts = fields if isinstance(fields, Mapping) else {}
    if set(texts) not in ({"path"}, {"git", "rev"}) or not all(
        isinstance(each, str) and each and each.isprintable() for each in texts.values()
    ):
        raise ValueError(f'the dependency `{name}` must be `{{ path = "…" }}` or `{{ git = "…", rev = "COMMIT" }}`')
    if "git" in texts:
        if not _COMMIT.fullmatch(rev := texts["rev"].lower()):
            raise ValueError(f"the `rev` of `{name}` must be a commit's whole hash, since a branch or a tag can move")
        return Dependency(name, store() / rev, texts["git"], rev)
    target, root = (folder / texts["path"]).resolve(), fetched_root(folder)
    if root and not target.is_relative_to(root):
        raise ValueError(f"the `path` of `{name}` leaves the fetched package")
    return Dependency(name, target)


def dependencies_of(folder: Path) -> dict[str, Dependency]:
    """Those that the sources in a folder may use. Raises `InputError` for a faulty manifest."""
    import tomllib

    manifest = manifest_for(folder)
    if manifest is None:
        return {}
    try:
        return parse_dependencies(
            tomllib.loads(read_file(manifest).decode("utf-8-sig")).get("dependencies", {}), manifest
        )
    except (ValueError, RecursionError) as error:
        raise InputError(f"{manifest}: {error}") from None


@dataclass(frozen=True, slots=True)
class Location:
    file: Path
    count: int
    """How many names of the `use` lead to the file. Each later one is a module that a `pub use` passes on."""
    dependency: Dependency | None


def locate(folder: Path, names: Sequence[str], exists: Callable[[Path], bool]) -> Location:
    """For a `use` in this folder: the file of as many names as have one, or else of them all."""
    dependency = dependencies_of(folder).get(names[0]) if len(names) > 1 else None
    root, first = (dependency.folder, 1) if dependency else (folder, 0)
    candidates = [
        Location(root.joinpath(*names[first:count]).with_suffix(".quat"), count, dependency)
        for count in range(len(names), first, -1)
    ]
    return next((each for each in candidates if exists(each.file)), candidates[0])
