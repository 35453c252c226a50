"""The limits, and programs that are large but within them. Each would take hours if it were handled naively."""

import difflib

import pytest
from quatrain.emit import emit
from quatrain.interpret.runs import run_entry


def doubling(first, line, count):
    return "\n".join([first, *(line.format(k=k, previous=k - 1) for k in range(1, count + 1))])


OVER_LIMITS = {
    "bits in a constant": ("bits", "const A = 2 ** 2 ** 100;"),
    "bits in a power": ("bits", "fn main(a: u8 from all) -> int to all { a ** (1 << 60) }"),
    "bits in a loop": ("bits", "fn main(a: u8 from all) { let mut x = a; for _ in 0..100000 { x *= x; } }"),
    "bits in a long loop": ("bits", "fn main(a: u8 from all) { let mut x = a; for _ in 0..1 << 39 { x *= 3; } }"),
    "fraction bits in a loop": ("bits", "fn main() { let mut x = 1; for _ in 0..1 << 39 { x *= 0.5; } }"),
    "fraction bits": ("bits", "fn main(a: u8 from all) { floor(a, 1 << 20); }"),
    "scalars": ("scalars", "fn main() { [[0; 1 << 20]; 1 << 20]; }"),
    "scalars in a type": ("scalars", doubling("type T0 = u8;", "type T{k} = (T{previous}, T{previous});", 60)),
    "scalars in a tuple": (
        "scalars",
        doubling("fn main() { let t0 = 0;", "let t{k} = (t{previous}, t{previous});", 60) + "}",
    ),
    "trips": ("trips", "fn main() { for _ in 0..=1 << 40 { } }"),
    "trips of a while": ("trips", "fn main(c: bool from all) { while c limit 1 << 50 { } }"),
    "nested types": ("nesting", doubling("type T0 = u8;", "type T{k} = [T{previous}; 1];", 300)),
    "nested calls": ("nesting", doubling("fn f0() { }", "fn f{k}() {{ f{previous}(); }}", 300)),
    "steps in loops": ("steps", "const A = { let mut s = 0; for i in 0..99999 { for j in 0..99999 { s += j; } } s };"),
    "steps in calls": (
        "steps",
        doubling("const A = f60(); fn f0() -> int { 1 }", "fn f{k}() -> int {{ f{previous}() + f{previous}() }}", 60),
    ),
}


@pytest.mark.parametrize("case", OVER_LIMITS)
def test_a_limit_is_named(checked, case):
    limit, text = OVER_LIMITS[case]
    (error,) = checked(text).diagnostics
    assert f"--limit {limit}=" in error.fix.message


@pytest.mark.parametrize("parameter", ["x: int", "const x"])
def test_the_limit_on_specialisations(checked, parameter):
    line = f"fn f{{k}}({parameter}) {{{{ f{{previous}}(2 * x); f{{previous}}(2 * x + 1); }}}}"
    program = checked(doubling(f"fn main() {{ f40(1); }} fn f0({parameter}) {{ }}", line, 40), specialisations=500)
    assert {each.fix.message.split()[2] for each in program.diagnostics} == {"`specialisations`"}


HALVES = "fn f{k}(x: int) {{ f{previous}(2 * x); f{previous}(2 * x + 1); }}"
SLOWLY = "fn main(a: u8 from all) {{ let mut x = a; let mut k = 0; for i in 0..20_000 {{ k += 1; {} }} }}"
# Each starts like a program that passes its limit.
WITHIN_LIMITS = {
    "growth that stops": SLOWLY.format("if i % 10 == 0 && i < 9000 { x *= 2; }"),
    "growth that a variable stops": SLOWLY.format("if i % 10 == 0 && k < 9000 { x *= 2; }"),
    "growth that starts again": SLOWLY.format("if i % 10 == 0 { x *= 2; } if i == 9000 || i == 17_000 { x = a; }"),
    "calls that fan out": doubling("fn main() { f11(1); } fn f0(x: int) { }", HALVES, 11),
    "calls that thin out": doubling(
        "fn main() { f40(1); } fn f0(x: int) { }", HALVES.replace("{{", "{{ if x < 1024 {{") + "}}", 40
    ),
    "a while that ends": "const A = { let mut s = 0; while s * s < 1 << 30 limit 1 << 39 { s += 1; } s };",
    "a loop that ends": "const A = { let mut s = 0; for i in 0..1 << 39 { s += i; if s > 9000 { break; } } s };",
}


