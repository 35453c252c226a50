"""Writes `std/poseidon.json`: Poseidon's round constants and mixing matrices over BN254, for widths 2 to 5.

They come from the Grain shift register of the Poseidon paper (ePrint 2019/458), seeded with the instance's parameters.
The paper's procedure draws another matrix if one has an invariant subspace trail. For these four instances the first
draw is the published one, which the tests confirm against circomlib's hashes.
"""

import itertools
import json
from collections import deque
from collections.abc import Iterator
from pathlib import Path

PRIME = 21888242871839275222246405745257275088548364400416034343698204186575808495617
FULL_ROUNDS = 8
PARTIAL_ROUNDS = {2: 56, 3: 57, 4: 56, 5: 60}
TARGET = Path(__file__).parent.parent / "frontend/quatrain/std/poseidon.json"


def register_bits(width: int) -> Iterator[int]:
    prime_field, power_map = "01", "0000"
    sizes = f"{PRIME.bit_length():012b}{width:012b}{FULL_ROUNDS:010b}{PARTIAL_ROUNDS[width]:010b}"
    register = deque(map(int, prime_field + power_map + sizes + "1" * 30), maxlen=80)
    while True:
        register.append(sum(register[tap] for tap in (0, 13, 23, 38, 51, 62)) % 2)
        yield register[-1]


def random_numbers(width: int) -> Iterator[int]:
    """After 160 bits of warming up, the first bit of each pair says whether the second is kept."""
    bits = itertools.islice(register_bits(width), 160, None)
    kept = (bit for keep, bit in zip(bits, bits, strict=True) if keep)
    while True:
        yield int("".join(map(str, itertools.islice(kept, PRIME.bit_length()))), 2)


def instance(width: int) -> dict[str, list[list[str]]]:
    numbers = random_numbers(width)
    elements = (number for number in numbers if number < PRIME)
    constants = [list(itertools.islice(elements, width)) for _ in range(FULL_ROUNDS + PARTIAL_ROUNDS[width])]
    xs, ys = (list(itertools.islice(numbers, width)) for _ in range(2))
    cauchy = [[pow(x + y, -1, PRIME) for y in ys] for x in xs]
    return {
        f"{name}{width}": [[f"0x{element:064x}" for element in row] for row in rows]
        for name, rows in (("constants", constants), ("matrix", cauchy))
    }


def text() -> str:
    tables = {name: rows for width in PARTIAL_ROUNDS for name, rows in instance(width).items()}
    entries = (f'"{name}": [\n' + ",\n".join(map(json.dumps, rows)) + "\n]" for name, rows in tables.items())
    return "{\n" + ",\n".join(entries) + "\n}\n"


if __name__ == "__main__":
    TARGET.write_text(text())
