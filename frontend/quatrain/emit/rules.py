"""The rule that writes each kind of expression."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from quatrain.emit import control, in_place, operations, variables
from quatrain.emit.body import Body
from quatrain.emit.buffers import Leaves
from quatrain.typed import tree

RULES: Mapping[type, Callable[[Body, Any], Leaves]] = {
    tree.Apply: operations.apply,
    tree.Assert: control.assertion,
    tree.Assign: in_place.assign,
    tree.Block: control.block,
    tree.Call: Body.call,
    tree.Elements: Body.elements,
    tree.Exit: control.exit_,
    tree.For: control.for_loop,
    tree.If: control.choice,
    tree.Index: variables.read,
    tree.Let: variables.let,
    tree.Logical: control.logical,
    tree.Part: variables.read,
    tree.Promise: lambda body, node: body.evaluate(node.value),
    tree.Read: variables.read,
    tree.Record: Body.record,
    tree.Repeat: Body.repeat,
    tree.Slice: variables.read,
    tree.While: control.while_loop,
}
