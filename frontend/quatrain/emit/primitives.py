"""The library functions whose bodies are written as a `quat.primitive`, so that a back end may claim them."""

from __future__ import annotations

from collections.abc import Sequence

from quatrain.emit.buffers import Buffers, Leaf
from quatrain.emit.builder import INT, ZERO, Lines, Operand
from quatrain.typed import shapes, tree
from quatrain.types import Array

PRIMITIVES = {
    ("nn", "dense"): "matvec",
    ("nn", "conv2d"): "conv2d",
    ("sort", "ascending"): "sort",
    ("sort", "by_key"): "sort_by_key",
}
"""By the module and the name of the function."""


def primitive_of(function: tree.Function) -> str | None:
    primitive = PRIMITIVES.get((function.library, function.name))
    if primitive == "sort" and not (isinstance(function.result, Array) and function.result.element == shapes.NUMBER):
        return None
    return primitive


def wrapped(
    code: Buffers, primitive: str, leaves: Sequence[Leaf], body: Lines, results: Sequence[Operand]
) -> tuple[Lines, str] | None:
    """The body as a primitive, and the names of its results. `leaves` are the arguments, and then the result buffers.
    Gives None unless each array is a whole buffer."""
    operands: list[tuple[str, str]] = []
    for leaf in leaves:
        if isinstance(leaf, Operand):
            operands.append((code.name(leaf), INT))
        elif leaf.buffer and not leaf.indices and leaf.offset is ZERO:
            operands.append((leaf.buffer.name, leaf.buffer.type))
        else:
            return None
    names = ", ".join(code.fresh_name() for _ in results)
    listed, types = ", ".join(name for name, _ in operands), ", ".join(type_ for _, type_ in operands)
    signature = f"({types}) -> ({', '.join([INT] * len(results))})"
    head = f"{names and names + ' = '}quat.primitive @{primitive}({listed}) : {signature} {{"
    return [head, [*body, f"quat.yield {code.names(results)}"], f"}} {code.locate()}"], names
