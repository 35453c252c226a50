"""Writes passes/boolean/least_and_forms.inc: for each affine class of functions of four bits, a circuit with the
fewest AND gates.

Two functions are in one class if one comes from the other by an invertible affine change of the inputs, and by adding
inputs or 1 to the output. Those take only XOR gates, so the compiler derives all 65,536 circuits from these. Z3 finds
each circuit, and proves that none has fewer ANDs.

    python scripts/least_and_forms.py > passes/boolean/least_and_forms.inc
"""

from collections.abc import Callable, Iterator
from functools import reduce
from itertools import count

import z3

INPUTS = 4
ROWS = 1 << INPUTS
ALL_ROWS = (1 << ROWS) - 1
MOST_ANDS = 3
VARIABLES = [sum((row >> index & 1) << row for row in range(ROWS)) for index in range(INPUTS)]


def with_rows_moved(table: int, move: Callable[[int], int]) -> int:
    return sum((table >> move(row) & 1) << row for row in range(ROWS))


def neighbours(table: int) -> Iterator[int]:
    """A rotation of the inputs and one shear generate every invertible linear map."""
    yield table ^ ALL_ROWS
    yield table ^ VARIABLES[0]
    yield with_rows_moved(table, lambda row: row ^ 1)
    yield with_rows_moved(table, lambda row: row ^ (row >> 1 & 1))
    yield with_rows_moved(table, lambda row: (row << 1 | row >> (INPUTS - 1)) % ROWS)


def representatives() -> Iterator[int]:
    """The least truth table of each class."""
    seen: set[int] = set()
    for table in range(ALL_ROWS + 1):
        if table in seen:
            continue
        yield table
        seen.add(table)
        pending = [table]
        while pending:
            found = set(neighbours(pending.pop())) - seen
            seen |= found
            pending += found


def sum_of(taken: list[z3.BoolRef], signals: list[z3.BoolRef]) -> z3.BoolRef:
    return reduce(z3.Xor, map(z3.And, taken, signals))


def synthesise(table: int, ands: int) -> list[int] | None:
    """The two operands of each AND, and then the output. Each is a sum, as a mask over 1, the inputs and the ANDs.

    None if Z3 proves that there is no such circuit.
    """
    solver = z3.SolverFor("QF_FD")
    sums = [[z3.Bool(f"sum{place}_{term}") for term in range(1 + INPUTS + place // 2)] for place in range(2 * ands + 1)]
    # (a + 1)b is ab + b, so no AND needs the constant.
    solver.add(*(z3.Not(taken[0]) for taken in sums[:-1]))
    for row in range(ROWS):
        signals = [z3.BoolVal(bool(value >> row & 1)) for value in (ALL_ROWS, *VARIABLES)]
        for gate in range(ands):
            signals.append(z3.And(sum_of(sums[2 * gate], signals), sum_of(sums[2 * gate + 1], signals)))
        solver.add(sum_of(sums[-1], signals) == bool(table >> row & 1))
    verdict = solver.check()
    if verdict == z3.unknown:
        raise RuntimeError(f"Z3 gave up on {table:#06x} with {ands} ANDs")
    if verdict == z3.unsat:
        return None
    # The least masks are unique, so the file does not depend on Z3's version.
    masks = []
    for taken in sums:
        mask = 0
        for is_taken in reversed(taken):
            is_needed = solver.check(z3.Not(is_taken)) == z3.unsat
            solver.add(is_taken == is_needed)
            mask = 2 * mask + is_needed
        masks.append(mask)
    return masks


def lines() -> Iterator[str]:
    yield "// Written by scripts/least_and_forms.py. Each line is a `SmallCircuit`."
    for table in representatives():
        ands, masks = next((ands, masks) for ands in count() if (masks := synthesise(table, ands)) is not None)
        operands = masks[:-1] + [0] * 2 * (MOST_ANDS - ands)
        yield f"{{{ands}, {{{', '.join(f'{mask:#04x}' for mask in operands)}}}, {masks[-1]:#04x}}}, // {table:#06x}"


if __name__ == "__main__":
    print(*lines(), sep="\n")
