"""Honest runs cannot find a missing constraint. Here no witness at all may give an output but the interpreter's.

The fields are so small that products and sums of a few bits are wider than they are, and take the limb gadgets.
"""

import itertools
import random

import pytest
import quatrain
from gadgets import GADGETS
from quatrain.interpret.runs import run_entry
from quatrain.types import Bool, Field
from small_systems import compile_small

PRIMES = [257, 1021]
INPUTS_TRIED = 10
LOOKUP_ROWS = "quat.option.lookup_rows = true"


def program_text(parameters, body):
    public = ", ".join(f"{parameter} from all" for parameter in parameters.split(", "))
    return f"fn main({public}) -> int to all {{ {body} }}"


def values_of(type_):
    if isinstance(type_, Bool):
        return [False, True]
    return range(type_.prime) if isinstance(type_, Field) else range(type_.lo, type_.hi + 1)


def check_gadget(text, prime, optimize=True, attributes=()):
    program, system = compile_small(text, prime, optimize, attributes)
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


@pytest.mark.parametrize(
    ("parameters", "body"), [gadget for gadget in GADGETS if "t[i] =" not in gadget[1] and "t[i]" in gadget[1]]
)
def test_a_lookup_row_allows_only_the_right_output(parameters, body):
    text = program_text(parameters, body)
    assert compile_small(text, 257, attributes=[LOOKUP_ROWS])[1].rows != compile_small(text, 257)[1].rows
    check_gadget(text, 257, attributes=[LOOKUP_ROWS])


def test_an_honest_prover_meets_lookup_rows(monkeypatch):
    checked = quatrain.check_source(program_text("t: [u8; 5], i: int<0..5>", "t[i] + t[4 - i] * [2, 3, 5, 7, 11][i]"))
    emit = checked._emit
    monkeypatch.setattr(checked, "_emit", lambda *given: emit(*given, LOOKUP_ROWS))
    assert "lookup_rows" in checked.emit("lowered-mlir", "groth16")
    program, t = checked.compile("groth16"), [9, 200, 31, 0, 77]
    for i, factor in enumerate([2, 3, 5, 7, 11]):
        assert program.run({"t": t, "i": i}) == {"result": t[i] + t[4 - i] * factor}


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
