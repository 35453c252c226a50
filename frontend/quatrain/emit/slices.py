"""Reads and writes a slice whose start depends on an input, by a barrel shifter.

With `n` elements and `d + 1` possible starts, that takes about `n * log2(d) + d` selections. A secret index for each
element takes `n * d`.
"""

from __future__ import annotations

from dataclasses import replace

from quatrain.check.ranges.values import INPUTS, Scalar, join_scalars
from quatrain.emit.buffers import Buffers, Leaf, View, uniform
from quatrain.emit.builder import Operand, constant
from quatrain.types import Number


def shifting_pays(view: View, passes: int = 1) -> bool:
    """Whether it at least halves the selections. It is deeper, which matters under FHE."""
    if not view.buffer or not view.dimensions or 0 in view.dimensions or not view.offset.range.sources & INPUTS:
        return False
    length, slack = view.dimensions[0], view.offset.range.hi - view.offset.range.lo
    return length * slack > 2 * (length * slack.bit_length() + passes * slack)


def _window(code: Buffers, view: View) -> tuple[View, list[Operand]]:
    """All that the slice may cover, and the bits of its start in that, lowest first."""
    least, slack = view.offset.range.lo, view.offset.range.hi - view.offset.range.lo
    start = code.binary("-", view.offset, constant(least))
    bits = [code.wrap(code.binary(">>", start, constant(k)), Number.unsigned(1)) for k in range(slack.bit_length())]
    return replace(view, dimensions=(view.dimensions[0] + slack, *view.dimensions[1:]), offset=constant(least)), bits


def _part(code: Buffers, view: View, start: int, end: int) -> View:
    return code.sliced(view, constant(start), end - start)


def _like(code: Buffers, view: View, length: int) -> View:
    fact = Scalar(view.range.lo, view.range.hi, view.scale, view.range.sources)
    return code.allocate((length, *view.dimensions[1:]), fact)


def _select(code: Buffers, destination: View, flag: Operand, then: Leaf, otherwise: Leaf) -> None:
    if isinstance(then, Operand) and isinstance(otherwise, Operand):
        a, b = code.rescale(then, destination.scale), code.rescale(otherwise, destination.scale)
        chosen = code.result("select", (flag, a, b), join_scalars(a.range, b.range))
        code.copy(destination, chosen.at_scale(destination.scale))
    else:
        code.count(
            destination.dimensions[0],
            lambda k: _select(code, code.at(destination, k), flag, code.element(then, k), code.element(otherwise, k)),
        )


def read(code: Buffers, view: View) -> View:
    """A copy. The highest bit comes first, so that each stage leaves fewer elements."""
    length, (window, bits) = view.dimensions[0], _window(code, view)
    for k, bit in reversed(list(enumerate(bits))):
        moved, after = window.dimensions[0] - (1 << k), _like(code, view, length + (1 << k) - 1)
        source = _part(code, window, 1 << k, window.dimensions[0])
        _select(code, _part(code, after, 0, moved), bit, source, window)
        code.copy(_part(code, after, moved, after.dimensions[0]), _part(code, window, moved, after.dimensions[0]))
        window = after
    return window


def write(code: Buffers, view: View, value: View) -> None:
    """Moves the value to its place, beside flags that say where that is."""
    window, bits = _window(code, view)
    flags = uniform(value.dimensions[:1], Scalar(1, 1))
    assert isinstance(flags, View)
    for k, bit in enumerate(bits):
        length = min(value.dimensions[0] + (1 << k), window.dimensions[0])
        if value.buffer:
            value = _spread(code, value, _like(code, value, length), bit, 1 << k)
        else:
            value = replace(value, dimensions=(length, *value.dimensions[1:]))
        flags = _spread(code, flags, code.allocate((length,), Scalar(0, 1)), bit, 1 << k, clears=True)

    def store(k: Operand) -> None:
        flag = code.element(flags, k)
        assert isinstance(flag, Operand)
        _select(code, code.at(window, k), flag, code.element(value, k), code.element(window, k))

    code.count(window.dimensions[0], store)


def _spread(code: Buffers, before: View, after: View, bit: Operand, distance: int, clears: bool = False) -> View:
    """Moves `before` up if the bit is set. The places that it leaves are 0 if this `clears`, and else hold anything."""
    old, new = before.dimensions[0], after.dimensions[0]
    first, last = _part(code, before, 0, distance), _part(code, before, old - distance, new - distance)
    if clears:
        _select(code, _part(code, after, 0, distance), bit, uniform((distance,), Scalar(0, 0)), first)
        _select(code, _part(code, after, old, new), bit, last, uniform((new - old,), Scalar(0, 0)))
    else:
        code.copy(_part(code, after, 0, distance), first)
        code.copy(_part(code, after, old, new), last)
    _select(code, _part(code, after, distance, old), bit, before, _part(code, before, distance, old))
    return after
