import pytest
from quatrain.errors import InputError

ITEMS = "struct P { x: u8, y: bool } fn two(a: u8, b: u8) -> int { a + b } const C = [1, 2];"
PARAMETERS = "a: u8 from all, c: bool from all, t: [u8; 4] from all, f: field from all"

BODIES = [
    "let abs = 3; let _v = abs + 1;",
    "let (_q, mut r, _) = (1, (2,), c); r.0 = 3;",
    "let _v: [field; 2] = C; let _w: (field, u8) = (-1, a);",
    "let _v = if c { f } else { 0 }; let _w = [1, f]; let _x = 2 * f == C[0] + len(t);",
    "let mut v = [f; 2]; v = [0; 2]; v[0] += 1; v[1] = C[1];",
    "let _v: [[u8; 2]; 0] = []; let e = []; let _w: [u8; 4] = concat(e, t);",
    "let _v: u8 = if c { return; } else { a };",
    "let _v: [u8; len(t) + two(1, 1)] = [0; 6];",
    "for i in 0..1 { let _v: [u8; 4] = t[4 * i..4 * (i + 1)]; }",
    "for i in 0..2 { let _v: [u8; 3] = t[i..=2 + i]; let _w: [int; 2] = [j for j in i * i..i * i + 2]; }",
    "let _v: [u8; 0] = [i for i in 3..1];",
    "let _v: fixed<8, 4> = round(-0.1, 4) + floor(0.1, 2);",
    "let _v = P(y: c, x: a) == P(x: 1, y: true);",
    "a >= 18; // E0206",
    "[x > 0 for x in t]; // E0206",
    "[[c]]; // E0206",
    "for x in t { x > 0 } // E0206",
    "while c limit 2 { a > 0 } // E0206",
    "if c { a > 0 } // E0206",
    "if c { a > 0 } else { c }; // E0206",
    "{ a > 0 }; // E0206",
    "let _ = a >= 18; _ = c; two(1, 2); (c, a);",
    "let _v = b; // E0101",
    "let _v: Wrod = 1; // E0101",
    "let _v = nowhere::x; // E0101",
    "let (_v, _v) = (1, 2); // E0102",
    "let _v = two; // E0106",
    "let _v = a(1); // E0106",
    "let _v = wrap(a, 1); // E0106",
    "let _v = abs(u8); // E0106",
    "a = 1; // E0108",
    "C[0] = 1; // E0108",
    "for i in 0..2 { i += 1; } // E0108",
    "break; // E0109",
    "let _v = a + c; // E0201",
    "let _v = f + a; // E0201",
    "let _v = if c { 1 } else { c }; // E0201",
    "let _v = if c { 1 }; // E0201",
    "let _v = [1, c]; // E0201",
    "let _v = a[0]; // E0201",
    "let _v = sum([c]); // E0201",
    "let _v = int(a); // E0201",
    "let mut v = t; v = [1]; // E0201",
    "let (_v, _w) = (1, 2, 3); // E0201",
    "return 1; // E0201",
    "if a > 300 { let _v = !a; } // E0201",
    "let _v = two(1); // E0202",
    "let _v = min(t[0..0]); // E0202",
    "let _v = f % 2; // E0203",
    "let _v = wrap(int, a); // E0203",
    "let _v = rotl(i8, 1, 1); // E0203",
    "let _v = to_bytes(u12, a); // E0203",
    "let _v = P(x: 1, y: c).z; // E0204",
    "let _v = (1, 2).2; // E0204",
    "let n = 2; let _v = [0; n]; // E0301",
    "for i in 0..2 { let _v = a ** i; } // E0301",
    "let _v = bit_length(a); // E0301",
    "let _v: u0 = 0; // E0302",
    "let _v: uint<4097> = 0; // E0302",
    "let _v: int<3..3> = 3; // E0302",
    "let _v = [0; -1]; // E0302",
    "let _v = a ** -1; // E0302",
    "let _v = [0; checked(u1, 2)]; // E0303",
    'let _v = include("x"); // E0304',
    "let _v = wrap(decimal<3, 1>, a); // E0203",
    "let _v = [j for j in 0..a]; // E0306",
    "let _v = [0; 1.0 * 0.5]; // E0402",
    "let _v = f + 0.5; // E0402",
    "let v = 1; // W0101",
]


@pytest.mark.parametrize("body", BODIES)
def test_statement(expect, body):
    expect(f"{ITEMS}\nfn main({PARAMETERS}) {{\n{body}\n}}")


