"""Against snarkjs, solc and an EVM, which `./dev test` installs."""

import json
from datetime import date
from decimal import Decimal
from pathlib import Path
from unittest.mock import ANY

import pytest
import quatrain
from quatrain.types import BN254_PRIME as P

SMALL = "party p; fn main(x: u4 from p, y: i4 from all) -> (product: i8 to all, more: bool to all) { (x * y, x > y) }"
PROOF = ("--proof", "proof.json", "--public", "public.json")
VERIFY = ("verify", "--verifying-key", "vk.json", *PROOF)


@pytest.fixture
def snarkjs(node):
    def run(line, succeeds=True):
        done = node("node_modules/snarkjs/build/cli.cjs", *line.split())
        assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.mark.parametrize("curve", ["bn254", "bls12-381"])
def test_snarkjs_verifies_our_proofs_and_proves_with_our_keys(command, snarkjs, here, curve):
    program = ("p.quat", "--curve", curve, "--proving-key", "p.zkey")
    assert command("setup", *program, "--verifying-key", "vk.json", "--force").status == 0
    assert command("prove", *program, "--input", "in.json", *PROOF, "--write-witness", "w.wtns").status == 0
    assert "OK" in snarkjs("groth16 verify vk.json public.json proof.json")

    ours = Path("public.json").read_text()
    snarkjs("groth16 prove p.zkey w.wtns proof.json public.json")
    assert command(*VERIFY).json == json.loads(ours)
    snarkjs("zkey export verificationkey p.zkey theirs.json")
    assert json.loads(Path("theirs.json").read_text()) | {"quatrain_circuit": ANY} == json.loads(
        Path("vk.json").read_text()
    )

    Path("public.json").write_text(json.dumps(["5", *json.loads(ours)[1:]]))
    snarkjs("groth16 verify vk.json public.json proof.json", succeeds=False)


def test_ceremonies(command, snarkjs, here):
    Path("small.quat").write_text(SMALL)
    assert command("build", "small.quat", "--emit", "r1cs").status == 0
    snarkjs("powersoftau new bn128 5 0.ptau")
    snarkjs("powersoftau contribute 0.ptau 1.ptau -e=one")
    snarkjs("powersoftau prepare phase2 1.ptau final.ptau")

    snarkjs("groth16 setup small.r1cs final.ptau theirs.zkey")
    ours = ("--ptau", "final.ptau", "--proving-key", "ours.zkey", "--verifying-key", "vk.json")
    assert command("setup", "small.quat", *ours, "--force").status == 0
    for start in ("theirs", "ours"):
        snarkjs(f"zkey contribute {start}.zkey final.zkey -e=two")
        snarkjs("zkey export verificationkey final.zkey vk.json")
        inputs = ("--set", "x=5", "--set", "y=-2", "--write-witness", "w.wtns")
        assert command("prove", "small.quat", "--proving-key", "final.zkey", *inputs, *PROOF).status == 0
        assert command(*VERIFY, "--program", "small.quat").status == 1
        keys = ("--proving-key", "final.zkey", "--verifying-key", "vk.json")
        assert command("check-key", "small.quat", *keys, "--ptau", "final.ptau").status == 0
        assert command(*VERIFY, "--program", "small.quat").json == {"product": -10, "more": True, "y": -2}
    assert "OK" in snarkjs("groth16 verify vk.json public.json proof.json")
    assert command("check-key", "small.quat", "--proving-key", "ours.zkey").status == 0
    assert "CORRECT" in snarkjs("wtns check small.r1cs w.wtns")
    assert "Ok" in snarkjs("zkey verify small.r1cs final.ptau final.zkey")


def test_a_circom_circuit_with_its_own_key_and_with_ours(command, circom_files, here, record):
    folder = circom_files / "multi"
    statement = json.loads((folder / "public.json").read_text())
    theirs = ("verify", "--verifying-key", folder / "verification_key.json")
    files = ("--proving-key", folder / "multi.zkey", "--witness", folder / "multi.wtns")
    assert command("prove", folder / "multi.r1cs", *files, *PROOF).status == 0
    assert command(*theirs, *PROOF).json == statement

    assert command(*theirs, "--proof", folder / "proof.json", "--public", "public.json").json == statement
    outside = command(*theirs, "--proof", folder / "proof_b_off_subgroup.json", "--public", "public.json")
    assert outside.status == 1
    assert "subgroup" in outside.err
    calldata = quatrain.calldata(quatrain.Proof.load(folder / "proof.json"), quatrain.Statement.load("public.json"))
    assert json.loads(f"[{calldata}]") == json.loads(f"[{(folder / 'calldata.txt').read_text()}]")

    keys = ("--ptau", circom_files / "pot8.ptau", "--proving-key", "p.zkey", "--verifying-key", "vk.json")
    assert command("setup", folder / "multi.r1cs", *keys, "--force").status == 0
    assert command("prove", "--proving-key", "p.zkey", "--witness", folder / "multi.wtns", *PROOF).status == 0
    assert command(*VERIFY).json == statement


