"""An HE schedule over terms, modulo one plaintext modulus. Each value is the sum of the two parties' parts."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from functools import cache

from quatrain.validator.contents import IntType, RecipeKind, Record, StepKind
from quatrain.validator.machine import Fed
from quatrain.validator.slot_arithmetic import Slot, SlotArithmetic
from quatrain.validator.terms import Number, Pool, centred

CLIENT, SERVER = 0, 1


class Parts:
    """Both parties' parts of the recipe's values. One is computed when it is first read."""

    def __init__(self, pool: Pool, schedule: Record, index: int, feeds: Sequence[Fed]) -> None:
        """`feeds` are the client's and the server's."""
        self.modulus = schedule.parameters.plain[index]
        self.arithmetic = SlotArithmetic(pool, self.modulus)
        self._pool, self._schedule = pool, schedule
        self._constants = [centred(residues[index], self.modulus) for residues in schedule.recipe.constants]
        self._steps = [step for step in schedule.recipe.steps for _ in range(step.count)]
        self._firsts: list[int] = []
        self._known: tuple[dict[int, Number], dict[int, Number]] = ({}, {})
        self.slots_of = cache(self._slots_of)
        for step in schedule.recipe.steps:
            first = len(self._firsts)
            self._firsts += [first] * step.count
            if step.kind <= RecipeKind.SERVER_HELD:
                for value in range(first, first + step.count):
                    self._known[step.kind][value] = feeds[step.kind].take(IntType(step.a, step.b != 0))

    def add(self, side: int, value: int, number: Number) -> None:
        self._known[side][value] = self.of(side, value) + number

    def of(self, side: int, value: int) -> Number:
        if value not in self._known[side]:
            self._known[side][value] = self._computed(side, value)
        return self._known[side][value]

    def _computed(self, side: int, value: int) -> Number:
        step = self._steps[value]
        a, b = int(step.a), int(step.b)
        match step.kind:
            case RecipeKind.CONSTANT if side == SERVER:
                return self._constants[a]
            case RecipeKind.ADD:
                return self.of(side, a) + self.of(side, b)
            case RecipeKind.SCALE:
                return self.of(side, a) * self._constants[b]
            case RecipeKind.MULTIPLY:
                return self.of(side, a) * self.of(side, b)
            case RecipeKind.CLIENT_PART if side == CLIENT:
                return self.of(side, a)
            case RecipeKind.INTERPOLATE if side == SERVER:
                table = [self.of(side, entry) for entry in self._schedule.recipe.tables[a]]
                self._known[side].update(enumerate(self.arithmetic.coefficients(table), self._firsts[value]))
                return self._known[side][value]
        return 0

    def _slots_of(self, pattern: int) -> dict[int, int]:
        runs = self._schedule.patterns[pattern]
        self._pool.spend(sum([run.count for run in runs]) // 8)
        return {run.slot + at: run.offset + at * run.step for run in runs for at in range(run.count)}

    def _packed(self, side: int, packing: Record, slot: int) -> Number:
        offset = self.slots_of(packing.pattern).get(slot)
        return 0 if offset is None else self.of(side, packing.base + offset)

    def answers(self, layer: Record) -> list[tuple[int, Number]]:
        """Each slot that a layer's answers name, with the value that it is added to."""
        arithmetic, packings, columns = self.arithmetic, self._schedule.packings, self._schedule.parameters.degree // 2

        @cache
        def held(index: int, slot: int) -> Slot:
            step = layer.steps[index]
            kind, operands, argument = step.kind, step.operands, step.argument
            self._pool.spend(len(operands))
            if kind == StepKind.INPUT:
                return self._packed(CLIENT, layer.inputs[argument or 0], slot)
            if kind == StepKind.MULTIPLY:
                left, right = held(operands[0].step, slot), held(operands[1].step, slot)
                return arithmetic.square(left) if left is right else arithmetic.combine(operator.mul, left, right)
            if kind != StepKind.COMBINE:
                by = argument or 0 if kind == StepKind.SWITCH_KEY else 0
                return held(operands[0].step, (slot ^ by) & columns | (slot + by) & columns - 1)
            addends: list[Slot] = [] if argument is None else [self._packed(SERVER, packings[argument], slot)]
            for operand in operands:
                packing, scalar = operand.packing, operand.scalar
                factor = 1 if scalar is None else self.of(SERVER, scalar)
                factor = factor if packing is None else self._packed(SERVER, packings[packing], slot)
                if factor != 0:
                    addend = held(operand.step, slot)
                    addends.append(addend if factor == 1 else arithmetic.combine(operator.mul, addend, factor))
            return arithmetic.total(addends)

        answers = [
            (answer.results.base + offset, arithmetic.number(held(answer.step, slot)))
            for answer in layer.answers
            for slot, offset in self.slots_of(answer.results.pattern).items()
        ]
        arithmetic.require_settled([number for _, number in answers])
        return answers
