"""The commands that need no peer."""

import json
import os
import pty
import signal
import stat
from pathlib import Path

import pytest
import quatrain
from quatrain.cli import commands

INPUTS = ("--input", "alice.json", "--input", "b.json")
OUTPUTS = {"total": 49, "above": True}
ENDLESS = (
    "fn main(a: u32 from all) -> u32 to all { let mut x: u32 = a; for i in 0..1 << 39 { x = wrap(u32, x * x + i); } x }"
)


def test_a_new_project_runs_and_passes_its_tests(command, monkeypatch):
    assert command("new", "demo").status == 0
    assert "not empty" in command("new", "demo").err
    monkeypatch.chdir("demo")
    assert command("run", "main.quat", "--input", "alice.json", "--input", "bob.json").json == {"found": True, "day": 4}
    tested = command("test")
    assert tested.json["passed"] == 2
    assert "(interp, yao)" in tested.err


def test_check_gives_the_same_errors_as_text_and_as_json(command):
    Path("bad.quat").write_text("fn f(x: int) -> u8 {\n    x + 1\n}\nfn main(a: u8 from all) -> u8 to all { f(a) }\n")
    text, as_json = command("check", "bad.quat"), command("check", "bad.quat", "--json")
    assert (text.status, text.out, as_json.status, as_json.err) == (1, "", 1, "")
    (error,) = json.loads(as_json.out)["diagnostics"]
    place = [error[key] for key in ("severity", "file", "line", "column", "end_line", "end_column")]
    assert place == ["error", "bad.quat", 2, 5, 2, 10]
    assert [(call["function"], call["line"]) for call in error["calls"]] == [("f", 4)]
    for words in (error["code"], error["message"], "bad.quat:2:5", "^^^^^", "called at bad.quat:4", "help:"):
        assert words in text.err
    assert command("check", "p.quat", "--json").json == {"diagnostics": []}


def test_only_so_many_diagnostics_are_shown(command):
    Path("bad.quat").write_text("const A = 0x;\n" * 10)
    shown = command("check", "bad.quat", "--limit", "diagnostics=3").err
    assert shown.count("error[") == 3
    assert "--limit diagnostics=" in shown


@pytest.mark.parametrize(
    ("source", "line"),
    [
        ("party a,\nb,\nc;\nfn main(x: u8 from a) {}", 3),
        ("party a;\nfn main(x: u8 from a,\ny: [(u8, field); 2] from a) {}", 3),
        ("party a;\nfn main(x: u8 from a) -> bool to a {\nlet y = field(x) * field(x);\ny == 4 }", 3),
    ],
)
def test_a_back_end_refuses_at_the_line(command, source, line):
    Path("f.quat").write_text(source)
    assert command("check", "f.quat").status == 0
    refusal = command("check", "f.quat", "--backend", "bfv", "--json")
    first = next(each for each in json.loads(refusal.out)["diagnostics"] if each["severity"] == "error")
    assert (refusal.status, first["code"], first["line"]) == (1, "E0901", line)
    assert f"f.quat:{line}" in command("cost", "f.quat", "--json").json["bfv"]["refused"]


def test_a_template_can_be_run(command):
    assert command("check", "p.quat", "--template", "--as", "bob").json == {"b": 0, "most": 0}
    template = command("check", "p.quat", "--template", "-D", "N=3").out
    assert command("run", "p.quat", "-D", "N=3", "--input", "-", stdin=template).json == {"total": 0, "above": False}


def test_set_wins_over_a_file(command):
    assert command("run", "p.quat", *INPUTS, "--set", "b=40").json == {"total": 82, "above": False}


