"""Commands under `mpirun`. Rank 0 reads the program and the inputs, prints and writes; the others only lend a hand."""

from __future__ import annotations

from quatrain import cluster
from quatrain.api.backends import Ranks
from quatrain.api.program import Program, load
from quatrain.cli.console import Console
from quatrain.cli.target import Sizing, Target
from quatrain.errors import UsageError


def shared_program(console: Console, target: Target, sizing: Sizing) -> Program | None:
    """The program, on every rank that has work to do for its back end."""
    if cluster.place().size == 1:
        return target.program(console, sizing)
    if not cluster.place().is_leader:
        data = cluster.from_leader(lambda: b"")
        return load(data, limits=target.limits) if data else None
    program = target.program(console, sizing)
    is_alone = program.target.ranks is Ranks.ALONE
    cluster.from_leader(lambda: b"" if is_alone else program.to_bytes())
    if is_alone:
        console.warn(f"`{program.backend}` does not spread over ranks here, so rank 0 does all the work")
    return program


def address_of_rank(addresses: str) -> str:
    """From `HOST:PORT`, that port plus the rank. From a list with commas, the rank's own entry."""
    place, listed = cluster.place(), [address.strip() for address in addresses.split(",")]
    if len(listed) == place.size:
        return listed[place.rank]
    if len(listed) > 1:
        raise UsageError(f"there are {len(listed)} addresses for {place.size} ranks; give one, or one for each")
    host, _, port = addresses.rpartition(":")
    if not (port.isascii() and port.isdecimal() and len(port) <= 5 and 0 < int(port) <= 65536 - place.size):
        raise UsageError(f"the ranks take {place.size} ports in a row; give HOST:PORT, with the first from 1 up")
    return f"{host}:{int(port) + place.rank}"
