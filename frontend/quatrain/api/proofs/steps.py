"""`setup`, `preprocess`, `prove` and `verify`. Each adds its stages' times to `stats`, and 0 `threads` means all."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from quatrain import cluster
from quatrain.api.backends import Compiled, Inputs
from quatrain.api.proofs.family import require_snark
from quatrain.api.proofs.snarkjs import Proof, Statement, VerifyingKey
from quatrain.api.proofs.statement import Layout
from quatrain.api.stats import Stats
from quatrain.errors import InputError, RunFailed, UsageError
from quatrain.files import path_of, read_file, replacing, write_file
from quatrain.inputs import read_value
from quatrain.inputs.messages import quoted, suggestion
from quatrain.native import public_errors, runtime
from quatrain.overwrites import guarding
from quatrain.paths import File, PathLike
from quatrain.recursion import deep
from quatrain.types import Slot, Value


def circuit_of(source: Compiled | PathLike) -> runtime.Circuit:
    """The constraints of a program, or of a circom `.r1cs`."""
    if isinstance(source, str | os.PathLike):
        with public_errors(f"cannot use {os.fspath(source)}: "):
            return runtime.Circuit.from_r1cs(os.fspath(source))
    require_snark(source)
    return source.built.circuit


def write_r1cs(program: Compiled, path: PathLike, *, force: bool = False) -> None:
    """The program's constraints, as circom writes them."""
    with replacing(Path(path), force=force) as temporary, public_errors():
        circuit_of(program).write_r1cs(str(temporary))


class ProvingKey:
    """A snarkjs `.zkey`, from its bytes or mapped from a path. Threads may share it.

    `tables` is the path of what `preprocess` wrote for it. `prove` compares a `trusted` key with no circuit, so whoever
    made it could have crafted it to leak the witness.
    """

    def __init__(self, file: File, tables: PathLike | None = None, *, trusted: bool = False) -> None:
        self._file = file
        self.path = None if isinstance(file, bytes) else file
        self.trusted = trusted
        with public_errors(f"cannot use {'the proving key' if isinstance(file, bytes) else os.fspath(file)}: "):
            load = runtime.ProvingKey
            self.native = load.from_bytes(file) if isinstance(file, bytes) else load.from_path(os.fspath(file))
        self.tables = None
        if tables is not None:
            with public_errors(f"cannot use {os.fspath(tables)}: "):
                self.tables = runtime.Tables(os.fspath(tables), self.native)

    @cached_property
    def verifying_key(self) -> VerifyingKey:
        """Bound to a circuit if the key names one, as those of `setup` do, or has been through `check_key`."""
        with public_errors():
            return VerifyingKey(self.native.verifying_key())

    def to_bytes(self) -> bytes:
        return self._file if isinstance(self._file, bytes) else read_file(Path(self._file))


@dataclass(frozen=True, slots=True)
class Witness:
    """A value for every wire. It holds the prover's secrets."""

    native: runtime.Witness

    @staticmethod
    def load(path: PathLike) -> Witness:
        with public_errors(f"cannot use {os.fspath(path)}: "):
            return Witness(runtime.Witness.from_wtns(os.fspath(path)))

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """As a `.wtns` that only its owner can read."""
        with replacing(Path(path), mode=0o600, force=force) as temporary, public_errors():
            self.native.write_wtns(str(temporary))


@dataclass(frozen=True, slots=True)
class Proved:
    """What `prove` gives. Only the proof and the statement are for the verifier."""

    proof: Proof
    statement: Statement
    outputs: dict[str, Value]
    """All of them, the prover's own too. Empty for a proof from a bare witness."""
    witness: Witness


def setup(
    source: Compiled | PathLike,
    path: PathLike | None = None,
    *,
    verifying_key: PathLike | None = None,
    ptau: PathLike | None = None,
    force: bool = False,
    threads: int = 0,
    stats: Stats | None = None,
) -> ProvingKey:
    """A key for a program or a `.r1cs`, written to `path` or else held in memory.

    With `verifying_key` that is written too, and either both files appear or neither does.
    Without `ptau`, and with one until someone else has contributed, whoever runs this can forge proofs.
    """
    circuit = circuit_of(source)

    def write(file: Path) -> None:
        with (stats or Stats()).timing("setup"), public_errors():
            runtime.groth16_setup(circuit, str(file), None if ptau is None else os.fspath(ptau), threads)
        if verifying_key is not None:
            write_file(Path(verifying_key), ProvingKey(file).verifying_key.to_bytes())

    with guarding([source if isinstance(source, str | os.PathLike) else None, ptau], [path, verifying_key], force):
        if path is None:
            return _own_key(_written_by(write), circuit, threads)
        with replacing(Path(path)) as temporary:
            write(temporary)
            _own_key(temporary, circuit, threads)
    return ProvingKey(path)


def _own_key(file: File, circuit: runtime.Circuit, threads: int) -> ProvingKey:
    """Loads a key that has just been made, and records that it needs no check."""
    key = ProvingKey(file)
    with public_errors():
        key.native.record_as_own(circuit, not isinstance(file, bytes), threads)
    return key


def _written_by(write: Callable[[Path], None]) -> bytes:
    import tempfile

    with tempfile.TemporaryFile() as nameless:
        write(path_of(nameless.fileno()))
        return nameless.read()


