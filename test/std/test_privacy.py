"""`std::dp`: its distributions against their definitions, the rules for coins, and what `explain` says."""

import itertools
import random
from collections import Counter
from fractions import Fraction

import mpmath
import pytest
import quatrain


def sampler(parameters, call, count):
    """Gives a function from the inputs, and the bytes of `count` coins, to as many releases."""
    source = f"""use std::dp; party p;
    fn main({parameters}, coins: [dp::Coins; {count}] from random) -> [int; {count}] to all {{
        [dp::{call[:-1]}, each) for each in coins]
    }}"""
    rehearsal = quatrain.compile(source).rehearse()
    return lambda coins, **inputs: rehearsal.run({**inputs, "coins": [{"bytes": each} for each in coins]})["result"]


def assert_distributed(draw, weights, rounds=30):
    """By Pearson's test, on outcomes that are pooled until 20 of each are expected."""
    dice = random.Random(0)
    seen = Counter(each for _ in range(rounds) for each in draw([dice.randbytes(512) for _ in range(100)]))
    assert seen.keys() <= weights.keys()
    factor, cells = 100 * rounds / sum(weights.values()), [[0, 0]]
    for outcome, weight in weights.items():
        if cells[-1][1] >= 20:
            cells.append([0, 0])
        cells[-1] = [cells[-1][0] + seen[outcome], cells[-1][1] + weight * factor]
    if cells[-1][1] < 20:
        cells[-2:] = [list(map(sum, zip(*cells[-2:], strict=True)))]
    statistic = sum((found - wanted) ** 2 / wanted for found, wanted in cells)
    assert len(cells) > 2
    assert mpmath.gammainc((len(cells) - 1) / 2, statistic / 2, regularized=True) > 1e-4


def laplace(centre, scale):
    return {centre + z: mpmath.exp(-abs(z) / scale) for z in range(-int(40 * scale), int(40 * scale))}


