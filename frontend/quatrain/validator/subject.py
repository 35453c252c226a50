"""A built program beside its source, and the claims that say that the two agree."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypeVar

from quatrain import types
from quatrain.api.built import Built
from quatrain.inputs.scalars import is_decimal
from quatrain.signatures import bounds_of, input_shares, output_shares, shares_of
from quatrain.typed.shapes import parts_of
from quatrain.validator.contents import Record, bytecode_of
from quatrain.validator.decide import Claim
from quatrain.validator.source import Meaning
from quatrain.validator.terms import Number, Pool, between, clamp, every, select
from quatrain.validator.values import Value, numerator, scaled

if TYPE_CHECKING:
    from quatrain.check import Program as SourceProgram

_T = TypeVar("_T")

Domain = Callable[[Record, int, int, int], tuple[int, int]]
"""What a party can put into a port, given the range of its type and the prime."""


def result_scales(built: Built) -> list[int]:
    """The denominator of each output port."""
    scalars = [leaf.scalar for slot in output_shares(built.interface.signature) for leaf in types.leaves(slot.type)]
    pairs = zip(scalars, built.interface.result_fraction_bits, strict=True)
    return [(10 if is_decimal(scalar) else 2) ** count for scalar, count in pairs]


def gathered(signature: types.Signature, ports: list[list[Number]]) -> Iterator[tuple[list[Number], types.Number]]:
    """The numerators and the type of each leaf of the parameters, from those of the input ports."""
    remaining = iter(ports)
    for slot in signature.parameters:
        scalars = [bounds_of(leaf.scalar) for leaf in types.leaves(slot.type)]
        shares = [[next(remaining) for _ in scalars] for _ in shares_of(signature, slot)]
        for type_, *columns in zip(scalars, *shares, strict=True):
            if slot.is_random:
                yield [functools.reduce(operator.xor, each) + type_.lo for each in zip(*columns, strict=True)], type_
            else:
                yield [number for column in columns for number in column], type_


def dealt(signature: types.Signature, slot: types.Slot, columns: list[list[_T]]) -> list[list[_T]]:
    """What each output port of a result holds, given the scalars of each of its leaves."""
    count = len(shares_of(signature, slot))
    return [
        column[len(column) // count * member : len(column) // count * (member + 1)] if slot.is_each else column
        for member in range(count)
        for column in columns
    ]


def _assembled(columns: Iterator[list[Value]], type_: types.Type, count: int = 1) -> list[Value]:
    if isinstance(type_, types.Array):
        items = _assembled(columns, type_.element, count * type_.length)
        return [items[at * type_.length : (at + 1) * type_.length] for at in range(count)]
    if isinstance(type_, types.Tuple | types.Struct):
        parts = [_assembled(columns, part, count) for part in parts_of(type_)]
        return [[part[at] for part in parts] for at in range(count)]
    return next(columns)


def _columns(values: list[Value], names: list[str], type_: types.Type) -> list[tuple[list[Value], list[str]]]:
    """For each leaf, its scalars and how a program would name them."""
    if isinstance(type_, types.Array):
        inner = [f"{name}[{at}]" for name in names for at in range(type_.length)]
        return _columns([item for value in values for item in value], inner, type_.element)
    if not isinstance(type_, types.Tuple | types.Struct):
        return [(values, names)]
    parts = type_.fields if isinstance(type_, types.Struct) else enumerate(type_.parts)
    return [
        column
        for at, (label, part) in enumerate(parts)
        for column in _columns([value[at] for value in values], [f"{name}.{label}" for name in names], part)
    ]


@dataclass(frozen=True, slots=True)
class Result:
    name: str
    number: Number


class Subject:
    def __init__(
        self, pool: Pool, source: SourceProgram, built: Built, traced: Callable[[], Built], domain: Domain
    ) -> None:
        """`traced` builds a constraint system again, with its rows as they were traced."""
        self.pool, self.built, self.traced = pool, built, traced
        self.code = bytecode_of(built.data)
        entry = source.entries[built.interface.signature.entry]
        # The back end decides who contributes coins.
        signature = replace(entry.signature, contributors=built.interface.signature.contributors)
        self.input_types = [bounds_of(leaf.scalar) for s in input_shares(signature) for leaf in types.leaves(s.type)]
        self.inputs = [
            [pool.unknown(*domain(port, type_.lo, type_.hi, source.prime)) for _ in range(port.count)]
            for port, type_ in zip(self.code.inputs, self.input_types, strict=True)
        ]
        typed = list(zip(self.inputs, self.input_types, strict=True))
        clamped = [[clamp(x, type_.lo, type_.hi) for x in port] for port, type_ in typed]
        columns = iter([[scaled(x, t.denominator) for x in column] for column, t in gathered(signature, clamped)])
        meaning = Meaning(pool, source.prime)
        result = meaning.call(entry.function, [_assembled(columns, slot.type)[0] for slot in signature.parameters])
        self.in_type = every([between(x, type_.lo, type_.hi) for port, type_ in typed for x in port])
        self.succeeds = self.in_type & (meaning.fails ^ 1)
        named = zip([result] if len(signature.results) == 1 else result, signature.results, strict=False)
        ports = [
            port
            for value, slot in named
            for port in dealt(
                signature, slot, [list(zip(*each, strict=True)) for each in _columns([value], [slot.name], slot.type)]
            )
        ]
        self.results = [
            [Result(f"`{name}`", numerator(value, scale)) for value, name in port]
            for port, scale in zip(ports, result_scales(built), strict=True)
        ]
        """For each output port."""

    def agreement(
        self, succeeds: Number, outputs: Sequence[Sequence[Number]], is_masked: bool, modulus: int = 0
    ) -> list[Claim]:
        """With `is_masked`, a run that fails gives outputs of 0. An input outside its type must fail it."""
        claims = [Claim("the run fails just where the source's does", succeeds, self.succeeds, modulus=modulus)]
        for port, results in zip(outputs, self.results, strict=True):
            for found, result in zip(port, results, strict=True):
                wanted = select(self.succeeds, result.number, 0) if is_masked else result.number
                given = 1 if is_masked else self.succeeds
                masked = ", or 0 if the run fails" if is_masked and self.succeeds != 1 else ""
                claims.append(Claim(f"{result.name} is as in the source{masked}", found, wanted, given, modulus))
        return claims

    def readable(self, port: int, lo: int, hi: int) -> list[Claim]:
        """For a port whose numbers are told by their residues."""
        subject = "lies in the range that its reader assumes"
        return [Claim(f"{r.name} {subject}", between(r.number, lo, hi), 1, self.succeeds) for r in self.results[port]]
