import json
from pathlib import Path

import pytest
import quatrain
from quatrain.api.checked import Checked
from quatrain.validator import decide

PROGRAMS = Path(__file__).parents[1] / "programs"


@pytest.mark.parametrize(
    "arguments",
    [
        "circuits/millionaires.quat --backend yao",
        "circuits/millionaires.quat --backend kss -O0",
        "branching/threshold.quat --backend groth16",
        "branching/threshold.quat --backend ggh15",
        "packed/matvec.quat --backend bfv -D ROWS=16 -D COLUMNS=64",
        "packed/matvec.quat --backend gazelle --method hybrid -D ROWS=2 -D COLUMNS=16",
        "language/checked_unused.quat --backend bfv",
        "language/break_and_continue.quat",
    ],
)
def test_it_proves(command, arguments):
    path, *options = arguments.split()
    report = command("validate", PROGRAMS / path, *options).json
    assert report["outcome"] == "proved"
    assert sum(report["claims"].values()) >= 2


@pytest.mark.parametrize("backend", ["plain", "yao", "kss"])
def test_families_coins_and_lists_are_proved_or_refuted(command, tmp_path, monkeypatch, backend):
    text = """party firm[2];
    fn main(a: [[u2; ..=2]; 2] from each firm, coins: [i2; 2] from random) -> ([int; 2], bool) to firm {
        (coins, a[0] < a[1])
    }
    fn own(a: [[u2; ..=2]; 2] from each firm, coins: [i2; 2] from random) -> [(int, u2?); 2] to each firm {
        [(sum(a[1 - k]) + coins[k], if len(a[k]) %s 1 { a[k][0] } else { none }) for k in 0..2]
    }"""
    source = tmp_path / "main.quat"
    source.write_text(text % ">=")
    for entry in ("main", "own"):
        assert command("validate", source, "--backend", backend, "--entry", entry).json["outcome"] == "proved"
    wrong = quatrain.compile(text % ">", backend, "own")
    monkeypatch.setattr(Checked, "_build", lambda *_: (wrong.to_bytes(), wrong.interface))
    report = json.loads(command("validate", source, "--backend", backend, "--entry", "own").out)
    assert report["outcome"] == "refuted"
    assert 1 in map(len, report["inputs"]["a"])


def test_a_counterexample_is_an_input_file(command, tmp_path, monkeypatch):
    text = "party p, q; fn main(a: fixed<40, 2> from p, b: (bool, i8) from q) -> bool to all { a %s 1000.25 && b.0 }"
    source = tmp_path / "main.quat"
    source.write_text(text % "<")
    wrong = quatrain.compile(text % "<=", "yao")
    with monkeypatch.context() as patch:
        patch.setattr(Checked, "_build", lambda *_: (wrong.to_bytes(), wrong.interface))
        done = command("validate", source, "--backend", "yao")
    report = json.loads(done.out)
    assert (done.status, report["outcome"], report["inputs"]["a"]) == (3, "refuted", 1000.25)
    assert "it is false that `result` is as in the source" in done.err
    assert command("run", source, "--input", "-", stdin=json.dumps(report["inputs"])).json == {"result": False}


@pytest.mark.parametrize(("fault", "outcome"), [("", "proved"), ("+ int(a == 54321 && b < 9)", "unknown")])
def test_a_wide_multiplier_is_proved_without_z3_and_a_rare_fault_is_not(monkeypatch, fault, outcome):
    monkeypatch.setattr(decide, "_MOST_RESOURCES", 1000)
    text = "party p, q; fn main(a: u16 from p, b: u16 from q, c: u16 from q) -> int to all { a * b + c %s }"
    program = quatrain.compile(text % fault, "yao", optimize=False)
    monkeypatch.setattr(Checked, "_build", lambda *_: (program.to_bytes(), program.interface))
    found = quatrain.validate(quatrain.check_source(text % ""), "yao", optimize=False)
    assert found.outcome == outcome


def test_what_z3_cannot_settle_is_unknown(command, monkeypatch):
    monkeypatch.setattr(decide, "_MOST_RESOURCES", 100_000)
    monkeypatch.setattr(decide, "_FEW_RESOURCES", 1000)
    done = command("validate", PROGRAMS / "circuits/dot.quat", "--backend", "yao")
    assert (done.status, json.loads(done.out)["outcome"]) == (4, "unknown")
    assert "resource limit" in done.err


def test_a_run_that_is_too_long_is_unknown(monkeypatch):
    monkeypatch.setattr("quatrain.validator.proof._STEPS", 50_000)
    found = quatrain.validate(quatrain.check_file(PROGRAMS / "circuits/edit_distance.quat"), "yao")
    assert (found.outcome, found.reason) == ("unknown", "the program is too large")


def test_what_has_no_source_or_no_build_is_refused(command, tmp_path):
    source = PROGRAMS / "circuits/millionaires.quat"
    assert command("validate", source, "--backend", "interp").status == 2
    assert command("validate", source, "--backend", "groth16").status == 1
    quatrain.compile_file(source, "yao").save(tmp_path / "p.qc")
    assert "takes its source" in command("validate", tmp_path / "p.qc").err
