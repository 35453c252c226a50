"""Lists, optionals, enums, `modular`, closures and generic structs: what the checker refuses, and what it can prove."""

import pytest
import quatrain
from quatrain.check.ranges import loops

ITEMS = """use std::sort; enum Way { post, courier } struct Pair<T> { low: T, high: T } type F = modular<7>;
fn twice<T>(x: T, f: fn(T) -> T) -> T { f(f(x)) } fn small(x: u4, f: fn(u2) -> u4) -> u4 { f(x & 3) }"""
PARAMETERS = "l: [u8; ..=4] from all, i: u2 from all, o: u8? from all, w: Way from all, m: F from all"
BODIES = [
    "let _x = l[i]; // E0403",
    "if i < len(l) { let _x = l[i]; }",
    "assert len(l) > 2; let _x = (l[2], l[1..3], min(l));",
    "assert len(l) > 2; let _x = l[2..4]; // E0403",
    "let k = [x for x in l if x > 1]; if i < len(l) { let _x = k[i]; } // E0403",
    "let _x = max(l); // E0403",
    "let mut k = l; k[0] = 1; // E0403",
    "for j in 0..len(l) { let _x = l[j]; }",
    "let mut k = concat([0; 999], l); for j in 0..len(k) { k[j] = k[j] / 2; k[j] ^= 1; }",
    "let mut k = l; for j in 0..len(k) { k = take(k, 1); let _x = k[j]; } // E0403",
    "let n = len(l); let half = n / 2; for j in 0..half { let _x = (l[j], l[n - 1 - j]); }",
    "let mut k = l; let n = len(k); k = skip(k, 1); for j in 0..n { let _x = k[j]; } // E0403",
    "let mut n = len(l); n += 1; for _ in 0..n {} // E0501",
    "for mut k in [[x for x in l if x > 0]] { if len(k) > 0 { k[0] = 7; } }",
    "let k = take(l, 0); if len(k) > 0 { let _x = max(k); }",
    "let _x = max(take(l, 0)); // E0403",
    "let _k: [u8; ..=1] = flatten([]);",
    "let mut x = none; x = i; // E0201",
    "let mut x = [none; 2]; x[0] = o; // E0201",
    "let mut x = (1, [none]); x = (2, [i]); // E0201",
    "if w != Way::courier { let _x = match w { Way::post => 1 }; }",
    "let _k = take(l, i - 1); // E0406",
    "let _k: [u8; ..=3] = l; // E0201",
    "let _k: [u8; 4] = l; // E0201",
    "let _k: [u8; ..=2] = take(l, 2); let _s: [u8; ..=3] = skip(l, 1); let _c: [u8; ..=5] = concat(l, [1]);",
    "let _k: [u7; ..=4] = l; // E0401",
    "for x in l { assert x < 10; } let _k: [u4; ..=4] = l; let _s: u6 = sum(l);",
    "for x in l { assert x < 17; } let _k: [u4; ..=4] = l; // E0401",
    "for x in l { if x == 99 { continue; } assert x < 10; } let _k: [u4; ..=4] = l; // E0401",
    "for x in l { if i == 0 { break; } assert x < 10; } let _k: [u4; ..=4] = l; // E0401",
    "for x in l { if i > 0 { assert x < 10; } } let _k: [u4; ..=4] = l; // E0401",
    "for mut x in l { x /= 16; assert x < 10; } let _k: [u4; ..=4] = l; // E0401",
    "let mut k = l; for x in k { assert x < 10; k = reverse(l); } let _k: [u4; ..=4] = k; // E0401",
    "for x in take(l, 3) { assert x < 10; } let _k: [u4; ..=4] = l; // E0401",
    "for x in l { assert x < 10; } let _k: [u4; 4] = pad(l, 16); // E0401",
    "for j in 0..len(l) { assert l[j] != 0; } let _k = [100 / x for x in l];",
    "for j in 1..len(l) { assert l[j] != 0; } let _k = [100 / x for x in l]; // E0404",
    "for j in 0..len(l) { l[j] = 0; } // E0108",
    "let _k: [int<1..=9>; ..=4] = [x for x in l if x > 0 && x < 10];",
    "let _k = [100 / x for x in [x for x in l if x != 0]];",
    "let _k = [100 / x for x in l]; // E0404",
    'let _k: [[u8; ..=2]; 2] = [[1], [2, 3]]; let _t = if i > 1 { "yes" } else { "no" };',
    "let _k = [[1], [2, 3]]; // E0201",
    "[x > 1 for x in l]; // E0206",
    "let (_a, _b) = l; // E0201",
    "let _x = l.0; // E0204",
    "let _x = o + 1; // E0201",
    "let _x = i ?? 1; // E0203",
    "let _x: u8?? = o; // E0201",
    "let _x: int<5..9>? = if i > 1 { 7 } else { none };",
    "let _x: int<5..9>? = o; // E0401",
    "let _x = w + 1; // E0201",
    "let _x = w == 0; // E0201",
    "let _x = Way::drone; // E0101",
    "let _x = match w { Way::post => 1 }; // E0207",
    "let _x = match i { 0 | 3 => 1, 1 => 2 }; // E0207",
    "let _x = match i { 1..=2 | 3 => 1, _ => 2 }; // E0207",
    "let _x = match i { 3 => 1, 0..2 => 2, 2 => 3 };",
    "let _x = match i { 0 => 0, _ => 6 / i };",
    "let _x = match i { len(l) => 0, _ => 1 }; // E0301",
    "let _x = match 0.5 * i { 0 => 0, _ => 1 }; // E0402",
    "let _x = m < m; // E0203",
    "let _x = m + i; // E0201",
    "let _x = 1 / m; // E0404",
    "assert m != 0; let _x = 1 / m + F(i) ** 2;",
    "let _x: modular<9> = 1; let _y = _x / 2; // E0203",
    "let _x = wrap(Way, 1); // E0203",
    "let _x = sort::ascending([m]); // E0203",
    "let _p: Pair<u1> = Pair(low: 0, high: i); // E0401",
    "let _p: Pair = Pair(low: 0, high: 1); // E0202",
    "let _p = Pair(low: 0, high: true); // E0201",
    "let _x = twice(1, 2); // E0201",
    "let _x = twice(1, |a, b| a); // E0202",
    "let _x = twice(1, |a| a > 0); // E0201",
    "let mut n = 0; let _x = twice(1, |a| { n += 1; a }); // E0108",
    "let _x = twice(1, |a| { return; }); // E0109",
    "let _x = small(i, |a| a * 5);",
    "let _x = abs(|a| a); // E0106",
    'let _d = date("2023-02-29"); // E0004',
    'let _d = date("2080-01-01"); // E0004',
]


