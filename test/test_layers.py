"""The folders of the C++ sources use each other only as docs/internals/architecture.md says."""

import graphlib
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
FLOORS = {"model", "runtime/core", "runtime/vm", "runtime/net", "runtime/crypto", "runtime/device"}
FAMILIES = {"runtime/plain", "runtime/he", "runtime/mpc", "runtime/proofs", "runtime/obfuscation"}
COMPILER = {"model", "runtime/core", "runtime/vm", "dialects", "passes"}

MAY_USE = {
    "model": set(),
    "dialects": {"model"},
    "passes": COMPILER,
    "backends": COMPILER,
    "runtime/core": {"model"},
    "runtime/vm": {"model", "runtime/core"},
    "runtime/net": {"model", "runtime/core"},
    "runtime/crypto": {"model", "runtime/core", "runtime/vm", "runtime/net"},
    "runtime/device": {"model", "runtime/core", "runtime/crypto"},
    "runtime/session": FLOORS,
    **dict.fromkeys(FAMILIES, FLOORS | {"runtime/session"}),
    # `gazelle` is half homomorphic, and a prover first runs its program in the clear.
    "runtime/mpc": FLOORS | {"runtime/session", "runtime/he"},
    "runtime/proofs": FLOORS | {"runtime/session", "runtime/plain"},
    "runtime/registry.cpp": {"model", "runtime/session"} | FAMILIES,
    "runtime/c": FLOORS | {"runtime/session"} | FAMILIES,
}
# The libraries that a layer may not name.
FOREIGN = {"model": "mlir|llvm|openssl|tbb|nanobind", "runtime": "mlir|llvm|nanobind", "dialects": "openssl|nanobind"}

SOURCES = {
    path.relative_to(ROOT): path.read_text()
    for top in ("model", "dialects", "passes", "backends", "runtime")
    for path in sorted((ROOT / top).rglob("*"))
    if path.suffix in (".h", ".cpp", ".cu")
}
INCLUDES = [
    (path, Path(name)) for path, text in SOURCES.items() for name in re.findall(r'^#include "(.*)"', text, re.MULTILINE)
]


def layer_of(path):
    return "/".join(path.parts[: 2 if path.parts[0] == "runtime" else 1])


def test_each_include_follows_an_arrow():
    wrong = [
        f"{path} includes {header}"
        for path, header in INCLUDES
        if layer_of(header) not in MAY_USE[layer_of(path)] | {layer_of(path)}
    ]
    assert len(INCLUDES) > 1000
    assert wrong == []


def test_no_folders_include_each_other():
    uses = graphlib.TopologicalSorter()
    for path, header in INCLUDES:
        # A registry stands above the folders that it names, and the interface beside it below them.
        if path.parent != header.parent and path.name != "registry.cpp":
            uses.add(str(path.parent), str(header.parent))
    order = list(uses.static_order())
    assert order.index("model") < order.index("runtime/vm") < order.index("backends/yao")


@pytest.mark.parametrize("top", FOREIGN)
def test_a_layer_names_no_library_above_it(top):
    foreign = re.compile(f"^#include <({FOREIGN[top]})/", re.MULTILINE)
    assert [path for path, text in SOURCES.items() if path.parts[0] == top and foreign.search(text)] == []
