"""The one rule on what an output may replace: never a file that is read, and a key or a source only by force."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

from quatrain.errors import InputError, UsageError
from quatrain.native import runtime
from quatrain.paths import PathLike

_Identity: TypeAlias = tuple[int, int] | str


def _identity(file: PathLike | int) -> _Identity | None:
    """The same for every name of a file, or of one that is yet to be made. None for a pipe or a device."""
    try:
        status = os.stat(file)
    except ValueError:
        return None
    except OSError:
        return None if isinstance(file, int) else os.path.realpath(file)
    is_stored = stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)
    return (status.st_dev, status.st_ino) if is_stored else None


@dataclass(slots=True)
class _Job:
    """The files of one command, or of one call of the API."""

    force: bool = False
    read: set[_Identity] = field(default_factory=set)
    outputs: dict[_Identity, PathLike] = field(default_factory=dict)
    folders: set[_Identity] = field(default_factory=set)


_job: ContextVar[_Job | None] = ContextVar("job", default=None)


@contextmanager
def guarding(read: Iterable[PathLike | None], outputs: Iterable[PathLike | None], force: bool) -> Iterator[None]:
    """Checks a job's outputs before its work is done. Files that it reads or writes on the way are checked too."""
    outer = _job.get() or _Job()
    token = _job.set(_Job(force or outer.force, outer.read, dict(outer.outputs), outer.folders))
    try:
        for path in filter(None, read):
            note_read(path)
        _plan(filter(None, outputs))
        yield
    finally:
        _job.reset(token)


def _plan(outputs: Iterable[PathLike]) -> None:
    job, planned = _job.get() or _Job(), {}
    for path in outputs:
        if identity := _identity(path):
            if identity in planned:
                raise UsageError(f"{os.fspath(path)} is named twice, and writing it would lose one of the two files")
            planned[identity] = path
            require_replaceable(Path(path))
    job.outputs |= planned


def note_read(file: PathLike | int) -> None:
    """Keeps the job's outputs off a file that it reads, which is given by its path or its descriptor."""
    if (job := _job.get()) and (identity := _identity(file)):
        if identity in job.outputs:
            raise _is_read(job.outputs[identity])
        job.read.add(identity)


def note_folder(folder: PathLike) -> None:
    """Keeps the job's other outputs off the keys and encodings in a folder that it reads or fills."""
    if job := _job.get():
        job.folders.add(os.path.realpath(folder))


def require_replaceable(path: Path, *, force: bool = False, exclusive: bool = False) -> None:
    """With `exclusive`, any file at all needs force."""
    job, identity = _job.get() or _Job(), _identity(path)
    if identity in job.read:
        raise _is_read(path)
    is_forced, is_in_use = force or job.force, os.path.dirname(os.path.realpath(path)) in job.folders
    if not os.path.isfile(path) or (is_forced and not is_in_use):
        return
    kind = runtime.irreplaceable_kind(os.fsencode(path))
    if kind and is_in_use:
        raise _is_read(path)
    if not is_forced and (kind or exclusive):
        raise InputError(f"{path} exists{f', and is {kind}' * bool(kind)}; `--force` overwrites it")


def _is_read(path: PathLike) -> UsageError:
    what = "a source" if Path(path).suffix == ".quat" else "a file"
    return UsageError(f"{os.fspath(path)} is used twice: the output would replace {what} that this command needs")
