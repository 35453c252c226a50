"""The claims for bytecode, in the clear and as a Boolean circuit."""

from __future__ import annotations

from quatrain.validator.contents import Record
from quatrain.validator.decide import Claim
from quatrain.validator.machine import Machine, Shares, run_locals
from quatrain.validator.subject import Subject
from quatrain.validator.terms import Undecided, range_of, to_bits


def clear_claims(subject: Subject) -> list[Claim]:
    machine = Machine(subject.pool, subject.code, subject.inputs).run(subject.code.main)
    return subject.agreement(machine.succeeds & subject.in_type, machine.outputs, is_masked=False)


def circuit_claims(subject: Subject, shares: Shares | None = None) -> list[Claim]:
    feeds = run_locals(subject.pool, subject.code, subject.inputs)
    machine = Machine(subject.pool, subject.code, subject.inputs, feeds, shares).run(subject.code.main)
    return subject.agreement(machine.succeeds, machine.outputs, is_masked=True)


def any_bits(port: Record, lo: int, hi: int, _: int) -> tuple[int, int]:
    return range_of(*port.type) if port.party >= 0 else (lo, hi)


def sealed_claims(subject: Subject) -> list[Claim]:
    """A cheat feeds any bits. `any_bits` covers that if each is one bit of its own inputs, and none is fed twice."""
    ports = list(zip(subject.code.inputs, subject.inputs, strict=True))
    for party, fed in enumerate(run_locals(subject.pool, subject.code, subject.inputs)):
        own = {bit for port, xs in ports if port.party == party for x in xs for bit in to_bits(x, port.type.bits)}
        bits = [bit for number, width in fed.numbers for bit in to_bits(number, width)]
        if len(own.intersection(bits)) < len(bits):
            name = subject.built.native.parties[party]
            raise Undecided(f"`{name}` feeds the circuit something other than its inputs, which a cheat could forge")
    return circuit_claims(subject)
