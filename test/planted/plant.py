"""Plants each fault in this checkout in turn, rebuilds, and prints which of its checks catch it.

    .venv/bin/python test/planted/plant.py [WORDS OF A FAULT'S NAME]...

The checkout is wrong while this runs, so use it for nothing else. Each source is put back, and the build with it.
"""

import os
import signal
import subprocess
import sys
from pathlib import Path

from faults import CHECKS, FAULTS

ROOT = Path(__file__).resolve().parents[2]
ENVIRONMENT = os.environ | {"PATH": f"{ROOT}/.venv/bin:{ROOT}/build/dev/bin:{os.environ['PATH']}"}


def run(command):
    return subprocess.run(command.split(), cwd=ROOT, env=ENVIRONMENT, capture_output=True, text=True, check=False)


def build(targets):
    if (done := run(f"cmake --build build/dev --parallel {os.cpu_count()} --target {targets}")).returncode != 0:
        sys.exit(done.stdout + done.stderr)


def passes(name, backend):
    build(CHECKS[name].targets)
    return run(CHECKS[name].command.format(backend=backend)).returncode == 0


def catchers_of(fault):
    path = ROOT / fault.path
    original = path.read_text()
    try:
        path.write_text(original.replace(fault.right, fault.wrong))
        return [name for name in fault.checks if not passes(name, fault.backend)]
    finally:
        path.write_text(original)


def main(words):
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    chosen = [fault for fault in FAULTS if not words or any(each in fault.name for each in words)]
    uses = {(name, fault.backend * ("{" in CHECKS[name].command)) for fault in chosen for name in fault.checks}
    if failing := [use for use in sorted(uses) if not passes(*use)]:
        sys.exit(f"these fail with no fault planted: {failing}")
    missed = 0
    try:
        for fault in chosen:
            catchers = catchers_of(fault)
            missed += not catchers
            print(f"{fault.name}: {', '.join(catchers) or 'NONE'}", flush=True)
    finally:
        build(" ".join(CHECKS[name].targets for name, _ in uses))
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
