"""The MLIR compiler and the JIT. Every long call releases the GIL."""

from collections.abc import Mapping, Sequence
from typing import Any

from numpy.typing import NDArray

class Refusal:
    """Why a back end does not take a program. `line` is 0 where the cause has no place in the source."""

    kind: str  # "unsupported", "limit", "memory" (the machine has too little) or "malformed"
    message: str
    file: str
    line: int
    column: int

def backends() -> list[str]: ...
def compile(
    mlir: str, backend: str, interface: str, version: str, optimize: bool, limits: Mapping[str, int]
) -> bytes | list[Refusal]:
    """A `.qc` file from `quat` MLIR. Of `limits` it reads `gates` and `constraints`."""

def lower(mlir: str, backend: str, optimize: bool, limits: Mapping[str, int]) -> str | list[Refusal]:
    """The MLIR from which `compile` writes its bytecode."""

def llvm_version() -> str: ...

class NativeProgram:
    """A `plain` program as machine code. Safe to run from several threads."""

    def __init__(self, file: bytes) -> None:
        """`file` is a `.qc` that the runtime has loaded without complaint."""

    def run(self, inputs: Sequence[bytes | NDArray[Any]]) -> list[bytes] | int:
        """The output ports' words from the input ports', or the index of the site whose check failed.

        Elements of one word may also have 1, 2 or 4 bytes each. An output's have the fewest that hold its type.
        """