ITEM_LISTS = [
    "const B = A + 1; const A = f(2); fn f(x: int) -> int { x * x } type T = [u8; B];",
    "const POWERS = [2 ** i for i in 0..4]; const M = if POWERS[3] > 4 { 1 } else { 2 };",
    "struct E {} fn f() -> E { E() }",
    "fn f<L, M>(a: [u8; L], b: [u8; M], const W) -> [uint<W>; L + M] { concat(a, b[0..M]) }",
    "fn f<L>(a: [u8; L]) -> int { if L > 1 { sum(a[0..L - 2]) + a[1] } else { 0 } } fn main() { f([1]); }",
    "fn f<T>(a: T, b: T) -> bool { a == b } fn main(x: field from all) { assert f(0, x); }",
    "fn f<L>(a: [u8; L]) -> int { if L > 0 { sum([1; L - 1]) } else { 0 } } fn main() { f([]); }",
    "fn f(a: [u8; 2], b: [u8; len(a) + 1]) -> [u8; len(b)] { b }",
    "fn f() { if false { 1 + true; } } // E0201",
    "fn f() { } const f = 1; // E0102",
    "fn f(a: u8, a: u8) { } // E0102",
    "struct S { a: u8, a: u8 } // E0102",
    "party a, a; // E0102",
    "use std::sha265; // E0103",
    "use missing; // E0103",
    "const A = B; const B = A; // E0107",
    "struct S { inner: [S; 1] } // E0107",
    "fn f() { g(); } fn g() { f(); } // E0107",
    "fn f<L>(a: [u8; L]) { f(a); } // E0107",
    "const A = { return 1; }; // E0109",
    "fn f<T>(a: T) -> T { a + 1 } fn main() { f(1); } // E0201",
    "fn f<L>(a: [u8; L]) -> bool { a[0] } // E0201",
    "fn f<L>(a: [u8; L], b: [u8; L]) { } fn main() { f([1], [1, 2]); } // E0201",
    "fn f<L>(a: [u8; L]) { } fn main() { f(1); } // E0201",
    "fn f() -> u8 { 1; } // E0201",
    "fn f<L>(a: [u8; L + 1]) { } // E0205",
    "fn f(const W) { } fn main(a: u8 from all) { f(a); } // E0301",
    "fn f(const W, a: uint<W>) { } fn main() { f(0, 0); } // E0302",
    "fn f() -> int { assert false; 1 } const A = f(); // E0303",
    'const A = include("a.json"); // E0304',
    'const A: u8 = include("../a.json"); // E0304',
    "const A: u8 = 256; // E0401",
    "const A = [1][1]; // E0403",
    "const A = 1 / 0; // E0404",
    "fn adult(age: u8) -> bool { age >= 18 } fn main(age: u8 from all) { adult(age); } // E0206",
    "fn main(age: u8 from all) { age >= 18 } // E0206",
    "party all; // E0601",
    "party alice; fn main(a: u8 from alicia) { } // E0601",
    "fn main(a: int from all) { } // E0602",
    "fn main(a: u8 from all, b: u8) { } // E0602",
    "fn main(a: u8 from all) -> u8 { a } // E0602",
    "fn main<T>(a: [T; 2] from all) { } // E0602",
]


@pytest.mark.parametrize("items", ITEM_LISTS)
def test_items(expect, items):
    expect(items)


def test_several_errors_come_in_order_without_cascades(expect):
    expect("""
        const BROKEN = 1 + true; // E0201
        fn helper(x: Missing) -> int { x } // E0101
        fn main(a: u8 from all, t: [u8; 4] from all) -> u8 to all {
            let first: u4 = 300; // E0401
            let unknown = nothing + BROKEN; // E0101
            let derived: u1 = unknown * helper(a);
            let again: u4 = a; // E0401
            let pair = (a + true, !a); // E0201 E0201
            let mut i = a;
            assert i < limt; // E0101
            let guarded = t[i];
            t[a] + first // E0401 E0403
        }""")


def test_an_error_in_the_result_hides_none_before_it(expect):
    expect("""
        fn main(a: u8 from all, t: [u8; 4] from all) -> int to all {
            let _small: u4 = a; // E0401
            t[a] + nothing // E0403 E0101
        }""")


def test_a_misspelt_name_gets_an_edit(expect):
    (error,) = expect("fn f(total: u8) -> u8 { totl } // E0101")
    assert [(edit.span.text, edit.replacement) for edit in error.fix.edits] == [("totl", "total")]


def test_an_error_in_one_instance_names_its_call(expect):
    (error,) = expect("""
        fn pair<L>(a: [u8; L]) -> [u8; 2] { a } // E0201
        fn main() { pair([1, 2]);
            pair([1, 2, 3]); }""")
    assert [call.span.line for call in error.calls] == [4]


def test_modules_have_their_own_names(checked):
    files = {
        "util/bits.quat": "use inner; const N = 1; pub struct P { x: u8 } pub fn f() -> int { N + inner::N }",
        "util/inner.quat": 'pub const N: u8 = include("n.json");',
        "util/n.json": "7",
    }
    program = checked(
        "use util::bits as b; const N = 2; fn main(p: b::P from all) -> int<8..9> to all { b::f() }", files
    )
    assert program.diagnostics == []
    assert list(program.sources) == ["main.quat", "util/bits.quat", "util/inner.quat"]


def test_private_items_and_cycles_are_refused(checked):
    program = checked("use a; const N = a::N;", {"a.quat": "use b; const N = 1;", "b.quat": "use a;"})
    assert [(each.span.file, each.code) for each in program.diagnostics] == [
        ("b.quat", "E0104"),
        ("main.quat", "E0105"),
    ]


def test_a_define_replaces_a_constant_and_what_is_built_on_it(checked):
    text = "const N = 1 / 0; const M = 2 * N; fn main(a: [u8; M] from all) { }"
    program = checked(text, defines={"N": 3})
    assert str(program.entries["main"].signature.parameters[0].type) == "[u8; 6]"
    with pytest.raises(InputError, match="did you mean `M`"):
        checked(text, defines={"MM": 3})
    with pytest.raises(InputError):
        checked(text, defines={"N": [3]})
