"""`gazelle` between two processes, beside Tables 10 and 11 of the Gazelle paper, and against `yao` on network D.

    .venv/bin/python bench/gazelle.py FOLDER

FOLDER holds net_a.onnx to net_d.onnx, zoo_mnist8.onnx and cifar10.onnx, and as `images`, in bytes, the samples
mnist_200.npz and cifar10_test_100.npz. Without it only Table 10 is printed.
"""

from __future__ import annotations

import argparse
import json
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnxruntime
from common import QUATRAIN, output_of
from numpy.typing import NDArray

ACTIVATIONS = Path(__file__).with_name("activations.quat")
# The paper's offline and online milliseconds, and its megabytes in both stages together.
TABLE_10 = {
    ("square", 2048): (0.5, 1.4, 0.093),
    ("relu", 1000): (89, 15, 5.43 + 1.68),
    ("relu", 10_000): (551, 136, 54.3 + 16.8),
    ("max_pool", 1000): (164, 58, 15.6 + 8.39),
    ("max_pool", 10_000): (1413, 513, 156 + 83.9),
}
# The traffic of C and D, and the figures for CIFAR-10, have not been checked against the paper, and are left out.
TABLE_11: dict[str, tuple[float, float, float | None] | None] = {
    "net_a": (0, 30, 0.5),
    "net_b": (0, 30, 0.5),
    "net_c": (150, 50, None),
    "net_d": (481, 330, None),
    "zoo_mnist8": None,
    "cifar10": None,
}
HEADING = "set-up ms  offline ms  online ms        MB  peak MB   paper: offline ms  online ms        MB"


@dataclass(frozen=True)
class Measurement:
    """By the client's clock. All but the set-up are for one run."""

    setup: float
    offline: float
    online: float
    traffic: float
    peak_memory: int
    """Of the larger process."""

    def row(self, paper: tuple[float, float, float | None] | None) -> str:
        times = f"{self.setup * 1e3:9,.0f}  {self.offline * 1e3:10,.1f}  {self.online * 1e3:9,.1f}"
        theirs = f"{paper[0]:20,g}  {paper[1]:9,g}  {paper[2] or '':8.4}" if paper else ""
        return f"{times}  {self.traffic / 1e6:8,.2f}  {self.peak_memory / 1e6:7,.0f}{theirs}"


def write_queries(folder: Path, name: str, samples: NDArray[np.generic]) -> Path:
    (folder / "queries.jsonl").write_text("".join(json.dumps({name: each.tolist()}) + "\n" for each in samples))
    return folder / "queries.jsonl"


def in_the_clear(folder: Path, source: list[str], queries: Path) -> list[str]:
    return output_of(*QUATRAIN, "run", *source, "--input", folder / "server.json", "--batch", queries).splitlines()


