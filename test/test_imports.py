"""The Python package's parts import each other only downwards. Imports inside functions and for types count too."""

import ast
import graphlib
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent / "frontend/quatrain"

# A part may import those on earlier lines. It is a module or a package, less the parts inside it that are listed.
LAYERS = """
    types recursion paths syntax.source api.version
    diagnostics signatures validator.outcome
    errors render
    limits curves native
    overwrites
    files
    syntax inputs keys onnx packages
    typed cluster
    interpret
    check
    emit interpret.runs
    api.devices api.options
    api.stats api.interface
    api.built
    api.runner
    api.backends
    api.clear api.layered api.protocols
    api.program
    api.proofs api.encryption api.obfuscation
    api.registry validator api.bristol.reader api.bristol.writer
    api
    lsp
    quatrain
    cli
    __main__
"""
HEIGHTS = {part: height for height, line in enumerate(LAYERS.splitlines()) for part in line.split()}

FILES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in sorted(ROOT.rglob("*.py"))
}
FILES["quatrain"] = FILES.pop("__init__")


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), f"{path} has a relative import"
            for alias in node.names:
                package, _, name = f"{getattr(node, 'module', '')}.{alias.name}".strip(".").partition(".")
                if package == "quatrain" and name not in ("_compiler", "_runtime"):
                    yield name if name in FILES else name.rpartition(".")[0] or package


IMPORTS = {module: set(imports_of(path)) for module, path in FILES.items()}


def part_of(module):
    return module if module in HEIGHTS or "." not in module else part_of(module.rpartition(".")[0])


def test_each_import_follows_an_arrow():
    pairs = [(module, other) for module, others in IMPORTS.items() for other in others]
    wrong = [
        f"{module} imports {other}"
        for module, other in pairs
        if part_of(module) != part_of(other) and HEIGHTS[part_of(module)] <= HEIGHTS[part_of(other)]
    ]
    assert len(pairs) > 1000
    assert wrong == []
    assert HEIGHTS.keys() <= FILES.keys()


def test_no_modules_import_each_other():
    order = list(graphlib.TopologicalSorter(IMPORTS).static_order())
    assert order.index("api.backends") < order.index("api.protocols.yao") < order.index("api.registry")


def test_the_validator_takes_nothing_from_lowering():
    used = {other for module, others in IMPORTS.items() if module.startswith("validator") for other in others}
    assert "interpret.runs" in used
    assert [other for other in used if other.startswith(("emit", "check.ranges", "api.checked"))] == []


def test_the_command_starts_without_the_heavy_parts():
    script = "import sys, quatrain.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    own = {f"quatrain.{name}" for name in ("check", "emit", "interpret", "lsp", "validator.proof", "_compiler")}
    assert "quatrain.api.registry" in loaded
    assert (own | {"lark", "numpy", "onnx", "pyarrow", "rich", "tempfile", "tomllib", "z3"}).isdisjoint(loaded)
