"""The native runtime: `.qc` files, the VM, links and the two-party protocols.

A port's value crosses as `bytes`: `count` elements in row-major order, each `words` little-endian 64-bit words in
two's complement, so `value.to_bytes(8 * port.words, "little", signed=port.signed)`. Inputs and outputs are lists with
one entry for each port of the program, and `None` where the port is another party's.

Calls that can take long release the GIL and, on the main thread, answer Ctrl-C. No message holds a secret.
"""

from collections.abc import Callable, Sequence
from typing import TypeAlias, final

_Progress: TypeAlias = Callable[[int], object]
"""Called on the calling thread, up to ten times a second, with the AND gates done so far in this run (compare
`Program.estimated_gates`). An exception from it ends the run and propagates."""

class Error(Exception):
    """Base of the errors below. `str(error)` is a whole lower-case message for the user."""

    status: int
    """The command's exit status: 1, 3 or 4."""

class Refused(Error):
    """Status 1: a file, an input, an address, a key or a peer's credentials is refused.

    A wrong shared key or certificate is a refusal, as another program is: trying again cannot help.
    """

class Mismatch(Refused):
    """Status 1: the peer has another program, the same role, or other public inputs."""

    what: str
    """`"program"`, `"role"` or `"public inputs"`."""
    peer_backend: str
    peer_version: str
    peer_interface: str
    """For `"program"`, the peer's back end, compiler version and interface JSON; else empty. The peer chose them, so
    the JSON may be malformed. They hold no control characters."""
    ports: list[int]
    """For `"public inputs"`, the input ports that differ; else empty."""

class PeerFinished(Refused):
    """Status 1: `Session.run` was called, but the peer has cleanly ended its session: its batch is shorter."""

class RunFailed(Error):
    """Status 3: a check of the program failed. The session stays usable."""

    site: int | None
    """An index into `Program.sites` for a run in the clear. `None` under a protocol, which hides the place."""

class BadPeer(Error):
    """Status 3: the peer broke the protocol, or what it sent is noise."""

class Unavailable(Error):
    """Status 4: the network, a timeout, a peer that died, or too little memory."""

@final
class Port:
    @property
    def party(self) -> int:
        """An index into `Program.parties`, or -1 for a public input or an output to all."""
    @property
    def bits(self) -> int: ...
    @property
    def signed(self) -> bool: ...
    @property
    def words(self) -> int:
        """64-bit words in one element."""
    @property
    def count(self) -> int: ...

@final
class Site:
    @property
    def file(self) -> str: ...
    @property
    def line(self) -> int: ...
    @property
    def column(self) -> int: ...
    @property
    def message(self) -> str: ...

@final
class Cost:
    @property
    def counts(self) -> dict[str, int]:
        """The back end's keys of `cost --json`. For `yao`: `and_gates`, `xor_gates`, and `bytes`, which is the sum of
        `Stats.bytes` for one run on a new link. Empty for `plain`."""
    @property
    def by_site(self) -> dict[int, int]:
        """AND gates by index into `Program.sites`. Sites that cost nothing are left out."""

@final
class Stats:
    """Measured by stage, and summed over a session's runs: `setup`, `offline` and `online` (only `online` for `plain`).

    `yao` garbles while it sends, so its `offline` is 0.
    """

    @property
    def seconds(self) -> dict[str, float]: ...
    @property
    def bytes(self) -> dict[str, int]:
        """Messages in both directions, without framing, heartbeats or TLS."""

@final
class Program:
    """A verified `.qc`. Immutable, and safe to share between threads."""

    def __init__(self, data: bytes) -> None:
        """Raises `Refused`, with a message that does not name the file."""
    @property
    def backend(self) -> str: ...
    @property
    def compiler_version(self) -> str: ...
    @property
    def interface(self) -> str:
        """The front end's JSON."""
    @property
    def hash(self) -> bytes:
        """SHA-256 of everything but sites and costs."""
    @property
    def parties(self) -> list[str]: ...
    @property
    def inputs(self) -> list[Port]: ...
    @property
    def outputs(self) -> list[Port]: ...
    @property
    def sites(self) -> list[Site]: ...
    @property
    def estimated_gates(self) -> int:
        """An upper bound on the AND gates of a run."""
    @property
    def memory(self) -> int:
        """Bytes that one role needs. A run is refused with `Unavailable` if the machine has fewer."""
    @property
    def is_interactive(self) -> bool:
        """Whether the back end is a two-party protocol, which a `Session` can play."""
    def cost(self) -> Cost: ...
    def run(self, inputs: Sequence[bytes], progress: _Progress | None = None) -> tuple[list[bytes], Stats]:
        """Plays every role here, once: `plain` in the VM, a protocol on two threads with its real cryptography."""

