"""How fast `yao` runs between two processes, against how fast OpenSSL runs AES on the same machine.

Run it with the Python of the environment that has Quatrain: `.venv/bin/python bench/yao.py`.
"""

from __future__ import annotations

import argparse
import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from common import PROGRAMS, QUATRAIN, output_of

SOURCE = PROGRAMS / "circuits/edit_distance.quat"
STAGES_AFTER_LOADING = ("setup", "offline", "online")
AES_BLOCK_BYTES = 16


@dataclass(frozen=True)
class Measurement:
    """Of one run, by whichever party took more."""

    seconds: float
    peak_memory: int


def edit_distance(a: bytes, b: bytes) -> int:
    row = list(range(len(b) + 1))
    for i, left in enumerate(a, 1):
        previous, row = row, [i]
        for j, right in enumerate(b):
            row.append(min(previous[j] + (left != right), previous[j + 1] + 1, row[j] + 1))
    return row[-1]


def openssl_blocks_per_second() -> float:
    report = output_of("openssl", "speed", "-mr", "-elapsed", "-seconds", "1", "-bytes", "16384", "-evp", "aes-128-ecb")
    (line,) = (line for line in report.splitlines() if line.startswith("+F:"))
    return float(line.split(":")[-1]) / AES_BLOCK_BYTES


def play(folder: Path, link_options: list[str], expected: int) -> Measurement:
    def command(party: str, *options: str) -> list[str]:
        files = ["--input", f"{folder}/{party}.json", "--stats", f"{folder}/{party}.stats"]
        return [*QUATRAIN, "party", f"{folder}/program.qc", "--as", party, *files, *link_options, *options]

    listening = command("alice", "--listen", "127.0.0.1:0")
    with subprocess.Popen(listening, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as alice:
        try:
            assert alice.stderr is not None
            announcement = alice.stderr.readline()
            address = re.search(r"127\.0\.0\.1:\d+", announcement)
            if address is None:
                sys.exit(f"alice did not listen: {announcement}")
            answers = [output_of(*command("bob", "--connect", address[0])), alice.communicate()[0]]
        finally:
            alice.kill()
    if any(json.loads(answer or "null") != {"result": expected} for answer in answers):
        sys.exit(f"the parties answered {answers}, but the distance is {expected}")
    stats = [json.loads((folder / f"{party}.stats").read_text()) for party in ("alice", "bob")]
    return Measurement(
        seconds=max(sum(own["seconds"][stage] for stage in STAGES_AFTER_LOADING) for own in stats),
        peak_memory=max(own["peak_memory"] for own in stats),
    )


def benchmark(folder: Path, size: int, repeats: int, tls: bool) -> None:
    program = folder / "program.qc"
    output_of(*QUATRAIN, "build", SOURCE, "--backend", "yao", "-D", f"N={size}", "-o", program)
    cost = json.loads(output_of(*QUATRAIN, "cost", program, "--json"))["yao"]
    a, b = (bytes(random.choices(b"ACGT", k=size)) for _ in range(2))
    (folder / "alice.json").write_text(json.dumps({"a": list(a)}))
    (folder / "bob.json").write_text(json.dumps({"b": list(b)}))
    expected = edit_distance(a, b)
    link_options = ["--psk", f"{folder}/pair.key"] if tls else []
    if tls:
        output_of(*QUATRAIN, "psk", "-o", link_options[1])

    print(f"edit distance, N = {size}, over a {'TLS' if tls else 'clear'} loopback link")
    print(f"{cost['and_gates']:,} AND gates, {cost['xor_gates']:,} XOR gates, {cost['bytes']:,} bytes\n")
    print("seconds  M AND/s  M OpenSSL blocks/s  AND per block  peak MB")
    ratios = []
    for _ in range(repeats):
        blocks = openssl_blocks_per_second()
        run = play(folder, link_options, expected)
        rate = cost["and_gates"] / run.seconds
        ratios.append(rate / blocks)
        print(
            f"{run.seconds:7.2f}  {rate / 1e6:7.1f}  {blocks / 1e6:18.0f}  {ratios[-1]:13.4f}"
            f"  {run.peak_memory / 1e6:7.0f}",
            flush=True,
        )
    print(f"\nmedian: {statistics.median(ratios):.4f} AND gates a second for each AES block a second")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1023, help="the length of each string (default: %(default)s)")
    parser.add_argument("--repeats", type=int, default=5, help="how many runs to time (default: %(default)s)")
    parser.add_argument("--tls", action="store_true", help="protect the link by a shared key")
    options = parser.parse_args()
    if options.size < 1 or options.repeats < 1:
        parser.error("--size and --repeats must be at least 1")
    with tempfile.TemporaryDirectory() as folder:
        benchmark(Path(folder), options.size, options.repeats, options.tls)


if __name__ == "__main__":
    main()