def exponential(values, low, high, epsilon):
    def cost(v):
        return max(sum(x < v for x in values), sum(x > v for x in values), len(values) // 2)

    return {v: mpmath.exp(-epsilon * cost(v)) for v in range(low, high + 1)}


def test_a_count_has_discrete_laplace_noise():
    draw = sampler("a: [u8; ..=6] from p", "count([x for x in a if x > 3], 0.7)", 100)
    assert_distributed(lambda coins: draw(coins, a=[9, 1, 4, 200]), laplace(3, 1 / 0.7))


def test_a_sum_has_discrete_laplace_noise():
    draw = sampler("a: [int<-9..=9>; ..=6] from p", "sum(a, 10, 0.5)", 100)
    assert_distributed(lambda coins: draw(coins, a=[-9, 2, -4]), laplace(-11, 20))


@pytest.mark.parametrize("values", [[], [4], [9, -3, 9, 9, 0, 12], [7, -5, 1, 20, 2, 3, 15]])
def test_a_median_follows_the_exponential_mechanism(values):
    draw = sampler("a: [int<-5..=20>; ..=7] from p", "median(a, -5, 20, 0.8)", 100)
    assert_distributed(lambda coins: draw(coins, a=values), exponential(values, -5, 20, 0.8), rounds=15)


def threshold(is_below, size):
    """The least number of `size` bytes for which `is_below` is false, as a share of them all."""
    low, high = 0, 1 << 8 * size
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if is_below(middle.to_bytes(size)) else (low, middle)
    return mpmath.ldexp(low, -8 * size)


def test_the_noise_is_exact_to_its_delta():
    """Finds each draw's probability by bisection, which gives the whole distribution."""
    draw, size, bits = sampler("a: [u2; ..=1] from p", "sum(a, 3, 1.5)", 1), 10, 7

    def noise(draws, sign=0):
        data = b"".join(draws.get(k, b"\xff" * size) for k in range(bits + 1))
        return draw([data.ljust(511, b"\0") + bytes([sign])], a=[])[0]

    always = dict.fromkeys(range(bits + 1), bytes(size))
    assert (noise(always), noise(always, sign=1), noise({})) == (1 << bits, -1 << bits, 0)
    with mpmath.workprec(200):
        moves = threshold(lambda u: noise({bits: u}) != 0, size)
        odds = [threshold(lambda u, j=j: noise({bits: bytes(size), j: u}) == 1 + (1 << j), size) for j in range(bits)]
        q = mpmath.exp(-0.5)
        distance = abs(1 - moves - (1 - q) / (1 + q)) + 2 * q ** ((1 << bits) + 1) / (1 + q)
        for g in range(1 << bits):
            found = moves * mpmath.fprod(p if g >> j & 1 else 1 - p for j, p in enumerate(odds))
            distance += abs(found - 2 * (1 - q) / (1 + q) * q ** (g + 1))
        assert (1 + mpmath.exp(1.5)) * distance / 2 < mpmath.ldexp(1, -64)


def test_a_median_is_exact_to_its_delta():
    """A last draw of 0 gives an interval's least integer, so bisection finds each interval's probability."""
    values, size = [2, 4, 6, 8, 10], 10
    draw = sampler("a: [u4; 5] from p", "median(a, 0, 15, 1)", 1)
    intervals = [(6, 6), (4, 8), (2, 10), (0, 15)]
    with mpmath.workprec(200):
        ends = [
            threshold(lambda u, low=low: draw([u.ljust(512, b"\0")], a=values)[0] >= low, size) for low, _ in intervals
        ]
        shares = [after - before for before, after in itertools.pairwise([0, *ends])]
        weights = exponential(values, 0, 15, 1)
        distance = sum(
            abs(
                sum(
                    share / (high - low + 1)
                    for share, (low, high) in zip(shares, intervals, strict=True)
                    if low <= v <= high
                )
                - weight / sum(weights.values())
            )
            for v, weight in weights.items()
        )
        assert (1 + mpmath.e) * distance / 2 < mpmath.ldexp(1, -64)


def test_a_long_median_keeps_near_the_middle():
    source = """use std::dp; party p;
    fn main(a: [u10; ..=300] from p, coins: dp::Coins from random) -> u10 to all { dp::median(a, 0, 1023, 2, coins) }"""
    values = random.Random(0).sample(range(700, 1001), 201)
    assert quatrain.compile(source).run({"a": values})["result"] in range(sorted(values)[80], sorted(values)[120])


@pytest.mark.parametrize("capacity", [1, 40, 41])
def test_a_median_reads_the_middle_of_a_list_that_is_nearly_full(capacity):
    source = f"""use std::dp; party p;
    fn main(a: [u8; ..={capacity}] from p, coins: dp::Coins from random) -> u8 to all {{
        dp::median(a, 0, 255, 64, coins)
    }}"""
    program = quatrain.compile(source, "yao")
    for length in range(max(capacity - 3, 1), capacity + 1):
        values = random.Random(length).sample(range(100, 100 + length), length)
        assert program.run({"a": values})["result"] in (100 + (length - 1) // 2, 100 + length // 2)


def test_a_median_masks_only_the_ranks_that_it_reads():
    source = """use std::dp; party p, q;
    fn main(a: [u8; ..=1024] from p, b: u8 from q, coins: dp::Coins from random) -> u8 to all {
        dp::median([v ^ b for v in a], 0, 255, 1, coins)
    }"""
    assert quatrain.compile(source, "yao").cost()["and_gates"] == 530_845


def test_a_protocol_draws_fresh_coins():
    source = """use std::dp; party p, q;
    fn main(a: [u8; ..=2] from p, coins: dp::Coins from random) -> int to q { dp::sum(a, 1 << 20, 1, coins) }"""
    rehearsal = quatrain.compile(source, "yao").rehearse()
    assert len({rehearsal.run({"a": [7]})["result"] for _ in range(3)}) > 1


def test_a_test_makes_coins_from_a_seed():
    checked = quatrain.check_source("""use std::dp; party p;
    fn main(a: [u8; ..=3] from p, coins: dp::Coins from random) -> int to all { dp::count(a, 0.01, coins) }
    test "seeds" {
        assert main([1], dp::coins(1)) + 1 == main([1, 2], dp::coins(1));
        assert main([1], dp::coins(1)) != main([1], dp::coins(2));
        assert dp::sum([1, -1, 1, 1, 1], 1, 64, dp::coins(3)) == 3;
    }""")
    assert [(each.failure, each.backends) for each in quatrain.TestRun(checked, ["plain"])] == [
        (None, ("interp", "plain"))
    ]


HEAD = """use std::dp; use std::sort; party p;
struct Kit { n: u8, c: dp::Coins }
fn once(c: dp::Coins) -> int { dp::count([1], 1, c) }
fn unless(skip: bool, c: dp::Coins) -> int { if skip { return 0; } once(c) }
fn apply<T>(x: T, f: fn(T) -> int) -> int { f(x) }
fn main(a: [u8; ..=4] from p, s: bool from p, c: [[dp::Coins; 2]; 300] from random) -> int to all {
"""


@pytest.mark.parametrize(
    "body",
    [
        "once(c[0][0]) + once(c[0][1]) + once(c[299][0])",
        "sum([once(each) for each in flatten(c)])",
        "sum([once(c[i / 2][i % 2]) for i in 0..600 if s])",
        "let mut t = 0; let mut k = 0; for i in 0..20 { if i % 3 == 0 { t += once(c[k][0]); k += 1; } } t",
        "if s { once(c[0][0]) } else { 2 * once(c[0][0]) }",
        "if s { return once(c[0][0]); } once(c[0][0])",
        "let mut t = 0; for x in a { if x > 9 { t = once(c[0][0]); break; } } t",
        "once(c[0][int(s)]) + once(c[1][0])",
        "let mut v = c[0]; let first = once(v[0]); (v[0], v[1]) = (v[1], v[0]); first + once(v[0])",
        "apply(c[0][0], once) + apply(1, |x| x + once(c[0][1])) + once(Kit(n: 1, c: reverse(c)[0][0]).c)",
        "let mut t = 0; for i in 0..1000000000 { t += i; } t + once(c[0][0])",
    ],
)
def test_coins_that_are_used_once(body):
    assert quatrain.check_source(f"{HEAD}{body} }}").diagnostics == []


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("once(c[7][1]) + once(flatten(c)[15])", "used already"),
        ("let copy = Kit(n: 1, c: c[0][0]); once(copy.c) + dp::sum(a, 255, 1, c[0][0])", "used already"),
        ("sum([once(c[i % 299][0]) for i in 0..300])", "used already"),
        ("sum([once(each) for each in [c[0][0]; 2]])", "used already"),
        ("let mut t = 0; for _ in a { t += once(c[0][0]); } t", "used already"),
        ("let mut t = 0; while t < 5 limit 2 { t = once(c[0][0]); } t", "used already"),
        ("once(c[0][int(s)]) + once(c[0][1])", "used already"),
        ("unless(s, c[0][0]) + once(c[0][0])", "used already"),
        ("if once(c[0][0]) == 40 { once(c[0][0]) } else { 0 }", "used already"),
        ("once(if s { c[0][0] } else { c[1][0] }) + dp::median(a, 0, 255, 1, c[1][0])", "used already"),
        ("sum([int(x == 0) for x in sort::by([1, 2], |x| x + once(c[0][0]))])", "used already"),
        ("let mut t = 0; for _ in 0..1 << 30 { t += once(c[0][0]); } t", "too long"),
        ("once(dp::coins(1))", "only a test"),
        ("once(dp::Coins(bytes: [0; 512]))", "cannot be made"),
        ("c[0][0].bytes[0]", "looked into"),
        ("let mut own = c[0][0]; own.bytes = [0; 512]; once(own)", "looked into"),
        ("int(c[0] == c[1])", "compared"),
        ("int(c[0][0] < c[1][0])", "compared"),
        ("once((if s { c[0][0] } else { none }) ?? c[0][1])", "may be empty"),
        ("dp::count(a, 0, c[0][0])", "over 0"),
        ("dp::count(a, 64.5, c[0][0])", "at most 64"),
        ("dp::sum(a, 255, 1000, c[0][0])", "at most 64"),
        ("dp::median(a, 0, 255, 65, c[0][0])", "at most 64"),
        ("dp::sum(a, 254, 1, c[0][0])", "must fit"),
        ("dp::sum(a, 1 << 50, 1, c[0][0])", "too large"),
    ],
)
def test_a_misuse_is_refused(body, message):
    (error,) = quatrain.check_source(f"{HEAD}{body} }}").diagnostics
    assert message in error.message


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("fn main(c: (u8, dp::Coins) from p) {}", "only `from random`"),
        ("fn main(c: dp::Coins from all) {}", "only `from random`"),
        ("fn main(c: dp::Coins from random) -> [dp::Coins; 1] to p { [c] }", "cannot be a result"),
        ("const C = dp::coins(1); fn main() -> int to p { dp::count([1], 1, C) }", "cannot be a constant"),
    ],
)
def test_coins_neither_enter_nor_leave(source, message):
    (error,) = quatrain.check_source(f"use std::dp; party p; {source}").diagnostics
    assert message in error.message


