"""A sort goes where nothing observes its order, and only there."""

import itertools
import random

import pytest
import quatrain
from quatrain.emit import primitives

HEAD = """use std::sort; use std::table; party alice, bob;
fn weigh(row: (i4, text<2>)) -> int { row.0 * len(row.1) }
fn total<N>(a: [int; N]) -> int { sum(a) }
fn ordered(a: [int; 5]) -> [int; 5] { sort::ascending(a) }
fn main(x: [i4; 5] from alice, y: [u2; 5] from bob, t: [text<2>; 5] from bob) -> (int, [(int, int); ..=5]) to all {
    let a = [x[i] + y[i] for i in 0..5];
    let rows = [(wrap(i4, a[i]), t[i]) for i in 0..5];
    let pairs = table::latest(rows, [(t[i], x[i], y[i]) for i in 0..5], |l| l.1, |r| r.0, |l| l.0, |r| r.1);
"""
UNOBSERVED = [
    "sum(sort::ascending(a))",
    "sum(sort::by_key(y, a))",
    "min(sort::ascending(a)) + 99 * max(sort::by(a, |v| -v))",
    "int(any([v > 3 for v in sort::ascending(a)])) + 2 * int(all([v > -5 for v in sort::ascending(a)]))",
    "total([weigh(row) for row in sort::by(rows, |row| row.1)])",
    "len([v for v in sort::by(a, |v| v * v) if v > 0])",
    "{ let mut s = 0; for v in sort::ascending(a) { if v > 0 { s += v; } else { s -= 2 * v; } } s }",
    "{ let mut s: u4 = 0; for row in sort::by(rows, |row| row.1) { s ^= row.0 & 15; } s }",
    # In sorted order no partial sum is positive.
    "{ let mut s = 0; for v in sort::ascending([a[0] + 1000, a[1] - 2000]) { s += v; } let r: int<-1100..0> = s; r }",
    "sum([p.0.0 * p.1.2 for p in pairs])",
    "table::sum_by([p for p in pairs if p.1.1 != 2], |p| p.0.0, |p| p.1.2)",
    "table::max_by(sort::by(rows, |row| row.1), |row| len(row.1), |row| row.0)",
    "table::sum_by(sort::ascending([a[0] + 100, a[1], a[2] - 100]), |v| v, |v| v)",
]
OBSERVED = [
    "sort::ascending(a)[1]",
    "sum(sort::ascending(a)[0..4])",
    "{ let s = sort::ascending(a); sum([s[i] * i for i in 0..5]) }",
    "{ let s = sort::ascending(a); sum([s[i] * y[i] for i in 0..5]) }",
    "{ let (s, r) = (ordered(a), ordered([-v for v in a])); sum([s[i] * r[i] for i in 0..5]) }",
    "sum(ordered(a)) + ordered(reverse(a))[0]",
    "{ let mut s = 0; for v in sort::ascending(a) { s = 2 * s + v; } s }",
    "{ let mut s = 0; for v in sort::ascending(a) { s = max(s + v, 0); } s }",
    "{ let mut s = 0; for v in sort::ascending(a) { s = v - s; } s }",
    "{ let mut s = 0; for v in sort::ascending(a) { if v != 0 { s = v; } } s }",
    "{ let mut s = 0; for v in sort::ascending(a) { if v > 2 { break; } s += v; } s }",
    "{ let (mut s, mut r) = (0, 0); for v in sort::ascending(a) { s += v; r += s; } r }",
    "{ let mut last = [0; 4]; for v in sort::ascending(a) { last[v & 3] = v; } sum(last) }",
    "{ let mut s = sort::ascending(a); s[0] = 0; sum(s) }",
    "sum(take([v for v in sort::ascending(a) if v != 1], 2))",
    "sort::by(sort::ascending(a), |v| v & 1)[0]",
    "[(p.0.0, p.1.2) for p in pairs]",
    "table::distinct([(v & 1, v) for v in sort::ascending(a)], |row| row.0)",
]


def source_of(expression):
    return HEAD + (f"(0, {expression}) }}" if expression.startswith(("table", "[")) else f"({expression}, []) }}")


def is_dropped(source, monkeypatch):
    def code():
        return quatrain.check_source(source).emit("lowered-mlir", "plain")

    before = code()
    monkeypatch.setattr(primitives, "PRIMITIVES", {})
    return code() != before


@pytest.mark.parametrize("expression", UNOBSERVED + OBSERVED)
def test_results_stay_and_only_unobserved_sorts_go(expression, monkeypatch):
    source, dice = source_of(expression), random.Random(expression)
    if "pairs" not in expression:
        source = "\n".join(line for line in source.splitlines() if "let pairs" not in line)
    checked = quatrain.check_source(source)
    meaning, compiled = checked.compile("interp"), checked.compile("plain")
    for _ in range(40):
        inputs = {
            "x": [dice.randint(-8, 7) for _ in range(5)],
            "y": [dice.randrange(4) for _ in range(5)],
            "t": dice.choices(["", "a", "ab"], k=5),
        }
        assert compiled.run(inputs) == meaning.run(inputs)
    assert is_dropped(source, monkeypatch) == (expression in UNOBSERVED)


@pytest.mark.parametrize(("backend", "is_kept"), [("yao", False), ("kss", False), ("groth16", True), ("bfv", True)])
def test_the_back_ends_with_keys_keep_their_code(backend, is_kept, monkeypatch):
    source = """use std::sort; party alice, bob;
        fn main(x: [u1; 3] from alice, y: u1 from all) -> int to alice { sum(sort::ascending([v ^ y for v in x])) }"""
    program = quatrain.compile(source, backend)
    for *x, y in itertools.product((0, 1), repeat=4) if not is_kept else ():
        assert program.rehearse().run({"x": x, "y": y}) == {"result": sum(v ^ y for v in x)}
    before = quatrain.check_source(source).emit("lowered-mlir", backend)
    monkeypatch.setattr(primitives, "PRIMITIVES", {})
    assert (quatrain.check_source(source).emit("lowered-mlir", backend) == before) == is_kept
