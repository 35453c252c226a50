"""The real functions of `std::math`, against mpmath."""

import random
from fractions import Fraction

import mpmath
import pytest
import quatrain

TRUTHS = {
    "sqrt": mpmath.sqrt,
    "rsqrt": lambda x: 1 / mpmath.sqrt(x),
    "exp": mpmath.exp,
    "log": mpmath.log,
    "sigmoid": mpmath.sigmoid,
    "tanh": mpmath.tanh,
    "erf": mpmath.erf,
    "sin": mpmath.sin,
    "cos": mpmath.cos,
}
OF_POSITIVES = ("sqrt", "rsqrt", "log")


def results(name, bits, numerators, step, backend="plain"):
    """Of each numerator times `step`, where the type of the numerators is their range."""
    source = f"""use std::math;
    fn main(a: [int<{min(numerators)}..={max(numerators)}>; {len(numerators)}] from all)
        -> [fixed; {len(numerators)}] to all
    {{ [math::{name}(k * {step}, {bits}) for k in a] }}"""
    return quatrain.compile(source, backend).run({"a": numerators})["result"]


def assert_near(name, bits, numerators, step, backend="plain", precision=200):
    found = results(name, bits, numerators, step, backend)
    base, _, exponent = step.partition(" ** ")
    factor = Fraction(base) ** int(exponent or 1)
    with mpmath.workprec(bits + precision):
        for numerator, result in zip(numerators, found, strict=True):
            steps, x = result * Fraction(1 << bits), mpmath.mpf(numerator * factor.numerator) / factor.denominator
            assert steps.denominator == 1
            error = mpmath.ldexp(TRUTHS[name](x), bits) - steps.numerator
            assert -1 < error < 1, (numerator, result)
            assert error > -1e-30 or not name.endswith("sqrt")


@pytest.mark.parametrize("name", TRUTHS)
@pytest.mark.parametrize(("bits", "step"), [(0, "0.125"), (5, "0.5 ** 8"), (12, "0.01")])
def test_every_value_of_a_small_type(name, bits, step):
    numerators = list(range(1 if name in OF_POSITIVES else -1000, 1000 if bits else 100))
    assert_near(name, bits, numerators, step, precision=400)


@pytest.mark.parametrize("name", TRUTHS)
@pytest.mark.parametrize("bits", [23, 70])
def test_many_fraction_bits(name, bits):
    dice = random.Random(bits)
    numerators = [dice.getrandbits(dice.randint(70, 86)) + 1 for _ in range(60)]
    assert_near(name, bits, [k if name in OF_POSITIVES or k % 2 else -k for k in numerators], "0.5 ** 80")


@pytest.mark.parametrize("name", ["sqrt", "log", "sin", "cos", "tanh"])
def test_very_large_arguments(name):
    dice = random.Random(0)
    numerators = [dice.getrandbits(width) | 1 << width - 1 for width in (1, 4, 5, 16, 17, 64, 65, 257, 1025, 4000)]
    assert_near(name, 9, numerators, "1", precision=4200)


@pytest.mark.parametrize("name", ["log", "rsqrt"])
def test_very_small_arguments(name):
    assert_near(name, 9, [1, 3, 10**99, 10**299 + 1, 10**300], "0.1 ** 300", precision=1200)


def test_large_powers_of_e():
    edges = [(16 << k) * 100 + offset for k in range(7) for offset in (-1, 0)]
    assert_near("exp", 10, [-(10**9), *edges[:-1], 70_978], "0.01", precision=1700)


@pytest.mark.parametrize("name", TRUTHS)
def test_the_result_depends_on_neither_range_nor_step(name):
    narrow = list(range(1, 40)) if name in OF_POSITIVES else list(range(-39, 40, 2))
    wanted = results(name, 7, narrow, "0.125")
    assert results(name, 7, [*(125 * k for k in narrow), 999_999], "0.001")[:-1] == wanted
    assert results(name, 7, [k << 30 for k in narrow], "0.5 ** 33", "interp") == wanted


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("sqrt(x, 4)", "must be proved `>= 0`, but has the range -128..=127"),
        ("log(abs(x), 4)", "must be proved `> 0`, but has the range 0..=128; it fails for x = 0"),
        ("rsqrt(x * x - x, 4)", "must be proved `> 0`"),
        ("exp(x * 9, 4)", "must be proved `< 1024`"),
        ("erf(x, 257)", "0 to 256 fraction bits"),
    ],
)
def test_an_argument_outside_the_domain_is_refused(call, message):
    (error,) = quatrain.check_source(
        f"use std::math; fn main(x: i8 from all) -> fixed to all {{ math::{call} }}"
    ).diagnostics
    assert message in error.message


def test_the_callers_conditions_prove_the_domain_and_results_have_their_ranges():
    source = """use std::math;
    fn main(x: i8 from all, y: i8 from all) -> (a: fixed to all, b: fixed to all, c: fixed<6, 4> to all) {
        (if x + y > 0 { math::log(x + y, 4) } else { 0 }, math::sqrt(math::sigmoid(x, 4), 4), math::cos(x, 4))
    }"""
    assert quatrain.check_source(source).diagnostics == []


@pytest.mark.parametrize("backend", ["yao", "groth16"])
def test_the_validator_follows_them(backend):
    source = """use std::math; party a;
    fn main(x: u5 from a) -> [fixed; 2] to all { [math::sqrt(x, 1), math::sigmoid(x * 0.03, 3)] }"""
    assert quatrain.validate(quatrain.check_source(source), backend).outcome == "proved"
