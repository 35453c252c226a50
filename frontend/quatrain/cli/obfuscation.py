"""`initialize` and `obfuscate`, and `evaluate` of their public folder."""

from __future__ import annotations

from pathlib import Path

import click

import quatrain
from quatrain.api.backends import BACKENDS, backends_of
from quatrain.api.obfuscation.family import Obfuscator
from quatrain.api.obfuscation.steps import StageInputs
from quatrain.api.program import Program
from quatrain.cli.console import Console
from quatrain.cli.feed import Feed, feed_options
from quatrain.cli.options import OUTPUT, PATH, command, report_stats, stats_option
from quatrain.cli.target import Target, target_options

_program_argument = target_options("PROGRAM", backends=backends_of(Obfuscator))


def _announce(console: Console, program: Program, stage: str) -> None:
    disk, memory = quatrain.needs(program, threads=console.threads or 0)[stage]
    writes = f"writes {-(-disk // 10**6):,} MB to disk" if disk else "writes nothing to disk"
    console.status(f"{stage} {writes}, and takes up to {memory / 1e6:,.0f} MB of memory")


@command()
@_program_argument
@click.option("--output", "-o", type=OUTPUT, required=True, help="The folder for the keys. Only its owner may read it.")
@click.option("--force", is_flag=True, help="Overwrite existing keys.")
@stats_option
def initialize(console: Console, target: Target, output: Path, force: bool, stats_file: Path | None) -> None:
    """Make the keys for one obfuscation. ggh15 has a published attack."""
    program = target.defaulting_to(Obfuscator).program(console)
    stats = quatrain.Stats() + program.stats
    _announce(console, program, "initialize")
    with console.working("initializing"):
        threads = console.threads or 0
        quatrain.initialize(program, output, force=force, threads=threads, stats=stats, progress=console.progress)
    console.status(f"wrote {output}, to keep secret")
    report_stats(console, stats, stats_file)


@command()
@_program_argument
@click.option("--keys", type=PATH, required=True, help="The folder that `initialize` made. Its keys are used up.")
@feed_options
@click.option("--output", "-o", type=OUTPUT, required=True, help="The public folder.")
@stats_option
def obfuscate(console: Console, target: Target, keys: Path, feed: Feed, output: Path, stats_file: Path | None) -> None:
    """Hide the owner's inputs in a program for anyone to run. ggh15 has a published attack."""
    if feed.batch_file:
        raise quatrain.UsageError("keys serve one obfuscation, so this command takes no `--batch`")
    program = target.defaulting_to(Obfuscator).program(console)
    stats, threads = quatrain.Stats() + program.stats, console.threads or 0
    _announce(console, program, "obfuscate")
    (inputs,) = feed.runs(console, StageInputs(program, hidden=True))
    with console.working("obfuscating"):
        quatrain.obfuscate(program, keys, inputs, output, threads=threads, stats=stats, progress=console.progress)
    console.status(f"wrote {output}, and removed the keys from {keys}")
    report_stats(console, stats, stats_file)


def evaluate_folder(console: Console, target: Target, feed: Feed, stats_file: Path | None) -> None:
    obfuscators = backends_of(Obfuscator)
    for name in obfuscators:
        console.caution(BACKENDS[name].caution)
    if target != Target(target.path, target.backend_option) or target.backend_option not in (None, *obfuscators):
        raise quatrain.UsageError(f"{target.path} is already built, so it takes no option for the compiler")
    locked = quatrain.Obfuscated(target.path)
    stats, threads = quatrain.Stats() + locked.program.stats, console.threads or 0
    _announce(console, locked.program, "evaluate")
    runs = feed.runs(console, StageInputs(locked.program, hidden=False))
    with console.working("evaluating"):
        results = (locked.evaluate(run, threads=threads, stats=stats, progress=console.progress) for run in runs)
        feed.show(console, locked.program, results)
    report_stats(console, stats, stats_file)
