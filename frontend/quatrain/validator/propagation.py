"""Follows a traced constraint system along its recipe, and finds for each variable the rows that leave it one value.

Such a variable is a term of the inputs. Any other is a new unknown, and the rows that are left over are conditions.
"""

from __future__ import annotations

import itertools
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TypeAlias

from quatrain.validator import terms
from quatrain.validator.algebra import Algebra
from quatrain.validator.contents import Combination, HintKind, Record, least_of
from quatrain.validator.decide import Claim
from quatrain.validator.subject import Subject
from quatrain.validator.terms import Number, Term, Undecided, bounds, centred, congruent, remainder, select

_Side: TypeAlias = tuple[tuple[int, int], ...]
_Row: TypeAlias = tuple[_Side, _Side, _Side]

_LARGEST_TRUTH_TABLE = 256


class Propagation:
    def __init__(self, subject: Subject, system: Record, is_honest: bool) -> None:
        """An honest prover follows the recipe. Any other gives each variable whatever the rows allow."""
        self.values: list[Number] = [1]
        """Each is congruent to its variable."""
        self.conditions: list[Number] = []
        """All rows hold just where these do."""
        self.lemmas: list[Claim] = []
        self.is_exhaustive = True
        """False if some variable could be any element of the field, and only a few are tried."""
        self._subject, self._prime, self._is_honest = subject, system.header.prime, is_honest
        self._sums = Algebra(subject.pool, system.header.prime, "sums")
        self._public = set(system.variables[1 : 1 + system.header.public_outputs + system.header.public_inputs])
        rows = [self._row(*[[(system.variables[w], c) for w, c in side] for side in row]) for row in system.rows]
        self._rows = dict.fromkeys(rows)
        self._ending_at = defaultdict(list)
        for row in self._rows:
            self._ending_at[max([side[-1][0] for side in row if side], default=0)].append(row)
        hints = iter(system.recipe)
        for hint in hints:
            subject.pool.spend(sum(map(len, hint.operands)))
            self.values += self._inverse(hint, next(hints)) if hint.kind == HintKind.INVERSE else self._follow(hint)
        self.conditions += [self._holds(row) for row in self._rows]

    def value(self, combination: Iterable[tuple[int, int]]) -> Number:
        """Neighbouring bits of one number, with doubling weights, come together again."""
        addends: list[Number] = []
        runs: dict[Number, list[tuple[int, int]]] = defaultdict(list)
        for variable, weight in self._side(combination):
            number = self.values[variable]
            if isinstance(number, Term) and number.op == "bit":
                runs[number.operands[0]].append((bounds(number.operands[1])[0], weight))
            else:
                addends.append(number * weight)
        for whole, bits in runs.items():
            bits.sort()
            while bits:
                (first, weight), count = bits[0], 1
                while (
                    count < len(bits)
                    and bits[count][0] == first + count
                    and not (bits[count][1] - (weight << count)) % self._prime
                ):
                    count += 1
                addends.append(
                    (terms.wrap(whole >> first, count, False) if count > 1 else terms.bit(whole, first)) * weight
                )
                del bits[:count]
        return self._sums.simplified(terms.total(addends))

    def _side(self, combination: Iterable[tuple[int, int]]) -> _Side:
        weights: dict[int, int] = defaultdict(int)
        for variable, weight in combination:
            weights[variable] += weight
        return tuple(
            sorted([(at, centred(weight, self._prime)) for at, weight in weights.items() if weight % self._prime])
        )

    def _row(self, *sides: Iterable[tuple[int, int]]) -> _Row:
        a, b, c = map(self._side, sides)
        return (min(a, b), max(a, b), c) if a and b else ((), (), c)

    def _take(self, *rows: _Row) -> bool:
        """Whether the system has all of the rows, which then count as accounted for."""
        if not all(row in self._rows for row in rows):
            return False
        for row in rows:
            self._rows.pop(row, None)
        return True

    def _take_bit(self, variable: int) -> bool:
        return self._take(self._row(*[[(variable, 1)]] * 3))

    def _holds(self, row: _Row) -> Number:
        a, b, c = map(self.value, row)
        return congruent(a * b, c, self._prime)

    def _loose(self, honest: Number) -> Number:
        if self._is_honest:
            return honest
        self.is_exhaustive = False
        return honest + self._subject.pool.unknown(-1, 2)

    def _follow(self, hint: Record) -> Sequence[Number]:
        match hint.kind:
            case HintKind.INPUT:
                return self._input(*hint.numbers)
            case HintKind.INPUT_LIMB:
                port, element, shift, bits = hint.numbers
                limb = self._subject.inputs[port][element] >> shift
                limb = terms.wrap(limb, bits, signed=False) if bits else limb
                return [limb if len(self.values) in self._public else self._loose(limb)]
            case HintKind.PRODUCT:
                return [self._product(hint)]
            case HintKind.CONVOLVE:
                return self._convolve(hint.operands[: hint.numbers[0]], hint.operands[hint.numbers[0] :])
            case HintKind.BITS:
                return self._split(hint.operands[0], hint.numbers[0])
            case HintKind.LOOKUP:
                return [self._gate(hint.numbers[0], hint.operands[0])]
        return self._divide(hint)

    def _input(self, port: int, element: int, bits: int) -> Sequence[Number]:
        """These variables are what a prover's input is taken to be, so they must reach no further than its unknown."""
        offset = self._subject.inputs[port][element] - least_of(self._subject.code.inputs[port])
        is_held = all(self._take_bit(len(self.values) + at) for at in range(bits))
        if not is_held or bounds(offset) != (0, (1 << bits if bits else self._prime) - 1):
            raise Undecided("no row holds one of an input's bits to 0 or 1")
        return terms.to_bits(offset, bits) if bits else [offset]

    def _definition(self, a: Combination, b: Combination, rest: Combination, variable: int) -> _Row:
        return self._row(a, b, [(variable, 1), *[(at, -weight) for at, weight in rest]])

    def _product(self, hint: Record) -> Number:
        a, b, rest = hint.operands
        left, right = self.value(a), self.value(b)
        # As a selection it has the range of its arms, which is far less than that of the product and the rest.
        if rest and (terms.is_bit(left) or terms.is_bit(right)):
            truth, other = (left, b) if terms.is_bit(left) else (right, a)
            number = select(truth, self.value([*other, *rest]), self.value(rest))
        else:
            number = left * right + self.value(rest)
        if not terms.fits(number, -self._prime << 1, self._prime << 1):
            number = remainder(number, self._prime)
        return number if self._take(self._definition(a, b, rest, len(self.values))) else self._loose(number)

    def _inverse(self, hint: Record, product: Record) -> Sequence[Number]:
        """With y = x * i, both x * (1 - y) = 0 and x * y = x make y tell whether x is not 0. If it is 0, i is free."""
        (x,), variable = hint.operands, len(self.values)
        if product != Record(kind=HintKind.PRODUCT, numbers=[], operands=[x, [(variable, 1)], []]):
            raise Undecided("it uses an inverse in a way that is not known")
        number = self.value(x)
        is_set, inverse = congruent(number, 0, self._prime) ^ 1, terms.inverse(number, self._prime)
        defined, y = self._definition(x, [(variable, 1)], [], variable + 1), [(variable + 1, 1)]
        forms = self._row(x, [(0, 1), (variable + 1, -1)], []), self._row(x, y, x)
        if not any(self._take(defined, form) for form in forms):
            kept = self._loose(1)
            return [inverse * kept, self._loose(is_set * kept)]
        return [
            select(is_set, inverse, 0 if self._is_honest else self._subject.pool.unknown(0, self._prime - 1)),
            is_set,
        ]

    def _convolve(self, a: list[Combination], b: list[Combination]) -> Sequence[Number]:
        """Two polynomials that agree at as many points as they have coefficients are equal."""
        count, left, right = len(a) + len(b) - 1, list(map(self.value, a)), list(map(self.value, b))
        c = [[(len(self.values) + power, 1)] for power in range(count)]

        def at_point(polynomial: list[Combination], point: int) -> Combination:
            return [(at, weight * point**power) for power, each in enumerate(polynomial) for at, weight in each]

        numbers: list[Number] = [0] * count
        for (i, x), (j, y) in itertools.product(enumerate(left), enumerate(right)):
            numbers[i + j] += x * y
        rows = [self._row(*[at_point(side, point) for side in (a, b, c)]) for point in range(count)]
        return numbers if count <= self._prime and self._take(*rows) else list(map(self._loose, numbers))

    def _free_bits(self, first: int, count: int, honest: Number) -> Sequence[Number]:
        are_held = [self._take_bit(first + at) for at in range(count)]
        whole = honest if self._is_honest else self._subject.pool.unknown(0, (1 << count) - 1)
        return [
            bit if held else self._loose(bit) for bit, held in zip(terms.to_bits(whole, count), are_held, strict=True)
        ]

    def _split(self, x: Combination, count: int) -> Sequence[Number]:
        first, number, prime = len(self.values), self.value(x), self._prime
        variables = range(first, first + count)
        sum_row = self._row([], [], [*x, *[(at, -(1 << at - first)) for at in variables]])
        if not self._take(sum_row, *[self._row(*[[(at, 1)]] * 3) for at in variables]):
            return self._free_bits(first, count, remainder(number, prime))
        if 1 << count > prime or not terms.fits(number, (1 << count) - prime, prime - 1):
            number = remainder(number, prime)
            # So many bits can also spell the residue plus a multiple of the prime.
            number += 0 if self._is_honest else self._subject.pool.unknown(0, ((1 << count) - 1) // prime) * prime
        self.conditions.append(terms.between(number, 0, (1 << count) - 1))
        return terms.to_bits(number, count)

    def _divide(self, hint: Record) -> Sequence[Number]:
        split, digit_bits, quotient_bits, remainder_bits = hint.numbers
        half = self._prime // 2
        digits = [remainder(self.value(digit) + half, self._prime) - half for digit in hint.operands]
        a, b = (
            terms.total([d << at * digit_bits for at, d in enumerate(ds)]) for ds in (digits[:split], digits[split:])
        )
        quotient = self._free_bits(len(self.values), quotient_bits, terms.quotient(a, b))
        return [*quotient, *self._free_bits(len(self.values) + quotient_bits, remainder_bits, remainder(a, b))]

    def _gate(self, table: int, index: Combination) -> Number:
        """One row, which is linear in the variable, pins it wherever the slope is not 0."""
        variable = len(self.values)
        for row in self._ending_at[variable]:
            (a, a_slope), (b, b_slope), (_, c_slope) = (
                (s[:-1], s[-1][1]) if s and s[-1][0] == variable else (s, 0) for s in row
            )
            if a_slope and b_slope:
                continue
            slope = self._side(
                [*[(at, w * b_slope) for at, w in a], *[(at, w * a_slope) for at, w in b], (0, -c_slope)]
            )
            if (number := self._by_truth_table(table, index, row, slope)) is not None:
                self._take(row)
                return number
            self.values.append(number := self._looked_up(table, index))
            is_pinned = self._holds(row) & (congruent(self.value(slope), 0, self._prime) ^ 1)
            self.lemmas.append(
                Claim("a gate's row has one solution", is_pinned, 1, terms.every(self.conditions), is_lemma=True)
            )
            return self.values.pop()
        return self._loose(self._looked_up(table, index))

    def _looked_up(self, table: int, index: Combination) -> Number:
        number = self.value(index)
        if terms.fits(number, -self._prime, self._prime - 1):
            number += terms.less(number, 0) * (self._prime % 64)
        else:
            number = remainder(number, self._prime)
        return terms.shift_right(table, terms.wrap(number, 6, signed=False)) & 1

    def _by_truth_table(self, table: int, index: Combination, row: _Row, slope: _Side) -> Number | None:
        """The gate as a tree of selections, if the row pins it for all values of the other variables' ranges."""
        output, prime = len(self.values), self._prime
        inputs = sorted({at for side in (*row, index) for at, _ in side} - {output} | {0})
        ranges = [range(lo, hi + 1) for lo, hi in (bounds(self.values[at]) for at in inputs)]
        if math.prod([each.stop - each.start for each in ranges]) > _LARGEST_TRUTH_TABLE:
            return None
        leaves: list[Number] = []
        for point in itertools.product(*ranges):
            known = dict(zip(inputs, point, strict=True))
            known[output] = table >> (sum([known[at] * weight for at, weight in index]) % prime & 63) & 1
            a, b, c, steepness = (sum([known[at] * weight for at, weight in side]) for side in (*row, slope))
            if (a * b - c) % prime or not steepness % prime:
                return None
            leaves.append(known[output])
        self._subject.pool.spend(len(leaves))
        for at, each in zip(reversed(inputs), reversed(ranges), strict=True):
            groups = [leaves[start : start + len(each)] for start in range(0, len(leaves), len(each))]
            leaves = [terms.choose(self.values[at], group, each.start) for group in groups]
        return leaves[0]
