"""Generic entries, whose lengths come from the inputs, from `-D` or from the peer."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
import quatrain

SOURCE = """party alice, bob;
fn main<N, M>(a: [u8; N] from alice, b: [u8; M] from bob) -> int<-9999..9999> to all { sum(a) * M - sum(b) * N }
"""
A, B, RESULT = "a=[1, 2, 3]", "b=[200]", {"result": -594}


@pytest.fixture(autouse=True)
def source(folder):
    Path("p.quat").write_text(SOURCE)


def test_run_takes_them_from_the_inputs_and_build_from_defines(command):
    Path("a.csv").write_text("amount\n1\n2\n3\n")
    assert command("run", "p.quat", "--set", "a=@a.csv", "-i", "-", stdin='{"b": [200]}').json == RESULT
    assert "expected 4 elements" in command("run", "p.quat", "-D", "N=4", "--set", A, "--set", B).err
    assert "the length `M` is not known" in command("run", "p.quat", "--set", A).err
    assert "no parameter `c`" in command("run", "p.quat", "--set", "c=[]").err
    assert "give `-D N=…`" in command("build", "p.quat", "-b", "yao").err
    assert command("build", "p.quat", "-b", "yao", "-D", "M=1", "-D", "N=3").status == 0
    checked = quatrain.check_file("p.quat")
    inferred = checked.with_lengths(checked.lengths({"a": b"abc", "b": np.zeros((1, 1))})).compile("yao")
    assert inferred.to_bytes() == Path("p.qc").read_bytes()


def test_the_first_line_of_a_batch_sets_them(command):
    outcome = command("run", "p.quat", "--set", A, "--batch", "-", stdin='{"b": [200]}\n{"b": [1]}\n{"b": []}\n')
    assert [json.loads(line)["result"] for line in outcome.out.splitlines()] == [-594, 3]
    assert "line 3: `b`: expected 1 element" in outcome.err


def test_check_without_them_checks_names_and_shapes(command):
    assert command("check", "p.quat", "--backend", "yao", "--entry", "main").status == 0
    assert command("check", "p.quat", "--template").json == {"a": [0], "b": [0]}
    assert "E0401" in command("check", "p.quat", "-D", "N=99", "-D", "M=99").err
    Path("p.quat").write_text(SOURCE.replace("sum(b)", "sum(c)"))
    assert "E0101" in command("check", "p.quat").err


def test_lengths_inside_an_input():
    checked = quatrain.check_source(
        "fn main<R, C, K>(m: [[u8; C]; R] from all, v: (u8, [u8; C]?) from all, l: [u8; ..=K] from all) {}"
    )
    Path("m.csv").write_text("A title\n\nx,y,z\n1,2,3\n4,5,6\n")
    table = pa.table({name: [1, 2] for name in "xyz"})
    for matrix in ([[1, 2, 3], [4, 5, 6]], np.ones((2, 3)), {"file": "m.csv"}, table):
        assert checked.lengths({"m": matrix, "v": [1, None], "l": [1]}) == {"R": 2, "C": 3}
    with pytest.raises(quatrain.InputError, match=r"`m\[0\]` makes the length `C` 3, and `v.1` makes it 1"):
        checked.lengths({"m": table, "v": [1, [1]]})
    with pytest.raises(quatrain.CompileError, match="the size `K` is not known"):
        checked.with_lengths({"R": 1, "C": 1}).compile()


@pytest.mark.parametrize("header", ["<T>(a: T from all)", "(const N, a: u8 from all)"])
def test_only_lengths_are_generic(errors, header):
    assert errors(f"fn main{header} {{}}") == [("E0602", "an entry can be generic only in lengths")]


def test_a_test_s_calls_are_repeated_on_a_back_end():
    checked = quatrain.check_source(SOURCE + 'test "t" { assert main([1], [2, 3]) == -3; assert main([], [1]) == 0; }')
    (result,) = quatrain.TestRun(checked, ["yao"])
    assert (result.failure, result.backends) == (None, ("interp", "yao"))


@pytest.mark.parametrize("known", [(), ("-D", "N=3")], ids=["both ask", "one asks"])
def test_parties_tell_each_other(pair, known):
    for ending in pair(SOURCE, ["alice", "--set", A], ["bob", "--set", B, *known]):
        assert json.loads(ending.require(0).out) == RESULT


def test_a_prover_with_no_inputs_learns_them(pair):
    source = "fn main<N>(a: [u8; N] from all) -> int to all { sum(a) }"
    prover, verifier = pair(source, ["prover"], ["verifier", "--set", A], "ginger")
    prover.require(0)
    assert json.loads(verifier.require(0).out) == {"result": "6"}


def test_a_disagreement_is_refused_on_both_sides(pair):
    for ending in pair(SOURCE, ["alice", "--set", A], ["bob", "--set", B, "-D", "N=4"]):
        ending.require(1, "the peer disagrees: `N` is")


def test_by_a_roster_and_of_a_server():
    checked, b = quatrain.check_source(SOURCE), {"b": [200]}
    program = checked.with_lengths({"N": 3, "M": 1}).compile("yao")
    roster, failures = quatrain.roster(program, "local"), []

    def bob(meet):
        lengths = checked.lengths_from_peer("yao", "bob", checked.lengths(b, party="bob"), meet)
        with meet(checked.with_lengths(lengths).compile("yao")) as link:
            return link.run(b)

    def alice(link):
        with link:
            return link.run({"a": [1, 2, 3]})

    with ThreadPoolExecutor() as pool:
        peer = pool.submit(lambda: alice(program.join("alice", roster, "local/alice.key", timeout=20)))
        assert bob(lambda offer: offer.join("bob", roster, "local/bob.key", timeout=20)) == peer.result() == RESULT
        with program.listen("alice", "127.0.0.1:0") as server:
            pool.submit(server.serve, alice, lambda *failure: failures.append(failure))
            assert bob(lambda offer: offer.connect("bob", connect=server.address)) == RESULT
    assert failures == []
