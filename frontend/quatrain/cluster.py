"""The processes that `mpirun` has started for one party. Every rank makes the same calls here, in the same order."""

from __future__ import annotations

import os
import pickle
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from quatrain.errors import InputError
from quatrain.files import file_error
from quatrain.keys import key_bytes, psk
from quatrain.native import public_errors, runtime

_T = TypeVar("_T")


@dataclass(frozen=True, slots=True)
class Place:
    rank: int = 0
    size: int = 1

    @property
    def is_leader(self) -> bool:
        return self.rank == 0


_place = Place()


def launched() -> Place:
    """Where `mpirun` has put this process, whether or not it has joined."""
    rank, size = (os.environ.get(f"OMPI_COMM_WORLD_{name}", "") for name in ("RANK", "SIZE"))
    return Place(int(rank), int(size)) if rank.isdecimal() and size.isdecimal() else Place()


def place() -> Place:
    """Rank 0 of 1, except inside `joined` under `mpirun`."""
    return _place


def _key_file() -> Path | None:
    """The key by which the ranks know each other. Ranks on one machine need none, as no network lies between them."""
    if named := os.environ.get("QUATRAIN_RANK_KEY"):
        return Path(named)
    if os.environ.get("OMPI_COMM_WORLD_LOCAL_SIZE") == str(launched().size):
        return None
    path = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "quatrain/ranks.key"
    try:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            psk(path)
    except OSError as error:
        raise file_error("write", path, error) from None
    except InputError:
        # Another rank has just made it.
        if not path.exists():
            raise
    return path


def _join() -> None:
    path = _key_file()
    # The job's name keeps apart two jobs that have one key.
    secret = (key_bytes(path) if path else b"") + os.environb.get(b"PMIX_NAMESPACE", b"")
    with public_errors():
        try:
            runtime.cluster_join(secret)
        except runtime.Refused as error:
            remedy = f"copy {path} from one machine to all the others" if path else "QUATRAIN_RANK_KEY differs"
            raise InputError(f"{error}: {remedy}") from None


@contextmanager
def joined() -> Iterator[Place]:
    """Inside it, the back ends that can spread over ranks do. A process may enter it once.

    Without `mpirun` it does nothing. After an exception the process must exit, so that `mpirun` ends the others.
    """
    global _place
    if launched().size == 1:
        yield _place
        return
    _join()
    _place = Place(*runtime.cluster_place())
    yield _place
    with public_errors():
        runtime.cluster_leave()
    _place = Place()


def from_leader(make: Callable[[], _T]) -> _T:
    """Calls `make` on rank 0 alone, and gives its result on every rank."""
    if _place.size == 1:
        return make()
    if _place.is_leader:
        value = make()
        with public_errors():
            runtime.cluster_broadcast(pickle.dumps(value))
        return value
    with public_errors():
        received: _T = pickle.loads(runtime.cluster_broadcast(b""))
    return received


def each_from_leader(items: Iterable[_T]) -> Iterator[_T]:
    """Rank 0's items, one by one, on every rank. None of them is None."""
    rest = iter(items)
    while (item := from_leader(lambda: next(rest, None))) is not None:
        yield item


def from_all(value: _T) -> list[_T]:
    """Each rank's value, on every rank."""
    if _place.size == 1:
        return [value]
    with public_errors():
        return [pickle.loads(part) for part in runtime.cluster_all_gather(pickle.dumps(value))]