@pytest.mark.parametrize("body", BODIES)
def test_statement(checked, body):
    program = checked(f"{ITEMS}\nfn main({PARAMETERS}) {{\n{body}\n}}")
    assert [each.code for each in program.diagnostics] == body.partition("// ")[2].split()


@pytest.mark.parametrize(
    ("body", "result"),
    [
        ("for p in t { assert p.0 < 10; } [p.0 for p in t]", [3, 9, 0]),
        ("for (n, _, _) in t { if n > 9 { return []; } } [p.0 for p in t]", [3, 9, 0]),
        ("for j in 0..len(t) { assert t[j].0 < 10; } [p.0 for p in t]", [3, 9, 0]),
        ("let _ = [{ assert p.0 < 10; 0 } for p in t]; [p.0 for p in t]", [3, 9, 0]),
        ("let mut k = t; k = reverse(t); for p in k { assert p.0 < 10; } [p.0 for p in k]", [0, 9, 3]),
        ("let k = [p.0 for p in t if p.0 != 9]; for n in k { assert n < 4; } k", [3, 0]),
        ("let k = [p.0 for p in t if p.0 != 9]; for j in 0..len(k) { assert k[j] < 4; } k", [3, 0]),
        ("let k = [p.0 for p in t if p.0 != 3]; for n in k { assert n < 10; } assert len(k) > 1; [k[1], k[0]]", [0, 9]),
        ("let k = sort::ascending([p.0 for p in t]); for n in k { assert n < 10; } k", [0, 3, 9]),
        ("for p in t { assert p.1 != none; } [p.1 ?? 999 for p in t]", [1, 2, 3]),
        ("for p in t { for c in p.2 { assert c >= 'a' && c < 'k'; } }"
         "[sum([c - 'a' for c in take(p.2, 1)]) for p in t]", [1, 0, 2]),
        ("let u = [[p.0 for p in t]; 2]; for k in u { for n in k { assert n < 10; } } u[1]", [3, 9, 0]),
    ],
)  # fmt: skip
def test_a_loop_narrows_the_elements_of_a_long_list(body, result):
    source = f"""use std::sort;
    fn main(t: [(u8, u4?, text<2>); ..=5000] from all) -> [u4; ..=5000] to all {{ {body} }}"""
    checked, rows = quatrain.check_source(source), [(3, 1, "b"), (9, 2, ""), (0, 3, "cd")]
    for backend in ("interp", "plain"):
        program = checked.compile(backend)
        assert program.run({"t": rows}) == {"result": result}
        if "assert" in body:
            with pytest.raises(quatrain.RunFailed):
                program.run({"t": [*rows, (200, None, "z")]})


