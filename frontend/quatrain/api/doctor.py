"""What this installation and this machine have."""

from __future__ import annotations

import os
import platform
from dataclasses import dataclass

from quatrain.api.backends import BACKENDS
from quatrain.api.version import VERSION
from quatrain.errors import SurroundingsError
from quatrain.native import compiler, runtime


@dataclass(frozen=True, slots=True)
class Report:
    versions: dict[str, str]
    backends: list[str]
    cpu: dict[str, object]
    memory: int
    gpus: list[str]
    """Those that this installation can use."""
    problems: list[str]


def doctor() -> Report:
    """Versions, CPU features and GPUs. What is missing is listed in `problems`, and raises nothing."""
    from importlib import metadata

    versions = {"quatrain": VERSION, "python": platform.python_version()}
    cpu: dict[str, object] = {"architecture": platform.machine(), "cores": os.cpu_count()}
    problems = []
    for package in ("click", "lark", "numpy", "rich", "z3-solver"):
        try:
            versions[package] = metadata.version(package)
        except metadata.PackageNotFoundError:
            problems.append(f"the Python package `{package}` is not installed")
    try:
        versions["llvm"] = compiler.llvm_version()
    except SurroundingsError as error:
        problems.append(str(error))
    try:
        versions |= runtime.library_versions()
        cpu |= {"features": runtime.cpu_features(), "garbling": runtime.garbling_path()}
    except SurroundingsError as error:
        problems.append(str(error))
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return Report(versions, list(BACKENDS), cpu, memory, [], problems)
