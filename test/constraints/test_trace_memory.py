"""A build takes at most 1 GB for each million constraints, beyond what the smallest build takes."""

import subprocess
import sys

import pytest

BYTES_PER_CONSTRAINT = 1000
PROGRAMS = {
    "Poseidon": """use std::poseidon; party p; const N = 1;
        fn main(x: field from p) -> field to all {
            let mut h = x;
            for _ in 0..N * 600 + 1 { h = poseidon::hash2(h, x); }
            h
        }""",
    "words": """party p; const N = 1;
        fn main(a: u32 from p) -> u32 to all {
            let mut x = a;
            for _ in 0..N * 1500 + 1 { x = wrap(u32, x * x + a) ^ rotl(u32, x, 7); }
            x
        }""",
}
# `ru_maxrss` would count the memory of the process that forked this one.
BUILD = """import re, sys, quatrain
program = quatrain.check_source(sys.argv[1], defines={"N": int(sys.argv[2])}).compile("groth16")
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1], program.cost()["constraints"])"""


def measure(text, size):
    line = [sys.executable, "-c", BUILD, text, str(size)]
    kibibytes, constraints = subprocess.run(line, capture_output=True, check=True).stdout.split()
    return 1024 * int(kibibytes), int(constraints)


@pytest.mark.parametrize("name", PROGRAMS)
def test_memory_for_each_constraint(name):
    (least, _), (peak, constraints) = (measure(PROGRAMS[name], size) for size in (0, 1))
    assert constraints > 100_000
    assert peak - least <= BYTES_PER_CONSTRAINT * constraints