@pytest.mark.parametrize(
    ("body", "least", "greatest", "result"),
    [
        ("let mut s: int? = none; for x in a { s = (s ?? 0) + x; } s ?? 0", 0, 25_500_000, 16),
        ("let mut s: int? = none; for x in a { if x > 3 { s = x + (s ?? 7) - 1; } } s ?? 7", 7, 25_400_007, 18),
        ("let mut s: int? = 5; for x in a { s = (s ?? -9) - x; } s ?? 0", -25_499_995, 5, -11),
        ("let mut s: [int?; 2] = [none; 2]; for x in a { s[x & 1] = (s[x & 1] ?? 1) + x; } s[1] ?? 1",
         1, 25_500_001, 13),
        ("let mut s: int? = none; for _ in 0..2 { for x in a { s = (s ?? 1) + x; } } s ?? 1", 1, 51_000_001, 33),
    ],
)  # fmt: skip
def test_an_optional_that_is_only_added_to_is_summarised(body, least, greatest, result, monkeypatch):
    unroll = loops._unroll
    monkeypatch.setattr(loops, "_unroll", lambda loop, *rest: unroll(loop, *rest) if loop.trips.hi < 99 else 1 / 0)
    source = f"fn main(a: [u8; ..=100_000] from all) -> int<{least}..={greatest}> to all {{ {body} }}"
    assert quatrain.compile(source, "plain").run({"a": [3, 4, 9]}) == {"result": result}
    for bounds in (f"{least + 1}..={greatest}", f"{least}..={greatest - 1}"):
        too_narrow = quatrain.check_source(source.replace(f"{least}..={greatest}", bounds))
        assert {each.code for each in too_narrow.diagnostics} == {"E0401"}


def test_a_function_keeps_the_promise_of_its_type(checked):
    (error,) = checked(f"{ITEMS} fn main(i: u2 from all) -> u4 to all {{ small(i, |a| a * 6) }}").diagnostics
    assert error.message.startswith("the result of `f` must fit `u4`")


def test_a_counterexample_names_only_what_is_present(checked):
    source = "fn main(l: [u8; ..=3] from all) -> [u7; ..=3] to all { assert len(l) < 2; l }"
    (error,) = checked(source).diagnostics
    assert "len(l) = 1" in error.message and "l[0] = " in error.message


def test_the_librarys_own_modules_and_functions_are_out_of_reach(expect):
    expect("use std::sort;\nuse std::_networks; // E0103\nfn main(a: u8 from all) { let _x = _shown(a); } // E0101")


STRUCTS = """struct Two<A, B> { a: A, b: B } struct Pair<T> { low: T, high: T }
struct Path<T, D> { n: u2, steps: [T; ..=D] }
struct Trip<D> { name: text<D>, path: Path<u8, D> } struct Ring<D> { at: int<0..D>, slots: [u8; ..=D] }
struct Money<S> { raw: uint<8 * S> } type Cents = Money<2>; type Ring1 = Ring<1>;
fn last<T, D>(p: Path<T, D>, q: Path<T, D>) -> int { 10 * D + len(p.steps) + len(q.steps) }"""