@final
class Rehearsal:
    """Plays every role of a program on this machine, for many runs that share one set-up. Not thread-safe."""

    def __init__(self, program: Program) -> None: ...
    def run(self, inputs: Sequence[bytes], progress: _Progress | None = None) -> list[bytes]: ...
    @property
    def stats(self) -> Stats: ...

@final
class Security:
    """How a link is protected. Immutable, and safe to share between threads. The constructors raise `Refused`."""

    @staticmethod
    def none(insecure: bool = False) -> Security:
        """Clear TCP. `Listener` and `connect` refuse any address but loopback, unless `insecure`."""
    @staticmethod
    def psk(key: bytes) -> Security:
        """TLS 1.3 with ECDHE, authenticated by a shared random key of at least 16 bytes (32 are usual)."""
    @staticmethod
    def certificates(cert: str, key: str, ca: str, peer_name: str) -> Security:
        """TLS 1.3 with certificates both ways. The first three are paths of PEM files. The peer's certificate must
        chain to `ca` and be for the DNS name or IP address `peer_name`."""

@final
class Connection:
    """A TCP connection on which nothing has been said. One `Session` takes it over."""

    @property
    def peer(self) -> str:
        """`host:port`, for messages."""
    def close(self) -> None: ...

@final
class Listener:
    def __init__(self, address: str, security: Security) -> None:
        """Binds `host:port` or `[v6]:port` and listens. Port 0 picks a free one."""
    @property
    def address(self) -> str:
        """As bound: numeric, with the real port."""
    @property
    def port(self) -> int: ...
    def accept(self, timeout: float | None = None) -> Connection:
        """The next peer, with no handshake yet. Raises `Unavailable` after `timeout` seconds, or once closed."""
    def close(self) -> None:
        """May be called while another thread is in `accept`."""

def connect(address: str, security: Security, timeout: float = 60.0) -> Connection:
    """Retries until `timeout` seconds have passed, then raises `Unavailable`."""

def is_loopback(address: str) -> bool:
    """Whether every address that `host:port` resolves to is loopback."""

@final
class Session:
    """One role on one link, for any number of runs. One thread at a time may use it.

    After any error but `RunFailed` and a refused input, the link is closed and `run` raises `Unavailable`. While the
    session is open it sends heartbeats, so the peer waits for as long as this side is busy or idle.
    """

    def __init__(self, program: Program, party: int, connection: Connection, timeout: float = 60.0) -> None:
        """Does the TLS handshake, compares program and roles, and sets up (the base OTs). `timeout` bounds silence."""
    def run(self, inputs: Sequence[bytes | None], progress: _Progress | None = None) -> list[bytes | None]:
        """Takes this party's and the public inputs, and gives this party's outputs and those to all."""
    def peer_continues(self) -> bool:
        """Waits until the peer starts another run (true: call `run`) or ends its session (false).

        For a server that answers as many runs as its peer asks for. If both sides wait here, both time out.
        """
    def finish(self) -> bool:
        """Tells the peer that no run follows, waits for its next word, and closes the link.

        True if the peer has finished too, and false if it asked for another run: its batch is longer.
        """
    def close(self) -> None:
        """Tells the peer that no run follows, and closes the link. Never raises, and may be repeated."""
    @property
    def stats(self) -> Stats: ...

def random_bytes(count: int) -> bytes:
    """From OpenSSL's generator for secrets."""

def cpu_features() -> list[str]:
    """Those that the runtime can use and this CPU has, such as `aes`, `avx2`, `vaes`."""

def garbling_path() -> str:
    """`portable`, `aesni` or `vaes`: the best that this CPU has, or what `QUATRAIN_AES` names."""

def library_versions() -> dict[str, str]:
    """`{"openssl": ..., "gmp": ...}`."""
