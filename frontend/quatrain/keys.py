"""What protects a link: a shared key, or certificates."""

from __future__ import annotations

import hashlib
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from quatrain.errors import InputError, UsageError
from quatrain.files import file_error, write_file
from quatrain.native import native_text, public_errors, runtime
from quatrain.paths import PathLike

SharedKey: TypeAlias = bytes | PathLike
"""What `psk` returned, or the path of a key file."""

# A key file is one line of text, so that it can be pasted: the magic, the format's version, the key and a checksum.
_MAGIC = b"quatrain-psk"
_FORMAT = b"1"
_KEY_BYTES = 32
_LONGEST_FILE = 1024


@dataclass(frozen=True, slots=True)
class Certificates:
    """PEM files for TLS with certificates both ways. The peer's must chain to `ca`, and be for `peer_name`."""

    cert: PathLike
    key: PathLike
    ca: PathLike
    peer_name: str


def psk(path: PathLike | None = None, *, force: bool = False) -> bytes:
    """A new shared key, as the content of a key file. With `path` it is saved there, for its owner's eyes only."""
    digits = runtime.random_bytes(_KEY_BYTES).hex().encode()
    content = b":".join((_MAGIC, _FORMAT, digits, _checksum(digits))) + b"\n"
    if path is not None:
        write_file(Path(path), content, mode=0o600, force=force, exclusive=True)
    return content


def _checksum(digits: bytes) -> bytes:
    return hashlib.sha256(_MAGIC + digits).hexdigest()[:8].encode()


def _key_in(content: bytes, name: str) -> bytes:
    fields = content.strip().split(b":")
    if fields[0] != _MAGIC:
        raise InputError(f"{name} is not a shared key; `quatrain psk` makes one")
    if len(fields) > 2 and fields[1].isdigit() and fields[1] != _FORMAT:
        raise InputError(f"{name} was made by a later version of Quatrain")
    is_whole = len(fields) == 4 and fields[1] == _FORMAT and fields[3] == _checksum(fields[2])
    if not is_whole or not re.fullmatch(rb"(?:[0-9a-fA-F]{2})+", fields[2]):
        raise InputError(f"{name} is damaged or cut short")
    return bytes.fromhex(fields[2].decode())


def key_bytes(key: SharedKey) -> bytes:
    """Only what `psk` made is a key. Other bytes may be a password, which one recorded handshake would give away."""
    if isinstance(key, bytes):
        return _key_in(key, "the value given as `psk`")
    if isinstance(key, str) and key.startswith(_MAGIC.decode() + ":"):
        return _key_in(key.encode(), "the value given as `psk`")
    try:
        with open(key, "rb") as file:
            return _key_in(file.read(_LONGEST_FILE), os.fspath(key))
    except OSError as error:
        if isinstance(key, str) and not os.path.lexists(key):
            message = "the text given as `psk` is not a shared key or the name of a file; `quatrain psk` makes one"
            raise InputError(message) from None
        raise file_error("read", os.fspath(key), error) from None


def link_security(key: SharedKey | None, certificates: Certificates | None, insecure: bool) -> runtime.Security:
    if key is not None and certificates is not None:
        raise UsageError("a link is protected by a shared key or by certificates, not by both")
    with public_errors():
        if key is not None:
            return runtime.Security.psk(key_bytes(key))
        if certificates is not None:
            if "-----BEGIN" in os.fspath(certificates.key):
                raise InputError("a private key stands where the name of its file belongs; it is not shown")
            given = (certificates.cert, certificates.key, certificates.ca, certificates.peer_name)
            return runtime.Security.certificates(*(native_text(os.fspath(each), os.fspath(each)) for each in given))
        return runtime.Security.none(insecure)
