"""Times `ggh15` and `cmux`. Each part prints a Markdown table.

python bench/branching.py defaults      threshold, pattern and near, at 16 bits and λ = 80
python bench/branching.py automaton     the first row of the paper's Table 4, on every input, and the other rows' sizes
python bench/branching.py reference     length 4 on two threads, against `dgemm`
python bench/branching.py cmux          a 7-state automaton over 16, 128 and 1,280 bits
python bench/branching.py matrices      products and inverses at n = 2,048, against `dgemm` and FFLAS-FFPACK
python bench/branching.py tables        the paper's Tables 2 and 3, at n = 4,096

`reference`, `matrices` and `tables` need Debian's libopenblas-dev, fflas-ffpack, libflint-dev and libntl-dev.
"""

from __future__ import annotations

import argparse
import itertools
import json
import os
import random
import resource
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import quatrain
from common import PROGRAMS, QUATRAIN, output_of

ROOT = Path(__file__).resolve().parents[1]
AUTOMATON = PROGRAMS / "branching/automaton.quat"
TABLE_4 = {
    5: 3352,
    6: 3932,
    8: 5621,
    10: 6730,
    12: 8339,
    14: 9923,
    16: 10925,
    17: 11928,
    18: 12403,
    19: 13564,
    20: 14145,
}
"""The dimension for each length, in the paper."""


