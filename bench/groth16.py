"""Groth16 on BN254 beside gnark, on a chain of squares whose values fill the field. It needs Go, for gnark.

Run it with the Python of the environment that has Quatrain: `.venv/bin/python bench/groth16.py`.
"""

from __future__ import annotations

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from common import PROGRAMS, QUATRAIN, output_of

THREADS = "2"


@dataclass(frozen=True)
class Measurement:
    """Seconds leave out loading, on both sides. Memory is the peak of the whole process."""

    seconds: float
    peak_memory: int
    statement: str = ""


def gnark(folder: Path, stage: str, length: int) -> Measurement:
    command = [str(folder / "gnark"), stage, str(length), str(folder)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | {"GOMAXPROCS": THREADS}) as peer:
        assert peer.stdout is not None
        words = peer.stdout.read().split()
        _, status, usage = os.wait4(peer.pid, 0)
    if status != 0:
        sys.exit(f"gnark's {stage} failed")
    return Measurement(float(words[0]), usage.ru_maxrss * 1024, words[1])


def ours(folder: Path, stages: tuple[str, ...], *arguments: str | Path) -> Measurement:
    options: list[str | Path] = [
        "--proving-key",
        folder / "p.zkey",
        "--threads",
        THREADS,
        "--stats",
        folder / "stats.json",
    ]
    printed = output_of(*QUATRAIN, *arguments, *options)
    stats = json.loads((folder / "stats.json").read_text())
    seconds = sum(stats["seconds"][stage] for stage in stages)
    return Measurement(seconds, stats["peak_memory"], json.loads(printed)["result"] if printed else "")


def report(name: str, pairs: list[tuple[Measurement, Measurement]]) -> None:
    mine, theirs = (statistics.median(each.seconds for each in side) for side in zip(*pairs, strict=True))
    memory = [max(each.peak_memory for each in side) >> 20 for side in zip(*pairs, strict=True)]
    ratio = statistics.median(a.seconds / b.seconds for a, b in pairs)
    print(f"{name:22}{mine:8.2f}{theirs:8.2f}{ratio:7.2f}{memory[0]:10}{memory[1]:11}", flush=True)


def benchmark(folder: Path, log_size: int, repeats: int, table_memory: str) -> None:
    # With its two rows for the statement, the circuit just fills a domain of this size, and so does gnark's.
    length, program = (1 << log_size) - 2, folder / "p.qc"
    source = PROGRAMS / "proofs/square_chain.quat"
    output_of(*QUATRAIN, "build", source, "--backend", "groth16", "-D", f"N={length}", "-o", program)
    keys = ours(folder, ("setup",), "setup", program, "--verifying-key", folder / "vk.json")
    report(f"2^{log_size} setup", [(keys, gnark(folder, "setup", length))])
    ours(folder, ("preprocess",), "preprocess", "--memory", table_memory, "-o", folder / "p.tables")

    prove: list[str | Path] = [
        "prove",
        program,
        "--set",
        "seed=3",
        "--proof",
        folder / "proof.json",
        "--public",
        folder / "public.json",
    ]
    stages, rounds = ("witness", "prove"), []
    for _ in range(repeats):
        bare, peer = ours(folder, stages, *prove), gnark(folder, "prove", length)
        rounds.append((bare, ours(folder, stages, *prove, "--tables", folder / "p.tables"), peer))
    if len({each.statement for measurements in rounds for each in measurements}) != 1:
        sys.exit("the two provers proved different statements")
    report(f"2^{log_size} prove", [(bare, peer) for bare, _, peer in rounds])
    report(f"2^{log_size} prove, tables", [(tabled, peer) for _, tabled, peer in rounds])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[16, 18], help="powers of two (default: %(default)s)")
    parser.add_argument("--repeats", type=int, default=3, help="how many proofs to time (default: %(default)s)")
    parser.add_argument("--memory", default="2G", help="for the tables (default: %(default)s)")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        output_of("go", "build", "-C", Path(__file__).with_name("gnark"), "-o", Path(folder, "gnark"))
        print(f"{'':22}{'ours, s':>8}{'gnark':>8}{'ratio':>7}{'ours, MiB':>10}{'gnark, MiB':>11}")
        for log_size in options.sizes:
            benchmark(Path(folder), log_size, max(options.repeats, 1), options.memory)


if __name__ == "__main__":
    main()
