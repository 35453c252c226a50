"""Time, memory and file sizes of Groth16's stages, by curve and size."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from quatrain.api.checked import compile_file
from quatrain.errors import SurroundingsError, UsageError

_SOURCE = Path(__file__).with_name("square_chain.quat")
_SAMPLE_SIZE = 10
LOG_SIZES = range(4, 29)


@dataclass(frozen=True, slots=True)
class StageResult:
    curve: str
    constraints: int
    stage: str
    seconds: float
    peak_memory: int
    file_bytes: int
    """Of the file that the stage writes, or for `verify` of the key."""
    msm_share: float | None = None
    ntt_share: float | None = None
    device: str = "cpu"


def _constraints(log_size: int) -> int:
    """With the statement's two rows, they fill the domain."""
    return (1 << log_size) - 2


def _require_room(curve: str, log_size: int, table_memory: int, folder: Path) -> None:
    sample = compile_file(_SOURCE, "groth16", defines={"N": _constraints(_SAMPLE_SIZE)}, curve=curve)
    estimate = sample.built.circuit.estimate()
    key_bytes = int(estimate["key_bytes"] * 2 ** (log_size - _SAMPLE_SIZE))
    # Each stage makes its own exact estimate. This one spares the hours before the stage that would refuse.
    rooms = {
        "disk": (key_bytes + min(table_memory, 16 * key_bytes), shutil.disk_usage(folder).free),
        "memory": (2 * key_bytes, os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")),
    }
    for name, (needed, available) in rooms.items():
        if needed > available:
            amounts = f"about {needed >> 20} MiB of {name}, and this machine has {available >> 20}"
            raise SurroundingsError(f"2^{log_size} constraints on {curve} need {amounts}")


def _measure(curve: str, log_size: int, table_memory: int, options: list[str], folder: Path) -> Iterator[StageResult]:
    count = _constraints(log_size)
    key, statement = ["--proving-key", "p.zkey"], ["--proof", "proof.json", "--public", "public.json"]
    build = ["build", str(_SOURCE), "--backend", "groth16", "--curve", curve, "-D", f"N={count}", "-o", "p.qc"]
    prove = ["prove", "p.qc", "--set", "seed=3", *key, *statement]
    stages = {
        "compile": (build, "p.qc"),
        "setup": (["setup", "p.qc", *key, "--verifying-key", "vk.json"], "p.zkey"),
        "preprocess": (["preprocess", *key, "--memory", str(table_memory), "-o", "p.tables"], "p.tables"),
        "prove": (prove, "proof.json"),
        "prove with tables": ([*prove, "--tables", "p.tables"], "proof.json"),
        "verify": (["verify", "--verifying-key", "vk.json", *statement], "vk.json"),
    }
    for stage, (arguments, file) in stages.items():
        # A process of its own, so that the peak memory is this stage's.
        command = [sys.executable, "-m", "quatrain", *arguments, "--quiet", "--stats", "stats.json", *options]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            kind = UsageError if done.returncode == 1 else SurroundingsError
            raise kind(f"{stage} of 2^{log_size} on {curve}: {done.stderr.strip().removeprefix('error: ')}")
        stats = json.loads((folder / "stats.json").read_text())
        seconds = stats["seconds"]
        total = seconds[stage.split()[0]] + seconds.get("witness", 0)
        msm, ntt = (seconds[part] / total if part in seconds else None for part in ("msm", "ntt"))
        sizes = stats["peak_memory"], (folder / file).stat().st_size
        yield StageResult(curve, count, stage, total, *sizes, msm, ntt, stats["device"])


def bench_groth16(
    curves: Sequence[str], log_sizes: Sequence[int], table_memory: int = 1 << 30, threads: int = 0, device: str = "auto"
) -> Iterator[StageResult]:
    """Runs every stage on a chain of about 2^size squares. Refuses at once what the machine cannot hold."""
    if not log_sizes or not all(size in LOG_SIZES for size in log_sizes):
        raise UsageError(f"a size is a power of two, from {LOG_SIZES[0]} to {LOG_SIZES[-1]}")
    options = ["--device", device, *(["--threads", str(threads)] if threads else [])]
    with tempfile.TemporaryDirectory() as folder:
        for curve in curves:
            _require_room(curve, max(log_sizes), table_memory, Path(folder))
        for curve in curves:
            for log_size in sorted(log_sizes):
                yield from _measure(curve, log_size, table_memory, options, Path(folder))
