"""What a command shows to the machine's other users, and how it reads its own options."""

import os
import resource
import signal
from pathlib import Path

import pytest


def listener(spawn, *more, **options):
    process = spawn("party", "p.quat", "--backend", "yao", "--as", "bob", "--listen", "127.0.0.1:0", *more, **options)
    assert any("listening on" in line for line in process.stderr)
    return process


def test_ps_shows_no_value_and_no_length(spawn):
    lines = [
        Path(f"/proc/{listener(spawn, *more).pid}/cmdline").read_bytes()
        for more in (["--set", "b=177", "--set", "most=100"], ["--set=b=7", "--set", "most=100"])
    ]
    assert lines[0] == lines[1]
    assert lines[0].endswith(b"--listen 127.0.0.1:0\0")


def test_no_core_is_dumped(spawn):
    def allow_dumps():
        # A shell's background job starts with this signal ignored.
        signal.signal(signal.SIGQUIT, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_CORE, (resource.getrlimit(resource.RLIMIT_CORE)[1],) * 2)

    process = listener(spawn, "--input", "bob.json", preexec_fn=allow_dumps)
    assert resource.prlimit(process.pid, resource.RLIMIT_CORE) == (0, 0)
    process.send_signal(signal.SIGQUIT)
    assert os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT).si_code == os.CLD_KILLED


@pytest.mark.parametrize(
    "line",
    [
        "party p.quat --as bob --listen 127.0.0.1:0 --psk a --psk b",
        "run p.quat -b yao --backend plain",
        "run p.quat --batch a --batch=b",
        "run p.quat -O0 -O1",
        "--threads 1 run p.quat --threads 2",
        "--threads 1 --threads 2 run p.quat",
    ],
)
def test_an_option_with_one_value_is_given_once(command, line):
    refused = command(*line.split())
    assert refused.status == 2
    assert "is given twice" in refused.err
