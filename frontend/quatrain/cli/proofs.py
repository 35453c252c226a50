"""`setup`, `check-key`, `preprocess`, `prove`, `verify` and `export-verifier`."""

from __future__ import annotations

import dataclasses
import json
from pathlib import Path

import click

import quatrain
from quatrain.api.backends import backends_of
from quatrain.api.program import Program
from quatrain.api.proofs.family import Snark
from quatrain.api.proofs.steps import public_slots
from quatrain.cli.console import Console
from quatrain.cli.feed import Feed, feed_options, result_option
from quatrain.cli.options import (
    OUTPUT,
    assignments,
    byte_count,
    command,
    file_option,
    output_option,
    report_stats,
    require_device,
    stats_option,
    write_output,
)
from quatrain.cli.target import Target, target_options
from quatrain.files import all_or_none, write_file
from quatrain.inputs import format_outputs, parse_json
from quatrain.recursion import deep

_SNARKS = backends_of(Snark)
_verifying_key = file_option("verifying-key", "The verifying key, as JSON.")
_proving_key = file_option("proving-key", "The .zkey.")


def _program(console: Console, target: Target) -> Program:
    return dataclasses.replace(target, backend_option=target.backend_option or _SNARKS[0]).program(console)


def _circuit(console: Console, target: Target) -> Program | Path:
    return target.path if target.path.suffix == ".r1cs" else _program(console, target)


def _stats_of(source: Program | Path | None) -> quatrain.Stats:
    return quatrain.Stats() + source.stats if isinstance(source, Program) else quatrain.Stats()


@command()
@target_options("PROGRAM", backends=_SNARKS)
@file_option("ptau", "The powers of tau of a ceremony, prepared for phase 2.", required=False)
@output_option("proving-key", "Where the .zkey goes.")
@output_option("verifying-key", "Where the verifying key goes, as JSON.")
@stats_option
def setup(
    console: Console,
    target: Target,
    ptau_file: Path | None,
    proving_key_file: Path,
    verifying_key_file: Path,
    stats_file: Path | None,
) -> None:
    """Make the keys for a program's proofs, or for a circom .r1cs."""
    require_device(console)
    source = _circuit(console, target)
    stats = _stats_of(source)
    with console.working("setting up"):
        threads = console.threads or 0
        quatrain.setup(
            source, proving_key_file, verifying_key=verifying_key_file, ptau=ptau_file, threads=threads, stats=stats
        )
    until = "until someone else contributes to the key (`snarkjs zkey contribute`)" if ptau_file else "with this key"
    console.warn(f"verifiers must trust this machine not to forge proofs {until}")
    report_stats(console, stats, stats_file)


@command("check-key")
@target_options("PROGRAM", backends=_SNARKS)
@_proving_key
@file_option("verifying-key", "A verifying key with the same points, to bind in place.", required=False)
@click.option("--output", "-o", type=OUTPUT, help="Write a new verifying key, which is bound.")
@file_option("ptau", "The powers of tau that the key must come from.", required=False)
@stats_option
def check_key(
    console: Console,
    target: Target,
    proving_key_file: Path,
    verifying_key_file: Path | None,
    output: Path | None,
    ptau_file: Path | None,
    stats_file: Path | None,
) -> None:
    """Check a key from elsewhere against a program, and bind its verifying key."""
    source = _circuit(console, target)
    stats = _stats_of(source)
    with console.working("checking the key"):
        key, threads = quatrain.ProvingKey(proving_key_file), console.threads or 0
        bound = quatrain.check_key(
            key, source, verifying_key=verifying_key_file, ptau=ptau_file, threads=threads, stats=stats
        )
    if output:
        write_output(console, output, bound.to_bytes().decode())
    report_stats(console, stats, stats_file)


@command()
@_proving_key
@click.option("--memory", required=True, metavar="SIZE", help="The most that the tables may take, such as 500M or 2G.")
@click.option("--output", "-o", type=OUTPUT, required=True, help="Where the tables go.")
@stats_option
def preprocess(console: Console, proving_key_file: Path, memory: str, output: Path, stats_file: Path | None) -> None:
    """Trade memory for faster proofs, by tables of a key's points."""
    require_device(console)
    budget = byte_count(memory, "--memory")
    stats = quatrain.Stats()
    with console.working("writing tables"):
        quatrain.preprocess(
            quatrain.ProvingKey(proving_key_file), output, budget, threads=console.threads or 0, stats=stats
        )
    report_stats(console, stats, stats_file)


