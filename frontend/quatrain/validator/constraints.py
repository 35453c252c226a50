"""The claims for a constraint system: the recipe solves it for every run that succeeds, and nothing else does."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeAlias

from quatrain.api.built import Built
from quatrain.api.proofs.statement import LIMB_BITS, Kind, Layout
from quatrain.validator import terms
from quatrain.validator.circuits import clear_claims
from quatrain.validator.contents import Record, open_system_of, system_of
from quatrain.validator.decide import Claim
from quatrain.validator.folding import equations_of, is_folding
from quatrain.validator.propagation import Propagation
from quatrain.validator.subject import Result, Subject
from quatrain.validator.terms import Number, Undecided, wrap

_GINGER_LIMB_BITS = 32

_Statement: TypeAlias = tuple[list[Result], list[Claim]]
"""What each public wire must be congruent to, and the claims by which a verifier can tell the numbers from those."""


def offset_bits(_: Record, lo: int, hi: int, prime: int) -> tuple[int, int]:
    """A prover chooses the bits of each input's distance from its least value, or a whole element of the field."""
    return lo, hi if hi - lo + 1 == prime else lo + (1 << (hi - lo).bit_length()) - 1


def _inputs(subject: Subject, port: int) -> list[Result]:
    return [Result(f"the public input `{subject.built.input_names[port]}`", number) for number in subject.inputs[port]]


def _packed_statement(subject: Subject, _: Record) -> _Statement:
    layout, wires = Layout(subject.built.interface), []
    for element in layout.elements:
        port = element.port
        items = (_inputs(subject, port.index) if port.is_input else subject.results[port.index])[element.first :]
        number = items[0].number
        if element.kind in (Kind.BYTES, Kind.TRUTHS):
            number = terms.total(
                [item.number << at * element.item_bits for at, item in enumerate(items[: element.count])]
            )
        elif element.kind != Kind.WHOLE:
            number >>= LIMB_BITS * element.count
            number = wrap(number, LIMB_BITS, signed=False) if element.kind == Kind.LIMB else number
        wires.append(Result(items[0].name, number))
    outputs = [port for port in layout.ports if not port.is_input]
    return wires, [claim for p in outputs for claim in subject.readable(p.index, p.numerators.lo, p.numerators.hi)]


def _open_statement(subject: Subject, system: Record) -> _Statement:
    wires, claims, half = [], [], system.header.prime // 2
    columns = subject.results + [_inputs(subject, port) for port in range(len(subject.inputs))]
    for index, port in enumerate(subject.code.outputs + subject.code.inputs):
        shifts = range(0, port.type.bits if system.layout.has_limbs[index] else 1, _GINGER_LIMB_BITS)
        for item in columns[index]:
            limbs = [wrap(item.number >> shift, _GINGER_LIMB_BITS, signed=False) for shift in shifts[:-1]]
            wires += [Result(item.name, limb) for limb in (*limbs, item.number >> shifts[-1])]
        if index < len(subject.results):
            lo, hi = terms.range_of(*port.type)
            if not system.layout.has_limbs[index]:
                lo, hi = (max(lo, -half), min(hi, half)) if port.type.signed else (0, min(hi, 2 * half))
            claims += subject.readable(index, lo, hi)
    return wires, claims


def _claims(
    subject: Subject, read: Callable[[Built], Record], statement_of: Callable[[Subject, Record], _Statement]
) -> list[Claim]:
    final, traced = read(subject.built), read(subject.traced())
    statement, claims = statement_of(subject, final)
    if len(statement) != final.header.public_outputs + final.header.public_inputs:
        raise Undecided("its statement has the wrong length")

    def agreement(prover: Propagation, given: Number, who: str) -> list[Claim]:
        pairs = zip(statement, traced.variables[1:], strict=False)
        return [
            Claim(f"{who} {w.name} as in the source", prover.values[at], w.number, given, final.header.prime)
            for w, at in pairs
        ]

    honest = Propagation(subject, traced, is_honest=True)
    claims += clear_claims(subject) + agreement(honest, subject.succeeds, "the recipe gives")
    claims += [Claim("the recipe solves the constraints", holds, 1, subject.succeeds) for holds in honest.conditions]
    cheat = Propagation(subject, traced, is_honest=False)
    is_solved = terms.every(cheat.conditions)
    claims.append(Claim("the constraints have no solution where the source fails", subject.succeeds, 1, is_solved))
    # Where a wire is the honest one, the claims so far settle it.
    second = zip(
        agreement(cheat, is_solved, "every solution of the constraints has"), traced.variables[1:], strict=False
    )
    claims += [claim for claim, at in second if cheat.values[at] != honest.values[at]]
    claims += cheat.lemmas
    if not cheat.is_exhaustive:
        claims.append(Claim("the rows pin down each variable that is not a bit", 0, is_lemma=True))
    if not is_folding(subject.pool, traced, final, len(honest.values)):
        claims += _final_rows_hold(subject, final, honest)
        claims.append(Claim("its rows follow from those that were traced, and those from them", 0, is_lemma=True))
    return claims


def _final_rows_hold(subject: Subject, final: Record, honest: Propagation) -> Sequence[Claim]:
    """These prove nothing, but may give a counterexample."""
    if max(final.variables) >= len(honest.values):
        return []
    return [
        Claim(
            "the recipe solves the constraints",
            terms.total([honest.value(a) * honest.value(b) for a, b in equation.products]),
            honest.value(equation.sum),
            subject.succeeds,
            final.header.prime,
        )
        for equation in equations_of(final)
    ]


def groth16_claims(subject: Subject) -> list[Claim]:
    return _claims(subject, system_of, _packed_statement)


def ginger_claims(subject: Subject) -> list[Claim]:
    return _claims(subject, open_system_of, _open_statement)
