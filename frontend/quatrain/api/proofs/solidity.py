"""The verifier as a contract for Ethereum, and a proof as its calldata."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from string import Template

from quatrain.api.backends import Compiled
from quatrain.api.proofs.snarkjs import G2, Proof, Statement, VerifyingKey
from quatrain.api.proofs.statement import LIMB_BITS, Element, Kind, Layout, Port
from quatrain.api.proofs.steps import layout_for
from quatrain.errors import InputError
from quatrain.typed.shapes import has_hidden_places
from quatrain.types import BN254_PRIME, Bool, Field, Number, Unbounded

_BASE_PRIME = 21888242871839275222246405745257275088696311157297823662689037894645226208583
_WORD_BITS = 256
_INDENT = " " * 8


def _require_bn254(curve: str | None) -> None:
    if curve not in (None, "bn254"):
        raise InputError(f"the contract verifies proofs on bn254, and this is on {curve}")


def _evm_order(point: G2) -> list[list[int]]:
    return [list(reversed(coordinate)) for coordinate in point]


def calldata(proof: Proof, statement: Statement) -> str:
    """The arguments of `verifyProof`, as `snarkjs zkey export soliditycalldata` prints them."""
    _require_bn254(proof.curve)

    def words(values: tuple[int, ...] | list[int]) -> list[str]:
        return [f"0x{value:064x}" for value in values]

    arguments = [words(proof.a), list(map(words, _evm_order(proof.b))), words(proof.c)]
    return json.dumps([*arguments, words(list(statement.values))] if statement.values else arguments)[1:-1]


class _TypedFunction:
    """`verify`, which takes the statement in a struct with a member for each leaf of each public value."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._names: dict[Port, str] = {}
        for port in layout.ports:
            siblings = [each for each in layout.ports if each.slot is port.slot]
            side = "in" if port.is_input else "out"
            if port.leaf.count > 0:
                self._names[port] = f"{side}{siblings.index(port) if len(siblings) > 1 else ''}_{port.slot.name}"

    def _is_raw(self, port: Port) -> bool:
        """A number that no Solidity type holds is given as its elements of the statement."""
        return port.numerators.bits > _WORD_BITS

    def _type(self, port: Port) -> str:
        numerators = port.numerators
        if self._is_raw(port):
            count = sum(element.port is port and element.first == 0 for element in self._layout.elements)
            scalar = f"uint256[{count}]"
        else:
            scalar = f"{'int' if numerators.lo < 0 else 'uint'}{(numerators.bits + 7) // 8 * 8}"
        scalar = "bool" if port.leaf.scalar == Bool() else scalar
        return scalar + "".join(f"[{size}]" for size in reversed(port.leaf.dimensions))

    def _scalar(self, element: Element, offset: str = "") -> str:
        indices: list[str] = []
        rest = element.first
        for size in reversed(element.port.leaf.dimensions):
            rest, index = divmod(rest, size)
            indices.append(f"[{index}{'' if indices else offset}]")
        scalar = f"s.{self._names[element.port]}{''.join(reversed(indices))}"
        return f"({scalar} ? 1 : 0)" if element.port.leaf.scalar == Bool() else scalar

    def _assign(self, element: Element, target: str) -> Iterator[str]:
        if element.kind in (Kind.BYTES, Kind.TRUTHS):
            item = f"uint256({self._scalar(element, ' + i')}) << ({element.item_bits} * i)"
            yield f"for (uint256 i = 0; i < {element.count}; ++i) {target} |= {item};"
            return
        scalar, numerators = self._scalar(element), element.port.numerators
        limb = 0 if element.kind == Kind.WHOLE else element.count
        if self._is_raw(element.port):
            yield f"{target} = {scalar}[{limb}];"
            return
        # Two numbers outside the type could be one element of the field.
        yield f"if ({scalar} < {numerators.lo} || {scalar} > {numerators.hi}) return false;"
        high = f"({scalar} >> {LIMB_BITS * limb})" if limb else scalar
        if element.kind == Kind.LIMB:
            yield f"{target} = uint256({high}) & type(uint{LIMB_BITS}).max;"
        else:
            yield f"{target} = {f'reduce({high})' if numerators.lo < 0 else f'uint256({high}) % ORDER'};"

    def lines(self) -> Iterator[str]:
        yield ""
        yield "/// A `fixed` is its count of steps."
        if any(type(port.leaf.scalar) not in (Bool, Field, Number, Unbounded) for port in self._names):
            yield "/// So is a `decimal`. An enum is its position, and a `date` its days since 1970-01-01."
        if any(has_hidden_places(port.slot.type) for port in self._names):
            yield "/// A list or text is its length and then its places, and an optional a flag and then its value."
            yield "/// A place past the length, or under a false flag, holds the value that is nearest to 0."
        yield "struct Statement {"
        yield from (f"    {self._type(port)} {name};" for port, name in self._names.items())
        yield "}"
        yield ""
        yield "function verify(uint256[2] calldata a, uint256[2][2] calldata b, uint256[2] calldata c,"
        yield "                Statement memory s)"
        yield "    external view returns (bool)"
        yield "{"
        yield f"    uint256[{len(self._layout.elements)}] memory input;"
        for index, element in enumerate(self._layout.elements):
            yield from (f"    {line}" for line in self._assign(element, f"input[{index}]"))
        yield "    return verifyProof(a, b, c, input);"
        yield "}"
        yield ""
        yield "function reduce(int256 value) private pure returns (uint256) {"
        yield "    return uint256(value % int256(ORDER) + int256(ORDER)) % ORDER;"
        yield "}"


def export_verifier(key: VerifyingKey, program: Compiled | None = None) -> str:
    """The source of a contract with `verifyProof`, and with a program also `verify`, whose statement has types."""
    native = key.native
    _require_bn254(native.curve)
    (first_x, first_y), *points = native.ic
    layout = layout_for(key, program) if program else None
    typed = _TypedFunction(layout).lines() if layout and points else ()

    def twisted(point: G2) -> str:
        return f",\n{_INDENT}    ".join(str(part) for coordinate in _evm_order(point) for part in coordinate)

    return Template(Path(__file__).with_name("verifier.sol").read_text()).substitute(
        order=BN254_PRIME,
        base=_BASE_PRIME,
        input_parameter=f", uint256[{len(points)}] memory input" if points else "",
        first_x=first_x,
        first_y=first_y,
        accumulation="\n".join(
            f"{_INDENT}if (!accumulate(x, {x}, {y}, input[{index}])) return false;"
            for index, (x, y) in enumerate(points)
        ),
        alpha=", ".join(map(str, native.alpha)),
        beta=twisted(native.beta),
        gamma=twisted(native.gamma),
        delta=twisted(native.delta),
        typed="".join(f"    {line}".rstrip() + "\n" for line in typed),
    )
