"""Honest runs cannot find a missing constraint. Here no witness at all may give an output but the interpreter's.

The fields are so small that products and sums of a few bits are wider than they are, and take the limb gadgets.
"""

import itertools
import random

import pytest
import quatrain
from quatrain.interpret import run_entry
from quatrain.types import Bool, Field
from small_systems import compile_small

PRIMES = [257, 1021]
INPUTS_TRIED = 10

GADGETS = [
    ("a: i4, b: u3", "a * b + a - b"),
    ("a: i4, b: u3", "int(a < b) + 2 * int(a == b)"),
    ("a: i5", "int(a < -3) + 2 * int(a >= 6) + 4 * int(a == 2)"),
    ("a: i4, b: i3", "min(a, b) + max(a, 1)"),
    ("a: i4, b: i3", "if b != 0 { a / b } else { 0 }"),
    ("a: i4, b: i3", "if b != 0 { a % b } else { 0 }"),
    ("a: i5", "a / 3 + 16 * (a % -3)"),
    ("a: u3, b: u2", "assert b != 0; a / b + a % b"),
    ("a: i3, b: u3, c: i2", "(a & b | c) + (a ^ b ^ c) + (a & b & c)"),
    ("a: u2, b: u2, c: u2", "(a & b ^ a & c ^ b & c) + 4 * (c ^ a & (b ^ c))"),
    ("a: i3, k: u2", "a << k"),
    ("a: i4, k: u3", "a >> k"),
    ("a: u4, b: u2", "popcount(a + b) + rotl(u4, a, b)"),
    ("a: i4, b: i3", "wrap(u2, a - b) + wrap(i3, a * b)"),
    ("a: u3, b: u3", "wrap(u3, wrap(u3, a + b) + wrap(u3, a - b) + 5)"),
    ("a: i5", "wrap(int<1..=7>, a) + saturate(i3, a)"),
    ("a: int<-3..=9>, b: int<5..12>", "a + b"),
    ("a: i4, b: i3", "checked(u3, a + b)"),
    ("a: u3, b: u3", "assert a > 1 && b > 1 && a != b || a == 0; a"),
    ("a: u3, b: u3", "if a > 3 { assert b < 2; b } else { a - b }"),
    ("a: u4, b: u4", "if a >= b { wrap(u2, a - b) } else { (b - a) >> 1 }"),
    ("i: i4", "let t = [3, 1, 4, 1, 5, 9, 2]; if i >= 0 && i < 7 { t[i] } else { -1 }"),
    ("i: int<1..5>, a: i3", "let t = [a, 2 * a, 7, -a, 1]; t[i]"),
    ("i: u2, a: i3", "let mut t = [1, 2, 3]; if i < 3 { t[i] = a; } t[0] + 3 * t[1] + 9 * t[2]"),
    ("a: u2, b: u2, c: u2", "a * b + a * c + b * c + 2 * a * a"),
    ("a: u3", "let mut x = a; let mut n = 0; while x > 1 limit 1 { x >>= 1; n += 1; } n"),
    ("a: u4, b: u3", "(a * 40 * b) >> 6"),
    ("a: i4, b: u5", "wrap(u4, a * b * 3 >> 5)"),
    ("a: u3, b: u3", "int((a << 9) + b < (b << 9) + 3) + 2 * int(a * 257 == b * 1021)"),
    ("a: u1, b: u1", "(a * 260 + 7) / (b * 3 + 1) >> 2"),
    ("a: u3, c: bool", "(if c { a << 10 } else { -1000 - a }) >> 7"),
    ("a: i3, b: u2, c: bool", "((if c { a * b * 12 } else { 8 * b - 16 }) >> 2) + ((4 * a * b + 2) >> 2)"),
    ("f: field", "int(f) >> 3"),
    ("f: field, g: field", "int(f == g) + 2 * int(f * f == g + 1)"),
    ("f: field", "if f != 0 { int(field(3) / f) >> 4 } else { 0 }"),
    ("a: u3", "wrap(u5, int(field(a - 4)))"),
]


def program_text(parameters, body):
    public = ", ".join(f"{parameter} from all" for parameter in parameters.split(", "))
    return f"fn main({public}) -> int to all {{ {body} }}"


def values_of(type_):
    if isinstance(type_, Bool):
        return [False, True]
    return range(type_.prime) if isinstance(type_, Field) else range(type_.lo, type_.hi + 1)


def check_gadget(text, prime, optimize=True):
    program, system = compile_small(text, prime, optimize)
    parameters = program.entries["main"].signature.parameters
    domains = [values_of(parameter.type) for parameter in parameters]
    corners = list(itertools.product(*[(domain[0], domain[-1]) for domain in domains]))
    source = random.Random(text)
    others = [tuple(map(source.choice, domains)) for _ in range(INPUTS_TRIED)]
    for inputs in {*corners, *others}:
        try:
            named = {parameter.name: value for parameter, value in zip(parameters, inputs, strict=True)}
            expected = {(run_entry(program, "main", named)["result"] % prime,)}
        except quatrain.RunFailed:
            expected = set()
        assert system.possible_outputs(inputs) == expected, inputs
    for position, domain in enumerate(domains):
        for outside in (domain[0] - 1, domain[-1] + 1) if len(domain) < prime else ():
            assert system.possible_outputs([*others[0][:position], outside, *others[0][position + 1 :]]) == set()


@pytest.mark.parametrize("prime", PRIMES)
@pytest.mark.parametrize(("parameters", "body"), GADGETS)
def test_a_gadget_allows_only_the_right_output(parameters, body, prime):
    check_gadget(program_text(parameters, body), prime, optimize=prime == PRIMES[0])


@pytest.mark.parametrize("first", range(0, 256, 64))
def test_every_function_of_three_bits(first):
    tables = range(first, first + 64)

    def spelt(table):
        literals = [[f"{'' if point >> k & 1 else '!'}{name}" for k, name in enumerate("abc")] for point in range(8)]
        return " | ".join(["false", *(f"({' & '.join(literals[point])})" for point in range(8) if table >> point & 1)])

    inputs = ", ".join(f"{name}: bool from all" for name in "abc")
    _, system = compile_small(f"fn main({inputs}) -> [bool; 64] to all {{ [{', '.join(map(spelt, tables))}] }}", 257)
    for point in range(8):
        expected = tuple(table >> point & 1 for table in tables)
        assert system.possible_outputs([point >> k & 1 for k in range(3)]) == {expected}


def test_the_search_finds_a_dropped_constraint():
    _, system = compile_small(program_text("a: u3, b: u3", "int(a < b)"), 257)
    everything = list(system.rows)
    cases = [(3, 5), (5, 3), (8, 0), (0, 8), (-1, 0), (0, -1)]
    honest = [system.possible_outputs(inputs) for inputs in cases]
    assert honest == [{(1,)}, {(0,)}, set(), set(), set(), set()]
    for dropped in range(len(everything)):
        system.rows = everything[:dropped] + everything[dropped + 1 :]
        assert any(system.possible_outputs(inputs) != wanted for inputs, wanted in zip(cases, honest, strict=True))