def in_evm(node, calls):
    Path("calls.json").write_text(json.dumps(calls))
    done = node("evm.mjs", "Verifier.sol", "calls.json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_the_contract_accepts_our_calldata_and_nothing_else(command, node, here, sample):
    prove = ("prove", "p.qc", "--proving-key", "p.zkey", "--input", "in.json", *PROOF, "--calldata", "calldata.txt")
    assert command(*prove).status == 0
    assert (
        command("export-verifier", "--verifying-key", "vk.json", "--program", "p.qc", "-o", "Verifier.sol").status == 0
    )
    a, b, c, statement = json.loads(f"[{Path('calldata.txt').read_text()}]")
    flags = [reading["flags"] for reading in sample.inputs["readings"]]
    typed = [-21, str(-3 << 247), -3, sample.inputs["tag"], [-5, 8], flags]
    calls = [
        ("verifyProof", [a, b, c, statement]),
        ("verify", [a, b, c, typed]),
        ("verifyProof", [a, b, c, ["5", *statement[1:]]]),
        ("verifyProof", [a, b, c, [hex(int(statement[0], 16) + P), *statement[1:]]]),
        ("verifyProof", [c, b, a, statement]),
        ("verifyProof", [[a[0], "7"], b, c, statement]),
        ("verify", [a, b, c, [*typed[:4], [5, 8], flags]]),
    ]
    assert in_evm(node, calls) == [True, True, False, False, False, False, False]


ORDERS = """party p;
enum Way { post, courier, pickup }
struct Order { way: Way, day: date, price: decimal<6, 2> }
fn main(bonus: u4 from p, name: text<5> from all, orders: [Order; ..=3] from all, tip: i8? from all)
    -> (total: decimal<8, 2> to all, first: Way? to all, late: [date; ..=3] to all)
{
    let first: Way? = if len(orders) > 0 { orders[0].way } else { none };
    (sum([order.price for order in orders]) + bonus, first, [order.day for order in orders if order.way == Way::post])
}
"""


def test_the_contract_takes_lists_text_enums_optionals_decimals_and_dates(node, here):
    orders = [
        {"way": "pickup", "day": "2026-03-15", "price": "12.50"},
        {"way": "post", "day": "1969-12-30", "price": "-20.75"},
    ]
    program = quatrain.compile(ORDERS, "groth16")
    key = quatrain.setup(program)
    proved = quatrain.prove(key, program, {"bonus": 3, "name": "Zoë", "orders": orders, "tip": None})
    assert proved.outputs == {"total": Decimal("-5.25"), "first": "pickup", "late": [date(1969, 12, 30)]}
    Path("Verifier.sol").write_text(quatrain.export_verifier(key.verifying_key, program))
    a, b, c, statement = json.loads(f"[{quatrain.calldata(proved.proof, proved.statement)}]")
    outputs = [-525, 1, 2, 1, -2, 0, 0]
    inputs = [4, int.from_bytes("Zoë".encode(), "little"), 2, 2, 20527, 1250, 0, -2, -2075, 0, 0, 0, 0, 0]
    assert [int(word, 16) for word in statement] == [number % P for number in outputs + inputs]

    typed = {
        "out_total": -525,
        "out0_first": True, "out1_first": 2,
        "out0_late": 1, "out1_late": [-2, 0, 0],
        "in0_name": 4, "in1_name": [*"Zoë".encode(), 0],
        "in0_orders": 2, "in1_orders": [2, 0, 0], "in2_orders": [20527, -2, 0], "in3_orders": [1250, -2075, 0],
        "in0_tip": False, "in1_tip": 0,
    }  # fmt: skip
    changes = [
        {"out_total": 525},
        {"out0_first": False},
        {"out1_first": 1},
        {"out1_first": 3},
        {"out0_late": 2},
        {"out1_late": [-1, 0, 0]},
        {"in0_name": 5},
        {"in1_name": [*"Zoé".encode(), 0]},
        {"in0_orders": 3},
        {"in3_orders": [1251, -2076, 0]},
        {"in0_tip": True},
        # These are hidden places.
        {"in1_name": [*"Zoë".encode(), 1]},
        {"in2_orders": [20527, -2, 1]},
        {"in1_tip": 1},
    ]
    calls = [("verifyProof", [a, b, c, statement]), *(("verify", [a, b, c, typed | each]) for each in [{}, *changes])]
    assert in_evm(node, calls) == [True, True] + [False] * len(changes)


def test_a_contract_with_no_statement(node, here):
    program = quatrain.compile("party p; fn main(x: u8 from p) { assert x > 3; }", "groth16")
    key = quatrain.setup(program)
    proved = quatrain.prove(key, program, {"x": 4})
    Path("Verifier.sol").write_text(quatrain.export_verifier(key.verifying_key, program))
    a, b, c = json.loads(f"[{quatrain.calldata(proved.proof, proved.statement)}]")
    assert in_evm(node, [("verifyProof", [a, b, c]), ("verifyProof", [c, b, a])]) == [True, False]
