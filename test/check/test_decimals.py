"""Steps of `1 / (2^F * 5^G)`: what the checker proves of them, and their values against Python's."""

import decimal
import math
import random
from decimal import Decimal
from fractions import Fraction

import pytest
import quatrain

PARAMETERS = "p: decimal<4, 2> from all, q: decimal<2, 1> from all, x: fixed<8, 2> from all, n: u4 from all"

LINES = [
    "let _v: decimal<5, 2> = p + q;",
    "let _v: decimal<6, 3> = p * q;",
    "let _v: decimal<4, 2> = x;",
    "let _v: decimal<3, 2> = n * 0.05;",
    "let _v: decimal<8, 4> = x * x;",
    "let _v: fixed = x * 0.125 + floor(p, 3);",
    "let _v: fixed = floor_places(p, 0);",
    "let _v: decimal<4, 1> = round_places(p, 1);",
    "let _v: decimal<3, 1> = floor_places(abs(p), 1);",
    "let _v: decimal<2, 1> = saturate(decimal<2, 1>, n * 0.5 + q);",
    "let _v: decimal<2, 2> = if p > 0 && p < 1 { p } else { 0.01 };",
    "let _v: decimal<2, 2> = if p > 0 && p <= 1 { p } else { 0.01 }; // E0401",
    "let _v: decimal<2, 1> = p - floor_places(p, 1); // E0402",
    "let _v: decimal<2, 2> = (p - floor_places(p, 1)) * 10;",
    "let _v: decimal<2, 2> = (p - floor(p, 3)) * 8; // E0402",
    "let _v: decimal<3, 3> = (p - floor(p, 3)) * 8;",
    "let _v: decimal<2, 2> = (round_places(p, 1) - p) * 19;",
    "let _v: decimal<2, 2> = (round_places(p, 1) - p) * 20; // E0401",
    "let mut s = 0; for _ in 0..1000000 { s += q * 0.25; } let _v: decimal<10, 3> = s;",
    "let mut s = p; for _ in 0..3 { s *= 0.2; } let _v: decimal<5, 5> = s;",
    "let mut s = p; for _ in 0..4 { s *= 0.2; } let _v: decimal<6, 5> = s; // E0402",
    "let mut s = q; for _ in 0..1000000 { s *= 0.2; } // E0800",
    "let _v: decimal<3, 1> = round_places(p, 1); // E0401",
    "let _v: decimal<4, 1> = x; // E0402",
    "let _v: fixed = q; // E0402",
    "let _v: [fixed; 2] = [x, 0.2 * 5]; // E0402",
    "let _v: fixed<32, 20> = 0.1; // E0402",
    "let _v = [1, 2][floor_places(q, 1) * 0]; // E0402",
    "let _v = checked(decimal<2, 1>, p); // E0402",
    "let _v = div_places(p, q, 2); // E0404",
    "let _v = floor_places(p, 5000); // E0800",
]


@pytest.mark.parametrize("line", LINES)
def test_a_promise(expect, line):
    expect(f"fn main({PARAMETERS}) {{\n{line}\n}}")


def test_messages_speak_of_places(expect):
    fine, wide, binary = expect(f"""fn main({PARAMETERS}) {{
        let _a: decimal<9, 2> = p * q; // E0402
        let _b: decimal<4, 2> = p + 0.01; // E0401
        let _c: fixed<32, 4> = q; // E0402
    }}""")
    assert fine.message.endswith("which has 2 decimal places, but has 3 decimal places")
    assert "`round_places(p * q, 2)`" in fine.fix.message
    assert wide.message.endswith("but has the range -99.98..=100; it fails for p = 99.99")
    assert wide.fix.message.startswith("declare `decimal<5, 2>`") and "wrap" not in wide.fix.message
    assert binary.message.endswith("which has 4 fraction bits, but has 1 decimal place")


def test_a_constant_keeps_its_promise(expect):
    expect("const A: fixed = 0.1 * 10; // E0402\nconst B: decimal<1, 1> = 0.25 * 2; // E0402\nconst C: fixed = 0.50;")


def floored(number, scale):
    return Fraction(math.floor(number * scale), scale)


@pytest.mark.parametrize("backend", ["interp", "plain", "yao"])
def test_values_are_pythons(backend):
    source = """fn main(p: decimal<9, 4> from all, q: decimal<3, 1> from all, x: fixed<12, 7> from all)
        -> [decimal; 8] to all
    {
        let d = abs(q) + 0.3;
        [p * q - x, round_places(p, 2), floor_places(x, 2), round(p, 3), floor(q * x, 1), div_places(p, -d, 3),
         div(x, d, 5), saturate(decimal<3, 2>, floor_places(p + x, 2))]
    }"""
    rehearsal = quatrain.compile(source, backend).rehearse()
    dice = random.Random(1)
    for _ in range(5 if backend == "yao" else 300):
        given = Decimal(dice.choice((dice.randrange(1 - 10**9, 10**9), 50 * dice.randint(-99, 99)))).scaleb(-4)
        p, q, x = Fraction(given), Fraction(dice.randint(-999, 999), 10), Fraction(dice.randrange(-2048, 2048), 128)
        ties_up = decimal.ROUND_HALF_UP if p > 0 else decimal.ROUND_HALF_DOWN
        d, most = abs(q) + Fraction(3, 10), Fraction(999, 100)
        assert rehearsal.run({"p": given, "q": q, "x": x})["result"] == [
            p * q - x,
            given.quantize(Decimal("0.01"), ties_up),
            floored(x, 100),
            floored(p + Fraction(1, 16), 8),
            floored(q * x, 2),
            floored(p / -d, 1000),
            floored(x / d, 32),
            max(min(floored(p + x, 100), most), -most),
        ]


@pytest.mark.parametrize("backend", ["plain", "yao", "groth16"])
def test_the_validator_reads_decimals(backend):
    source = """party a;
    fn main(p: decimal<2, 2> from a, x: fixed<3, 1> from a) -> (r: decimal to all, s: fixed to all) {
        (round_places(p + x, 1) + 0.25, floor(p, 2))
    }"""
    assert quatrain.validate(quatrain.check_source(source), backend).outcome == "proved"


def test_a_constant_may_be_replaced_by_a_decimal():
    source = "const RATE = 1; fn main(n: u8 from all) -> decimal to all { n * RATE }"
    assert quatrain.compile(source, defines={"RATE": "0.07"}).run({"n": 3}) == {"result": Decimal("0.21")}
