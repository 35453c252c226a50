"""Identities, and the rosters that name them."""

from __future__ import annotations

import json
import os
from contextlib import ExitStack, closing
from pathlib import Path

from quatrain.api.backends import Compiled
from quatrain.api.protocols.family import require_protocol
from quatrain.errors import InputError
from quatrain.files import all_or_none, file_error, read_file, replacing, write_file
from quatrain.inputs.json_text import decode
from quatrain.native import public_errors, runtime
from quatrain.overwrites import note_read
from quatrain.paths import PathLike


def identity(path: PathLike, *, force: bool = False) -> str:
    """Writes a new Ed25519 key, for its owner's eyes only, and gives its public key as a roster spells it."""
    with public_errors():
        made = runtime.Identity.generate()
    _save(made, Path(path), force)
    return made.public_key


def _save(key: runtime.Identity, path: Path, force: bool) -> None:
    with replacing(path, mode=0o600, force=force, exclusive=True) as temporary, public_errors():
        key.save(str(temporary))


def roster(program: Compiled, folder: PathLike, *, force: bool = False) -> Path:
    """For a trial on one machine: writes `roster.toml`, on free loopback ports, and `NAME.key` for each party.

    Gives the roster's path. Without `force` it overwrites nothing.
    """
    require_protocol(program.target)
    folder, lines = Path(folder), ["[parties]"]
    with ExitStack() as ports, public_errors():
        keys = {name: runtime.Identity.generate() for name in program.parties}
        for name, key in keys.items():
            address = ports.enter_context(closing(runtime.Listener("127.0.0.1:0", runtime.Security.none()))).address
            lines.append(f'{json.dumps(name)} = {{ key = "{key.public_key}", address = "{address}" }}')
    text = "\n".join(lines) + "\n"
    # The names become those of files, and a `.qc` may hold any.
    with public_errors("cannot make a roster for this program: "):
        runtime.Roster.parse(text)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise file_error("create", folder, error) from None
    with all_or_none():
        write_file(folder / "roster.toml", text.encode(), force=force, exclusive=True)
        for name, key in keys.items():
            _save(key, folder / f"{name}.key", force)
    return folder / "roster.toml"


def membership(program: Compiled, role: str, roster: PathLike, identity: PathLike) -> runtime.Membership:
    """Reads both files. Raises `InputError` unless the roster has every party, and gives `role` that identity."""
    names = os.fspath(roster), os.fspath(identity)
    if any("-----BEGIN" in name for name in names):
        raise InputError("a private key stands where the name of a file belongs; it is not shown")
    text = decode(read_file(Path(roster)), names[0])
    with public_errors(f"cannot use {names[0]}: "):
        members = runtime.Roster.parse(text)
    note_read(identity)
    with public_errors(f"cannot use {names[1]}: "):
        key = runtime.Identity.load(names[1])
    with public_errors():
        return runtime.Membership(members, key, program.parties, program.parties.index(role))
