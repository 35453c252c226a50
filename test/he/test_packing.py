"""Layouts and rotations, on the benchmarks and on programs that spell the same work in other ways."""

from pathlib import Path

import pytest
import quatrain

PROGRAMS = Path(__file__).parents[1] / "programs"
PARTIES = "party client, server;\n"


def benchmark(name):
    return (PROGRAMS / f"{name}.quat").read_text()


@pytest.mark.parametrize("optimize", ["time", "rotations"])
@pytest.mark.parametrize(
    ("name", "rotations", "plain_multiplies", "keys"),
    [
        ("packed/box_blur", 4, 0, 3),
        ("packed/roberts_cross", 3, 0, 3),
        ("packed/distance", 7, 0, 7),
        ("packed/matvec", 12, 16, 10),
        ("reported/rotation_across_rows", 2, 2, 2),
    ],
)
def test_the_benchmarks_at_their_default_sizes(agrees, name, rotations, plain_multiplies, keys, optimize):
    cost = agrees(benchmark(name), optimize=optimize)
    assert (cost["rotations"], cost["plain_multiplies"], cost["rotation_keys"]) == (rotations, plain_multiplies, keys)
    assert (cost["ring_degree"], cost["input_ciphertexts"], cost["output_ciphertexts"]) == (8192, 1, 1)


def test_the_convolution_at_its_default_size(agrees):
    cost = agrees(benchmark("packed/convolution"), optimize="rotations")
    assert (cost["rotations"], cost["plain_multiplies"], cost["output_ciphertexts"]) == (60, 1152, 4)


@pytest.mark.parametrize("backend", ["bfv", "gazelle"])
@pytest.mark.parametrize(
    "defines",
    [
        {"SIDE": 28, "IN": 1, "OUT": 5, "K": 5, "STRIDE": 2},
        {"SIDE": 13, "IN": 3, "OUT": 7, "K": 3, "STRIDE": 2},
        {"SIDE": 10, "IN": 6, "OUT": 3, "K": 1, "STRIDE": 1},
        {"SIDE": 70, "IN": 2, "OUT": 2, "K": 3, "STRIDE": 1},
    ],
    ids=str,
)
def test_convolutions_of_awkward_shapes(agrees, defines, backend):
    assert agrees(benchmark("packed/convolution"), backend, defines)["rotations"] <= 60


def test_sparse_outputs_are_gathered(agrees):
    cost = agrees(benchmark("packed/convolution"), defines={"SIDE": 64, "IN": 1, "OUT": 8, "STRIDE": 2})
    assert cost["output_ciphertexts"] == 1
    distances = "[sum([(q[j] - row[j]) ** 2 for j in 0..128]) for row in rows]"
    cost = agrees(entry("q: [i2; 128] from client, rows: [[i2; 128]; 200] from server", "[int; 200]", distances))
    assert cost["output_ciphertexts"] == 1


