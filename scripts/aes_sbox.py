"""Derives the AES S-box as a circuit of 32 AND gates, and prints it as the function in `std/aes.quat`.

GF(256) has the subfield GF(16). In a basis (Y, Y^16) over it, a byte is x = aY + bY^16, its norm x^17 lies in GF(16),
and 1/x = x^16 / x^17. The norm takes the product ab, its inverse takes 5 ANDs, and 1/x takes two more products.
A product in GF(16) takes 9 ANDs, by Karatsuba's method twice over. Everything else is linear.

A signal is its truth table, held as an integer, so each linear map is found by elimination.
"""

import functools
import itertools
import sys
from collections import Counter
from collections.abc import Iterable


@functools.cache
def multiply(a: int, b: int) -> int:
    product = 0
    for bit in range(8):
        product ^= a * (b >> bit & 1)
        a = a << 1 ^ 0x11B * (a >> 7)
    return product


@functools.cache
def power(a: int, exponent: int) -> int:
    return functools.reduce(multiply, [a] * exponent, 1)


SUBFIELD = [z for z in range(256) if power(z, 16) == z]
CUBE_ROOTS = [z for z in SUBFIELD if power(z, 3) == 1]
FIFTH_ROOTS = [z for z in SUBFIELD if power(z, 5) == 1]


def trace(z: int) -> int:
    return z ^ power(z, 2) ^ power(z, 4) ^ power(z, 8)


def table(bits: Iterable[int]) -> int:
    return sum(bit << x for x, bit in enumerate(bits))


def forms(points: Iterable[int], values: list[int]) -> list[int]:
    """Three linear forms of a GF(16) value for each point. Those of three points are the factors of a product."""
    scales = [multiply(point, root) for point in points for root in CUBE_ROOTS]
    return [table(trace(multiply(scale, value)) for value in values) for scale in scales]


def terms(target: int, signals: list[int]) -> set[int]:
    """Some of `signals` whose XOR is `target`."""
    basis: list[tuple[int, set[int]]] = []
    for signal in [*signals, target]:
        rest, used = signal, set[int]()
        for vector, made_of in basis:
            if rest ^ vector < rest:
                rest, used = rest ^ vector, used ^ made_of
        if rest:
            basis.append((rest, used ^ {signal}))
    assert not rest, "the target is not linear in the signals"
    return used


def span(signals: Iterable[int]) -> set[int]:
    members = {0}
    for signal in signals:
        members |= {member ^ signal for member in members}
    return members


@functools.cache
def inversion_gates(inputs: tuple[int, ...], outputs: tuple[int, ...]) -> list[tuple[int, int]]:
    """The factors of five ANDs that give the four outputs: any first one, and then one for each new output."""
    for first in itertools.combinations(sorted(span(inputs) - {0}), 2):
        gates, known = [first], [*inputs, first[0] & first[1]]
        while len(gates) < 5:
            wanted = span([*known, *outputs]) - span(known)
            pairs = itertools.combinations(sorted(span(known), key=lambda s: (len(terms(s, known)), s)), 2)
            gate = next((pair for pair in pairs if pair[0] & pair[1] in wanted), None)
            if gate is None:
                break
            gates.append(gate)
            known.append(gate[0] & gate[1])
        else:
            return gates
    raise AssertionError("no circuit of five ANDs")


class Circuit:
    def __init__(self) -> None:
        self.names = {table(x >> bit & 1 for x in range(256)): f"x[{bit}]" for bit in range(8)}
        self.lines: list[str] = []
        self.prefix = ""

    def section(self, prefix: str, comment: str) -> None:
        self.prefix = prefix
        self.lines += ["", f"// {comment}"]

    def gate(self, left: int, operator: str, right: int) -> int:
        signal = left & right if operator == "&" else left ^ right
        if signal not in self.names:
            name = f"{self.prefix}{sum(name.startswith(self.prefix) for name in self.names.values())}"
            self.lines.append(f"let {name} = {self.names[left]} {operator} {self.names[right]};")
            self.names[signal] = name
        return signal

    def linear(self, targets: list[int], signals: list[int]) -> None:
        """Makes the targets by XORs: one that is a gate away if there is one, else the pair that most of them share."""
        rows = {target: terms(target, signals) for target in targets}
        while rows := {target: row for target, row in rows.items() if target not in self.names}:
            near = ((known, target ^ known) for target in rows for known in self.names if target ^ known in self.names)
            shared = Counter(pair for row in rows.values() for pair in itertools.combinations(sorted(row), 2))
            left, right = next(near, None) or shared.most_common(1)[0][0]
            both = self.gate(left, "^", right)
            rows = {t: row ^ {left, right} ^ {both} if {left, right} <= row else row for t, row in rows.items()}


def affine_part(z: int) -> int:
    """The S-box's linear map, before its constant."""
    spread = z ^ z << 1 ^ z << 2 ^ z << 3 ^ z << 4
    return (spread ^ spread >> 8) & 0xFF


def derive(y: int, points: tuple[int, ...]) -> list[str]:
    halves = {multiply(a, y) ^ multiply(b, power(y, 16)): (a, b) for a in SUBFIELD for b in SUBFIELD}
    a, b = (forms(points, [halves[x][half] for x in range(256)]) for half in (0, 1))
    norm = [form for point in points[:2] for form in forms([point], [power(x, 17) for x in range(256)])[:2]]
    inverse = forms(points, [power(power(x, 17), 14) for x in range(256)])
    outputs = [table(affine_part(power(x, 254)) >> bit & 1 for x in range(256)) for bit in range(8)]

    circuit = Circuit()
    bits = list(circuit.names)
    circuit.section("f", "Linear forms of the two halves.")
    circuit.linear(a + b, bits)
    circuit.section("n", "The norm: nine ANDs.")
    products = [circuit.gate(left, "&", right) for left, right in zip(a, b, strict=True)]
    circuit.linear(norm, products + a + b)
    circuit.section("v", "The norm's inverse: five ANDs.")
    known = list(norm)
    for left, right in inversion_gates(tuple(norm), tuple(inverse)):
        circuit.linear([left, right], known)
        known.append(circuit.gate(left, "&", right))
    circuit.linear(inverse, known)
    circuit.section("p", "Each half times that inverse: eighteen ANDs.")
    products = [circuit.gate(left, "&", right) for left, right in zip(a + b, inverse * 2, strict=True)]
    circuit.section("s", "Back to the standard basis, through the affine map.")
    circuit.linear(outputs, products)
    return [*circuit.lines, "", f"from_bits(u8, [{', '.join(circuit.names[bit] for bit in outputs)}]) ^ 0x63"]


def search() -> tuple[int, tuple[int, ...]]:
    """The basis and the points that need the fewest XORs."""
    bases = (y for y in range(256) if y < power(y, 16))
    choices = itertools.product(bases, itertools.combinations(FIFTH_ROOTS, 3))
    return min(choices, key=lambda choice: len(derive(*choice)))


# What `--search` finds.
BEST_CHOICE = (127, (12, 176, 237))


def source(lines: list[str]) -> str:
    body = "".join(f"    {line}\n" if line else "\n" for line in ["let x = to_bits(u8, byte);", *lines])
    return f"fn substitute(byte: u8) -> u8 {{\n{body}}}\n"


if __name__ == "__main__":
    print(source(derive(*(search() if "--search" in sys.argv else BEST_CHOICE))), end="")