def test_a_file_is_relative_to_its_json(command):
    Path("data").mkdir()
    Path("data/a.csv").write_text("30,12\n")
    Path("data/in.json").write_text('{"a": {"file": "a.csv"}, "b": 7, "most": 100}')
    assert command("run", "p.quat", "--input", "data/in.json").json == OUTPUTS


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (("run", "p.quat", "--input", "alice.json"), 1, "missing input: `b: u8`"),
        (("run", "p.quat", *INPUTS, "--input", "bob.json"), 1, "`b` is given twice, in b.json and in bob.json"),
        (("run", "p.quat", *INPUTS, "--set", "mots=7777"), 1, "did you mean `most`?"),
        (("run", "p.quat", *INPUTS, "--set", "a=[1, 7777]"), 1, "`a[1]`: the value is outside `u8`"),
        (("run", "p.quat", *INPUTS, "--set", "b=7777x"), 1, "not valid JSON"),
        (("run", "p.quat", *INPUTS, "--set", "a=7777.csv"), 1, "a file is `NAME=@FILE`"),
        (("run", "p.quat", *INPUTS, "--set", "7777"), 2, "NAME=VALUE"),
        (("run", "p.quat", *INPUTS, "--set", "most=1"), 3, "p.quat:5"),
        (("run", "p.quat", "--input", "none.json"), 1, "cannot read none.json"),
        (("run", "p.quat", "--input", "."), 1, "cannot read ."),
        (("run", "p.quat", "--input", "-", "--batch", "-"), 2, "only once"),
        (("run", "none.quat"), 1, "cannot read none.quat"),
        (("run", "/dev/null"), 1, "it is a device"),
        (("run", "alice.json"), 1, "cannot load alice.json"),
        (("run", "p.quat", "--backend", "spdz"), 2, "no back end `spdz`"),
        (("run", "p.quat", "--entry", "other"), 1, "no entry named `other`"),
        (("run", "p.quat", "-D", "M=1"), 1, "-D M"),
        (("run", "p.quat", "--limit", "size=1"), 2, "no limit named `size`"),
        (("run", "p.quat", "--limit", "source_bytes=10"), 1, "--limit source_bytes="),
        (("run", "p.quat", "--backend", "yao", "--limit", "gates=3"), 1, "--limit gates="),
        (("run",), 2, "Missing argument"),
        (("build", "p.quat"), 2, "--backend"),
        (("build", "p.quat", "--backend", "interp"), 2, "no `.qc`"),
        (("build", "p.quat", "--backend", "yao", "-o", "p.quat"), 2, "would replace a source"),
        (("build", "p.quat", "--backend", "yao", "-o", "no/p.qc"), 1, "cannot write no/p.qc"),
        (("build", "p.quat", "--backend", "yao", "-o", "/dev/full"), 4, "no space left"),
        (("explain", "E9999"), 1, "no diagnostic"),
    ],
    ids=lambda value: " ".join(value[-2:]) if isinstance(value, tuple) else "",
)
def test_refusals(command, arguments, status, words):
    outcome = command(*arguments)
    assert (outcome.status, outcome.out) == (status, "")
    assert words in outcome.err
    assert "7777" not in outcome.err


@pytest.mark.parametrize(
    ("last", "status", "words"),
    [('{"b": 3}', 0, ""), ('{"b": 300}', 1, "line 4"), ("{}", 1, "line 4: missing"), ('{"b": 99}', 3, "failed")],
)
def test_a_batch_ends_at_its_first_bad_line(command, last, status, words):
    lines = f'{{"b": 1}}\r\n\n{{"b": 2}}\n{last}\n{{"b": 4}}'
    outcome = command("run", "p.quat", "--backend", "yao", "--input", "alice.json", "--batch", "-", stdin=lines)
    assert [json.loads(line)["total"] for line in outcome.out.splitlines()] == [43, 44, 45, 46][: 2 if status else 4]
    assert outcome.status == status
    assert words in outcome.err


def test_stats_agree_with_cost(command):
    assert command("run", "p.quat", "--backend", "yao", *INPUTS, "--stats", "s.json").json == OUTPUTS
    stats = json.loads(Path("s.json").read_text())
    assert {"compile", "load", "setup", "offline", "online"} == set(stats["seconds"])
    assert (stats["device"], stats["peak_memory"] > 1 << 20) == ("cpu", True)
    assert sum(stats["bytes"].values()) == command("cost", "p.quat", "--json").json["yao"]["bytes"]


def test_cost_by_line_adds_up(command):
    counts = command("cost", "p.quat", "--backend", "yao", "--json", "--by-line").json["yao"]
    assert sum(line["and_gates"] for line in counts["lines"]) == counts["and_gates"]
    table = command("cost", "p.quat", "--by-line").out
    assert f"{counts['and_gates']} AND gates" in table
    assert "let total = sum(a) + b;" in table


