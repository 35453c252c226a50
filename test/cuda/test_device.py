"""`--device` and `doctor`, on a machine whose cards are hidden, and what nvcc made of the kernels."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import quatrain

ROOT = Path(__file__).parents[2]
SOURCE = "party p; fn main(x: u8 from p) -> u16 to all { x * x }"


def command(folder, *arguments):
    (folder / "p.quat").write_text(SOURCE)
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    line = [sys.executable, "-m", "quatrain", *arguments]
    return subprocess.run(line, cwd=folder, env=environment, capture_output=True, text=True, check=False)


def test_doctor_loads_the_module_and_says_why_no_card_is_usable(tmp_path):
    done = command(tmp_path, "doctor")
    report = json.loads(done.stdout)
    assert (done.returncode, report["gpus"]) == (0, [])
    assert Path(report["cuda"]["module"]).name == "libquatrain_cuda.so"
    assert re.match("NVIDIA's driver|the GPU failed to start", report["cuda"]["unusable"])


def test_cuda_with_no_card_is_status_4_and_writes_nothing(tmp_path):
    keys = ("--proving-key", "p.zkey", "--verifying-key", "vk.json")
    done = command(tmp_path, "setup", "p.quat", *keys, "--device", "cuda")
    assert (done.returncode, done.stdout) == (4, "")
    assert re.match("error: there is no usable CUDA device: (NVIDIA's driver|the GPU failed to start)", done.stderr)
    assert [path.name for path in tmp_path.iterdir()] == ["p.quat"]


def test_auto_falls_back_for_a_large_job_and_says_so(tmp_path):
    chain = Path(quatrain.__file__).parent / "api/benchmark/square_chain.quat"
    keys = ("--proving-key", "p.zkey", "--verifying-key", "vk.json")
    size = ("--curve", "bls12-381", "-D", "N=17000")
    done = command(tmp_path, "setup", str(chain), *size, *keys, "--device", "auto", "--stats", "stats.json")
    assert done.returncode == 0, done.stderr
    assert json.loads((tmp_path / "stats.json").read_text())["device"] == "cpu"


def test_an_unknown_device_is_wrong_usage():
    with pytest.raises(quatrain.UsageError, match="none of auto, cpu, cuda"):
        quatrain.use_device("gpu")


def test_kernels_of_256_bit_and_shorter_numbers_spill_nothing():
    reports = "".join(path.read_text() for path in (ROOT / "build/dev/runtime/device/cuda").glob("*.fatbin.txt"))
    spills = re.findall(r"^(bn254\w+|bls12_381_fr|sort|ring|lanes) (\w+) (sm_\d+): .* (\d+) spilled$", reports, re.M)
    assert {("bn254_g1", "FillBuckets", "sm_80", "0"), ("bn254_g1", "FillBuckets", "sm_90", "0")} <= set(spills)
    assert [kernel for kernel in spills if kernel[3] != "0"] == []
