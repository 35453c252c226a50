"""Matrix products and convolutions, which packing takes as two factors and not term by term."""

import subprocess
import sys
from pathlib import Path

import pytest
import quatrain

HERE = Path(__file__).parent
CONVOLUTION = """
use std::nn;
party client, server;
const C = 3; const M = 6; const S = 6;
fn at(x: [[[int; S]; S]; C], c: int<0..C>, y: int, z: int) -> int {{
    if y >= 0 && y < S && z >= 0 && z < S {{ x[c][y][z] }} else {{ 0 }}
}}
fn main(x: [[[u4; S]; S]; C] from client, w: [[[[i4; 3]; 3]; C]; M] from server, b: [i8; M] from server)
    -> [[[int; S]; S]; M] to client {{
    {}
}}"""
TERM = "w[m][k / 9][k / 3 % 3][k % 3] * at(x, k / 9, y + k / 3 % 3 - 1, z + k % 3 - 1)"
SPELLINGS = {
    "library": "nn::conv2d(w, b, x, 1, 1, 1, 1, 1, 1)",
    "sum": f"[[[b[m] + sum([{TERM} for k in 0..9 * C]) for z in 0..S] for y in 0..S] for m in 0..M]",
    "total": f"""[[[{{ let mut t = b[m]; for k in 0..9 * C {{ t += {TERM}; }} t }}
        for z in 0..S] for y in 0..S] for m in 0..M]""",
}
# It adds to a buffer, which is no primitive, so every term is traced.
TRACED = f"""let mut out = [[[b[m]; S]; S] for m in 0..M];
    for m in 0..M {{ for y in 0..S {{ for z in 0..S {{ for k in 0..9 * C {{ out[m][y][z] += {TERM}; }} }} }} }}
    out"""
PACKING = ("rotations", "plain_multiplies", "input_ciphertexts", "output_ciphertexts")


@pytest.mark.parametrize("backend", ["bfv", "gazelle"])
def test_a_convolution_is_packed_as_its_terms_would_be(agrees, backend):
    traced = agrees(CONVOLUTION.format(TRACED), backend, method="input-rotation")
    assert traced["plain_multiplies"] >= 9
    for body in SPELLINGS.values():
        cost = agrees(CONVOLUTION.format(body), backend, method="input-rotation")
        assert [cost[key] for key in PACKING] == [traced[key] for key in PACKING]


@pytest.mark.parametrize("backend", ["bfv", "gazelle"])
@pytest.mark.parametrize(
    ("inputs", "result"),
    [
        ("[3 * each for each in x]", "y[i]"),
        ("[x[j / 2] for j in 0..40]", "y[i]"),
        ("[x[j] + x[39 - j] + 1 for j in 0..40]", "y[i]"),
        ("[x[j] + x[(j + 1) % 40] for j in 0..40]", "y[i]"),
        ("[if j == 7 { x[j] } else { 0 } for j in 0..40]", "y[i]"),
        ("[if j < 5 { b[0] } else { x[j] } for j in 0..40]", "y[i]"),
        ("[each * each for each in x]", "y[i]"),
        ("x", "5 - 2 * y[i]"),
        ("x", "y[i] + y[(i + 1) % 7] + x[i]"),
        ("x", "y[i] * y[i]"),
    ],
)
def test_a_product_of_awkward_inputs_or_with_awkward_users(agrees, backend, inputs, result):
    source = f"""use std::nn; party client, server;
        fn main(x: [u2; 40] from client, w: [[i3; 40]; 7] from server, b: [i4; 7] from server) -> [int; 7] to client {{
            let y = nn::dense(w, b, {inputs});
            [{result} for i in 0..7]
        }}"""
    assert agrees(source, backend, method="hybrid")["input_ciphertexts"] > 0


def test_a_layer_of_nine_million_terms_builds_in_less_memory_than_its_terms_take(tmp_path):
    path = tmp_path / "layer.quat"
    path.write_text(CONVOLUTION.format(SPELLINGS["library"]))
    script = f"""import quatrain, re
cost = quatrain.check_file({str(path)!r}, defines=dict(C=64, M=64, S=16)).compile("gazelle").cost()
print(cost["plain_multiplies"], re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])"""
    products, kilobytes = map(int, subprocess.check_output([sys.executable, "-c", script]).split())
    assert products == 9 * 64 * 2
    assert kilobytes < 300_000


@pytest.mark.parametrize("length", [1000, 4095, 4096])
def test_a_long_sum_does_not_spoil_the_layout_of_short_ones(agrees, length):
    cost = agrees((HERE / "length_cliff.quat").read_text(), "gazelle", {"N": length})
    assert 0 < cost["plain_multiplies"] <= 3
    assert cost["rotations"] == 0


def test_training_on_five_thousand_shared_rows_builds():
    checked = quatrain.check_file(HERE / "training_two_servers.quat", defines={"N": 5000, "EPOCHS": 1})
    assert any(layer["protocol"] == "he" for layer in checked.compile("gazelle").cost()["layers"])