def test_a_built_program_stands_alone(command):
    assert command("build", "p.quat", "--backend", "yao", "-D", "N=2").status == 0
    from_source = [
        command(name, "p.quat", "--backend", "yao", "-D", "N=2", "--json").json for name in ("cost", "explain")
    ]
    Path("p.quat").unlink()
    assert [command(name, "p.qc", "--json").json for name in ("cost", "explain")] == from_source
    assert command("run", "p.qc", *INPUTS).json == OUTPUTS
    assert command("run", "p.qc", "-D", "N=3").status == 2
    assert "built for `yao`" in command("run", "p.qc", "--backend", "plain").err
    Path("p.qc").write_bytes(Path("p.qc").read_bytes()[:-1])
    refusal = command("run", "p.qc", *INPUTS)
    assert (refusal.status, "cannot load p.qc" in refusal.err) == (1, True)


def test_builds_are_identical_across_processes_and_folders(spawn, project):
    Path("elsewhere").mkdir()
    builds = [
        spawn(
            "build",
            path,
            "--backend",
            "yao",
            "-o",
            project / f"{seed}.qc",
            cwd=folder,
            env=os.environ | {"PYTHONHASHSEED": seed},
        )
        for seed, folder, path in (("1", ".", "p.quat"), ("2", "elsewhere", project / "p.quat"))
    ]
    assert [build.wait(120) for build in builds] == [0, 0]
    assert Path("1.qc").read_bytes() == Path("2.qc").read_bytes()


def test_emit(command):
    assert "quat.check" in command("build", "p.quat", "--backend", "yao", "--emit", "mlir").out
    assert command("build", "p.quat", "--backend", "yao", "--emit", "lowered-mlir", "-O0", "-o", "p.mlir").out == ""
    assert "boolean." in Path("p.mlir").read_text()


def test_explain(command):
    text = command("explain", "p.quat", "--backend", "yao", "-D", "N=5").out
    for words in ("alice gives a: [u8; 5]", "alice learns above: bool\n", "-D N=5", "whether a run failed", "120 bits"):
        assert words in text
    assert "one process sees every input" in command("explain", "p.quat").out
    assert command("explain", "e0005").out.startswith("# E0005")


def test_failing_tests(command):
    tests = """
test "passes" { assert main([1, 2], 3, 9).0 == 6; }
test "fails as it should" fails { main([1, 2], 3, 5); }
test "[bold]wrong[/bold]" { assert main([100, 200], 21, 999).0 == 123; }
test "does not fail" fails { main([1, 2], 3, 9); }
"""
    Path("p.quat").write_text(Path("p.quat").read_text() + tests)
    outcome = command("test", "--backend", "all")
    summary = json.loads(outcome.out)
    assert (outcome.status, summary["passed"], summary["failed"]) == (3, 2, 2)
    for words in ("(interp, plain, yao", "[bold]wrong[/bold]", "321", "123", "E0911"):
        assert words in outcome.err


def test_a_back_end_that_disagrees_fails_the_test(command, monkeypatch):
    Path("p.quat").write_text(Path("p.quat").read_text() + 'test "t" { main([1, 2], 3, 9); }')
    monkeypatch.setattr(quatrain.LocalRun, "run", lambda *_: OUTPUTS)
    outcome = command("test", "p.quat", "--backend", "plain")
    assert outcome.status == 3
    assert '"total": 6' in outcome.err
    assert '"total": 49' in outcome.err


def test_all_skips_a_back_end_that_a_name_would_insist_on(command):
    Path("p.quat").write_text('fn main(a: field from all) -> field to all { a }\ntest "t" { assert main(1) == 1; }')
    ran = command("test", "--backend", "all").err
    assert "(interp, plain, yao" in ran
    assert "bfv" not in ran
    assert command("test", "--backend", "bfv").status == 1


def test_settings_come_from_above_and_yield_to_options(command):
    Path("quatrain.toml").write_text('backend = "yao"\n[defines]\nN = 4\nOTHER = 1\n')
    Path("inner").mkdir()
    Path("p.quat").rename("inner/p.quat")
    outcome = command("explain", "inner/p.quat", "--json")
    assert (outcome.json["backend"], outcome.json["defines"]) == ("yao", {"N": "4"})
    assert "`OTHER`" in outcome.err
    chosen = command("explain", "inner/p.quat", "--json", "--backend", "plain", "-D", "N=1").json
    assert (chosen["backend"], chosen["defines"]) == ("plain", {"N": "1"})


