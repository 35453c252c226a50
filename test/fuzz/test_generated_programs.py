import os
import random
import signal
from collections import Counter
from dataclasses import replace

import comparison
import isolation
import pytest
import quatrain
from audit import Mismatch, outputs_of
from comparison import compare
from shrinking import shrink
from spreading import spread
from trials import BACKENDS, trial_of

PROGRAMS = 30


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_back_end_agrees_with_the_interpreter(backend):
    done = Counter()
    for seed in range(PROGRAMS):
        trial = trial_of(seed, [backend])
        done.update(compare(replace(trial, is_real=seed < 3, is_probed=seed == 3, is_spread=seed % 5 == 4)))
    assert min(done["default"], done["-O0"]) >= 0.8 * PROGRAMS
    assert done["spread"] > 3
    assert done["real"] > 0 or backend == "plain"
    assert done["mixed"] > 3 or backend != "gazelle"


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_build_of_another_program_is_noticed(backend, monkeypatch):
    def source(relation):
        first, second = {"ginger": ("all", "all"), "groth16": ("alice", "all"), "ggh15": ("all", "bob")}.get(
            backend, ("alice", "bob")
        )
        return f"party alice, bob; fn main(a: u1 from {first}, b: u1 from {second}) -> bool to all {{ a {relation} b }}"

    trial = replace(trial_of(0, [backend]), text=source("=="), is_probed=False)
    assert "default" in compare(trial)
    other = comparison._checked(trial, source("!=")).compile(backend)
    monkeypatch.setattr(comparison, "_compiled", lambda *_: other)
    with pytest.raises(Mismatch, match=f"{backend} default disagrees"):
        compare(trial)


LAYERED = """const K = 5;
fn inner(x: int) -> int { x + K }
fn outer(x: int) -> int { inner(x) * K }
fn main(a: u3 from all) -> int to all { outer(a) - inner(a) }
"""


def test_a_program_is_spread_over_packages_of_both_kinds(tmp_path, monkeypatch):
    written = ""
    for seed in range(40):
        monkeypatch.setenv("XDG_CACHE_HOME", str(folder := tmp_path / str(seed)))
        main = spread(LAYERED, folder, random.Random(seed))
        assert main.read_text().count("fn ") == 1
        assert quatrain.compile_file(main, "interp").run({"a": 2}) == {"result": 28}
        written += main.read_text() + "".join(file.read_text() for file in folder.rglob("quatrain.toml"))
    for form in ("{ git = ", "{ path = ", "dependency1 = ", "::src::", "::lib as ", "::lib::m"):
        assert form in written


def test_a_package_that_means_something_else_is_noticed(monkeypatch):
    trial = replace(trial_of(0, ["plain"]), text=LAYERED, is_probed=False, is_spread=True)
    assert "spread" in compare(trial)
    monkeypatch.setattr(comparison, "spread", lambda text, *rest: spread(text.replace("5", "6"), *rest))
    with pytest.raises(Mismatch, match="in packages, disagrees"):
        compare(trial)


def test_a_range_that_is_too_narrow_is_noticed():
    def facts_of(type_):
        return comparison._checked(trial_of(0), f"fn main(a: {type_} from all) -> int to all {{ a + 1 }}").front_end

    assert outputs_of(facts_of("u3"), [{"a": 7}], audited=1) == [{"result": 8}]
    with pytest.raises(Mismatch, match="`a` is 7 / 1, outside"):
        outputs_of(facts_of("u2"), [{"a": 7}], audited=1)


def test_a_crash_is_one_fault_and_the_rest_go_on(monkeypatch):
    monkeypatch.setattr(isolation, "compare", lambda trial: os.kill(os.getpid(), 9) if trial.seed == 1 else [])
    faults = [outcome.fault for outcome in isolation.outcomes(range(3), trial_of)]
    assert faults == [None, f"ends the process with status {-signal.SIGKILL}", None]


def test_shrinking_keeps_only_what_shows_the_fault():
    text = "let a = 1;\nif a > 0 {\nlet b = max((a + 2), [(a * 7), 3][0]);\n}\nlet c = 2;\n"
    assert shrink(text, lambda each: "a * 7" in each) == "let b = (a * 7);\n"
