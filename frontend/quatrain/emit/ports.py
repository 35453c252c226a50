"""An entry's `quat.input`s and `quat.output`s: one for each leaf of each party's share of a parameter or a result."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Sequence

from quatrain import types
from quatrain.check.ranges.values import Scalar, of_type, scalar
from quatrain.emit.buffers import Buffer, Buffers, Leaf, Leaves, View, needs_buffer, uniform
from quatrain.emit.builder import Operand, constant, literal, numerators
from quatrain.signatures import shares_of
from quatrain.typed.exact import allowed_scale


def _declared(leaf: types.Leaf) -> Scalar:
    return scalar(of_type(leaf.scalar, 0))


class Ports:
    def __init__(self, code: Buffers, signature: types.Signature, parties: Sequence[str]) -> None:
        self._code, self._signature = code, signature
        self._numbers = {name: number for number, name in enumerate([None, *parties], -1)}
        self._inputs = itertools.count()

    def read(self, slot: types.Slot) -> Leaves:
        shares = shares_of(self._signature, slot)
        given = [[self._input(leaf, share.party) for leaf in types.leaves(share.type)] for share in shares]
        if not slot.is_each and not slot.is_random:
            return given[0]
        combine = self._mixed if slot.is_random else self._stacked
        return list(map(combine, types.leaves(slot.type), zip(*given, strict=True)))

    def _input(self, leaf: types.Leaf, party: str | None) -> Leaf:
        code, declared = self._code, _declared(leaf)
        buffer = Buffer(code.fresh_name(), leaf.dimensions)
        source = f"{next(self._inputs)} from {self._numbers[party]} in [{literal(declared.lo)}, {literal(declared.hi)}]"
        code.write(f"{buffer.name} = quat.input {source} : {buffer.type}")
        return code.loaded(View(buffer, leaf.dimensions, numerators(declared, declared.scale), declared.scale))

    def _stacked(self, leaf: types.Leaf, members: Sequence[Leaf]) -> Leaf:
        code, declared = self._code, _declared(leaf)
        if not needs_buffer(leaf.dimensions, declared):
            return uniform(leaf.dimensions, declared)
        whole = code.allocate(leaf.dimensions, declared)
        for index, member in enumerate(members):
            code.copy(code.at(whole, constant(index)), member)
        return code.loaded(View(whole.buffer, whole.dimensions, whole.range, whole.scale))

    def _mixed(self, leaf: types.Leaf, offsets: Sequence[Leaf]) -> Leaf:
        """Uniform if any one party's offsets are, whatever the others choose."""
        code, declared = self._code, _declared(leaf)
        if not needs_buffer(leaf.dimensions, declared):
            return uniform(leaf.dimensions, declared)

        def mix(parts: Sequence[Leaf]) -> Operand:
            offset = functools.reduce(functools.partial(code.binary, "^"), [p for p in parts if isinstance(p, Operand)])
            return code.binary("+", offset, constant(declared.lo)).at_scale(declared.scale)

        def fill(place: View, parts: Sequence[Leaf]) -> None:
            if place.dimensions:
                code.count(place.dimensions[0], lambda k: fill(code.at(place, k), [code.element(p, k) for p in parts]))
            else:
                code.copy(place, mix(parts))

        if not leaf.dimensions:
            return mix(offsets)
        fill(whole := code.allocate(leaf.dimensions, declared), offsets)
        return View(whole.buffer, whole.dimensions, whole.range, whole.scale)

    def write_results(self, results: Leaves | None) -> list[tuple[int, int]]:
        """`results` is None if every run fails. Gives, for each port, its leaf's place among those, and its scale."""
        code, first = self._code, 0
        ports: list[tuple[int, str | None, Buffer, int]] = []
        for slot in self._signature.results:
            buffers: list[tuple[Buffer, int]] = []
            for member, share in enumerate(shares_of(self._signature, slot)):
                for at, leaf in enumerate(types.leaves(share.type)):
                    value = results[first + at] if results else None
                    if slot.is_each:
                        buffer, scale = self._output(leaf, value and code.element(value, constant(member)))
                    else:
                        buffers += [] if member else [self._output(leaf, value)]
                        buffer, scale = buffers[at]
                    ports.append((first + at, share.party, buffer, scale))
            first += sum(1 for _ in types.leaves(slot.type))
        for number, (_, party, buffer, _) in enumerate(ports):
            code.write(f"quat.output {number} to {self._numbers[party]}, {buffer.name} : {buffer.type}")
        return [(at, scale) for at, _, _, scale in ports]

    def _output(self, port: types.Leaf, value: Leaf | None) -> tuple[Buffer, int]:
        declared = _declared(port)
        value = value or uniform(port.dimensions, declared)
        scale = declared.scale
        if isinstance(port.scalar, types.Unbounded):
            is_decimal = port.scalar.is_decimal
            scale = 10 ** types.places_of(value.scale) if is_decimal else allowed_scale(port.scalar, value.scale)
        if not (isinstance(value, View) and value.buffer and value.is_fresh and value.scale == scale):
            source, value = value, self._code.allocate(port.dimensions, Scalar(0, 0, scale))
            self._code.copy(value, source)
        assert value.buffer
        return value.buffer, scale
