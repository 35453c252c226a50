"""Compiles a program over a small field, and finds every solution of its constraints by search.

It reads the system by docs/internals/constraints.md and never looks at the recipe, so it is the cheating prover.
"""

from dataclasses import dataclass, replace

from quatrain.check import check
from quatrain.emit import emit
from quatrain.native import compiler
from quatrain.syntax.source import Source


class Reader:
    def __init__(self, data, at=0):
        self.data, self.at, self.last_wire = data, at, 0

    def number(self):
        value = shift = 0
        while True:
            byte = self.data[self.at]
            self.at += 1
            value |= (byte & 127) << shift
            shift += 7
            if byte < 128:
                return value

    def signed(self):
        code = self.number()
        return (code >> 1) ^ -(code & 1)

    def text(self):
        length = self.number()
        self.at += length
        return self.data[self.at - length : self.at]

    def combination(self):
        terms = []
        for _ in range(self.number()):
            self.last_wire += self.signed()
            terms.append((self.last_wire, self.signed() // 2))
        return terms


def payload_of(file, prime):
    """The text that ends the code section and starts with the prime."""
    code = Reader(file, 64).text()
    digits = prime.to_bytes((prime.bit_length() + 7) // 8, "little")
    start = bytes([0, len(digits), *digits])
    for at in range(len(code)):
        if 0 < (length := Reader(code + b"\0", at).number()) < len(code) - at:
            reader = Reader(code, at)
            if (text := reader.text()).startswith(start) and reader.at == len(code) and len(text) == length:
                return text[len(start) :]
    raise AssertionError("the file has no constraint system")


@dataclass
class System:
    prime: int
    outputs: int
    rows: list

    def possible_outputs(self, inputs):
        """Every tuple of outputs that some witness allows for these public inputs. None stands for a free output."""
        known = {0: 1} | {1 + self.outputs + index: value % self.prime for index, value in enumerate(inputs)}
        return {tuple(found.get(1 + k) for k in range(self.outputs)) for found in self.solutions(self.rows, known)}

    def partial(self, terms, known):
        constant = sum(coefficient * known[wire] for wire, coefficient in terms if wire in known) % self.prime
        return constant, {wire: coefficient for wire, coefficient in terms if wire not in known}

    def linear(self, row, known):
        """The row as a sum that must be 0, with the constant under None; or None if it is still a product."""
        (a, in_a), (b, in_b), (c, in_c) = (self.partial(side, known) for side in row)
        if in_a and in_b:
            return None
        total = {None: a * b - c}
        for terms, factor in ((in_a, b), (in_b, a), (in_c, -1)):
            for wire, coefficient in terms.items():
                total[wire] = total.get(wire, 0) + coefficient * factor
        return {wire: value % self.prime for wire, value in total.items() if value % self.prime}

    def eliminate(self, sums):
        """Gauss-Jordan. Gives the wires that the sums determine, or None if they contradict each other."""
        pivots = {}

        def without(total, wire):
            factor, other = total.get(wire), pivots[wire]
            if not factor:
                return total
            merged = {each: (total.get(each, 0) - factor * other.get(each, 0)) % self.prime for each in total | other}
            return {each: value for each, value in merged.items() if value}

        for total in sums:
            for wire in pivots:
                total = without(total, wire)
            wire = next((each for each in total if each is not None), None)
            if wire is None:
                if total:
                    return None
                continue
            inverse = pow(total[wire], -1, self.prime)
            pivots[wire] = {each: value * inverse % self.prime for each, value in total.items()}
            pivots.update({each: without(other, wire) for each, other in pivots.items() if each != wire})
        return {wire: -total.get(None, 0) % self.prime for wire, total in pivots.items() if set(total) <= {wire, None}}

    def roots(self, row, known):
        """The values of a row's one unknown wire that satisfy it, or None if it has several."""
        sides = [self.partial(side, known) for side in row]
        unknown = {wire for _, terms in sides for wire in terms}
        if len(unknown) != 1:
            return None
        (wire,) = unknown
        (a, da), (b, db), (c, dc) = ((constant, terms.get(wire, 0)) for constant, terms in sides)
        if (a, b, c, da, db, dc) == (0, 0, 0, 1, 1, 1):
            return wire, [0, 1]
        return wire, [x for x in range(self.prime) if ((a + da * x) * (b + db * x) - c - dc * x) % self.prime == 0]

    def solutions(self, rows, known):
        while True:
            sums = [self.linear(row, known) for row in rows]
            rows = [row for row, total in zip(rows, sums, strict=True) if total != {}]
            found = self.eliminate(total for total in sums if total)
            if found is None:
                return
            if not found:
                break
            known = known | found
        if not rows:
            yield known
            return
        choice = next(filter(None, (self.roots(row, known) for row in rows)), None)
        if choice is None:
            choice = next(wire for side in rows[0] for wire, _ in side if wire not in known), range(self.prime)
        wire, values = choice
        for value in values:
            yield from self.solutions(rows, known | {wire: value})


def compile_small(text, prime, optimize=True, attributes=()):
    """The checked program, and its system. Each scalar of the statement is one wire."""
    program = check(Source("small.quat", text), prime=prime)
    assert program.valid, [str(each) for each in program.diagnostics]
    emitted = emit(program, "main")
    mlir = replace(emitted, attributes=(*emitted.attributes, *attributes)).mlir
    file = compiler.compile(mlir, "groth16", "{}", "0", optimize, {})
    assert isinstance(file, bytes), [each.message for each in file]
    header = Reader(payload_of(file, prime))
    _wires, outputs, _inputs, count, large_coefficients, _steps = (header.number() for _ in range(6))
    assert large_coefficients == 0
    rows = Reader(header.text())
    return program, System(prime, outputs, [[rows.combination() for _ in range(3)] for _ in range(count)])
