"""Fetches a project's git dependencies.

Git only moves objects into a bare repository, which checks their hashes. The files are written from here, so no hook,
filter or submodule of a package runs, and it can hold no link.
"""

from __future__ import annotations

import os
import re
import subprocess
from pathlib import Path
from typing import BinaryIO, cast

from quatrain.errors import InputError, SurroundingsError
from quatrain.files import file_error, read_up_to
from quatrain.limits import DEFAULT_LIMITS
from quatrain.packages import MANIFEST, Dependency, dependencies_of, manifest_for, store
from quatrain.paths import PathLike

_MOST_LISTED_BYTES = 16 << 20
_MOST_BYTES = 1 << 30
_PLAIN_FILES = (b"100644", b"100755")
# Not `ext`, nor a remote helper: a package's own manifest would choose the program to run.
_PROTOCOLS = "git:http:https:ssh"
_REMOTE = re.compile(r"(?!file://)[^/]*:")
# Git sets these for its hooks, from which `quatrain fetch` may be run.
_OF_A_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_INDEX_FILE")


def fetch(folder: PathLike = ".") -> list[Dependency]:
    """Fetches the missing git dependencies of the nearest `quatrain.toml`, and theirs, and gives them."""
    manifest = manifest_for(Path(folder)) if os.path.isdir(folder) else None
    if manifest is None:
        raise InputError(f"{folder} is no folder with a {MANIFEST} in it or above it")
    folders, fetched = [manifest.parent], []
    # One that came over the network may name no repository on this machine, where it could have put one of its own.
    from_afar: set[Path] = set()
    for user in folders:
        for dependency in dependencies_of(user).values():
            if dependency.folder in folders:
                continue
            if len(folders) > DEFAULT_LIMITS.modules:
                raise InputError(f"{manifest} leads to more than {DEFAULT_LIMITS.modules} packages")
            if user in from_afar or _REMOTE.match(dependency.git or ""):
                from_afar.add(dependency.folder)
            if not os.path.isdir(dependency.folder):
                if not dependency.git:
                    raise InputError(f"the dependency `{dependency.name}` has no folder {dependency.folder}")
                _install(dependency, user, _PROTOCOLS if user in from_afar else f"file:{_PROTOCOLS}")
                fetched.append(dependency)
            folders.append(dependency.folder)
    return fetched


class _Repository:
    def __init__(self, path: Path, dependency: Dependency, user: Path, protocols: str) -> None:
        """A relative address starts from the folder `user`."""
        self._path, self._dependency, self._user, self._protocols = path, dependency, user, protocols

    def start(self, *arguments: str) -> subprocess.Popen[bytes]:
        environment = {name: value for name, value in os.environ.items() if name not in _OF_A_REPOSITORY}
        settings = ("-c", "transfer.fsckObjects=true", "-c", "core.hooksPath=/dev/null", "-c", "maintenance.auto=false")
        try:
            return subprocess.Popen(
                ["git", f"--git-dir={self._path}", "--no-replace-objects", *settings, *arguments],
                cwd=self._user,
                env=environment | {"GIT_ALLOW_PROTOCOL": self._protocols, "GIT_NO_LAZY_FETCH": "1"},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
            )
        except FileNotFoundError:
            raise SurroundingsError("fetching needs `git`, which is not installed") from None

    def run(self, *arguments: str, given: bytes = b"") -> bytes:
        with self.start(*arguments) as process:
            output, errors = process.communicate(given)
        if process.returncode:
            reason = next(iter(errors.decode(errors="replace").splitlines()), "git failed")
            raise SurroundingsError(f"cannot fetch `{self._dependency.name}`: {reason}")
        return output

    def download(self) -> None:
        name, address, rev = self._dependency.name, str(self._dependency.git), str(self._dependency.rev)
        self.run(
            "init", "--quiet", "--bare", "--template=", f"--object-format={'sha1' if len(rev) == 40 else 'sha256'}"
        )
        fetching = "fetch", "--quiet", "--no-tags", "--no-recurse-submodules"
        try:
            self.run(*fetching, "--depth=1", "--", address, rev)
        except SurroundingsError:
            # Some servers give only what their branches and tags name.
            self.run(*fetching, "--", address, "refs/heads/*:refs/heads/*", "refs/tags/*:refs/tags/*")
        if self.run("cat-file", "--batch-check=%(objecttype)", given=f"{rev}\n".encode()) != b"commit\n":
            raise InputError(f"the repository of `{name}` has no commit {rev}")

    def files(self) -> list[tuple[Path, bytes, int]]:
        """The path, hash and size of each plain file of the commit."""
        with self.start("ls-tree", "-r", "-z", "--long", "--full-tree", str(self._dependency.rev)) as process:
            listing = read_up_to(cast(BinaryIO, process.stdout), _MOST_LISTED_BYTES)
        if listing is None or process.returncode:
            raise InputError(f"the files of `{self._dependency.name}` are too many, or cannot be listed")
        files = []
        for entry in listing.split(b"\0")[:-1]:
            fields, _, name = entry.partition(b"\t")
            (mode, _, digest, size), path = fields.split(), Path(os.fsdecode(name))
            if path.is_absolute() or ".." in path.parts:
                raise InputError(f"`{self._dependency.name}` has a file outside its own folder")
            if mode in _PLAIN_FILES:
                files.append((path, digest, int(size)))
        if sum(size for _, _, size in files) > _MOST_BYTES:
            raise InputError(f"`{self._dependency.name}` is larger than {_MOST_BYTES >> 30} GiB")
        return files

    def write_files(self, folder: Path) -> None:
        files = self.files()
        contents = self.run("cat-file", "--batch", given=b"".join(digest + b"\n" for _, digest, _ in files))
        end = -1
        folder.mkdir()
        for path, _, size in files:
            # Each has a line before it, and a line feed after.
            start = contents.index(b"\n", end + 1) + 1
            end = start + size
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(contents[start:end])
            (folder / path).chmod(0o444)


def _install(dependency: Dependency, user: Path, protocols: str) -> None:
    """The folder appears whole, or not at all."""
    import tempfile

    try:
        store().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        store().mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=store(), prefix=".") as work:
            repository = _Repository(Path(work, "git"), dependency, user, protocols)
            repository.download()
            repository.write_files(Path(work, "files"))
            try:
                Path(work, "files").rename(dependency.folder)
            except OSError:
                # Another process may have fetched it meanwhile.
                if not dependency.folder.is_dir():
                    raise
    except OSError as error:
        raise file_error("write", dependency.folder, error) from None
