"""A Bristol Fashion file in the place of a checked source."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from quatrain.api.backends import DEFAULT_BACKEND, Backend, backends_emitting
from quatrain.api.bristol.reader import read_circuit
from quatrain.api.checked import Checked, LimitChanges, Options, source_file
from quatrain.api.clear import Clear
from quatrain.api.interface import Interface
from quatrain.api.options import checked_options, option_attributes, with_defaults
from quatrain.api.stats import Stats
from quatrain.curves import DEFAULT_CURVE, prime_of
from quatrain.diagnostics import Diagnostic
from quatrain.errors import CompileError, InputError
from quatrain.limits import Limits
from quatrain.paths import PathLike
from quatrain.syntax.source import Source, Span
from quatrain.types import Number, Signature, Slot

if TYPE_CHECKING:
    from quatrain.check import Program as SourceProgram

_PARTIES = ("alice", "bob")


class _CheckedCircuit(Checked):
    def __init__(self, path: PathLike, limits: Limits, options: Options) -> None:
        self.options = checked_options(options)
        self.curve = DEFAULT_CURVE
        self.limits = limits
        self._stats = Stats()
        with self._stats.timing("compile"):
            self.source = source_file(path, limits)
            self._circuit = read_circuit(self.source, limits)

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return []

    @property
    def front_end(self) -> SourceProgram:
        raise InputError(f"{self.source.name} is a circuit, and has no source for `interp` to run; use `plain`")

    @property
    def entries(self) -> list[str]:
        return ["main"]

    def missing_lengths(self, entry: str = "main") -> tuple[str, ...]:
        return ()

    def signature(self, entry: str = "main") -> Signature:
        if entry != "main":
            raise InputError(f"{self.source.name} is a circuit, whose one entry is `main`")
        inputs, outputs = enumerate(self._circuit.input_widths), enumerate(self._circuit.output_widths)
        parameters = (Slot(f"in{index}", Number.unsigned(width), _PARTIES[min(index, 1)]) for index, width in inputs)
        results = (Slot(f"out{index}", Number.unsigned(width), None) for index, width in outputs)
        return Signature(entry, _PARTIES, tuple(parameters), tuple(results))

    def _source_program(self) -> SourceProgram | None:
        return None

    def _sources(self) -> Mapping[str, Source]:
        return {self.source.name: self.source}

    def _entry_span(self, entry: str) -> Span:
        return Span(self.source, 0, 0)

    def _defines(self) -> dict[str, str]:
        return {}

    def _accepted(self, backend: Backend, entry: str) -> Signature:
        if not isinstance(backend, Clear) and "bristol" not in backend.emit_kinds:
            *others, last = (f"`{name}`" for name in (DEFAULT_BACKEND, *backends_emitting("bristol")))
            message = f"a circuit runs on {', '.join(others)} and {last}, and not on `{backend.name}`"
            raise CompileError([Diagnostic("E0901", message, self._entry_span(entry))])
        return self.signature(entry)

    def _emit(self, backend: Backend, entry: str, optimize: bool, *extra: str) -> tuple[str, Interface]:
        from quatrain.emit.builder import quoted

        widths = self._circuit.output_widths
        interface = Interface(
            self._accepted(backend, entry),
            {},
            result_fraction_bits=(0,) * len(widths),
            can_fail=False,
            optimized=optimize,
            result_ranges=tuple((0, (1 << width) - 1) for width in widths),
            options=with_defaults(backend.options, self.options),
        )
        attributes = (
            f"quat.parties = [{', '.join(map(quoted, _PARTIES))}]",
            f'quat.modulus = "{prime_of(self.curve)}"',
            *option_attributes(interface.options),
            *extra,
        )
        lines = (
            f"#file = loc({quoted(self.source.name)}:1:1)",
            f"module attributes {{{', '.join(attributes)}}} {{",
            "func.func @main() {",
            *(f"{operation} loc(#file)" for operation in self._circuit.body),
            "return\n}\n}\n",
        )
        return "\n".join(lines), interface


def check_bristol(path: PathLike, *, limits: LimitChanges = None, options: Options = None) -> Checked:
    """Reads a Bristol Fashion file, as a program from `in0` (Alice's), `in1`… (Bob's) to `out0`… (for both).

    Raises `CompileError` if it is malformed.
    """
    return _CheckedCircuit(path, Limits.of(limits), options)
