"""Kernels that are built for depth: that they are shallow, and agree with the interpreter."""

import random

import pytest
import quatrain
from quatrain.native import compiler
from quatrain.validator.contents import bytecode_of, gates_of


def for_depth(checked):
    opening, usual = "module attributes {", checked.compile("yao")
    mlir = checked.emit("mlir", "yao").replace(opening, f"{opening}boolean.depth, ", 1)
    return quatrain.load(compiler.compile(mlir, "yao", usual.built.native.interface, quatrain.__version__, True, {}))


def depth_of(kernel):
    depths = [0] * kernel.slot_count
    for is_xor, left, right, out in gates_of(kernel):
        depths[out] = max(depths[left], depths[right]) + (not is_xor)
    return max(depths[slot] for slot in kernel.outputs)


def source(type_, body):
    return f"party alice, bob; fn main(a: {type_} from alice, b: {type_} from bob) -> int to all {{ {body} }}"


@pytest.mark.parametrize(
    ("body", "most"), [("int(a < b)", 7), ("a + b", 7), ("a - b + 12345", 9), ("max(a, b)", 8), ("a * b", 20)]
)
def test_64_bits_take_few_levels(body, most):
    program = for_depth(quatrain.check_source(source("u64", body)))
    assert 0 < sum(map(depth_of, bytecode_of(program.built.data).kernels)) <= most


@pytest.mark.parametrize("type_", ["u1", "i3", "u7", "i33"])
@pytest.mark.parametrize(
    "body", ["int(a < b)", "a + b", "a - b - 5", "3 * a * b - a * a", "min(a, 2 * b)", "(a ^ b) / (abs(b) + 1)"]
)
def test_they_are_right(type_, body):
    checked, dice, bits = quatrain.check_source(source(type_, body)), random.Random(body), int(type_[1:])
    run, meaning = for_depth(checked).rehearse(), checked.compile("interp")
    least = -(1 << bits - 1) if type_[0] == "i" else 0
    values = [least, least + (1 << bits) - 1, 0, *(least + dice.getrandbits(bits) for _ in range(4))]
    for inputs in ({"a": a, "b": b} for a in values for b in values):
        assert run.run(inputs) == meaning.run(inputs), inputs
