"""A garbled product of `modular`s is reduced as one of `field` elements is, unless its modulus has a cheaper way."""

import itertools
import random

import pytest
import quatrain
from quatrain.emit import operations

BN254 = 21888242871839275222246405745257275088548364400416034343698204186575808495617
GENERAL = [BN254, 2**127 + 45, 2**64 + 13, 3**41, 10_000_019]
SPECIAL = [2**256 - 2**32 - 977, 2**256 - 2**224 + 2**192 + 2**96 - 1, 2**61 - 1, 3 << 60, 2**64, 101]


def compiled(type_, expression):
    source = f"party x, y; type F = {type_}; fn main(a: F from x, b: F from y) -> F to all {{ {expression} }}"
    return quatrain.compile(source, "yao")


def and_gates(type_, expression="a * b"):
    return compiled(type_, expression).cost()["and_gates"]


def test_a_product_costs_what_one_in_the_field_does():
    assert and_gates(f"modular<{BN254}>") == and_gates("field") == 65_247


@pytest.mark.parametrize("modulus", GENERAL + SPECIAL)
def test_no_modulus_loses_by_it(modulus, monkeypatch):
    gates = and_gates(f"modular<{modulus}>")
    monkeypatch.setattr(operations, "_barrett_pays", lambda *_: False)
    by_division = and_gates(f"modular<{modulus}>")
    assert gates < by_division if modulus in GENERAL else gates == by_division


@pytest.mark.parametrize("modulus", GENERAL)
def test_products_and_powers(modulus):
    run = compiled(f"modular<{modulus}>", "(a * b) ** 5 + F(int(a) * int(b) - 1) + a * a").rehearse().run
    dice = random.Random(modulus)
    for a, b in itertools.product((0, 1, modulus - 1, dice.randrange(modulus), dice.randrange(modulus)), repeat=2):
        assert run({"a": a, "b": b}) == {"result": ((a * b) ** 5 + a * b - 1 + a * a) % modulus}