@pytest.mark.parametrize(("rows", "columns"), [(1, 2048), (10, 100), (100, 7), (3, 9000), (8200, 2)])
def test_products_of_awkward_shapes(agrees, rows, columns):
    cost = agrees(benchmark("packed/matvec").replace("i20", "int"), defines={"ROWS": rows, "COLUMNS": columns})
    assert cost["input_ciphertexts"] == -(-columns // 8192)
    assert cost["output_ciphertexts"] == -(-rows // 8192)
    assert cost["rotations"] <= 24


@pytest.mark.parametrize(
    ("method", "rotations", "plain_multiplies"), [("naive", 8 * 5, 8), ("diagonal", 31, 32), ("hybrid", 5, 1)]
)
def test_the_papers_products_can_be_forced(agrees, method, rotations, plain_multiplies):
    cost = agrees(benchmark("packed/matvec"), defines={"ROWS": 8, "COLUMNS": 32}, method=method)
    assert (cost["rotations"], cost["plain_multiplies"]) == (rotations, plain_multiplies)


@pytest.mark.parametrize(("method", "hoisted", "rotations"), [("input-rotation", 71, 71), ("output-rotation", 8, 15)])
def test_the_papers_convolutions_can_be_forced(agrees, method, hoisted, rotations):
    cost = agrees(benchmark("packed/convolution"), defines={"IN": 8, "OUT": 8}, method=method)
    assert (cost["hoisted_rotations"], cost["rotations"]) == (hoisted, rotations)


MATVEC = "fn main(x: [u4; 512] from client, w: [[i4; 512]; 64] from server) -> [int; 64] to client {{ {} }}"
BLUR = "fn main(image: [u8; 4096] from client) -> [int; 4096] to client {{ {} }}"


@pytest.mark.parametrize(
    ("frame", "spellings"),
    [
        (
            MATVEC,
            [
                "[sum([w[i][j] * x[j] for j in 0..512]) for i in 0..64]",
                "let mut y = [0; 64]; for j in 0..512 { for i in 0..64 { y[i] += x[511 - j] * w[i][511 - j]; } } y",
                "[sum([w[i][2 * j] * x[2 * j] for j in 0..256]) + sum([x[2 * j + 1] * w[i][2 * j + 1] for j in 0..256])"
                " for i in 0..64]",
            ],
        ),
        (
            BLUR,
            [
                "[sum([image[(p + k / 3 * 64 + k % 3 - 65) % 4096] for k in 0..9]) for p in 0..4096]",
                "let rows = [image[(p - 1) % 4096] + image[p] + image[(p + 1) % 4096] for p in 0..4096];"
                "[rows[(p + 64) % 4096] + rows[p] + rows[(p - 64) % 4096] for p in 0..4096]",
            ],
        ),
    ],
    ids=["matvec", "blur"],
)
def test_the_spelling_of_loops_does_not_matter(agrees, frame, spellings):
    costs = [agrees(PARTIES + frame.format(body), optimize="rotations") for body in spellings]
    assert costs == [costs[0]] * len(costs)


def entry(parameters, result, body):
    return f"{PARTIES}fn main({parameters}) -> {result} to client {{ {body} }}"


@pytest.mark.parametrize(
    ("source", "most_rotations"),
    [
        pytest.param(entry("x: [i8; 20000] from client", "[i8; 20000]", "x"), 0, id="identity"),
        pytest.param(
            entry("a: [i8; 1000] from client, b: [i8; 1000] from client", "int", "sum([a[i] * b[i] for i in 0..1000])"),
            11,
            id="two vectors of the client's",
        ),
        pytest.param(
            entry("x: [u8; 1024] from client", "[int; 961]", "[sum(x[i..i + 64]) for i in 0..961]"), 6, id="windows"
        ),
        pytest.param(
            entry(
                "x: [[u8; 32]; 32] from client",
                "[[int; 30]; 30]",
                "[[sum([(2 - (d - 1) ** 2) * (x[r + d][c + 2] - x[r + d][c]) for d in 0..3]) for c in 0..30]"
                " for r in 0..30]",
            ),
            3,
            id="sobel",
        ),
        pytest.param(
            entry(
                "x: [[u4; 16]; 100] from client, w: [[i4; 8]; 16] from server",
                "[[int; 8]; 100]",
                "[[sum([x[r][k] * w[k][c] for k in 0..16]) for c in 0..8] for r in 0..100]",
            ),
            6,
            id="a batch times a matrix",
        ),
        pytest.param(
            entry(
                "m: [[i4; 32]; 16] from client, x: [i4; 32] from client",
                "[int; 16]",
                "[sum([m[r][c] * x[c] for c in 0..32]) for r in 0..16]",
            ),
            16,
            id="the client's own matrix",
        ),
        pytest.param(
            entry("x: [u4; 200] from client", "int", "let s = sum(x); sum([(200 * v - s) ** 2 for v in x])"),
            24,
            id="variance",
        ),
        pytest.param(
            entry(
                "x: [i2; 40] from client, a: [[i2; 40]; 24] from server, b: [[i2; 24]; 6] from server",
                "[int; 6]",
                "let h = [sum([a[r][c] * x[c] for c in 0..40]) ** 2 for r in 0..24];"
                "[sum([b[r][c] * h[c] for c in 0..24]) for r in 0..6]",
            ),
            24,
            id="two layers with a square between",
        ),
        pytest.param(
            entry(
                "x: [i2; 40] from client, a: [[i2; 40]; 24] from server, b: [[i2; 24]; 6] from server",
                "[int; 6]",
                "let h = [sum([a[r][c] * x[c] for c in 0..40]) for r in 0..24];"
                "[sum([b[r][c] * h[c] for c in 0..24]) for r in 0..6]",
            ),
            30,
            id="two layers with nothing between",
        ),
        pytest.param(
            entry("x: [u4; 300] from client", "[u4; 300]", "[x[(i * i * 7 + i) % 300] for i in 0..300]"),
            60,
            id="a shuffle",
        ),
    ],
)
def test_other_programs(agrees, source, most_rotations):
    assert agrees(source, optimize="rotations")["rotations"] <= most_rotations


@pytest.mark.parametrize("backend", ["bfv", "gazelle"])
def test_the_lowered_module_shows_each_rotation(backend):
    checked = quatrain.check_source(benchmark("packed/matvec"))
    cost = checked.compile(backend).cost()
    shown = checked.emit("lowered-mlir", backend).count("rlwe.rotate")
    assert shown * cost["plaintext_moduli"] == cost["rotations"] > 0
