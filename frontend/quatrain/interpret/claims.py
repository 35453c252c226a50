"""The library's networks that the interpreter replaces by a comparison sort, which takes n log n steps.

A network may order equal keys otherwise, and leave other values in hidden places. No result depends on either.
"""

from __future__ import annotations

from collections.abc import Callable

from quatrain import types
from quatrain.typed import shapes, tree
from quatrain.typed.exact import Exact


def _order_of(shape: types.Type) -> Callable[[Exact], Exact]:
    """Gives a value that Python orders as the language does."""
    if not shapes.has_hidden_places(shape):
        return lambda value: value
    if isinstance(shape, types.Array):
        element = _order_of(shape.element)
        return lambda value: list(map(element, value))
    parts = [_order_of(part) for part in shapes.parts_of(shape)]
    if isinstance(shape, shapes.Sparse):
        return lambda value: [slot for slot in parts[1](value[1]) if slot]
    if isinstance(shape, types.List):
        return lambda value: parts[1](value[1][: value[0]])
    if isinstance(shape, types.Optional):
        return lambda value: [parts[1](value[1])] if value[0] else []
    return lambda value: [order(part) for order, part in zip(parts, value, strict=True)]


def _sorted(function: tree.Function, keys: list[Exact], values: list[Exact]) -> Exact:
    ranks = list(map(_order_of(shapes.element_of(function.parameters[0].shape)), keys))
    order = sorted(range(len(keys)), key=ranks.__getitem__)
    return [[keys[k] for k in order], [values[k] for k in order]]


def _by_key(_: tree.Function, keys: list[Exact], values: list[Exact]) -> Exact:
    return [values[k] for k in sorted(range(len(keys)), key=keys.__getitem__)]


def _compacted(_: tree.Function, present: list[bool], items: list[Exact]) -> Exact:
    front = [item for is_present, item in zip(present, items, strict=True) if is_present]
    return front + items[len(front) :]


_CLAIMS: dict[tuple[str, str], Callable[..., Exact]] = {
    ("sort", "by_key"): _by_key,
    ("_networks", "sorted"): _sorted,
    ("_networks", "merged"): _sorted,
    ("_operations", "compacted"): _compacted,
}


def claimed(function: tree.Function) -> Callable[..., Exact] | None:
    """What runs in the function's place. It takes the function, and then the arguments."""
    if (function.library, function.name) == ("sort", "ascending") and shapes.is_array_of_numbers(function.result):
        return lambda _, numbers: sorted(numbers)
    return _CLAIMS.get((function.library, function.name))