@command(every_rank=True)
@target_options("[PROGRAM]", required=False, backends=_SNARKS)
@_proving_key
@feed_options
@result_option
@file_option("witness", "A .wtns to prove, in place of inputs.", required=False)
@file_option("tables", "What `preprocess` wrote for this key.", required=False)
@click.option("--trust-key", is_flag=True, help="Check the key against no circuit. Its maker could learn secrets.")
@output_option("proof", "Where the proof goes.")
@output_option("public", "Where the statement goes.")
@output_option("write-witness", "Also write the witness, which holds the secrets, as a .wtns.", required=False)
@output_option("calldata", "Also write the arguments of the contract's verifyProof.", required=False)
@stats_option
def prove(
    console: Console,
    target: Target | None,
    proving_key_file: Path,
    feed: Feed,
    witness_file: Path | None,
    tables_file: Path | None,
    trust_key: bool,
    proof_file: Path,
    public_file: Path,
    write_witness_file: Path | None,
    calldata_file: Path | None,
    stats_file: Path | None,
) -> None:
    """Prove a run, and print its outputs."""
    require_device(console)
    if feed.batch_file:
        raise quatrain.UsageError("`prove` writes one proof; `run --batch`, or the Python API, makes many with one key")
    if witness_file and (feed.input_files or feed.set_options):
        raise quatrain.UsageError("give inputs or `--witness`, not both")
    if witness_file and feed.result_files:
        raise quatrain.UsageError("results have no names with `--witness`, so it does not go with `--output`")
    source = _circuit(console, target) if target else None
    program = source if isinstance(source, Program) and not witness_file else None
    if not program and not witness_file:
        raise quatrain.UsageError("give a program and its inputs, or `--witness`")
    (inputs,) = feed.runs(console, program) if program else [{}]
    stats, threads = _stats_of(source), console.threads or 0
    with console.working("proving"):
        with stats.timing("load"):
            key = quatrain.ProvingKey(proving_key_file, tables_file, trusted=trust_key)
            witness = quatrain.Witness.load(witness_file) if witness_file else None
        proved = quatrain.prove(key, source, inputs, witness=witness, threads=threads, stats=stats)
    if not console.is_leader:
        return
    with all_or_none():
        if calldata_file:
            write_output(console, calldata_file, quatrain.calldata(proved.proof, proved.statement))
        if write_witness_file:
            proved.witness.save(write_witness_file)
        write_file(public_file, proved.statement.to_bytes())
        write_file(proof_file, proved.proof.to_bytes())
    if program:
        feed.show(console, program, [proved.outputs])
    else:
        console.result(_listed(proved.statement))
    report_stats(console, stats, stats_file)


def _listed(statement: quatrain.Statement) -> str:
    return json.dumps(list(map(str, statement.values)))


_program_option = target_options("PROGRAM", option="--program", backends=_SNARKS)


@command()
@_verifying_key
@file_option("proof", "The proof.")
@file_option("public", "The statement.")
@_program_option
@click.option(
    "--expect", multiple=True, metavar="NAME=JSON", help="With --program: fail unless the statement says this."
)
@click.option("--hex", "hex_bytes", is_flag=True, help='Print arrays of bytes as {"hex": …}.')
@stats_option
def verify(
    console: Console,
    verifying_key_file: Path,
    proof_file: Path,
    public_file: Path,
    target: Target | None,
    expect: tuple[str, ...],
    hex_bytes: bool,
    stats_file: Path | None,
) -> None:
    """Check a proof, and print its statement: by name, with a program."""
    if expect and not target:
        raise quatrain.UsageError("`--expect` needs `--program`")
    expected = {name: parse_json(text, f"--expect {name}") for name, text in assignments(expect, "--expect").items()}
    program = _program(console, target) if target else None
    stats = _stats_of(program)
    with stats.timing("load"):
        key, proof = quatrain.VerifyingKey.load(verifying_key_file), quatrain.Proof.load(proof_file)
        statement = quatrain.Statement.load(public_file)
    named = quatrain.verify(key, proof, statement, program, expected, stats=stats)
    with deep():
        console.result(format_outputs(named, public_slots(program), hex_bytes) if program else _listed(statement))
    report_stats(console, stats, stats_file)


@command("export-verifier")
@_verifying_key
@_program_option
@click.option("--output", "-o", type=OUTPUT, help="By default standard output.")
def export_verifier(console: Console, verifying_key_file: Path, target: Target | None, output: Path | None) -> None:
    """Write a Solidity contract that verifies proofs."""
    program = _program(console, target) if target else None
    write_output(console, output, quatrain.export_verifier(quatrain.VerifyingKey.load(verifying_key_file), program))
