from fractions import Fraction

import pytest
from quatrain import RunFailed
from quatrain.check import check
from quatrain.interpret.runs import run_entry, run_test
from quatrain.syntax.source import Source


def checked(text, **options):
    program = check(Source("main.quat", text), **options)
    assert program.valid, list(map(str, program.diagnostics))
    return program


TRUTHS = [
    "assert (-7 / 2, -7 % 2, 7 / -2, 7 % -2) == (-4, 1, -4, -1);",
    "assert (0 ** 0, (-1.5) ** 3, -5 >> 1, ~5) == (1, -3.375, -3, -6);",
    "assert (floor(-0.1, 3), round(-2.5, 0), round(2.5, 0), div(-1, 3, 2)) == (-0.125, -2, 3, -0.5);",
    "assert (wrap(fixed<4, 1>, 4.5), saturate(fixed<4, 1>, -9), wrap(int<1..=7>, 0)) == (-3.5, -4, 7);",
    "assert (rotl(u8, 0x81, -1), rotr(u3, 1, 10)) == (0xc0, 4);",
    "assert to_bytes(i16, -2) == [255, 254] && from_bits(i2, [false, true]) == -2;",
    "assert (sum([]), any([]), all([]), min([2, 0.5]), max(1, 2, -3)) == (0, false, true, 0.5, 2);",
    "let mut a = [[0; 2]; 2]; a[0][1] = 5; assert a == [[0, 5], [0, 0]];",
    "let mut a = [[1], [2]]; let b = a[0]; a[0][0] = 9; assert b == [1];",
    "let mut a = [1, 2]; let b = same(a); a[0] = 9; assert b == [1, 2];",
    "let mut a = [1, 2, 3]; let mut s = 0; for x in a { a[2] = 100; s += x; } assert s == 6;",
    "let mut a = [1, 2]; assert (a, { a[0] = 7; a }) == ([1, 2], [7, 2]);",
    "let mut a = [1, 2]; assert a[{ a[1] = 7; 1 }] == 2;",
    "let mut x = 1; x += { x = 10; 5 }; assert x == 15;",
    "let mut a = [0, 0]; let mut i = 0; a[i] = { i = 1; 5 }; assert a == [0, 5];",
    "let mut a = [0, 0]; let mut n = 0; a[{ n += 1; 1 }] += 4; assert (a, n) == ([0, 4], 1);",
    "let mut a = [0, 0]; let mut i = 0; (i, a[i], _) = (1, 5, true); assert a == [0, 5];",
    "let mut a = [0, 1, 2, 3, 4]; a[1..5][1..3][1] = 9; a[0..4][0..2] = [7, 8]; assert a == [7, 8, 2, 9, 4];",
    "let mut n = 0; for i in 0..3 { [if i == j { continue; } else { j } for j in 0..2]; n += 1; } assert n == 1;",
    "let mut n = 0; while { n += 1; n < 4 } limit 3 { } assert n == 4;",
    "let f = if false { field(1) } else { -1 }; assert f + 1 == 0 && f / 2 * 2 == f && int(f) > 0;",
]


@pytest.mark.parametrize("body", TRUTHS)
def test_meaning(body):
    program = checked(f'fn same<T>(x: T) -> T {{ x }} test "t" {{ {body} print("done"); }}')
    lines = []
    run_test(program, program.tests[0], show=lines.append)
    assert lines == ["done"]


def test_values_at_the_boundary():
    program = checked(
        """
        struct Item { price: fixed<8, 2>, on: bool }
        fn main(items: [Item; 1] from all) -> (item: Item to all, pair: (fixed, field) to all) {
            (items[0], (items[0].price * 4, -1))
        }""",
        prime=101,
    )
    item = {"price": Fraction(5, 4), "on": True}
    assert run_entry(program, "main", {"items": [item]}) == {"item": item, "pair": (5, 100)}


def test_a_failure_names_its_line_and_calls_but_no_input():
    program = checked("""
        fn require(x: int) {
            assert x == 7, "seven only";
        }
        fn main(a: u16 from all) { require(a); }""")
    with pytest.raises(RunFailed, match="seven only") as failure:
        run_entry(program, "main", {"a": 12345})
    diagnostic = failure.value.diagnostic
    assert (diagnostic.span.line, [call.span.line for call in diagnostic.calls]) == (3, [5])
    assert "12345" not in str(diagnostic.to_json())


def test_a_failed_comparison_in_a_test_gives_both_sides():
    program = checked('struct P { x: fixed } test "t" { assert [P(x: 1.5)] == [P(x: 2)]; }')
    with pytest.raises(RunFailed) as failure:
        run_test(program, program.tests[0])
    assert failure.value.diagnostic.notes == ("left: [P(x: 1.5)]", "right: [P(x: 2)]")


def test_the_hook_sees_each_outermost_call_of_an_entry():
    program = checked("""
        fn inner(a: u8 from all) -> int to all { assert a > 0; a + 1 }
        fn main(a: u8 from all) -> int to all { 2 * inner(a) }
        fn twice() -> int { main(1) + inner(2) }
        test "t" fails { twice(); main(0); }""")
    calls = []
    with pytest.raises(RunFailed):
        run_test(program, program.tests[0], lambda signature, *values: calls.append((signature.entry, *values)))
    assert calls == [("main", {"a": 1}, {"result": 4}), ("inner", {"a": 2}, {"result": 3}), ("main", {"a": 0}, None)]


def test_print_shows_values_as_the_source_would():
    lines = []
    run_entry(
        checked('fn main(a: u8 from all) { print("a is", a, (a > 1, [0.5]), [1]); }'), "main", {"a": 3}, lines.append
    )
    assert lines == ["a is 3 (true, [0.5]) [1]"]