@pytest.mark.parametrize(
    ("body", "result"),
    [
        ("let p: Path<u8, 4> = Path(steps: [a], n: 2); sum(p.steps) + p.n", 9),
        ("let q = Path(n: 1, steps: [a, 1]); let p: Path<u8?, 3> = q; sum([s ?? 0 for s in p.steps])", 8),
        ("last(Path(n: 0, steps: [a]), Path(n: 0, steps: [a, a, a]))", 34),
        ("let p = [Path(n: 0, steps: [1]), Path(n: 0, steps: [a, 2])]; sum(p[a & 1].steps)", 9),
        ('let t: Trip<3> = Trip(name: "x", path: Path(n: 0, steps: [a])); len(t.name) + sum(t.path.steps)', 8),
        ("let p: Two<field, u8> = Two(b: a, a: -1); int(p.a + 3) + p.b", 9),
        ("let p = if a > 1 { Two(a: a, b: none) } else { Two(a: none, b: a) }; (p.a ?? 0) + (p.b ?? 20)", 27),
        ("let p: Pair<[u8; ..=4]> = Pair(low: [a], high: [a, 1]); sum(concat(p.low, p.high))", 15),
        ('let p = Pair(low: "a", high: "abc"); len(p.low) + 10 * len(p.high)', 31),
        ('let p = [Two(a: "a", b: 1), Two(a: "abc", b: 2)]; len(p[a & 1].a)', 3),
        ("int(Path(n: 0, steps: [a]) < Path(n: 0, steps: [a, 0]))", 1),
        ("sum(checked(Path<u4, 2>, Path(n: 0, steps: take([a, 1, 9], a - a / 7 * 5))).steps)", 8),
        ("let p: Path<u8, 1> = Path(n: 0, steps: [a, a]); p.n", "E0201"),
        ("let q = Path(n: 0, steps: [a, a]); let p: Path<u8, 1> = q; p.n", "E0201"),
        ("let p: Path<u2, 4> = Path(n: 0, steps: [a]); p.n", "E0401"),
        ("let p: Ring<2> = Ring1(at: 0, slots: [a]); p.at", "E0201"),
        ("let p: Money<3> = Cents(raw: a); p.raw", "E0201"),
        ("checked(Money<3>, Cents(raw: a)).raw", "E0201"),
        ("let p = Pair(low: [a], high: [a, a]); len(p.low)", "E0201"),
    ],
)  # fmt: skip
def test_a_generic_struct_widens_as_a_tuple_does(body, result):
    checked = quatrain.check_source(f"{STRUCTS}\nfn main(a: u8 from all) -> int to all {{ {body} }}")
    assert [each.code for each in checked.diagnostics] == ([result] if isinstance(result, str) else [])
    for backend in () if checked.diagnostics else ("interp", "plain"):
        assert checked.compile(backend).run({"a": 7}) == {"result": result}


def passes(source):
    results = list(quatrain.TestRun(quatrain.check_source(source), ["plain"]))
    return results and [result.failure for result in results if result.failure] == []


def test_the_new_words_are_still_names():
    assert passes("""party each, random;
    type date = u8; type text = bool; struct decimal { enum: u2 }
    fn match(where: int) -> int { where + 1 }
    fn checked<N>(a: [int; N], k: int) -> int { a[0] + k }
    fn take(none: int) -> int { let mut enum = none; if enum > 0 { enum = 2; } enum += 1; enum }
    fn main(hint: date from each, modular: text from random) -> int to each {
        if match (hint) < 3 && modular { checked([match(1)], take(decimal(enum: 1).enum)) } else { 0 }
    }
    test "old" { assert main(1, true) == 5; let match = [4]; assert match[0] - 1 == 3; }""")