def row(*cells: object) -> None:
    print("|", " | ".join(f"{cell:,.3g}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def header(*names: str) -> None:
    row(*names)
    print("|" + "---|" * len(names))


def automaton(length: int, states: int) -> dict[str, Any]:
    draw = random.Random(length)
    moves = [[[draw.randrange(states) for _ in range(2)] for _ in range(states)] for _ in range(length)]
    # Steps that permute the states keep them all apart, which is the most work for `cmux`.
    for step, bit in itertools.product(moves, range(2)):
        for move, target in zip(step, draw.sample(range(states), states), strict=True):
            move[bit] = target
    return {"next": moves, "accepting": [state % 2 == 1 for state in range(states)]}


def accepts(hidden: Mapping[str, Any], word: Sequence[bool]) -> bool:
    state = 0
    for step, bit in zip(hidden["next"], word, strict=True):
        state = step[state][bit]
    return bool(hidden["accepting"][state])


def stages(name: str, program: quatrain.Program, hidden: object, cases: Sequence[tuple[object, bool]]) -> float:
    """Runs the three commands and prints their rows. Gives the seconds that `obfuscate` took."""
    with tempfile.TemporaryDirectory() as scratch:
        built, keys, locked, owner, batch, report = (Path(scratch, each) for each in "abcdef")
        program.save(built)
        owner.write_text(json.dumps(hidden))
        batch.write_text("".join(json.dumps(inputs) + "\n" for inputs, _ in cases))
        commands: dict[str, tuple[str | Path, ...]] = {
            "initialize": (built, "-o", keys),
            "obfuscate": (built, "--keys", keys, "--input", owner, "-o", locked),
            "evaluate": (locked, "--batch", batch),
        }
        seconds = {}
        for stage, arguments in commands.items():
            before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            printed = output_of(*QUATRAIN, stage, *arguments, "--threads", "2", "--stats", report)
            cpu, stats = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, json.loads(report.read_text())
            seconds[stage], cost = stats["seconds"][stage], program.cost()
            shape = f"{cost['length']}, {cost['width']}, {cost['dimension']:,}"
            row(name, shape, stage, f"{seconds[stage]:.1f}", f"{cpu:.1f}", f"{stats['peak_memory'] / 2**30:.2f}")
        if [json.loads(line)["result"] for line in printed.splitlines()] != [wanted for _, wanted in cases]:
            raise SystemExit(f"{name} gave a wrong result")
        print(f"\n{name} is right on {len(cases)} inputs, of which it accepts {sum(wanted for _, wanted in cases)}.\n")
        return float(seconds["obfuscate"])


def stage_header() -> None:
    header("program", "length, width, dimension", "stage", "seconds", "CPU seconds", "peak GiB")


def bit_by_bit(length: int) -> quatrain.Program:
    return quatrain.compile_file(AUTOMATON, "ggh15", defines={"LENGTH": length}, options={"symbol_bits": 1})


def whole_automaton(length: int) -> float:
    hidden = automaton(length, 100)
    cases = [({"word": word}, accepts(hidden, word)) for word in itertools.product([False, True], repeat=length)]
    stage_header()
    return stages("automaton", bit_by_bit(length), hidden, cases)


@contextmanager
def matrix_benchmark() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        binary = Path(scratch, "matrices")
        names = ("runtime", "device", "core", "wipe", "model")
        archives = [next((ROOT / "build/dev").rglob(f"libquatrain_{name}.a")) for name in names]
        libraries = ("-lopenblas", "-lgivaro", "-lflint", "-lntl", "-lgmpxx", "-lgmp", "-ltbb", "-lcrypto")
        source = ROOT / "bench/matrices.cpp"
        output_of("g++", "-std=c++20", "-O2", "-march=native", "-I", ROOT, source, *archives, *libraries, "-o", binary)
        yield binary


def timing(binary: Path, library: str, operation: str, size: int, bits: int = 20, threads: int = 1) -> float:
    """CPU seconds on one thread, and else wall seconds."""
    return float(output_of(binary, library, operation, str(size), str(bits), str(threads)))


def run_defaults() -> None:
    programs: dict[str, tuple[dict[str, int], list[tuple[object, bool]]]] = {
        "threshold": ({"reserve": 40000}, [({"bid": 39999}, True), ({"bid": 40000}, False)]),
        "pattern": ({"pattern": 0xA5A5, "mask": 0xFF0F}, [({"x": 0xA5F5}, True), ({"x": 0xA4A5}, False)]),
        "near": ({"template": 0x1234}, [({"x": 0x9235}, True), ({"x": 0x9237}, False)]),
    }
    for name, (hidden, cases) in programs.items():
        stage_header()
        stages(name, quatrain.compile_file(PROGRAMS / f"branching/{name}.quat", "ggh15"), hidden, cases)


def run_automaton() -> None:
    header("length", "dimension", "in the paper", "GB written")
    for length, dimension in TABLE_4.items():
        cost = bit_by_bit(length).cost()
        row(length, cost["dimension"], dimension, f"{cost['bytes'] / 1e9:,.1f}")
    print()
    whole_automaton(5)


def run_reference() -> None:
    with matrix_benchmark() as binary:
        unit = min(timing(binary, "dgemm", "multiply", 2771) for _ in range(3))
    print(f"One `dgemm` of size 2,771 takes {unit:.2f} s, and `obfuscate` {whole_automaton(4) / unit:.0f} of those.")


def run_cmux() -> None:
    source = AUTOMATON.read_text().replace("party owner", "party client, owner").replace(" all", " client")
    header("bits", "encrypt, ms", "evaluate, ms", "libtfhe elsewhere, ms", "query, MB", "answer, MB")
    for length in (16, 128, 1280):
        program = quatrain.compile(source, "cmux", defines={"LENGTH": length, "STATES": 7})
        hidden, runs = automaton(length, 7), []
        for _ in range(20):
            word, rehearsal = [random.random() < 0.5 for _ in range(length)], program.rehearse(threads=1)
            if rehearsal.run({**hidden, "word": word}) != {"result": accepts(hidden, word)}:
                raise SystemExit("cmux gave a wrong result")
            runs.append(rehearsal.stats)
        steps = ("encrypt", "evaluate")
        best = [1000 * min(run.seconds[step] for run in runs) for step in steps]
        row(length, *best, 24 if length == 128 else "-", *(runs[0].bytes[step] / 1e6 for step in steps))


def run_matrices() -> None:
    header("n = 2,048", "ours, s", "peer", "its time, s", "ratio")
    with matrix_benchmark() as binary:
        for operation, peer in (("multiply", "dgemm"), ("multiply", "fflas"), ("invert", "fflas")):
            pairs = [[timing(binary, each, operation, 2048) for each in ("ours", peer)] for _ in range(5)]
            ours, theirs = map(min, zip(*pairs, strict=True))
            row(operation, ours, peer, theirs, ours / theirs)


def run_tables(size: int = 4096) -> None:
    threads = sorted({1, min(4, os.cpu_count() or 1), min(16, os.cpu_count() or 1)})
    columns = [*((20, count) for count in threads), (60, 1)]
    with matrix_benchmark() as binary:
        for operation in ("multiply", "invert"):
            header(f"{operation}, n = {size:,}, seconds", *(f"{bits} bits on {count}" for bits, count in columns))
            for library in ("ours", "fflas", "ntl", "flint"):
                # As in the paper, FFLAS-FFPACK takes no 60-bit prime.
                shown = [each for each in columns if library != "fflas" or each[0] == 20]
                row(
                    library,
                    *(timing(binary, library, operation, size, *each) if each in shown else "-" for each in columns),
                )
            print()


PARTS: dict[str, Callable[[], None]] = {
    "defaults": run_defaults,
    "automaton": run_automaton,
    "reference": run_reference,
    "cmux": run_cmux,
    "matrices": run_matrices,
    "tables": run_tables,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="+", choices=PARTS)
    for part in parser.parse_args().parts:
        PARTS[part]()
