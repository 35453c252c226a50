import time
from pathlib import Path

import pytest
import quatrain


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def errors():
    return lambda source: [(d.code, d.message) for d in quatrain.check_source(source).diagnostics]


@pytest.fixture
def pair(launchers):
    """Plays two parties of p.quat as processes, of which the first listens. Gives how each has ended."""

    def play(source, first, second, backend="yao"):
        Path("p.quat").write_text(source)
        one, other = launchers
        one.start("party", "p.quat", "-b", backend, "--timeout", 20, "--listen", "127.0.0.1:0", "--as", *first)
        while "listening on " not in (said := one.said()):
            assert "error" not in said, said
            time.sleep(0.01)
        address = said.split("listening on ")[1].split()[0]
        ending = other("party", "p.quat", "-b", backend, "--timeout", 20, "--connect", address, "--as", *second)
        return one.wait(), ending

    yield play
    for each in launchers:
        each.abandon()
