"""Reading and writing whole files."""

from __future__ import annotations

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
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


@contextmanager
def replacing(path: Path, *, mode: int = 0o666, overwrite: bool = True) -> Iterator[Path]:
    """An empty file to write, which takes the place of `path` if all goes well. So `path` never holds a part."""
    try:
        if overwrite and path.exists() and not stat.S_ISREG(path.stat().st_mode):
            # A pipe or a device, such as /dev/stdout, must be written to and not replaced.
            yield path
            return
        final = Path(os.path.realpath(path))
        temporary = final.with_name(f".quatrain-{os.urandom(8).hex()}.tmp")
        descriptor = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
        try:
            yield temporary
            os.fsync(descriptor)
            (os.replace if overwrite else os.link)(temporary, final)
        finally:
            os.close(descriptor)
            temporary.unlink(missing_ok=True)
    except FileExistsError:
        raise InputError(f"{path} exists; `--force` overwrites it") from None
    except BrokenPipeError:
        raise
    except OSError as error:
        raise file_error("write", path, error) from None


def write_file(path: Path, data: bytes, *, mode: int = 0o666, overwrite: bool = True) -> None:
    with replacing(path, mode=mode, overwrite=overwrite) as temporary:
        temporary.write_bytes(data)