@pytest.mark.parametrize("text", ["backend = ", 'bakend = "yao"', "backend = 1", 'backend = "x"', "[limits]\nbits = 0"])
def test_bad_settings_are_refused_by_name(command, text):
    Path("quatrain.toml").write_text(text)
    outcome = command("check", "p.quat")
    assert (outcome.status, "quatrain.toml" in outcome.err) == (1, True)


def test_a_key_is_private_and_not_overwritten(command):
    assert command("psk", "-o", "pair.key").status == 0
    first = Path("pair.key").read_bytes()
    assert "--force" in command("psk", "-o", "pair.key").err
    assert Path("pair.key").read_bytes() == first
    Path("pair.key").chmod(0o644)
    assert command("psk", "-o", "pair.key", "--force").status == 0
    assert Path("pair.key").read_bytes() != first
    assert stat.S_IMODE(Path("pair.key").stat().st_mode) == 0o600
    assert not list(Path().glob(".*"))


def test_doctor(command):
    report = command("doctor").json
    assert {"quatrain", "llvm", "openssl", "z3-solver"} <= set(report["versions"])
    assert report["problems"] == []


@pytest.mark.parametrize("name", commands.commands)
def test_every_command_takes_the_global_options(command, name):
    assert command(name, "--quiet", "--verbose", "--threads", "1", "--device", "cpu", "--version").out.startswith(
        "quatrain "
    )


def test_quiet_and_verbose_stand_before_or_after_the_command(command):
    assert command("--quiet", "new", "a").err == command("new", "b", "-q").err == ""
    assert "online: " in command("--verbose", "run", "p.quat", *INPUTS).err


def test_a_fault_of_ours_shows_no_traceback_and_no_value(command, monkeypatch):
    monkeypatch.setattr(quatrain.LocalRun, "run_batch", lambda *_: {}["secret"])
    monkeypatch.delenv("QUATRAIN_TRACEBACK", raising=False)
    outcome = command("run", "p.quat", *INPUTS)
    assert (outcome.status, "KeyError" in outcome.err, "'secret'" in outcome.err) == (4, True, False)


def test_shell_completion(spawn):
    words = {"_QUATRAIN_COMPLETE": "bash_complete", "COMP_WORDS": "quatrain run p.quat --backend y", "COMP_CWORD": "4"}
    assert spawn(env=os.environ | words).communicate(timeout=120)[0] == "plain,yao\n"


def test_a_closed_pipe_ends_it_quietly(spawn):
    process = spawn("run", "p.quat", "--backend", "interp", "--input", "alice.json", "--input", "-")
    process.stdout.close()
    process.stdin.write('{"b": 1}')
    process.stdin.close()
    assert (process.stderr.read(), process.wait(120)) == ("", 4)


@pytest.mark.parametrize(
    ("backend", "sent"), [("interp", signal.SIGINT), ("plain", signal.SIGINT), ("yao", signal.SIGTERM)]
)
def test_long_work_shows_a_bar_and_can_be_interrupted(spawn, backend, sent):
    Path("long.quat").write_text(ENDLESS)
    screen, terminal = pty.openpty()
    process = spawn(
        "run", "long.quat", "--backend", backend, "--set", "a=3", stderr=terminal, env=os.environ | {"TERM": "xterm"}
    )
    os.close(terminal)
    with open(screen, "rb", buffering=0) as reader:
        shown = b""
        while b"running on" not in shown:
            shown += reader.read(4096)
        process.send_signal(sent)
        while b"interrupted" not in shown:
            shown += reader.read(4096)
        assert (process.wait(120), process.stdout.read()) == (130, "")
    assert b"Traceback" not in shown


@pytest.mark.parametrize("backend", ["interp", "yao"])
def test_a_type_nested_to_the_limit_passes_through(command, backend):
    depth = 250
    structs = "".join(f"struct S{level + 1} {{ x: S{level} }}\n" for level in range(depth))
    Path("deep.quat").write_text(
        f"type S0 = u8;\n{structs}fn main(result: S{depth} from all) -> S{depth} to all {{ result }}"
    )
    value = command("check", "deep.quat", "--template").out
    assert command("run", "deep.quat", "--backend", backend, "--input", "-", stdin=value).json == json.loads(value)
