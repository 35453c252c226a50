"""Runs an entry or a test of a checked program."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping
from typing import TypeAlias

from quatrain.check import Program, Test
from quatrain.errors import RunFailed
from quatrain.interpret.machine import Machine
from quatrain.interpret.operations import Fault
from quatrain.recursion import deep
from quatrain.typed.exact import Exact, from_value, to_value
from quatrain.types import Signature, Value

EntryHook: TypeAlias = Callable[[Signature, dict[str, Value], dict[str, Value] | None], None]
"""Takes an entry, its inputs, and its outputs, or None if that call failed."""


def _to_standard_error(line: str) -> None:
    print(line, file=sys.stderr)


def run_entry(
    program: Program, entry: str, inputs: Mapping[str, Value], show: Callable[[str], None] = _to_standard_error
) -> dict[str, Value]:
    """Gives the outputs by name, for inputs that fit their types. `show` takes each line of `print`.

    Raises `RunFailed`, with a diagnostic that names the line.
    """
    chosen = program.entries[entry]
    with deep():
        arguments = [from_value(inputs[slot.name], slot.type) for slot in chosen.signature.parameters]
        try:
            result = Machine(program.limits, program.prime, show).call(chosen.function, arguments)
        except Fault as fault:
            raise RunFailed(fault.message, fault.diagnostic(with_values=False)) from None
        return _outputs(chosen.signature, result)


def run_test(
    program: Program, test: Test, on_entry: EntryHook | None = None, show: Callable[[str], None] = _to_standard_error
) -> None:
    """Runs a test's block, and raises `RunFailed` if that run fails, whether or not `test.fails` expects it.

    The diagnostic's notes give both sides of a failed comparison. `on_entry` is called after each call of an entry
    that is not inside another; what it raises passes through.
    """
    signatures = {entry.function: entry.signature for entry in program.entries.values()} | program.instances
    machine = Machine(program.limits, program.prime, show)

    def watcher(signature: Signature, hook: EntryHook) -> Callable[[list[Exact], Exact | None], None]:
        def watch(arguments: list[Exact], result: Exact | None) -> None:
            pairs = zip(signature.parameters, arguments, strict=True)
            inputs = {slot.name: to_value(argument, slot.type) for slot, argument in pairs}
            hook(signature, inputs, None if result is None else _outputs(signature, result))

        return watch

    if on_entry:
        machine.watchers = {function: watcher(signature, on_entry) for function, signature in signatures.items()}
    with deep():
        try:
            machine.call(test.function, [])
        except Fault as fault:
            raise RunFailed(fault.message, fault.diagnostic(with_values=True)) from None


def _outputs(signature: Signature, result: Exact) -> dict[str, Value]:
    parts = [result] if len(signature.results) == 1 else result
    return {slot.name: to_value(part, slot.type) for slot, part in zip(signature.results, parts, strict=True)}
