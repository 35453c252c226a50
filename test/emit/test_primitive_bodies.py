"""Library functions keep their names in the `quat` dialect, and mean what their bodies do."""

import re

import pytest
import quatrain
from quatrain.emit import primitives


def primitives_in(source, backend="plain"):
    return re.findall(r"quat.primitive @(\w+)", quatrain.check_source(source).emit("mlir", backend))


def test_the_library_has_primitives_and_a_namesake_is_none():
    source = """use std::nn; use std::sort; party alice, bob;
        fn ascending(a: [u8; 2]) -> [u8; 2] { [a[1], a[0]] }
        fn main(x: [u8; 2] from alice, w: [[i8; 2]; 2] from bob, k: [[[[i8; 1]; 1]; 1]; 1] from bob)
            -> (a: [int; 2] to all, b: [[[int; 2]; 1]; 1] to all) {
            (sort::by_key(nn::dense(w, x, sort::ascending(ascending(x))), x),
             nn::conv2d(k, [x[0]], [[x]], 1, 1, 0, 0, 0, 0))
        }"""
    assert primitives_in(source) == ["sort", "matvec", "sort_by_key", "conv2d"]


def test_a_part_of_an_array_is_copied_for_its_sort_only_in_the_clear():
    head = "use std::sort; fn main(x: [[u8; 3]; 2] from all) -> [int; 3] to all"
    assert primitives_in(f"{head} {{ sort::ascending(x[1]) }}", "groth16") == []
    assert primitives_in(f"{head} {{ sort::ascending(x[1]) }}", "plain") == ["sort"]


@pytest.mark.parametrize("backend", ["plain", "yao", "gazelle", "groth16"])
def test_adding_a_primitive_changes_no_back_end_that_does_not_claim_it(backend, monkeypatch):
    source = """use std::nn; party alice, bob;
        fn main(x: [u8; 4] from alice) -> int to all { nn::argmax(x) }"""
    before = quatrain.check_source(source).emit("lowered-mlir", backend)
    monkeypatch.setitem(primitives.PRIMITIVES, ("nn", "argmax"), "argmax")
    assert primitives_in(source) == ["argmax"]
    assert quatrain.check_source(source).emit("lowered-mlir", backend) == before
