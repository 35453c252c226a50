"""How a program's public outputs and inputs become the elements of a proof's statement, and back."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum

from quatrain.api.interface import Interface
from quatrain.curves import PRIMES
from quatrain.errors import InputError
from quatrain.inputs.ports import assemble, flatten
from quatrain.inputs.reader import BYTE
from quatrain.recursion import deep
from quatrain.signatures import input_shares, output_shares
from quatrain.types import Array, Bool, Field, Leaf, Number, Slot, Struct, Tuple, Type, Unbounded, Value, leaves

LIMB_BITS = 128
PACKED_BITS = 248


class Kind(IntEnum):
    """As `quat.statement` numbers them."""

    WHOLE = 0
    BYTES = 1
    TRUTHS = 2
    LIMB = 3
    TOP_LIMB = 4


@dataclass(frozen=True, slots=True, eq=False)
class Port:
    """One leaf of a public parameter or result."""

    is_input: bool
    index: int
    slot: Slot
    leaf: Leaf
    numerators: Number
    """Their range and their fraction bits."""


@dataclass(frozen=True, slots=True)
class Element:
    port: Port
    first: int
    kind: Kind
    count: int = 1
    """The scalars that it packs, or which limb it is."""

    @property
    def item_bits(self) -> int:
        return 8 if self.kind == Kind.BYTES else 1


class Layout:
    """The outputs `to all` and then the inputs `from all`, each in the order in which it is written."""

    def __init__(self, interface: Interface) -> None:
        self.prime = PRIMES[interface.curve]
        self.ports: list[Port] = []
        self.elements: list[Element] = []
        self._placed: dict[Port, int] = {}
        signature = interface.signature
        self._sides = (output_shares(signature), input_shares(signature))
        with deep():
            for is_input, slots in enumerate(self._sides):
                index = 0
                for slot in slots:
                    own = list(enumerate(leaves(slot.type), index))
                    index += len(own)
                    if slot.party is None:
                        ports = [self._port(interface, bool(is_input), at, slot, leaf) for at, leaf in own]
                        self.ports += ports
                        self._place(slot.type, ports)

    @staticmethod
    def _port(interface: Interface, is_input: bool, index: int, slot: Slot, leaf: Leaf) -> Port:
        match leaf.scalar:
            case Bool():
                numerators = Number(0, 1)
            case Field(prime):
                numerators = Number(0, prime - 1)
            case Number() as declared:
                numerators = declared
            case _:
                numerators = Number(*interface.result_ranges[index], interface.result_fraction_bits[index])
        return Port(is_input, index, slot, leaf, numerators)

    def _take(self, port: Port, count: int) -> int:
        first = self._placed.get(port, 0)
        self._placed[port] = first + count
        return first

    def _place(self, type_: Type, ports: Sequence[Port]) -> None:
        match type_:
            case Array(element, length) if element in (BYTE, Bool()):
                kind, room = (Kind.BYTES, PACKED_BITS // 8) if element == BYTE else (Kind.TRUTHS, PACKED_BITS)
                first = self._take(ports[0], length)
                starts = range(0, length, room)
                self.elements += (Element(ports[0], first + at, kind, min(room, length - at)) for at in starts)
            case Array(element, length):
                for _ in range(length):
                    self._place(element, ports)
            case Tuple() | Struct():
                for part in type_.parts if isinstance(type_, Tuple) else (field for _, field in type_.fields):
                    count = sum(1 for _ in leaves(part))
                    self._place(part, ports[:count])
                    ports = ports[count:]
            case _:
                self.elements += self._scalar(ports[0], self._take(ports[0], 1))

    def _scalar(self, port: Port, at: int) -> Iterator[Element]:
        if port.numerators.hi - port.numerators.lo < self.prime:
            yield Element(port, at, Kind.WHOLE)
            return
        top = (port.numerators.bits - 1) // LIMB_BITS
        for limb in range(top + 1):
            yield Element(port, at, Kind.TOP_LIMB if limb == top else Kind.LIMB, limb)

    def attribute(self) -> str:
        """For the module that the compiler takes."""
        fields = (
            f"{int(e.port.is_input)}, {e.port.index}, {e.first}, {e.kind.value}, {e.count}" for e in self.elements
        )
        return f"quat.statement = array<i64{': ' if self.elements else ''}{', '.join(fields)}>"

    def decode(self, statement: Sequence[int]) -> tuple[dict[str, Value], dict[str, Value]]:
        """The public outputs and inputs by name. Raises `InputError` for a statement that the program cannot have."""
        if len(statement) != len(self.elements):
            raise InputError(f"the statement has {len(statement)} values, and the program's has {len(self.elements)}")
        scalars = {port: [0] * port.leaf.count for port in self.ports}
        for element, value in zip(self.elements, statement, strict=True):
            if self._read(element, value, scalars[element.port]):
                raise InputError(f"the statement's value for `{element.port.slot.name}` is outside its type")
        for port, values in scalars.items():
            if not all(port.numerators.lo <= value <= port.numerators.hi for value in values):
                raise InputError(f"the statement's value for `{port.slot.name}` is outside its type")
        columns = ((scalars[port], port.numerators.fraction_bits) for port in self.ports)
        with deep():
            outputs, inputs = (
                {slot.name: assemble(columns, slot.type)[0] for slot in slots if slot.party is None}
                for slots in self._sides
            )
            for slots, named in zip(self._sides, (outputs, inputs), strict=True):
                for slot in (slot for slot in slots if slot.party is None):
                    self._require_blank_hidden_places(slot, named[slot.name], scalars)
        return outputs, inputs

    def _require_blank_hidden_places(self, slot: Slot, value: Value, scalars: Mapping[Port, list[int]]) -> None:
        """Otherwise two statements would say the same."""
        ports = (port for port in self.ports if port.slot is slot)
        for port, numerators in zip(ports, flatten([value], slot.type), strict=True):
            if not isinstance(port.leaf.scalar, Unbounded) and numerators != scalars[port]:
                raise InputError(f"the statement's value for `{slot.name}` has something in a hidden place")

    def _read(self, element: Element, value: int, scalars: list[int]) -> int:
        """Gives the bits of `value` for which the element has no room."""
        if element.kind in (Kind.BYTES, Kind.TRUTHS):
            for at in range(element.first, element.first + element.count):
                value, scalars[at] = divmod(value, 1 << element.item_bits)
            return value
        shift = 0 if element.kind == Kind.WHOLE else LIMB_BITS * element.count
        if element.kind == Kind.LIMB:
            scalars[element.first] += value << shift
            return value >> LIMB_BITS
        least = element.port.numerators.lo >> shift
        scalars[element.first] += (least + (value - least) % self.prime) << shift
        return 0
