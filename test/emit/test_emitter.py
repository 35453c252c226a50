import itertools
import re

import pytest
import quatrain
from quatrain.check import check
from quatrain.emit import emit
from quatrain.interpret.runs import run_entry
from quatrain.syntax.source import Source


def emitted(text, name="main.quat"):
    program = check(Source(name, text))
    assert program.valid, list(map(str, program.diagnostics))
    return emit(program, "main")


def test_ports_are_the_leaves_in_order():
    result = emitted("""
        party alice, bob;
        struct Item { price: fixed<8, 2>, tags: [bool; 3] }
        fn main(items: [Item; 2] from bob, none: [u8; 0] from all)
            -> (a: (fixed, fixed<16, 5>) to alice, b: u8 to all) {
            ((items[0].price * 0.5, items[1].price), 3)
        }""")
    assert re.findall(r"quat.input (.*) loc", result.mlir) == [
        "0 from 1 in [-128, 127] : memref<2x!quat.int>",
        "1 from 1 in [0, 1] : memref<2x3x!quat.int>",
        "2 from -1 in [0, 255] : memref<0x!quat.int>",
    ]
    assert re.findall(r"quat.output (\d to -?\d)", result.mlir) == ["0 to 0", "1 to 0", "2 to -1"]
    assert result.result_fraction_bits == (3, 5, 0)


def test_only_a_check_that_is_not_proved_is_left():
    assert not emitted("fn main(a: u8 from all) { assert a < 256; checked(u9, a + a); }").can_fail
    assert emitted("fn main(a: u8 from all) { assert a < 255; }").can_fail


def test_unreachable_code_and_folded_field_constants_leave_nothing():
    text = """
        fn cube(x: field) -> field { x ** 3 }
        fn main(a: u8 from all) -> int to all { if a > 255 { int(field(a)) } else { a + int(cube(2) / 4) } }"""
    assert not re.search(r"field|scf\.if|func\.call", emitted(text).mlir)


def test_an_unchanged_array_is_not_copied():
    text = """
        fn first(row: [u8; 50]) -> u8 { row[0] }
        fn main(grid: [[u8; 100]; 100] from all) -> int to all { let row = grid[3]; first(row[7..57]) }"""
    assert "scf.for" not in emitted(text).mlir


def test_locations_do_not_depend_on_the_folder():
    text = "use std::math; fn main(a: u8 from all) -> int to all { math::isqrt(8, a) }"
    mlir = emitted(text, "some/where/main.quat").mlir
    assert mlir == emitted(text).mlir
    assert set(re.findall(r'loc\("(.*?)"', mlir)) == {"main.quat", "std/math.quat"}


def test_calls_that_differ_in_secrecy_share_no_function():
    text = """
        party alice, bob;
        fn twice(x: int) -> int { 2 * x }
        fn main(a: u8 from alice, b: u8 from alice, c: u8 from bob) -> int to all { twice(a) + twice(b) + twice(c) }"""
    assert emitted(text).mlir.count("func.func private") == 2


