"""What the back ends of branching programs share."""

from __future__ import annotations

import json
from typing import ClassVar

from quatrain.api.backends import Compiled, NativeBackend
from quatrain.api.interface import Interface
from quatrain.native import public_errors
from quatrain.signatures import input_shares
from quatrain.types import leaves


def _port_names(interface: Interface) -> list[str]:
    return [slot.name for slot in input_shares(interface.signature) for _ in leaves(slot.type)]


class Layered(NativeBackend):
    main_count = "width"
    options: ClassVar[tuple[str, ...]] = ("symbol_bits", "width")
    emit_kinds = ("dot",)

    def module_attributes(self, interface: Interface) -> list[str]:
        return [f"branching.input_names = {json.dumps(_port_names(interface))}"]

    def emit(self, program: Compiled, kind: str) -> str:
        with public_errors():
            text = program.built.native.describe()
        for port, name in enumerate(_port_names(program.interface)):
            text = text.replace(f"${port}[", f"{name}[")
        return text