def explained(body):
    source = f"""use std::dp; party p, q;
    fn large<L>(rows: [u8; ..=L], least: int) -> [u8; ..=L] {{ [x for x in rows if x >= least] }}
    fn size(rows: [u8; ..=4], c: dp::Coins) -> int {{ dp::count(rows, 0.25, c) }}
    fn apply(rows: [u8; ..=4], c: dp::Coins, f: fn([u8; ..=4], dp::Coins) -> int) -> int {{ f(rows, c) }}
    fn main(a: [u8; ..=4] from p, b: [[u8; ..=2]; 3] from q, d: [u8; 4] from q, n: u8 from all,
        c: [dp::Coins; 3] from random) -> int to all {{ {body} }}"""
    return quatrain.explain(quatrain.load(quatrain.compile(source).to_bytes()))


@pytest.mark.parametrize(
    ("body", "per_row"),
    [
        ("dp::count([x + n for x in a if x > n], 0.1, c[0]) + size(large(a, n), c[1])", {"a": "0.35"}),
        ("dp::count(concat(a, reverse(a), flatten(b)), 1, c[0])", {"a": "2", "b": "1"}),
        ("sum([dp::count(b[i], 0.5, c[i]) for i in 0..3])", {"b": "1.5"}),
        ("dp::sum(d, 255, 1, c[0])", {"d": "2"}),
        ("let m = dp::median(a, 0, 255, 1, c[0]); dp::count(large(a, m), 1, c[1])", {"a": "2"}),
        ("dp::count(large(a, d[0]), 1, c[0])", {"a": "1", "d": None}),
        ("dp::count(large(a, len(a)), 1, c[0])", {"a": None}),
        ("dp::count(flatten([a for _ in a]), 1, c[0])", {"a": None}),
        ("dp::count(flatten([[x; 9] for x in a]), 1, c[0])", {"a": None}),
        ("dp::count(if len(a) > 2 { a } else { [] }, 1, c[0])", {"a": None}),
        ("if len(a) > 2 { dp::count([1; 99], 1, c[0]) } else { dp::count(a, 1, c[0]) }", {"a": None}),
        ("match d[0] { 0 => size(a, c[0]), _ => size([], c[0]) }", {"a": "0.5", "d": None}),
        ("let k = if n > 2 { size(a, c[0]) } else { 0 }; k + size(a, c[1])", {"a": "0.5"}),
        ("let mut t = 0; dp::count([x for x in a if ({ t += x; t > 9 })], 1, c[0])", dict.fromkeys("abd")),
        ("size(a, c[0]) + apply(a, c[1], size)", dict.fromkeys("abd")),
    ],
)
def test_the_epsilon_of_a_row(body, per_row):
    assert explained(body).to_json()["epsilon_per_row"] == per_row


def test_explain_lists_each_release():
    explanation = explained("sum([size(a, c[i]) for i in 0..2]) + dp::sum([len(a)], 4, 1, c[2])")
    assert [(each.function, each.epsilon, each.times) for each in explanation.releases] == [
        ("count", Fraction(1, 4), 2),
        ("sum", 1, 1),
    ]
    for words in ("ε = 0.25, up to 2 times", "In all, ε = 1.5", "No bound is proved", "one run", "public lengths"):
        assert words in str(explanation)
    assert "ε" not in str(explained("len(a)"))