def test_generics_constants_and_closures():
    assert passes("""use std::table;
    struct Path<T, D> { steps: [T; D], end: T }
    type Short = Path<(u8, bool), (4 >> 1)>;
    const NAMES: [text<3>; 2] = ["a", "bcd"];
    const KEPT = [x for x in [1, 2, 3, 4] if x > 2];
    fn depth<T, D>(_p: Path<T, D>) -> int { D }
    fn scaled(const K, x: int) -> decimal { K * x }
    fn first(const A, const ON) -> int { if ON { A[0] + len(A) } else { 0 } }
    fn square<M>(a: modular<M>) -> modular<M> { a * a }
    fn joined<N>(a: text<N>, b: [u8; ..=N]) -> text<2 * N> { concat(a, b) }
    fn twice<T>(x: T, f: fn(T) -> T) -> T { f(f(x)) }
    fn passed_on<T>(x: T, f: fn(T) -> T) -> T { twice(x, f) }
    fn pairs<N>(a: [u8; N]) -> int { sum([sum([a[j] for j in i + 1..N]) for i in 0..N]) }
    fn large(a: [u8; ..=4]) -> [u8; ..=4] { if len(a) == 0 { return [9]; } [x for x in a if x > 1] }
    fn main(a: [(u2, int<5..10>); ..=4] from all, k: u3 from all) -> [int<5..10>; ..=4] to all {
        let mut means: [int<5..10>; ..=4] = [];
        for (key, (total, count)) in table::sum_by(a, |(key, _)| key, |row| (row.1, 1)) {
            if key != k { means = take(concat(means, [checked(int<5..10>, total / count)]), 4); }
        }
        means
    }
    test "structs" {
        assert depth(Short(steps: [(1, true); 2], end: (2, false))) == 2 && depth(Path(steps: [1], end: 3)) == 1;
    }
    test "constants" {
        assert scaled(0.1, 5) == 0.5 && first([4, 5], true) == 6 && NAMES[1] == "bcd" && KEPT == [3, 4];
        let x: modular<101> = 10;
        assert square(x) == -1;
    }
    test "functions" { let k = 3; assert passed_on(1, |x| x + k) == 7 && twice(-3, abs) == 3; }
    test "lists" {
        assert pairs([1, 2, 3]) == 8 && large([]) == [9] && large([1, 2]) == [2];
        assert main([(1, 5), (0, 9), (1, 8), (3, 6)], 3) == [9, 6];
        assert joined("a", "bcd") == "abcd" && joined("abc", "d") == "abcd";
        assert "ab" < "b" && (1, "a") < (1, "ab") && none < 0 && false < true;
    }
    test "too long" fails "longer than 1" { let _ = checked(text<1>, "ab"); }""")


def test_a_failed_test_shows_both_lists_and_must_fail_as_it_says():
    source = """test "a" { assert [x for x in [1, 2, 3] if x > 1] == [2]; }
    test "b" fails "this" { assert false, "that"; }"""
    unequal, other = [each.failure for each in quatrain.TestRun(quatrain.check_source(source))]
    assert unequal.notes == ("left: [2, 3]", "right: [2]")
    assert other.code == "E0911"


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("const C = take([1, 2], 1)[1];", "in a constant: this may lie past the list's length"),
        ("enum G { p, q } const C = match G::q { G::p => 1 };", "in a constant: no arm fits `G::q`"),
        ('fn main(d: date from all) { assert d > "2020-01-31"; }', 'date("2020-01-31")'),
        ('enum G { p, q } fn main(g: G from all) { assert g == "q"; }', "`G::q`"),
        ("fn main(x: decimal<4, 2> from all) { assert x / 2 > 1; }", "div_places"),
        ("fn main(x: u8 from all) { let mut l = []; l = [x]; }", "give a list its type"),
        ("fn main(x: u8 from all) { match x { 0 => true, _ => false }; }", "`assert match x {"),
    ],
)
def test_a_refusal_says_what_to_write(source, words):
    (error,) = quatrain.check_source(source).diagnostics
    assert words in quatrain.render(error)


def test_a_table_may_be_joined_with_an_empty_array():
    source = "use std::table; fn main(a: [u8; 2] from all) -> int to all { len(table::join([], a, |x| x, |x| x)) }"
    assert quatrain.compile(source).run({"a": [0, 1]}) == {"result": 0}
