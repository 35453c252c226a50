"""Every command that writes, stopped in the middle of each of its files."""

import os
import shutil
import signal
from pathlib import Path

import pytest
from importer.models import Graph
from launcher import IS_FULL

SOURCES = Path(__file__).parent.parent / "formats/files"
PROVE = "prove groth16.qc --proving-key p.zkey --set root=3 --proof proof.json --public public.json"
# In an order in which each finds what it reads.
WRITERS = {
    "new": "new project",
    "fmt": "fmt untidy.quat",
    "build": "build square.quat --backend groth16 -o groth16.qc",
    "build for bfv": "build sum.quat --backend bfv -o bfv.qc",
    "build for ggh15": "build lock.quat --backend ggh15 --security 8 --insecure -o ggh15.qc",
    "r1cs": "build square.quat --emit r1cs",
    "bristol": "build sum.quat --backend yao --emit bristol -o sum.txt",
    "page": "cost sum.quat --backend yao --html cost.html",
    "stats": "run square.quat --set root=3 --stats stats.json",
    "psk": "psk -o pair.key --force",
    "identity": "identity -o me.key --force",
    "roster": "roster bfv.qc -o trial --force",
    "setup": "setup groth16.qc --proving-key p.zkey --verifying-key vk.json",
    "preprocess": "preprocess --proving-key p.zkey --memory 1M -o p.tables",
    "prove": f"{PROVE} --write-witness w.wtns --calldata call.txt",
    "export-verifier": "export-verifier --verifying-key vk.json -o Verifier.sol",
    "keygen": "keygen bfv.qc --secret-key sk --evaluation-key ek --force",
    "encrypt": "encrypt bfv.qc --secret-key sk --set a=[3,1] -o query.ct",
    "evaluate": "evaluate bfv.qc --evaluation-key ek --set b=2 --ciphertext query.ct -o answer.ct",
    "initialize": "initialize ggh15.qc -o keys",
    "obfuscate": "obfuscate ggh15.qc --keys keys --set secret=2 -o locked",
    "import": "import model.onnx -o imported --calibrate samples.npy --force",
}
RESUMED = ("initialize", "obfuscate")
SAMPLE = [name for name in WRITERS if IS_FULL or (name not in (*RESUMED, "import", "page") and " " not in name)]

# The system sends SIGXFSZ at the byte that passes the limit on a file's size. Messages go to a file too.
_LIMIT = """
import resource
from quatrain.cli.console import Console
resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, resource.RLIM_INFINITY))
def write(*arguments, original=Console._write):
    resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    original(*arguments)
    resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, resource.RLIM_INFINITY))
Console._write = write
signal.signal(signal.SIGXFSZ, {handler})
"""
FAULTS = {
    "kill": ("signal.SIG_DFL", -signal.SIGXFSZ),
    "no room": ("signal.SIG_IGN", 4),
    "Ctrl-C": ("lambda *_: signal.raise_signal(signal.SIGINT)", 130),
}


def contents(folder="."):
    return {str(path.relative_to(folder)): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def restore(files):
    for path in Path().iterdir():
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    for name, data in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(data)


@pytest.fixture(scope="module")
def history(launchers, tmp_path_factory):
    """For each command, the files before it and those that it writes."""
    import numpy as np

    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("history"))
        for source in SOURCES.glob("*.quat"):
            shutil.copy(source, ".")
        Path("untidy.quat").write_text("fn   main( ) { }")
        graph = Graph([3])
        graph.save(Path("model.onnx"), graph.Gemm("x", graph.random(3, 2), graph.random(2)))
        np.save("samples.npy", graph.samples())
        steps = {}
        for name, line in WRITERS.items():
            before = contents()
            launchers[0](*line.split()).require(0)
            steps[name] = before, {path: data for path, data in contents().items() if before.get(path) != data}
        return steps


