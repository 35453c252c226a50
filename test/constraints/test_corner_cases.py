"""On the real field: with an honest witness of each corner case, no output can change, alone or with one more wire."""

import itertools
import re
import struct
from collections import defaultdict
from pathlib import Path

import pytest
import quatrain
from quatrain.inputs import parse_json
from quatrain.types import BN254_PRIME as P

PROGRAMS = sorted(
    path
    for path in (Path(__file__).parents[1] / "programs/language").glob("*.quat")
    if re.search(r"^// backends:.*groth16", path.read_text(), re.MULTILINE)
)


def sections(path):
    data, at, found = path.read_bytes(), 12, {}
    while at < len(data):
        kind, length = struct.unpack_from("<IQ", data, at)
        found[kind], at = data[at + 12 : at + 12 + length], at + 12 + length
    return found


def read_rows(path):
    data, at, sides = sections(path)[2], 0, []
    while at < len(data):
        (count,) = struct.unpack_from("<I", data, at)
        terms = struct.iter_unpack("<I32s", data[at + 4 : at + 4 + 36 * count])
        sides.append({wire: int.from_bytes(coefficient, "little") for wire, coefficient in terms})
        at += 4 + 36 * count
    return [sides[at : at + 3] for at in range(0, len(sides), 3)]


class Solution:
    def __init__(self, rows, wires):
        self.rows = rows
        self.sums = [[sum(wires[wire] * factor for wire, factor in side.items()) for side in row] for row in rows]
        self.rows_of = defaultdict(set)
        for index, row in enumerate(rows):
            for wire in row[0] | row[1] | row[2]:
                self.rows_of[wire].add(index)

    def residue(self, index, changes):
        sides = zip(self.sums[index], self.rows[index], strict=True)
        a, b, c = (total + sum(side.get(wire, 0) * by for wire, by in changes.items()) for total, side in sides)
        return (a * b - c) % P

    def holds(self, changes):
        return not any(self.residue(index, changes) for wire in changes for index in self.rows_of[wire])

    def repairs(self, output, changes):
        """Changes of the output that could go with these: the root of its first row if that is linear, and a step."""
        index = min(self.rows_of[output])
        start, next_ = (self.residue(index, {**changes, output: by}) for by in (0, 1))
        root = {-start * pow(next_ - start, -1, P) % P} if start != next_ else set()
        return (root | {1, P - 1}) - {0}


@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.stem)
def test_no_changed_wire_lets_another_output_through(path, tmp_path):
    text = path.read_text()
    # Another private input would rightly give another output, so every input is made public.
    program = quatrain.compile(
        re.sub(r"\b(from|to) (alice|bob|client|server|shop|state)\b", r"\1 all", text), "groth16"
    )
    circuit = program.built.circuit
    quatrain.write_r1cs(program, tmp_path / "r1cs")
    rows = read_rows(tmp_path / "r1cs")
    for inputs in re.findall(r"^// case: (.*) => \{", text, re.MULTILINE)[:2]:
        witness, _ = circuit.solve(program.built.pack(program.read_inputs(parse_json(inputs, "the case"))))
        solution = Solution(rows, [1, *witness.public_values(circuit.wires - 1)])
        assert not any(solution.residue(index, {}) for index in range(len(rows)))
        first_private = 1 + circuit.public_outputs + circuit.public_inputs
        for output in range(1, 1 + circuit.public_outputs):
            assert solution.rows_of[output], f"output {output} is free"
            assert not any(solution.holds({output: by}) for by in (1, P - 1, 2, 1 << 128))
            neighbours = {wire for index in solution.rows_of[output] for side in rows[index] for wire in side}
            for wire, by in itertools.product(neighbours - set(range(first_private)), (1, P - 1)):
                for repair in solution.repairs(output, {wire: by}):
                    assert not solution.holds({wire: by, output: repair}), f"wire {wire} frees output {output}"
