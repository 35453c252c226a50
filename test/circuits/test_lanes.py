"""Loops of independent trips, which `yao` runs as lanes."""

import pytest
import quatrain


def sums(size):
    return quatrain.check_source(
        f"""party alice, bob;
        fn main(a: [u6; {size}] from alice, b: [u6; {size}] from bob) -> [u6; {size}] to bob {{
            [wrap(u6, a[i] + b[i]) for i in 0..{size}]
        }}"""
    )


@pytest.mark.parametrize("size", [2048, 2053])
def test_they_give_each_sum_with_no_more_gates(size):
    a, b = [7 * i % 64 for i in range(size)], [i * i % 64 for i in range(size)]
    assert "boolean.map" in sums(size).emit("lowered-mlir", "yao")
    program = sums(size).compile("yao")
    assert program.run({"a": a, "b": b})["result"] == [(x + y) % 64 for x, y in zip(a, b, strict=True)]
    assert program.cost()["and_gates"] == 5 * size


def test_validation_follows_them():
    assert quatrain.validate(sums(2053), "yao").outcome == "proved"
