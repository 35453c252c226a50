"""The registry of back ends. A new one adds a file here, and its class to `BACKENDS`."""

from __future__ import annotations

from quatrain.api.backends.base import Backend
from quatrain.api.backends.clear import Interp, Plain
from quatrain.api.backends.groth16 import Groth16
from quatrain.api.backends.yao import Yao
from quatrain.errors import UsageError

BACKENDS: dict[str, Backend] = {backend.name: backend for backend in (Interp(), Plain(), Yao(), Groth16())}
DEFAULT_BACKEND = "plain"


def backend_named(name: str) -> Backend:
    if name not in BACKENDS:
        raise UsageError(f"this version has no back end `{name}`; it has {', '.join(BACKENDS)}")
    return BACKENDS[name]
