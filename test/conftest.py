import io
import json
import os
import sys
from dataclasses import dataclass

import pytest
from launcher import Launcher
from quatrain.cli import execute

os.environ.setdefault("QUATRAIN_VERIFY_PASSES", "1")


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def command(capsys, monkeypatch):
    """Runs a `quatrain` command line in this process."""

    def run(*arguments, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        status = execute([str(argument) for argument in arguments])
        return Outcome(status, *capsys.readouterr())

    return run


@pytest.fixture(scope="session", autouse=True)
def state_home(tmp_path_factory):
    """Keeps the cheats that tests play out of the user's record of barred peers."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture(scope="session")
def launchers(state_home):
    pair = Launcher(), Launcher()
    yield pair
    for each in pair:
        each.close()


@pytest.fixture
def launch(launchers, tmp_path, monkeypatch):
    """Runs a `quatrain` command line as a process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    yield launchers[0]
    for each in launchers:
        each.abandon()
