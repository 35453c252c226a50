"""Packs what on_card.sh runs, for a machine that has a GPU and nothing to build with.

    .venv/bin/python test/cuda/pack.py

build/packed gets the checks, the C runtime with its libraries, the CUDA module, and programs with their inputs and
right outputs.
"""

import random
import re
import shutil
import subprocess
from pathlib import Path

import quatrain
from quatrain.inputs.ports import flatten
from quatrain.types import Array, Field

ROOT = Path(__file__).parents[2]
# By name, which is the order in which they run: a back end, a program, and its constants.
CASES = {
    "bfv-1-matvec": ("bfv", "packed/matvec", {}),
    "bfv-2-convolution": ("bfv", "packed/convolution", {"IN": 128, "OUT": 64}),
    "bfv-3-powers": ("bfv", "packed/powers", {"N": 1 << 16}),
    "groth16-1-small": ("groth16", "proofs/square_chain", {"N": 1000}),
    "groth16-2-medium": ("groth16", "proofs/square_chain", {"N": 16_000}),
    "groth16-3-large": ("groth16", "proofs/square_chain", {"N": 130_000}),
    "kss-1-aes128": ("kss", "circuits/aes128", {}),
    "kss-2-modexp": ("kss", "circuits/modexp", {}),
    "kss-3-dot": ("kss", "circuits/dot", {"N": 64}),
}
# The other machine has its own, which its driver needs.
SYSTEM_LIBRARY = re.compile(r"lib(c|m|gcc_s|stdc\+\+)\.so")


def drawn(type_, chance):
    if isinstance(type_, Array):
        return [drawn(type_.element, chance) for _ in range(type_.length)]
    return chance.randrange(type_.prime) if isinstance(type_, Field) else chance.randint(type_.lo, type_.hi)


def pack(folder, cases):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    tools = [ROOT / "build/dev/bin" / name for name in ("cuda_check", "cuda_protocols")]
    libraries = re.findall(r"=> (/.*) \(0x", subprocess.check_output(["ldd", *tools], text=True))
    for path in map(Path, (*tools, Path(quatrain.__file__).with_name("libquatrain_cuda.so"), *libraries)):
        if not SYSTEM_LIBRARY.match(path.name):
            shutil.copy(path, folder)
    for name, (backend, source, defines) in cases.items():
        checked = quatrain.check_file(ROOT / f"test/programs/{source}.quat", defines=defines)
        signature, chance = checked.signature(), random.Random(name)
        inputs = {slot.name: drawn(slot.type, chance) for slot in signature.parameters}
        outputs = checked.compile("interp" if backend == "groth16" else "plain").run(inputs)
        checked.compile(backend).save(folder / f"{name}.qc")
        values = [(inputs, signature.parameters), (outputs, signature.results)]
        ports = (port for named, slots in values for slot in slots for port in flatten([named[slot.name]], slot.type))
        (folder / f"{name}.txt").write_text("\n".join([backend, *(" ".join(map(str, port)) for port in ports), ""]))


if __name__ == "__main__":
    pack(ROOT / "build/packed", CASES)
