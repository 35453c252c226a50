"""Runs clang-tidy on our sources, skipping each that has passed before with the same headers and checks.

python scripts/tidy.py CLANG_TIDY BUILD_FOLDER
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "quatrain", "tidy")
# The precompiled header and the outputs change nothing that is checked.
BUILD_ONLY = re.compile(r" -Xclang -include(-pch)? -Xclang (\"[^\"]*\"|\S+)| -o \S+ -c .*$")


def complaints(tidy: str, settings: bytes, entry: dict[str, str]) -> str:
    compiler, *flags = shlex.split(BUILD_ONLY.sub("", entry["command"]))

    def run(command: list[str]) -> subprocess.CompletedProcess[bytes]:
        return subprocess.run(command, cwd=entry["directory"], stdout=subprocess.PIPE, stderr=subprocess.STDOUT)

    text = run([compiler, *flags, "-E", "-C", "-P", entry["file"]]).stdout
    mark = PASSED / hashlib.sha256((settings + repr(flags).encode() + text).replace(bytes(ROOT), b"")).hexdigest()
    if mark.exists():
        return ""
    # The build's precompiled header saves a third of the time. A target that is built later has none yet.
    headers = [word for word in shlex.split(entry["command"]) if word.endswith(".pch") and Path(word).exists()]
    checked = run([tidy, "--quiet", entry["file"], "--", *flags, *(["-include-pch", headers[0]] if headers else [])])
    if checked.returncode != 0:
        return checked.stdout.decode() or f"{entry['file']}: status {checked.returncode}\n"
    mark.touch()
    return ""


def main(tidy: str, build: str) -> int:
    PASSED.mkdir(parents=True, exist_ok=True)
    settings = subprocess.check_output([tidy, "--version"]) + (ROOT / ".clang-tidy").read_bytes()
    entries = json.loads(Path(build, "compile_commands.json").read_text())
    foreign = (ROOT / ".venv", Path(build).resolve())
    # A file that is compiled in several ways is checked in the first.
    firsts = {entry["file"]: entry for entry in reversed(entries)}
    ours = [entry for file, entry in firsts.items() if not any(map(Path(file).is_relative_to, foreign))]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        faulty = 0
        for complaint in filter(None, pool.map(partial(complaints, tidy, settings), ours)):
            print(complaint, flush=True)
            faulty += 1
    print(f"clang-tidy: {len(ours) - faulty} of {len(ours)} files are clean")
    return 1 if faulty else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
