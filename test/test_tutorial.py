import os
import re
import socket
import subprocess
import sys
from pathlib import Path

PAGE = (Path(__file__).parent.parent / "docs/guide/tutorial.md").read_text()


def blocks(language):
    return "".join(re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL))


def test_its_commands_print_what_it_says(tmp_path):
    (tmp_path / "deal.quat").write_text(blocks("quat"))
    with socket.create_server(("127.0.0.1", 0)) as free:
        script = blocks("sh").replace(":7000", f":{free.getsockname()[1]}")
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(
        ["bash", "-ec", script], cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines() == re.findall(r"^#> (.*)", script, re.MULTILINE)
