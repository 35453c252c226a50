"""Reading and writing whole files."""

from __future__ import annotations

import errno
import os
import re
import stat
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

from quatrain.errors import Error, InputError, SurroundingsError
from quatrain.native import runtime
from quatrain.overwrites import note_read, require_replaceable

_FAULTS_OF_THE_MACHINE = {errno.ENOSPC, errno.EDQUOT, errno.EIO, errno.ENOMEM, errno.EMFILE, errno.ENFILE, errno.EFBIG}
_A_VALUE = re.compile(r"\s*[{\[]|\w+=[^/]*$|quatrain-psk:")


def file_error(action: str, path: Path | str, error: OSError) -> Error:
    """A wrong path or permission is a refused file; a full or failing disk is a failure of the surroundings."""
    if action == "read" and error.errno in (errno.ENOENT, errno.ENAMETOOLONG) and _A_VALUE.match(str(path)):
        return InputError("a value or a key stands where the name of a file belongs; it is not shown")
    kind = SurroundingsError if error.errno in _FAULTS_OF_THE_MACHINE else InputError
    return kind(f"cannot {action} {path}: {(error.strerror or str(error)).lower()}")


def read_up_to(stream: BinaryIO, most: int) -> bytes | None:
    """All of a stream, or None if it is longer than `most` bytes. It may be endless."""
    with suppress(OSError):
        note_read(stream.fileno())
        status = os.fstat(stream.fileno())
        if stat.S_ISREG(status.st_mode) and status.st_size - stream.tell() > most:
            return None
    chunks: list[bytes] = []
    while chunk := stream.read(1 << 20):
        most -= len(chunk)
        if most < 0:
            return None
        chunks.append(chunk)
    return b"".join(chunks)


def read_file(path: Path) -> bytes:
    """The whole of a file. A device, which may be endless, is refused."""
    note_read(path)
    try:
        if path.is_char_device() or path.is_block_device():
            raise InputError(f"cannot read {path}: it is a device, not a file")
        return path.read_bytes()
    except OSError as error:
        raise file_error("read", path, error) from None


def path_of(descriptor: int) -> Path:
    """Reaches an open file, even one with no name."""
    return Path(f"/proc/self/fd/{descriptor}")


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except FileExistsError:
        raise InputError(f"{path} exists; `--force` overwrites it") from None
    except BrokenPipeError:
        raise
    except OSError as error:
        raise file_error("write", path, error) from None


class _Draft(NamedTuple):
    path: Path
    check: Callable[[], None]
    file: runtime.Draft

    def link(self) -> None:
        # A file may have appeared while the work was done, and one that appears after this look makes the link fail.
        replaces = self.path.exists()
        self.check()
        self.file.link(replaces)


_drafts: ContextVar[list[_Draft] | None] = ContextVar("drafts", default=None)


def _publish(drafts: list[_Draft]) -> None:
    try:
        for draft in drafts:
            with _writing(draft.path):
                draft.link()
    except BaseException:
        for draft in drafts:
            draft.file.withdraw()
        raise
    try:
        for draft in drafts:
            with _writing(draft.path):
                draft.file.replace()
    except KeyboardInterrupt:
        # An old file is gone, so the only way to a matching set is forward.
        for draft in drafts:
            draft.file.replace()
        raise


@contextmanager
def all_or_none() -> Iterator[list[_Draft]]:
    """The files written inside get their names at the end, once all are whole. After an error none does."""
    if (outer := _drafts.get()) is not None:
        yield outer
        return
    drafts: list[_Draft] = []
    token = _drafts.set(drafts)
    try:
        yield drafts
        _publish(drafts)
    finally:
        _drafts.reset(token)
        for draft in drafts:
            draft.file.close()


@contextmanager
def _drafting(path: Path, mode: int, check: Callable[[], None]) -> Iterator[Path]:
    with all_or_none() as drafts, _writing(path):
        check()
        if path.exists() and not stat.S_ISREG(path.stat().st_mode):
            # A pipe or a device, such as /dev/stdout, must be written to and not replaced.
            yield path
            return
        draft = _Draft(path, check, runtime.Draft(path, mode))
        try:
            yield Path(draft.file.path)
            draft.file.sync()
        except BaseException:
            draft.file.close()
            raise
        drafts.append(draft)


def replacing(
    path: Path, *, mode: int = 0o666, force: bool = False, exclusive: bool = False
) -> AbstractContextManager[Path]:
    """An empty file to write, which takes the place of `path` if all goes well. So `path` never holds a part.

    Without `force` it replaces no key or source, and with `exclusive` no file at all.
    """
    return _drafting(path, mode, partial(require_replaceable, path, force=force, exclusive=exclusive))


def write_file(path: Path, data: bytes, *, mode: int = 0o666, force: bool = False, exclusive: bool = False) -> None:
    with replacing(path, mode=mode, force=force, exclusive=exclusive) as temporary:
        temporary.write_bytes(data)


def rewrite_file(path: Path, data: bytes) -> None:
    """For a command whose very purpose is to edit a file that it reads. The file keeps its permissions."""
    with _drafting(path, 0o600, lambda: None) as temporary:
        temporary.write_bytes(data)
        temporary.chmod(stat.S_IMODE(path.stat().st_mode))
