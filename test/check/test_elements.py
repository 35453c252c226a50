"""Loops of assertions over a small grid. Whatever the checker then proves of an element holds for every input."""

import itertools
import random

import pytest
import quatrain
from quatrain.check.ranges.analysis import Effort
from quatrain.interpret.runs import run_entry

GRIDS = [[list(cells[:2]), list(cells[2:])] for cells in itertools.product((0, 2), repeat=4)]


def statements(chance, counters, depth):
    def index():
        return chance.choice([*counters, *counters, *counters, "0", "1", "k"])

    def statement():
        name, start = f"v{depth}", chance.choice(["0", "0", "0", "1", *counters])
        cell, leave = f"m[{index()}][{index()}]", chance.choice(["break", "continue"]) if counters else "return 0"
        forms = [
            f"assert {cell} < 2;",
            f"assert {cell} < 2;",
            f"for x in m[{index()}] {{ assert x < 2; }}",
            f"if {cell} > 1 {{ {leave}; }}",
            f"if {index()} == {index()} {{ assert {cell} < 2; }}",
            f"if {index()} == 0 {{ assert {cell} < 2; }} else {{ assert {cell} < 1; }}",
            chance.choice([f"{cell} = 2;", "k = 1 - k;"]),
        ]
        if depth and chance.random() < 0.75:
            end = chance.choice(["2", "2", "2", *counters])
            return f"for {name} in {start}..{end} {{ {statements(chance, [*counters, name], depth - 1)} }}"
        return chance.choice(forms)

    return " ".join(statement() for _ in range(chance.choice([1, 1, 2])))


def proved_and_true(checked, seed):
    """Whether the program of this seed is accepted. If so, its result must fit."""
    chance = random.Random(seed)
    body, cell = statements(chance, [], 3), "".join(f"[{chance.choice('01k')}]" for _ in range(2))
    text = f"fn main(mut m: [[u2; 2]; 2] from all, mut k: u1 from all) -> u1 to all {{ {body} m{cell} }}"
    program = checked(text)
    for grid, k in itertools.product(GRIDS, (0, 1)) if program.valid else ():
        try:
            assert run_entry(program, "main", {"m": grid, "k": k})["result"] < 2, text
        except quatrain.RunFailed:
            continue
    return program.valid


@pytest.fixture(autouse=True)
def summaries_alone(monkeypatch):
    """Loops this short would otherwise be taken one iteration at a time."""
    monkeypatch.setattr("quatrain.check.ranges.prove._Prover._climb", lambda self: self._round(Effort()))


def test_what_is_proved_of_an_element_holds(checked):
    assert 60 < sum(proved_and_true(checked, seed) for seed in range(400)) < 340