CHAIN = " else ".join(
    f"if a * 4 + b == {k} {{ {f'return {k};' if k % 5 == 0 else f'n = {k * k};'} }}" for k in range(24)
)
BODIES = {
    "a long chain with exits": f"let mut n = 0; {CHAIN} n + 1000",
    "many exits": " ".join(f"if a * 4 + b == {k} {{ return {k * k}; }}" for k in range(24)) + " -1",
    "an exit inside an expression": "let x = checked(u2, if a == 3 { return 9; } else { a + 1 }) + checked(u1, b); x",
    "an exit from a comprehension": (
        "let mut n = 0; for i in 0..4 { n += sum([if a == i + j { break; } else { b } for j in 0..2]); } n"
    ),
    "an exit from a condition": "let mut n = 0; while ({ if n == a { return 50; } n < b }) limit 2 { n += 1; } n",
    "growing fraction bits": (
        "let mut x = [a, b]; for _ in 0..5 { x = [(x[0] + x[1]) * 0.5, x[0]]; } floor(x[0] * 64, 0)"
    ),
    "an operand assigned later": "let mut v = [a, b]; let p = (v, { v[0] = 7; v }); p.0[0] + 10 * p.1[0]",
    "a wide number's bits": (
        "from_bits(i100, reverse(to_bits(u100, a << 97 | b))) + from_bytes(u800, to_bytes(i800, a - b))"
    ),
    "a static variable under a secret condition": (
        "let mut s = 0; if a > b { let mut n = 1; n += 2; for i in 0..n { s += a; } } s"
    ),
    "a static variable past an exit": (
        "let mut s = 0; let mut n = 0; for i in 0..4 { n += i; for _ in 0..n { s += b; "
        "} if a == i { continue; } s += 1; } s"
    ),
    "a static while": (
        "let mut n = 1; let mut s = 0; for i in 0..3 { while n < 3 * i limit 9 { n *= 2; "
        "} for _ in 0..n { s += a; } } s"
    ),
    "a static element beside a secret one": (
        "let mut s = 0; for i in 0..3 { let v = [a, i]; for _ in 0..v[1] { s += v[0]; } } s"
    ),
    "a static array": (
        "let mut s = 0; let mut v = [0; 3]; for i in 0..3 { v[i] = i + 1; } for n in v { for _ in 0..n { s += a; } } s"
    ),
    "a static argument": "let mut s = 0; for i in 0..3 { s += times(i, a) + times(2, i); } s",
    "a static result beside a secret one": (
        "let mut s = 0; for i in 0..3 { let (n, x) = both(i, a); s += times(n, x); } s"
    ),
    "a static variable set on the way out": (
        "let mut s = 0; let mut n = 0; for i in 0..3 { n = i; if a == i { n = 9; break; "
        "} for _ in 0..n { s += b; } } s + n"
    ),
}
HELPERS = """party alice, bob;
fn times(n: int, x: int) -> int { let mut s = 0; for _ in 0..n { s += x; } s }
fn both(n: int, x: int) -> (int, int) { (n + 1, x) }"""


def outcome(run, inputs):
    try:
        return run(inputs)
    except quatrain.RunFailed:
        return "fails"


@pytest.mark.parametrize("backend", ["plain", "yao"])
@pytest.mark.parametrize("case", BODIES)
def test_the_emitted_code_means_what_the_source_does(case, backend):
    text = f"{HELPERS} fn main(a: u3 from alice, b: u2 from bob) -> int to all {{ {BODIES[case]} }}"
    program, rehearsal = check(Source("main.quat", text)), quatrain.compile(text, backend).rehearse()
    for a, b in itertools.product(range(8), range(4)):
        inputs = {"a": a, "b": b}
        assert outcome(rehearsal.run, inputs) == outcome(lambda given: run_entry(program, "main", given), inputs)


def test_ranges_found_one_iteration_at_a_time_survive_a_later_proof_by_z3():
    text = """fn main(a: u8 from all, b: u8 from all) -> (x: u8 to all, gap: u8 to all) {
        let mut x: u64 = 0;
        for _ in 0..8 { x = wrap(u64, 2 * x + a % 2); }
        (x, max(a, b) - min(a, b))
    }"""
    assert max(map(int, re.findall(r"quat.narrow .* in \[-?\d+, (\d+)\]", emitted(text).mlir))) == 255


@pytest.mark.parametrize("optimize", [True, False])
@pytest.mark.parametrize("backend", ["plain", "kss"])
def test_an_input_shares_a_function_with_an_array_that_it_feeds(backend, optimize):
    text = """party p, q;
    fn turned(v: [int; 2]) -> [int; 2] { [v[1], v[0]] }
    fn main(a: [u8; 2] from p) -> [int; 2] to all {
        let mut first = turned(a);
        let second = turned(first);
        first[0] += a[0];
        [first[0], second[0]]
    }"""
    assert quatrain.compile(text, backend, optimize=optimize).run({"a": [255, 1]}) == {"result": [256, 255]}