def stop(launch, name, fault, size):
    handler, status = FAULTS[fault]
    ending = launch(*WRITERS[name].split(), prelude=_LIMIT.format(size=size, handler=handler))
    assert ending.status == status, ending.err
    if status > 0:
        ending.require(status)


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("name", [name for name in SAMPLE if name not in RESUMED])
def test_a_write_that_is_stopped_changes_nothing(launch, history, name, fault):
    before, written = history[name]
    # Some files' lengths vary a little from run to run.
    sizes = sorted({len(data) * 3 // 4 for data in written.values()})
    older = before if name in ("new", "fmt") else before | dict.fromkeys(written, b"older")
    for files in [before, older] if IS_FULL else [older]:
        for size in sizes if IS_FULL else sizes[-1:]:
            restore(files)
            stop(launch, name, fault, size)
            assert contents() == files


@pytest.mark.parametrize("fault", FAULTS)
def test_an_obfuscation_that_is_stopped_keeps_whole_files_and_goes_on(launch, history, fault):
    restore(history["initialize"][0])
    for name in RESUMED:
        before, written = history[name]
        stop(launch, name, fault, max(map(len, written.values())) - 1)
        for path, data in contents().items():
            assert path == "keys/claimed" or len(data) == len((before | written)[path])
        launch(*WRITERS[name].split()).require(0)
    assert launch("evaluate", "locked", "--set", "guess=2").out == '{"result": true}\n'


SECOND_FILES = [("setup", "vk.json"), ("keygen", "ek"), ("prove", "proof.json"), ("prove", "public.json")]


@pytest.mark.parametrize(("name", "file"), SECOND_FILES)
@pytest.mark.parametrize(("place", "status"), [("/dev/full", 4), ("absent/file", 1)])
def test_one_file_that_cannot_be_written_keeps_the_others_back(launch, history, name, file, place, status):
    before, written = history[name]
    restore(older := before | dict.fromkeys(written, b"older"))
    launch(*(place if word == file else word for word in WRITERS[name].split())).require(status, place)
    assert contents() == older


@pytest.mark.parametrize(("event", "is_replaced"), [("link", False), ("replace", True)])
@pytest.mark.parametrize("name", ["setup", "keygen", "prove"])
def test_ctrl_c_between_two_files_leaves_a_matching_set(launch, history, name, event, is_replaced):
    before, written = history[name]
    restore(older := before | dict.fromkeys(written, b"older"))
    prelude = f"""
from quatrain._runtime import Draft
def interrupted(*arguments, original=Draft.{event}, counts=iter(range(99))):
    if next(counts) == 1:
        signal.raise_signal(signal.SIGINT)
    original(*arguments)
Draft.{event} = interrupted"""
    launch(*WRITERS[name].split(), prelude=prelude).require(130)
    assert contents().keys() == older.keys()
    assert {contents()[path] != b"older" for path in written} == {is_replaced}


def test_a_secret_key_that_exists_keeps_its_evaluation_key(launch, history):
    restore(files := history["encrypt"][0])
    launch(*WRITERS["keygen"].split()[:-1]).require(1, "sk exists")
    assert contents() == files


# A seccomp filter under which `openat` fails for O_TMPFILE as it does on NFS. Each row is a BPF instruction.
_NO_NAMELESS_FILES = """
import ctypes, errno, platform, struct
load, jump_if_equal, jump_if_set, give = 0x20, 0x15, 0x45, 0x06
rows = [
    (load, 0, 0, 0),
    (jump_if_equal, 0, 3, {"x86_64": 257, "aarch64": 56}[platform.machine()]),
    (load, 0, 0, 32),
    (jump_if_set, 0, 1, os.O_TMPFILE & ~os.O_DIRECTORY),
    (give, 0, 0, 0x50000 | errno.EOPNOTSUPP),
    (give, 0, 0, 0x7FFF0000),
]
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *row) for row in rows))
prctl, no_new_privileges, set_seccomp = ctypes.CDLL(None).prctl, 38, 22
assert prctl(no_new_privileges, *map(ctypes.c_ulong, (1, 0, 0, 0))) == 0
assert prctl(set_seccomp, ctypes.c_ulong(2), struct.pack("HP", len(rows), ctypes.addressof(code))) == 0
assert ctypes.CDLL(None).open(b".", os.O_WRONLY | os.O_TMPFILE, 0o600) < 0
"""


@pytest.mark.parametrize("has_older", [False, True])
def test_a_file_system_without_nameless_files_is_written_too(launch, history, has_older):
    before, written = history["keygen"]
    restore(before | dict.fromkeys(written if has_older else (), b"older"))
    launch(*WRITERS["keygen"].split()[: None if has_older else -1], prelude=_NO_NAMELESS_FILES).require(0)
    assert contents().keys() == (before | written).keys()
    assert os.stat("sk").st_mode & 0o777 == 0o600
    launch(*WRITERS["encrypt"].split()).require(0)


def test_a_full_standard_output_is_a_failure(launch):
    prelude = "os.dup2(os.open('/dev/full', os.O_WRONLY), 1)"
    launch("run", SOURCES / "square.quat", "--set", "root=3", prelude=prelude).require(4, "no space")
