import subprocess
import sys

import pytest

PROGRAM = """party alice, bob;
const N = 2;
fn main(a: [u8; N] from alice, b: u8 from bob, most: u16 from all) -> (total: u16 to bob, above: bool to all) {
    let total = sum(a) + b;
    assert total <= most, "too much";
    (total, a[0] > b)
}
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """A working directory with a program and its inputs."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "p.quat").write_text(PROGRAM)
    (tmp_path / "alice.json").write_text('{"a": [30, 12], "most": 100}')
    (tmp_path / "bob.json").write_text('{"b": 7, "most": 100}')
    (tmp_path / "b.json").write_text('{"b": 7}')
    return tmp_path


@pytest.fixture
def spawn():
    """Starts the command as a process, which ends with the test at the latest."""
    processes = []

    def start(*arguments, **options):
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        line = [sys.executable, "-m", "quatrain", *map(str, arguments)]
        processes.append(subprocess.Popen(line, text=True, **streams | options))
        return processes[-1]

    yield start
    for process in processes:
        with process:
            process.kill()
