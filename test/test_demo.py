"""The part of the build that `./dev demo` keeps must link by itself."""

import json
import re
import subprocess
from pathlib import Path

import pytest
import quatrain
from quatrain.api import checked
from quatrain.native import runtime

ROOT = Path(__file__).parent.parent
COMMANDS = ROOT / "build/dev/compile_commands.json"


def pattern(variable):
    listed = re.search(rf'set\({variable}((?:\s+".*")+)\)', (ROOT / "cmake/Demo.cmake").read_text())[1]
    return re.compile("|".join(re.findall(r'"(.*)"', listed)))


def symbols(objects, kind):
    listed = subprocess.run(["nm", kind, "--print-file-name", *objects], capture_output=True, text=True, check=True)
    return {line.split()[-1]: line.split(":")[0] for line in listed.stdout.splitlines()}


@pytest.mark.skipif(not COMMANDS.exists(), reason="there is no build to look at")
def test_what_the_demo_keeps_needs_nothing_that_it_leaves_out():
    left_out, registries = pattern("QUATRAIN_NOT_IN_DEMO"), pattern("QUATRAIN_KNOW_OF_DEMO")
    objects = {}
    for entry in json.loads(COMMANDS.read_text()):
        name, output = entry["file"].removeprefix(f"{ROOT}/"), re.search(r" -o (\S+)", entry["command"])[1]
        is_ours = re.match(r"(backends|dialects|frontend|model|passes|runtime)/(?!c/|device/cuda/|.*/opt[.])", name)
        if is_ours and is_ours[1] == output.split("/")[0]:
            objects[name] = Path(entry["directory"], output)
    kept = {name: path for name, path in objects.items() if not left_out.match(name)}
    missing = symbols([path for name, path in objects.items() if name not in kept], "--defined-only")
    assert len(missing) > 1000
    needed = symbols([path for name, path in kept.items() if not registries.match(name)], "--undefined-only")
    lacking = needed.keys() & missing.keys() - symbols(kept.values(), "--defined-only").keys()
    assert {needed[symbol] for symbol in lacking} == set()


def test_a_back_end_that_was_left_out_names_the_command_that_builds_it(monkeypatch):
    monkeypatch.setattr(checked.compiler, "backends", lambda: ["plain", "yao"], raising=False)
    with pytest.raises(quatrain.SurroundingsError, match="dev build"):
        quatrain.compile("fn main(a: u8 from all) -> u8 to all { a }", "groth16")
    with pytest.raises(quatrain.SurroundingsError, match="dev build"):
        _ = runtime.NoSuchProver
