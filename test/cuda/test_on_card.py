"""on_card.sh, over stand-ins for what needs a GPU; and its protocols, on the CPU."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from cuda.pack import pack

HERE = Path(__file__).parent
STAND_INS = {
    "tools/compute-sanitizer": '"${@:5}"',
    "build/packed/cuda_protocols": """echo '{"name": "protocol"}'""",
    "build/packed/cuda_check": """
        case "$*" in
        card) echo '"card": "none"' ;;
        images) printf '%s\\n' lanes ring ;;
        subjects) printf '%s\\n' small 'very large' ;;
        *lanes*) kill -SEGV $$ ;;
        bench*) echo "{\\"name\\": \\"$2\\"}"; [[ $2 == small ]] || { printf '{"name": '; exec sleep 60; } ;;
        *) echo "$*: equal" ;;
        esac""",
}


@pytest.fixture
def on_card(tmp_path):
    for name, text in {**STAND_INS, "build/packed/p.qc": ""}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"#!/usr/bin/env bash\n{text}\n")
        (tmp_path / name).chmod(0o755)
    (tmp_path / "test/cuda").mkdir(parents=True)
    script = shutil.copy(HERE / "on_card.sh", tmp_path / "test/cuda")

    def run(*options):
        environment = os.environ | {"PATH": f"{tmp_path}/tools:{os.environ['PATH']}"}
        status = subprocess.run(
            [script, *options, "out"], cwd=tmp_path, env=environment, capture_output=True
        ).returncode
        steps = [line.partition(" (at")[0] for line in (tmp_path / "out/steps.txt").read_text().splitlines()]
        benchmarks = json.loads((tmp_path / "out/benchmarks.json").read_text())["benchmarks"]
        return status, steps, [each["name"] for each in benchmarks]

    return run


def test_a_crash_and_a_time_out_lose_no_other_result(on_card, tmp_path):
    status, steps, benchmarks = on_card("--seconds", "5")
    assert status == 1
    assert {"FAILED: compare lanes: status 139", "FAILED: bench very large: status 124"} <= set(steps)
    assert {"passed: compare ring", "passed: racecheck ring", "passed: protocol p auto", "passed: large ring"} <= set(
        steps
    )
    assert benchmarks == ["protocol"] * 3 + ["small", "very large"]
    assert "memcheck ring: small ring: equal" in (tmp_path / "out/sanitizer.txt").read_text()


def test_a_filter_picks_the_steps(on_card):
    assert on_card("--only", "compare ring|small") == (0, ["passed: compare ring", "passed: bench small"], ["small"])
    assert on_card("--only", "nothing")[0] == 1


def test_the_packed_protocols_run_and_notice_a_wrong_output(tmp_path):
    cases = {
        "groth16": ("groth16", "proofs/square_chain", {"N": 10}),
        "bfv": ("bfv", "packed/matvec", {"ROWS": 2, "COLUMNS": 4}),
        "kss": ("kss", "circuits/modexp", {"W": 4}),
    }
    pack(tmp_path, cases)

    def run(name, device="cpu"):
        environment = os.environ | {"LD_LIBRARY_PATH": str(tmp_path), "CUDA_VISIBLE_DEVICES": ""}
        line = [tmp_path / "cuda_protocols", tmp_path / name, device]
        return subprocess.run(line, env=environment, capture_output=True, text=True)

    for name in cases:
        assert json.loads(run(name).stdout)["is_right"]
    assert "NVIDIA's driver" in run("kss", "cuda").stderr or "failed to start" in run("kss", "cuda").stderr
    (tmp_path / "kss.txt").write_text((tmp_path / "kss.txt").read_text().rstrip() + "1\n")
    assert (run("kss").returncode, json.loads(run("kss").stdout)["is_right"]) == (1, False)
