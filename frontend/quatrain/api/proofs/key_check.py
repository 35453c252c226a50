"""`check_key`, for a proving key that was made elsewhere."""

from __future__ import annotations

import os
from pathlib import Path

from quatrain.api.backends import Compiled
from quatrain.api.proofs.snarkjs import VerifyingKey
from quatrain.api.proofs.steps import ProvingKey, circuit_of
from quatrain.api.stats import Stats
from quatrain.files import read_file, rewrite_file
from quatrain.native import public_errors
from quatrain.paths import PathLike


def check_key(
    key: ProvingKey,
    source: Compiled | PathLike,
    *,
    verifying_key: PathLike | None = None,
    ptau: PathLike | None = None,
    threads: int = 0,
    stats: Stats | None = None,
) -> VerifyingKey:
    """Checks a key against a program or a `.r1cs`, and against its `ptau`. Gives its verifying key, bound to those.

    `prove` then takes the key with no further check. The file `verifying_key` must have the key's points, and gains
    the binding in place. Raises `InputError` for a key that fails, and then writes nothing.
    """
    circuit = circuit_of(source)
    path = None if verifying_key is None else Path(verifying_key)
    given = VerifyingKey.load(path).native if path else None
    with (stats or Stats()).timing("check_key"), public_errors():
        bound = VerifyingKey(key.native.check(circuit, given, None if ptau is None else os.fspath(ptau), threads))
    if path and given and given.binding != bound.native.binding:
        rewrite_file(path, bound.merged_into(read_file(path)))
    key.verifying_key = bound
    return bound
