"""`keygen`, `encrypt`, `evaluate` and `decrypt`. Each adds its stage to `stats`, and 0 `threads` means all."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from quatrain.api.backends import Inputs
from quatrain.api.encryption.family import client_and_server
from quatrain.api.program import Program
from quatrain.api.runner import MOST_THREADS, Progress, by_gates
from quatrain.api.stats import Stats
from quatrain.errors import InputError
from quatrain.files import read_file, write_file
from quatrain.native import public_errors, runtime
from quatrain.paths import File, PathLike
from quatrain.recursion import deep
from quatrain.types import Value


class _Stored:
    def __init__(self, file: File, what: str) -> None:
        self._name = what if isinstance(file, bytes) else os.fspath(file)
        self._data = file if isinstance(file, bytes) else read_file(Path(file))

    def to_bytes(self) -> bytes:
        return self._data

    def save(self, path: PathLike, *, force: bool = False) -> None:
        write_file(Path(path), self._data, force=force)

    @contextmanager
    def blamed(self, program: Program) -> Iterator[None]:
        """Names this file in a refusal."""
        with public_errors():
            try:
                yield
            except runtime.Mismatch as mismatch:
                differences = program.built.differences(mismatch)
                raise InputError(f"cannot use {self._name}: {mismatch}: {differences}") from None
            except runtime.Refused as refusal:
                raise InputError(f"cannot use {self._name}: {refusal}") from None


class Ciphertext(_Stored):
    """A query or an answer. It is checked when it is used."""

    def __init__(self, file: File) -> None:
        super().__init__(file, "the ciphertext")


class EvaluationKey(_Stored):
    """What a client gives a server, once. It holds no secret. Threads may share it."""

    def __init__(self, program: Program, file: File, *, threads: int = 0) -> None:
        client_and_server(program)
        super().__init__(file, "the evaluation key")
        self.program = program
        self._threads = min(threads, MOST_THREADS)

    @cached_property
    def native(self) -> runtime.EvaluationKey:
        """Checked and expanded at the first use, which a client never makes."""
        with self.blamed(self.program):
            return runtime.EvaluationKey(self.program.built.native, self._data, self._threads)


class SecretKey(_Stored):
    """A client's key for one program, from a file or, with none, fresh. Threads may share it."""

    def __init__(self, program: Program, file: File | None = None, *, threads: int = 0) -> None:
        client_and_server(program)
        super().__init__(b"" if file is None else file, "the secret key")
        self.program = program
        with self.blamed(program):
            given = None if file is None else self._data
            self.native = runtime.SecretKey(program.built.native, given, min(threads, MOST_THREADS))
        self._data = self.native.file()

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """For its owner's eyes only. Without `force` it overwrites nothing."""
        write_file(Path(path), self._data, mode=0o600, force=force, exclusive=True)


class Model:
    """The server's and the public inputs, encoded once for any number of queries and clients. Threads may share it."""

    def __init__(
        self, program: Program, inputs: Inputs | None = None, *, threads: int = 0, stats: Stats | None = None
    ) -> None:
        _, server = client_and_server(program)
        values = program.read_inputs(inputs or {}, server)

        def encoded() -> runtime.EncodedInputs:
            with (stats or Stats()).timing("preprocess"), deep(), public_errors():
                ports = program.built.pack_some(values, server)
                return runtime.EncodedInputs(program.built.native, ports, min(threads, MOST_THREADS))

        self._encoded = encoded
        self._once = None if program.built.has_coins else encoded()

    @property
    def native(self) -> runtime.EncodedInputs:
        """For one query. With random inputs, that has coins of its own."""
        return self._once or self._encoded()


def _count(stats: Stats | None, stage: str, file: _Stored) -> None:
    if stats:
        stats.bytes[stage] = stats.bytes.get(stage, 0) + len(file.to_bytes())


def keygen(program: Program, *, threads: int = 0, stats: Stats | None = None) -> tuple[SecretKey, EvaluationKey]:
    """A fresh secret key for the client, and the evaluation key that a server needs with its queries."""
    with (stats or Stats()).timing("keygen"):
        secret = SecretKey(program, threads=threads)
        with public_errors():
            evaluation = EvaluationKey(program, secret.native.evaluation_key_file(), threads=threads)
    _count(stats, "keygen", evaluation)
    return secret, evaluation


def encrypt(key: SecretKey, inputs: Inputs | None = None, *, stats: Stats | None = None) -> Ciphertext:
    """Takes the client's and the public inputs, and gives a query."""
    client, _ = client_and_server(key.program)
    values = key.program.read_inputs(inputs or {}, client)
    with (stats or Stats()).timing("encrypt"), deep(), public_errors():
        query = Ciphertext(key.native.encrypt(key.program.built.pack_some(values, client)))
    _count(stats, "encrypt", query)
    return query


def evaluate(
    key: EvaluationKey,
    model: Model | Inputs | None,
    query: Ciphertext,
    *,
    threads: int = 0,
    stats: Stats | None = None,
    progress: Progress | None = None,
) -> Ciphertext:
    """Answers a query. Inputs in place of a `Model` are encoded for this query alone."""
    with (stats or Stats()).timing("load"):
        loaded = key.native
    encoded = model if isinstance(model, Model) else Model(key.program, model, threads=threads, stats=stats)
    with (stats or Stats()).timing("evaluate"), query.blamed(key.program):
        report = by_gates(progress, key.program.built)
        answer = Ciphertext(loaded.evaluate(encoded.native, query.to_bytes(), min(threads, MOST_THREADS), report))
    _count(stats, "evaluate", answer)
    return answer


def decrypt(key: SecretKey, answer: Ciphertext, query: Ciphertext, *, stats: Stats | None = None) -> dict[str, Value]:
    """Gives every output, and refuses the answer to any query but `query`. Raises `RunFailed` if the run has failed."""
    with query.blamed(key.program):
        name = key.native.name_of(query.to_bytes())
    with (stats or Stats()).timing("decrypt"), deep(), answer.blamed(key.program):
        return key.program.built.unpack(key.native.decrypt(answer.to_bytes(), name))
