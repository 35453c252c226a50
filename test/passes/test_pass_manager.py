"""What becomes of a pass that leaves invalid code, or that throws."""

import subprocess

import pytest


def probe(how):
    return subprocess.run(["pass_probe", how], capture_output=True, text=True, check=True).stdout.splitlines()


def test_the_tests_run_the_verifier_after_each_pass():
    fault, ending = probe("invalid")
    assert fault.startswith("fault: ") and "terminator" in fault
    assert ending == "stopped"


def test_a_user_does_not_pay_for_it(monkeypatch):
    monkeypatch.delenv("QUATRAIN_VERIFY_PASSES")
    assert probe("invalid") == ["passed"]


@pytest.mark.parametrize(
    ("how", "lines"),
    [
        ("limit", ["limit: too large", "stopped"]),
        ("unavailable", ["memory: no room", "stopped"]),
        ("bad_alloc", ["fault: std::bad_alloc", "out of memory"]),
    ],
)
def test_an_exception_gets_out_of_a_pass(how, lines):
    assert probe(how) == lines