@pytest.mark.parametrize("case", WITHIN_LIMITS)
def test_foresight_refuses_nothing_that_stays_within_its_limit(checked, case):
    assert checked(WITHIN_LIMITS[case], bits=1024, specialisations=5000).diagnostics == []


def test_suggestions_have_a_budget_for_the_whole_program(checked, monkeypatch):
    pairs = []
    monkeypatch.setattr(difflib, "get_close_matches", lambda _, known, n: pairs.append(len(known)))
    names = range(2000)
    lines = [*(f"let _name{k} = 1;" for k in names), *(f"_nmae{k};" for k in names)]
    assert len(checked(f"fn main() {{ {' '.join(lines)} }}").diagnostics) == len(names)
    assert len(names) <= sum(pairs) <= 20_000


def test_the_limit_on_modules(checked):
    program = checked("use m0;", {f"m{k}.quat": f"use m{k + 1};" for k in range(9)}, modules=4)
    assert ["--limit modules=" in each.fix.message for each in program.diagnostics] == [True]


def test_a_raised_limit_lets_a_program_through(checked):
    assert checked("const A = 2 ** 20000;", bits=30000).diagnostics == []


COUNT = 2000
NEST = 24
LARGE = {
    "operators": (" + ".join(["a"] * COUNT), 7 * COUNT),
    "logic": (f"int({' && '.join(f'a != {k + 8}' for k in range(COUNT))})", 1),
    "else if": (" else ".join(f"if a == {k} {{ {k * k} }}" for k in range(COUNT)) + " else { -1 }", 49),
    "returns": (" ".join(f"if a == {COUNT - k} {{ return {k}; }}" for k in range(COUNT)) + " 0", COUNT - 7),
    "statements": ("let mut x = a; " + "if x > 9 { x -= 1; } " * COUNT + "x", 7),
    "nested loops": ("let mut s = 0; " + "for i in 0..2 { if i == 1 { " * NEST + "s += a;" + " } }" * NEST + " s", 7),
}


@pytest.mark.parametrize("case", LARGE)
def test_a_long_chain_is_not_nesting(checked, case):
    body, result = LARGE[case]
    program = checked(f"fn main(a: u16 from all) -> int to all {{ {body} }}")
    assert program.diagnostics == []
    assert run_entry(program, "main", {"a": 7}) == {"result": result}
    depth = deepest = 0
    for line in emit(program, "main").mlir.splitlines():
        depth += line.count("{") - line.count("}")
        deepest = max(deepest, depth)
    assert deepest < 3 * NEST


def test_calls_are_memoised(checked):
    line = "fn f{k}(x: u8) -> u8 {{ f{previous}(x) ^ f{previous}(255 - x) }}"
    text = doubling("fn main(a: u8 from all) -> u8 to all { f60(a) } fn f0(x: u8) -> u8 { x }", line, 60)
    assert emit(checked(text), "main").mlir.count("func.func") == 62


def test_the_text_does_not_grow_with_lengths_and_trips(checked):
    text = """
        const N = 4;
        fn main(a: [u8; N] from all, i: u2 from all) -> int to all {
            let mut b = reverse(concat(a[1..N], [3]));
            b[i] = 7;
            let mut total = 0;
            for _ in 0..N * 4096 { total += b[i] + sum([x * x for x in b]); }
            total + int(a == b)
        }"""
    small, large = [emit(checked(text, defines={"N": n}), "main").mlir.count("\n") for n in (1000, 1 << 28)]
    assert large == small


BUTTERFLIES = """
    for block in 0..256 / half {
        for j in 0..half {
            let i = 2 * block * half + j;
            (v[i], v[i + half]) = (v[i] + v[i + half], v[i] - v[i + half]);
        }
    }"""
STAGES = {
    "for": f"for stage in 0..9 {{ let half = 1 << stage; {BUTTERFLIES} }}",
    "while": f"let mut half = 1; while half < 512 limit 32 {{ {BUTTERFLIES} half *= 2; }}",
    "calls": "for stage in 0..9 { v = butterflies(v, 1 << stage); }",
}


@pytest.mark.parametrize("case", STAGES)
def test_trips_that_trade_off_are_not_multiplied(checked, case):
    program = checked(f"""
        fn butterflies(mut v: [int; 512], half: int) -> [int; 512] {{ {BUTTERFLIES} v }}
        fn main(a: [u8; 512] from all) -> [i18; 512] to all {{ let mut v = a; {STAGES[case]} v }}""")
    assert program.diagnostics == []
    assert emit(program, "main").result_ranges == ((-255 * 256, 255 * 512),)
