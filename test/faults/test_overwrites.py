"""No output replaces a file that its command reads, nor a key or a source without `--force`."""

import os
import shutil
from pathlib import Path

import click
import pytest
import quatrain
from quatrain.cli import commands
from quatrain.cli.options import OUTPUT, PATH

STORED = Path(__file__).parent.parent / "formats/files"
KEYS = {
    "pair.key": "0.2.0/link.psk",
    "me.key": "0.3.0/alice.key",
    "sk": "0.2.0/bfv.secret",
    "ek": "0.2.0/bfv.key",
    "cmux.sk": "0.2.0/cmux.secret",
    "p.zkey": "0.1.0/groth16.zkey",
    "vk.json": "0.1.0/verifying_key.json",
    "root": "0.2.0/half-locked/keys/root",
    "other.quat": "sum.quat",
}
PEM = "a comment\n-----BEGIN EC PRIVATE KEY-----\nAAAA\n-----END EC PRIVATE KEY-----\n"
MAIN = """use part;
party client, server;
const T: [u8; 2] = include("t.csv");
fn main(a: [u8; 2] from client) -> u16 to client { part::first(a) + T[1] }
"""
RUN = ("run", "main.quat", "--input", "in.json")


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, stored in KEYS.items():
        shutil.copy(STORED / stored, name)
    shutil.copy(STORED / "square.quat", ".")
    files = {
        "tls.pem": PEM,
        "main.quat": MAIN,
        "part.quat": "pub fn first(a: [u8; 2]) -> u8 { a[0] }",
        "quatrain.toml": "",
        "t.csv": "1,2",
        "a.csv": "3,4",
        "in.json": '{"a": {"file": "a.csv"}}',
    }
    for name, text in files.items():
        Path(name).write_text(text)


@pytest.mark.parametrize("name", [*KEYS, "tls.pem"])
@pytest.mark.parametrize("line", [(*RUN, "--stats"), ("build", "main.quat", "--backend", "yao", "-o")])
def test_a_key_or_a_source_needs_force(command, line, name):
    os.symlink(name, "link")
    before = contents()
    for path in (name, "link"):
        refused = command(*line, path)
        assert (refused.status, refused.out) == (1, "")
        assert "--force" in refused.err
    assert contents() == before
    assert command(*line, name, "--force").status == 0
    assert Path(name).read_bytes() != before[Path(name)]


@pytest.mark.parametrize("name", ["main.quat", "part.quat", "quatrain.toml", "t.csv", "a.csv", "in.json"])
@pytest.mark.parametrize("alias", [None, os.symlink, os.link])
def test_not_even_force_replaces_a_file_that_is_read(command, name, alias):
    if alias:
        alias(name, name := "alias")
    before = contents()
    refused = command(*RUN, "--stats", name, "--force")
    assert (refused.status, refused.out) == (2, "")
    assert contents() == before


def test_nor_one_that_is_standard_input(launch):
    prelude = "os.dup2(os.open('in.json', os.O_RDONLY), 0)"
    for option in ("--input", "--batch"):
        launch("run", "main.quat", option, "-", "--stats", "in.json", prelude=prelude).require(2, "in.json")


def test_other_files_are_replaced(command):
    for _ in range(2):
        assert command("build", "main.quat", "--backend", "yao", "--stats", "stats.json").status == 0


def test_a_second_setup_keeps_the_first_keys(command):
    before = contents()
    for keys in (("p.zkey", "new.json"), ("new.zkey", "vk.json")):
        assert "--force" in command("setup", "square.quat", "--proving-key", keys[0], "--verifying-key", keys[1]).err
    assert contents() == before
    assert (
        command("setup", "square.quat", "--proving-key", "p.zkey", "--verifying-key", "vk.json", "--force").status == 0
    )


def test_the_steps_of_encryption_keep_their_keys(command):
    def step(name, *rest):
        return command(name, "main.quat", *rest)

    assert step("keygen", "--secret-key", "new", "--evaluation-key", "ek").status == 1
    assert step("keygen", "--secret-key", "new", "--evaluation-key", "new.ek", "--stats", "./new").status == 2
    assert not Path("new").exists()
    assert step("keygen", "--secret-key", "sk", "--evaluation-key", "ek", "--force").status == 0
    assert step("encrypt", "--secret-key", "sk", "--input", "in.json", "-o", "query").status == 0
    before = contents()
    assert step("evaluate", "--evaluation-key", "ek", "--ciphertext", "query", "-o", "sk").status == 1
    assert step("encrypt", "--secret-key", "sk", "--input", "in.json", "-o", "q", "--stats", "sk").status != 0
    assert step("evaluate", "--evaluation-key", "ek", "--ciphertext", "query", "-o", "ek", "--force").status == 2
    assert contents() == before


def test_an_obfuscation_is_kept_from_the_command_that_runs_it(command):
    shutil.copytree(STORED / "0.2.0/locked", "locked")
    before = contents()
    for name in ("real-0-0.enc", "program.qc"):
        assert command("evaluate", "locked", "--set", "guess=2", "--stats", f"locked/{name}", "--force").status == 2
    assert contents() == before


def test_python_keeps_the_same_rule():
    circuit = quatrain.compile_file("square.quat", "groth16")
    quatrain.write_r1cs(circuit, "c.r1cs")
    before = contents()
    for write in (
        circuit.save,
        lambda path: quatrain.setup(circuit, path),
        lambda path: quatrain.write_r1cs(circuit, path),
    ):
        for name in ("sk", "p.zkey", "square.quat"):
            with pytest.raises(quatrain.InputError, match="--force"):
                write(name)
    for path, verifying_key in (("c.r1cs", None), ("new", "new")):
        with pytest.raises(quatrain.UsageError, match="twice"):
            quatrain.setup("c.r1cs", path, verifying_key=verifying_key, force=True)
    with pytest.raises(quatrain.UsageError, match="twice"):
        quatrain.preprocess(quatrain.ProvingKey("p.zkey"), "p.zkey", 1 << 20, force=True)
    assert contents() == before
    quatrain.setup(circuit, "p.zkey", verifying_key="vk.json", force=True)
    assert (
        quatrain.ProvingKey("p.zkey").verifying_key.to_bytes()
        == Path("vk.json").read_bytes()
        != before[Path("vk.json")]
    )


def test_every_path_of_every_command_is_known_as_read_or_written():
    for each in commands.commands.values():
        paths = [option for option in each.params if isinstance(option.type, click.Path)]
        assert all(option.type in (PATH, OUTPUT) for option in paths)
        assert all(option.type is OUTPUT for option in paths if {"-o", "--stats"} & {*option.opts})