def key_for_one_run(program: Compiled, threads: int, stats: Stats) -> ProvingKey:
    """For a party that plays every role. All its ranks get the one key, which lacks what others would check it with."""
    circuit = circuit_of(program)

    def write(file: Path) -> None:
        with stats.timing("setup"), public_errors():
            runtime.groth16_setup(circuit, str(file), None, threads, shared=False)

    return _own_key(cluster.from_leader(lambda: _written_by(write)), circuit, threads)


def preprocess(
    key: ProvingKey, path: PathLike, memory: int, *, force: bool = False, threads: int = 0, stats: Stats | None = None
) -> None:
    """Writes at most `memory` bytes of tables, with which `ProvingKey(file, tables=path)` proves faster."""
    with (
        guarding([key.path], [path], force),
        (stats or Stats()).timing("preprocess"),
        replacing(Path(path)) as temporary,
        public_errors(),
    ):
        key.native.preprocess(str(temporary), memory, threads)


def _solve(program: Compiled, inputs: Inputs) -> tuple[Witness, dict[str, Value]]:
    built, circuit = program.built, circuit_of(program)
    with deep(), public_errors():
        try:
            witness, outputs = circuit.solve(built.pack(program.read_inputs(inputs)))
        except runtime.RunFailed as failure:
            assert failure.site is not None
            raise built.failure_at(failure.site) from None
        return Witness(witness), built.unpack(outputs)


def prove(
    key: ProvingKey,
    source: Compiled | PathLike | None = None,
    inputs: Inputs | None = None,
    *,
    witness: Witness | None = None,
    threads: int = 0,
    stats: Stats | None = None,
) -> Proved:
    """Proves a run of a program on `inputs`, or a `witness`. The proof has been verified.

    A key or tables that this user has not made are checked first, once, and for that a `witness` needs its `source`.
    Inside `cluster.joined`, every rank makes the same call, and sums its share of the key's points.
    Raises `RunFailed` if the run fails or the witness does not fit, and `InputError` for a key that fails its check.
    """
    stats = stats or Stats()
    program = None if source is None or isinstance(source, str | os.PathLike) else source
    outputs: dict[str, Value] = {}
    if witness is None:
        if program is None:
            raise UsageError("a proof needs a program and its inputs, or a witness")
        with stats.timing("witness"):
            witness, outputs = _solve(program, inputs or {})
    elif inputs:
        raise UsageError("give inputs or a witness, not both")
    circuit = None if source is None else circuit_of(source)
    with stats.timing("prove"), public_errors():
        points, values, parts = key.native.prove(witness.native, circuit, key.tables, threads, key.trusted)
    stats.seconds = (stats + Stats(parts)).seconds
    if program and outputs:
        stated, _ = Layout(program.interface).decode(values)
        if any(outputs[name] != value for name, value in stated.items()):
            fault = "the constraints and the program give different outputs"
            # In a program that has just been compiled, the fault is the compiler's.
            raise AssertionError(fault) if program.built.sources else InputError(f"the file is malformed: {fault}")
    return Proved(Proof(*points, key.native.curve), Statement(values), outputs, witness)


def public_slots(program: Compiled) -> list[Slot]:
    """What `verify` gives by name. An input that shares its name with an output is `input.NAME`."""
    outputs = [slot for slot in program.signature.results if slot.party is None]
    taken = {slot.name for slot in outputs}
    inputs = (slot for slot in program.signature.parameters if slot.party is None)
    return [*outputs, *(Slot(f"input.{s.name}", s.type, None) if s.name in taken else s for s in inputs)]


def layout_for(key: VerifyingKey, program: Compiled) -> Layout:
    """The layout of the program's statement. Raises `InputError` unless the key is bound to that program."""
    circuit, layout = circuit_of(program), Layout(program.interface)
    with public_errors():
        key.native.require_bound_to(circuit)
    if (circuit.curve, len(key.native.ic) - 1) != (program.interface.curve, len(layout.elements)):
        raise InputError("the program's description of its statement does not match its constraints")
    return layout


def verify(
    key: VerifyingKey,
    proof: Proof,
    statement: Statement,
    program: Compiled | None = None,
    expect: Mapping[str, object] | None = None,
    *,
    stats: Stats | None = None,
) -> dict[str, Value]:
    """Returns only if the proof is valid and says what is expected. With a program, gives the statement by name.

    The key must then be bound to that program.
    Raises `RunFailed` if it is not or does not, and `InputError` if something is malformed.
    """
    if expect and program is None:
        raise UsageError("expected values have names only with a program")
    layout, slots = (layout_for(key, program), public_slots(program)) if program else (None, [])
    types = {slot.name: slot.type for slot in slots}
    for name in (expect or {}).keys() - types.keys():
        raise InputError(f"the statement has no value {quoted(name)}; {suggestion(name, types)}")
    with deep():
        expected = {name: read_value(raw, types[name], name) for name, raw in (expect or {}).items()}
    if proof.curve not in (None, key.native.curve):
        raise InputError(f"the proof is on {proof.curve}, and the key on {key.native.curve}")
    with (stats or Stats()).timing("verify"), public_errors():
        key.native.verify((proof.a, proof.b, proof.c), statement.values)
    if layout is None:
        return {}
    outputs, inputs = layout.decode(statement.values)
    named = dict(zip(types, [*outputs.values(), *inputs.values()], strict=True))
    for name, value in expected.items():
        if named[name] != value:
            raise RunFailed(f"the proof is valid, but its `{name}` is not the one expected")
    return named
