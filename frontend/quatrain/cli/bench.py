"""`bench`."""

from __future__ import annotations

import dataclasses
import json
from pathlib import Path

import click

from quatrain.cli.console import Console
from quatrain.cli.options import OUTPUT, byte_count, command, require_device, write_output
from quatrain.curves import DEFAULT_CURVE, PRIMES


@command()
@click.argument("backend", type=click.Choice(["groth16"]))
@click.option("--curve", "curves", type=click.Choice(list(PRIMES)), multiple=True, default=[DEFAULT_CURVE])
@click.option("--size", "sizes", type=int, multiple=True, default=[12, 14, 16], metavar="K", help="2^K constraints.")
@click.option("--memory", default="1G", metavar="SIZE", help="The most that the tables may take.")
@click.option("--plot", "plot_file", type=OUTPUT, help="Also draw the results, as an SVG.")
def bench(
    console: Console, backend: str, curves: tuple[str, ...], sizes: tuple[int, ...], memory: str, plot_file: Path | None
) -> None:
    """Measure each stage of a back end, at several sizes and on several curves."""
    from quatrain.api.benchmark.groth16 import bench_groth16
    from quatrain.api.benchmark.plot import plot

    require_device(console)
    results = []
    with console.working(f"measuring {backend}"):
        for result in bench_groth16(
            curves, sizes, byte_count(memory, "--memory"), console.threads or 0, console.device
        ):
            results.append(result)
            console.status(
                f"{result.curve}, {result.constraints:,} constraints, {result.stage}: {result.seconds:.3f} s"
            )
    console.result(json.dumps({backend: list(map(dataclasses.asdict, results))}))
    if plot_file:
        write_output(console, plot_file, plot(results))
