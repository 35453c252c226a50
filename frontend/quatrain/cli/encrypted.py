"""`keygen`, `encrypt`, `evaluate` and `decrypt`."""

from __future__ import annotations

from pathlib import Path

import click

import quatrain
from quatrain.api.backends import backends_of
from quatrain.api.encryption.family import Encryption, client_and_server
from quatrain.api.program import Program
from quatrain.cli.console import Console
from quatrain.cli.feed import Feed, Values, feed_options, result_option
from quatrain.cli.obfuscation import evaluate_folder
from quatrain.cli.options import (
    OUTPUT,
    PATH,
    command,
    file_option,
    output_option,
    report_stats,
    require_device,
    stats_option,
)
from quatrain.cli.target import Target, target_options
from quatrain.files import all_or_none

_program_argument = target_options("PROGRAM", backends=backends_of(Encryption))
_secret_key = file_option("secret-key", "The client's key.")


def _program(console: Console, target: Target) -> Program:
    require_device(console)
    program = target.defaulting_to(Encryption).program(console)
    client_and_server(program)
    return program


def _inputs(console: Console, program: Program, feed: Feed, party: str) -> Values:
    if feed.batch_file:
        raise quatrain.UsageError("a ciphertext holds one run, so this command takes no `--batch`")
    (inputs,) = feed.runs(console, program, party)
    return inputs


@command()
@_program_argument
@output_option("secret-key", "Where the client's key goes. Only its owner may read it.")
@output_option("evaluation-key", "Where the key for the server goes.")
@stats_option
def keygen(
    console: Console,
    target: Target,
    secret_key_file: Path,
    evaluation_key_file: Path,
    stats_file: Path | None,
) -> None:
    """Make a client's keys for a program."""
    program = _program(console, target)
    stats = quatrain.Stats() + program.stats
    with console.working("making keys"):
        secret, evaluation = quatrain.keygen(program, threads=console.threads or 0, stats=stats)
    with all_or_none():
        secret.save(secret_key_file)
        evaluation.save(evaluation_key_file)
    console.status(f"wrote {secret_key_file}, to keep, and {evaluation_key_file}, for the server")
    report_stats(console, stats, stats_file)


@command()
@_program_argument
@_secret_key
@feed_options
@click.option("--output", "-o", type=OUTPUT, required=True, help="Where the query goes.")
@stats_option
def encrypt(
    console: Console, target: Target, secret_key_file: Path, feed: Feed, output: Path, stats_file: Path | None
) -> None:
    """Encrypt the client's inputs as a query."""
    program = _program(console, target)
    stats = quatrain.Stats() + program.stats
    inputs = _inputs(console, program, feed, client_and_server(program)[0])
    with console.working("encrypting"):
        key = quatrain.SecretKey(program, secret_key_file, threads=console.threads or 0)
        quatrain.encrypt(key, inputs, stats=stats).save(output)
    report_stats(console, stats, stats_file)


@command()
@_program_argument
@file_option("evaluation-key", "The client's key for the server.", required=False)
@feed_options
@click.option("--ciphertext", "queries", type=PATH, multiple=True, help="A query. Repeat it for more.")
@click.option("--output", "-o", "answers", type=OUTPUT, multiple=True, help="Where each answer goes.")
@stats_option
def evaluate(
    console: Console,
    target: Target,
    evaluation_key_file: Path | None,
    feed: Feed,
    queries: tuple[Path, ...],
    answers: tuple[Path, ...],
    stats_file: Path | None,
) -> None:
    """Answer encrypted queries with the server's inputs; or, given a folder, run the obfuscated program in it."""
    if target.path.is_dir():
        if evaluation_key_file or queries or answers:
            raise quatrain.UsageError("an obfuscated program takes no key and no ciphertext, and prints its result")
        return evaluate_folder(console, target, feed, stats_file)
    if not evaluation_key_file or not queries:
        raise quatrain.UsageError(f"give `--evaluation-key` and `--ciphertext`, or a folder in place of {target.path}")
    if len(queries) != len(answers):
        raise quatrain.UsageError("give one `-o` for each `--ciphertext`")
    program = _program(console, target)
    stats, threads = quatrain.Stats() + program.stats, console.threads or 0
    inputs = _inputs(console, program, feed, client_and_server(program)[1])
    key = quatrain.EvaluationKey(program, evaluation_key_file, threads=threads)
    with console.working("evaluating"):
        model = quatrain.Model(program, inputs, threads=threads, stats=stats)
        for path, output in zip(queries, answers, strict=True):
            query = quatrain.Ciphertext(path)
            quatrain.evaluate(key, model, query, threads=threads, stats=stats, progress=console.progress).save(output)
    report_stats(console, stats, stats_file)


@command()
@_program_argument
@_secret_key
@file_option("ciphertext", "The server's answer.")
@file_option("query", "The query that was sent. The answer to any other is refused.")
@click.option("--hex", "hex_bytes", is_flag=True, help='Print arrays of bytes as {"hex": …}.')
@result_option
@stats_option
def decrypt(
    console: Console,
    target: Target,
    secret_key_file: Path,
    ciphertext_file: Path,
    query_file: Path,
    hex_bytes: bool,
    result_files: tuple[tuple[str, Path], ...],
    stats_file: Path | None,
) -> None:
    """Decrypt an answer, and print the outputs."""
    program = _program(console, target)
    stats = quatrain.Stats() + program.stats
    feed = Feed((), (), None, hex_bytes, result_files)
    feed.require_results(program)
    key = quatrain.SecretKey(program, secret_key_file, threads=console.threads or 0)
    try:
        answer, query = quatrain.Ciphertext(ciphertext_file), quatrain.Ciphertext(query_file)
        outputs = quatrain.decrypt(key, answer, query, stats=stats)
        feed.show(console, program, [outputs])
    finally:
        report_stats(console, stats, stats_file)
