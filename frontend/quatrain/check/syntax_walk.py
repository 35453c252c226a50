"""The nodes below a node of the source."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator

from quatrain.syntax import tree as syntax


def _nodes_in(held: object) -> Iterator[syntax.Node]:
    if isinstance(held, syntax.Node):
        yield held
    elif isinstance(held, tuple):
        for each in held:
            yield from _nodes_in(each)


def children(node: syntax.Node) -> list[syntax.Node]:
    return [each for field in dataclasses.fields(node) for each in _nodes_in(getattr(node, field.name))]


def descendants(node: syntax.Node) -> list[syntax.Node]:
    """With the node itself."""
    found = [node]
    for each in found:
        found += children(each)
    return found
