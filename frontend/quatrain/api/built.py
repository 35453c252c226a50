"""A loaded `.qc`: its ports, and the places in the source that it names."""

from __future__ import annotations

import struct
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property

from quatrain.api.interface import Interface
from quatrain.diagnostics import Diagnostic
from quatrain.errors import InputError, RunFailed
from quatrain.inputs.given import Input, ReadInputs
from quatrain.inputs.ports import assemble, unpack
from quatrain.native import public_errors, runtime
from quatrain.syntax.source import Source
from quatrain.types import Slot, Value, leaves


class Built:
    def __init__(self, data: bytes, sources: Mapping[str, Source]) -> None:
        """`sources` holds the files that the program's sites name, where they are at hand."""
        self.data = data
        self.sources = sources
        with public_errors():
            self.native = runtime.Program(data)
        self.interface = Interface.from_json(self.native.interface)
        self._inputs, self._outputs = self.native.inputs, self.native.outputs
        signature = self.interface.signature
        self.input_names = self._names_of(self._inputs, signature.parameters)
        """The parameter that each input port belongs to."""
        self._ports_of: dict[str, list[runtime.Port]] = {slot.name: [] for slot in signature.parameters}
        for port, name in zip(self._inputs, self.input_names, strict=True):
            self._ports_of[name].append(port)
        self._output_names = self._names_of(self._outputs, signature.results)
        if not len(self.interface.result_fraction_bits) == len(self.interface.result_ranges) == len(self._outputs):
            raise InputError("its description of the outputs does not match its code")

    @cached_property
    def circuit(self) -> runtime.Circuit:
        """Of a program for a proof back end."""
        with public_errors():
            return runtime.Circuit.from_program(self.native)

    def _names_of(self, ports: Sequence[runtime.Port], slots: Sequence[Slot]) -> list[str]:
        described = [(slot, leaf.count) for slot in slots for leaf in leaves(slot.type)]
        parties = self.native.parties
        actual = [(parties[port.party] if port.party >= 0 else None, port.count) for port in ports]
        if actual != [(slot.party, count) for slot, count in described]:
            raise InputError("its description of the inputs and outputs does not match its code")
        return [slot.name for slot, _ in described]

    def pack(self, inputs: Mapping[str, Value]) -> list[bytes]:
        """The words of the ports of `inputs`, in the parameters' order."""
        words: list[bytes] = []
        try:
            for slot in (slot for slot in self.interface.signature.parameters if slot.name in inputs):
                read = (
                    inputs.inputs[slot.name] if isinstance(inputs, ReadInputs) else Input(slot.type, inputs[slot.name])
                )
                words += read.packed(self._ports_of[slot.name])
            return words
        except (struct.error, ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
            # Each value is of the type that the description gives it.
            raise InputError("the program's description of its inputs does not match its code") from None

    def pack_some(self, inputs: Mapping[str, Value]) -> list[bytes | None]:
        """An entry for every port, which is None unless its parameter is in `inputs`."""
        own = iter(self.pack(inputs))
        return [next(own) if name in inputs else None for name in self.input_names]

    def unpack(self, outputs: Sequence[bytes | None], party: str | None = None) -> dict[str, Value]:
        """The results that `party` learns, or all of them, from an entry for each output port."""
        ports = zip(outputs, self._outputs, self.interface.result_fraction_bits, strict=True)
        numerators = ((unpack(words, port), scale) for words, port, scale in ports if words is not None)
        withheld = {name for name, words in zip(self._output_names, outputs, strict=True) if words is None}
        slots = (slot for slot in self.interface.signature.results if party is None or slot.party in (party, None))
        try:
            return {slot.name: assemble(numerators, slot.type)[0] for slot in slots if slot.name not in withheld}
        except (IndexError, OverflowError, ValueError):
            raise InputError("an output is outside the type that the program's description gives it") from None

    def differences(self, mismatch: runtime.Mismatch) -> str:
        """How the program of a peer, or of a file, differs from this one."""
        differences = [
            f"the {what} is {ours} here and {theirs[:40]} there"
            for what, ours, theirs in (
                ("back end", self.native.backend, mismatch.peer_backend),
                ("compiler's version", self.native.compiler_version, mismatch.peer_version),
            )
            if ours != theirs
        ]
        with suppress(InputError):
            differences += self.interface.differences(Interface.from_json(mismatch.peer_interface))
        return "; ".join(differences[:5]) or "the source differs"

    def failure_at(self, site_index: int) -> RunFailed:
        site = self.native.sites[site_index]
        message = site.message or "a check failed"
        if site.file not in self.sources:
            return RunFailed(f"the run failed at {site.file}:{site.line}:{site.column}: {message}")
        span = self.sources[site.file].span_at(site.line, site.column)
        return RunFailed(f"the run failed at {span}: {message}", Diagnostic("E0701", message, span))
