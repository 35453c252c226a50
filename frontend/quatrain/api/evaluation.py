"""`evaluate`, which answers an encrypted query or runs an obfuscated program."""

from __future__ import annotations

from typing import overload

from quatrain.api.backends import Inputs
from quatrain.api.encryption import steps as encryption
from quatrain.api.encryption.steps import Ciphertext, EvaluationKey, Model
from quatrain.api.obfuscation.steps import Obfuscated
from quatrain.api.runner import Progress
from quatrain.api.stats import Stats
from quatrain.errors import UsageError
from quatrain.paths import PathLike
from quatrain.types import Value


@overload
def evaluate(
    key: EvaluationKey,
    model: Model | Inputs | None,
    query: Ciphertext,
    *,
    threads: int = 0,
    stats: Stats | None = None,
    progress: Progress | None = None,
) -> Ciphertext: ...
@overload
def evaluate(
    locked: Obfuscated | PathLike,
    inputs: Inputs,
    /,
    *,
    threads: int = 0,
    stats: Stats | None = None,
    progress: Progress | None = None,
) -> dict[str, Value]: ...
def evaluate(
    key: EvaluationKey | Obfuscated | PathLike,
    model: Model | Inputs | None,
    query: Ciphertext | None = None,
    *,
    threads: int = 0,
    stats: Stats | None = None,
    progress: Progress | None = None,
) -> Ciphertext | dict[str, Value]:
    """With a client's key, the server's inputs and a query, gives the answer; inputs in place of a `Model` are encoded
    for this query alone. With a public folder of `ggh15` and the inputs from all, gives the result."""
    if isinstance(key, EvaluationKey) and query is not None:
        return encryption.evaluate(key, model, query, threads=threads, stats=stats, progress=progress)
    if isinstance(key, EvaluationKey) or isinstance(model, Model) or query is not None:
        raise UsageError("`evaluate` takes a key, the server's inputs and a query; or a folder and its inputs")
    locked = key if isinstance(key, Obfuscated) else Obfuscated(key)
    return locked.evaluate(model, threads=threads, stats=stats, progress=progress)
