"""Lays a signature's ports out as the values of a Bristol Fashion file."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from quatrain.api.interface import Interface
from quatrain.errors import InputError
from quatrain.native import public_errors, runtime
from quatrain.signatures import input_shares, output_shares
from quatrain.types import Array, Number, Slot, Struct, Tuple, Type, leaves

BARE_CIRCUIT = "quat.option.bare_circuit = true"
"""Makes `yao` put every input on wires, and leave no work to a party alone."""

_MOST_SCALARS = 1 << 22


def _ports_in_order(type_: Type, first: int) -> Iterator[int]:
    """The port of each scalar of a value, as a reader of its JSON would meet them."""
    match type_:
        case Array(element, length):
            yield from list(_ports_in_order(element, first)) * length if length else []
        case Tuple() | Struct():
            for part in type_.parts if isinstance(type_, Tuple) else (field for _, field in type_.fields):
                yield from _ports_in_order(part, first)
                first += len(list(leaves(part)))
        case _:
            yield first


def _values(slots: Sequence[Slot], ports: Sequence[runtime.Port]) -> list[list[tuple[int, int, int]]]:
    scalars = [leaf.scalar for slot in slots for leaf in leaves(slot.type)]
    widths = [each.bits if isinstance(each, Number) else port.bits for each, port in zip(scalars, ports, strict=True)]
    elements = [iter(range(port.count)) for port in ports]
    values, first = [], 0
    for slot in slots:
        values.append([(port, next(elements[port]), widths[port]) for port in _ports_in_order(slot.type, first)])
        first += len(list(leaves(slot.type)))
    return values


def bristol_text(data: bytes, interface: Interface) -> str:
    """From a `.qc` that was compiled with `BARE_CIRCUIT`."""
    with public_errors():
        program = runtime.Program(data)
        if sum(port.count for port in (*program.inputs, *program.outputs)) > _MOST_SCALARS:
            raise InputError(f"the circuit has more than {_MOST_SCALARS} inputs and outputs, too many to write")
        inputs = _values(input_shares(interface.signature), program.inputs)
        outputs = _values(output_shares(interface.signature), program.outputs)
        return runtime.bristol_text(program, inputs, outputs, interface.can_fail)
