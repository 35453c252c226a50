"""The claims for `bfv`, and for `gazelle`, whose circuit meets its schedule in additive shares."""

from __future__ import annotations

import math
from collections import deque

from quatrain.validator import terms
from quatrain.validator.circuits import circuit_claims
from quatrain.validator.contents import Record, bytecode_of, mixed_of, outsourced_of
from quatrain.validator.decide import Claim
from quatrain.validator.machine import run_locals
from quatrain.validator.slots import CLIENT, SERVER, Parts
from quatrain.validator.subject import Subject
from quatrain.validator.terms import Number, Undecided


def schedule_claims(subject: Subject) -> list[Claim]:
    """The server masks every slot that an answer does not name, so each that it names must hold a whole result."""
    payload = outsourced_of(subject.built)
    client, schedule, first_result, has_verdict = (
        payload.client,
        payload.schedule,
        payload.first_result,
        payload.has_verdict,
    )
    claims = []
    for port, (lo, hi) in enumerate(payload.ranges):
        if hi - lo >= math.prod(schedule.parameters.plain):
            raise Undecided("a result's range is too wide for the plaintext moduli")
        least, greatest = terms.range_of(*subject.code.outputs[port].type)
        claims += subject.readable(port, max(lo, least), min(hi, greatest))
    count = has_verdict + sum([port.count for port in subject.code.outputs])
    for index, modulus in enumerate(schedule.parameters.plain):
        feeds = run_locals(subject.pool, subject.code, subject.inputs)
        parts = Parts(subject.pool, schedule, index, (feeds[client], feeds[1 - client]))
        answers = sorted(parts.answers(schedule.layers[0]), key=lambda answer: answer[0])
        if [value for value, _ in answers] != list(range(first_result, first_result + count)):
            raise Undecided("the slots that its answers leave unmasked are not one for each result")
        numbers = iter([number for _, number in answers])
        succeeds = next(numbers) if has_verdict else 1
        outputs = [[next(numbers) for _ in range(port.count)] for port in subject.code.outputs]
        claims += subject.agreement(succeeds, outputs, is_masked=True, modulus=modulus)
    return claims


class _Shares:
    """Each mask is an unknown, so the claims hold whatever the server draws."""

    def __init__(self, subject: Subject, client: int, homomorphic: Record) -> None:
        feeds = run_locals(subject.pool, bytecode_of(homomorphic.holders), subject.inputs)
        self._parts = Parts(subject.pool, homomorphic.schedule, 0, (feeds[client], feeds[1 - client]))
        self._pool, self._client = subject.pool, client
        self._layers = deque(homomorphic.schedule.layers)
        self._released = deque(homomorphic.released)
        self._rounds = deque(homomorphic.rounds)
        self._ready: tuple[deque[Number], deque[Number]] = (deque(), deque())

    def _mask(self) -> Number:
        return self._pool.unknown(-(self._parts.modulus // 2), self._parts.modulus // 2)

    def _share(self, value: int, number: Number) -> None:
        mask = self._mask()
        self._parts.add(CLIENT, value, number + mask)
        self._parts.add(SERVER, value, -mask)

    def release(self, number: Number) -> None:
        self._share(self._released.popleft(), number)

    def take(self, party: int, bits: int) -> Number:
        ready = self._ready[CLIENT if party == self._client else SERVER]
        if not ready:
            self._play_round()
        return terms.wrap(ready.popleft(), bits, signed=False)

    def _play_round(self) -> None:
        round_ = self._rounds.popleft()
        parts, half = self._parts, self._parts.modulus // 2
        while self._layers and self._layers[0].stage < round_.stage:
            for value, number in parts.answers(self._layers.popleft()):
                self._share(value, number)
        for taken in round_.taken:
            whole, mask = (
                parts.arithmetic.algebra.simplified(parts.of(CLIENT, taken.value) + parts.of(SERVER, taken.value)),
                self._mask(),
            )
            for side, share in ((CLIENT, terms.remainder(whole - mask + half, parts.modulus) - half), (SERVER, mask)):
                self._ready[side].append(terms.from_bits([*terms.to_bits(share, taken.bits), terms.less(share, 0)]))


def mixed_claims(subject: Subject) -> list[Claim]:
    payload = mixed_of(subject.built)
    return circuit_claims(subject, payload.homomorphic and _Shares(subject, payload.client, payload.homomorphic))
