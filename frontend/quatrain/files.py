"""Reading and writing whole files."""

from __future__ import annotations

import errno
import os
import stat
from pathlib import Path
from typing import BinaryIO

from quatrain.errors import Error, InputError, SurroundingsError

_FAULTS_OF_THE_MACHINE = {errno.ENOSPC, errno.EDQUOT, errno.EIO, errno.ENOMEM, errno.EMFILE, errno.ENFILE, errno.EFBIG}


def file_error(action: str, path: Path | str, error: OSError) -> Error:
    """A wrong path or permission is a refused file; a full or failing disk is a failure of the surroundings."""
    kind = SurroundingsError if error.errno in _FAULTS_OF_THE_MACHINE else InputError
    return kind(f"cannot {action} {path}: {(error.strerror or str(error)).lower()}")


def read_up_to(stream: BinaryIO, most: int) -> bytes | None:
    """All of a stream, or None if it is longer than `most` bytes. It may be endless."""
    chunks: list[bytes] = []
    while chunk := stream.read(1 << 20):
        most -= len(chunk)
        if most < 0:
            return None
        chunks.append(chunk)
    return b"".join(chunks)


def read_file(path: Path) -> bytes:
    """The whole of a file. A device, which may be endless, is refused."""
    try:
        if path.is_char_device() or path.is_block_device():
            raise InputError(f"cannot read {path}: it is a device, not a file")
        return path.read_bytes()
    except OSError as error:
        raise file_error("read", path, error) from None


def write_file(path: Path, data: bytes, *, mode: int = 0o666, overwrite: bool = True) -> None:
    """Writes under a temporary name and renames, so that `path` never holds part of `data`."""
    try:
        if overwrite and path.exists() and not stat.S_ISREG(path.stat().st_mode):
            # A pipe or a device, such as /dev/stdout, must be written to and not replaced.
            path.write_bytes(data)
            return
        _write_and_rename(Path(os.path.realpath(path)), data, mode, overwrite)
    except FileExistsError:
        raise InputError(f"{path} exists; `--force` overwrites it") from None
    except BrokenPipeError:
        raise
    except OSError as error:
        raise file_error("write", path, error) from None


def _write_and_rename(path: Path, data: bytes, mode: int, overwrite: bool) -> None:
    temporary = path.with_name(f".quatrain-{os.urandom(8).hex()}.tmp")
    descriptor = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
    try:
        with open(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(descriptor)
        if overwrite:
            os.replace(temporary, path)
        else:
            os.link(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)