def play(folder: Path, source: list[str], backend: str, queries: Path) -> Measurement:
    """Runs each query between two processes, and checks the answers against `plain`'s."""

    def command(party: str, *options: str | Path) -> list[str | Path]:
        return [*QUATRAIN, "party", program, "--as", party, "--stats", folder / f"{party}.stats", *options]

    program, turns, expected = folder / "program.qc", folder / "turns.jsonl", in_the_clear(folder, source, queries)
    output_of(*QUATRAIN, "build", *source, "--backend", backend, "-o", program)
    turns.write_text("{}\n" * len(expected))
    listening = command("server", "--listen", "127.0.0.1:0", "--input", folder / "server.json", "--batch", turns)
    with subprocess.Popen(listening, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr is not None
            announcement = server.stderr.readline()
            address = re.search(r"127\.0\.0\.1:\d+", announcement)
            if address is None:
                sys.exit(f"the server did not listen: {announcement}")
            answers = output_of(*command("client", "--connect", address[0], "--batch", queries))
            server.communicate()
        finally:
            server.kill()
    if answers.splitlines() != expected:
        sys.exit(f"`{backend}` and `plain` differ on {' '.join(source)}")
    client, other = (json.loads((folder / f"{party}.stats").read_text()) for party in ("client", "server"))
    seconds, runs = client["seconds"], len(expected)
    return Measurement(
        setup=seconds["setup"] + max(own["seconds"].get("preprocess", 0) for own in (client, other)),
        offline=seconds["offline"] / runs,
        online=seconds["online"] / runs,
        traffic=(client["bytes"]["offline"] + client["bytes"]["online"]) / runs,
        peak_memory=max(client["peak_memory"], other["peak_memory"]),
    )


def activations(folder: Path, runs: int) -> None:
    random = np.random.default_rng()
    print(f"Table 10   outputs  {HEADING}")
    for (entry, count), paper in TABLE_10.items():
        bound, shape = 1 << (7 if entry == "square" else 19), (count, 4) if entry == "max_pool" else (count,)
        shapes = {"b": shape} if entry == "square" else {"b": shape, "mask": (count,)}
        inputs = {name: random.integers(-bound, bound, each).tolist() for name, each in shapes.items()}
        (folder / "server.json").write_text(json.dumps(inputs))
        queries = write_queries(folder, "a", random.integers(-bound, bound, (runs, *shape)))
        measured = play(folder, [str(ACTIVATIONS), "--entry", entry, "-D", f"N={count}"], "gazelle", queries)
        print(f"{entry:10} {count:7,}  {measured.row(paper)}", flush=True)
    print()


def samples_for(models: Path, name: str) -> NDArray[np.float32]:
    if name != "cifar10":
        return np.asarray(np.load(models / "mnist_200.npz")["images"] / 255, np.float32).reshape(-1, 1, 28, 28)
    return np.asarray((np.load(models / "cifar10_test_100.npz")["images"] / 255 - 0.5) / 0.5, np.float32)


def networks(folder: Path, models: Path, names: list[str], runs: int) -> None:
    print(f"Table 11    agrees  {HEADING}")
    for name in names:
        model, samples, source = models / f"{name}.onnx", samples_for(models, name), [str(folder / "model.quat")]
        # Half of the samples are new to the scales.
        np.save(folder / "calibration.npy", samples[::2])
        output_of(*QUATRAIN, "import", model, "-o", folder, "--calibrate", folder / "calibration.npy")
        session = onnxruntime.InferenceSession(model)
        labels = [session.run(None, {session.get_inputs()[0].name: each[None]})[0].argmax() for each in samples]
        ours = in_the_clear(folder, source, write_queries(folder, "input", samples))
        agreeing = sum(json.loads(line)["label"] == label for line, label in zip(ours, labels, strict=True))

        queries = write_queries(folder, "input", samples[: min(runs, 2) if name == "cifar10" else runs])
        mixed = play(folder, source, "gazelle", queries)
        print(f"{name:10} {agreeing:3}/{len(samples):3}  {mixed.row(TABLE_11[name])}", flush=True)
        if name == "net_d":
            garbled = play(folder, source, "yao", write_queries(folder, "input", samples[:1]))
            ratio = (garbled.offline + garbled.online) / (mixed.offline + mixed.online)
            print(f"{'  under yao':18}  {garbled.row(None)}   {ratio:.1f} times as long", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, nargs="?", help="of the networks and their samples")
    parser.add_argument("--only", action="append", choices=["activations", *TABLE_11], help="repeatable")
    parser.add_argument("--runs", type=int, default=5, help="queries on each link (default: %(default)s)")
    options = parser.parse_args()
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    names = [name for name in TABLE_11 if name in (options.only or TABLE_11)]
    if options.only and names and not options.folder:
        parser.error("the networks need their folder")
    with tempfile.TemporaryDirectory() as scratch:
        if not options.only or "activations" in options.only:
            activations(Path(scratch), options.runs)
        if options.folder and names:
            networks(Path(scratch), options.folder, names, options.runs)


if __name__ == "__main__":
    main()
