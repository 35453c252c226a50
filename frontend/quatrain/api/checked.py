"""A source file that has been checked, from which any entry can be compiled for any back end."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from quatrain.api.backends import (
    BACKENDS,
    DEFAULT_BACKEND,
    Backend,
    EntrySyntax,
    NativeBackend,
    backend_named,
    backends_emitting,
    require_options,
)
from quatrain.api.bristol.writer import BARE_CIRCUIT, bristol_text
from quatrain.api.built import Built
from quatrain.api.interface import Interface
from quatrain.api.options import checked_options, option_attributes, with_defaults
from quatrain.api.program import Program
from quatrain.api.stats import Stats
from quatrain.api.version import VERSION
from quatrain.curves import DEFAULT_CURVE, prime_of
from quatrain.diagnostics import Diagnostic, Fix, has_errors, in_order
from quatrain.errors import CompileError, InputError, SurroundingsError, UsageError
from quatrain.files import file_error
from quatrain.inputs import dump_json, template
from quatrain.inputs.given import parameters_of
from quatrain.inputs.messages import quoted, suggestion
from quatrain.limits import Limits
from quatrain.native import compiler, public_errors
from quatrain.paths import PathLike
from quatrain.recursion import deep
from quatrain.syntax.source import Source, Span
from quatrain.types import Signature

if TYPE_CHECKING:
    from quatrain.check import Editing
    from quatrain.check import Program as SourceProgram
    from quatrain.emit import Emitted

Defines: TypeAlias = Mapping[str, object] | None
LimitChanges: TypeAlias = Mapping[str, int] | Limits | None
Options: TypeAlias = Mapping[str, object] | None
"""Back ends' own options, named as their flags are, with `_` for `-`."""
MLIR_KINDS = ("mlir", "lowered-mlir")


class Checked:
    """What `check_source` and `check_file` give. All but `diagnostics` raise `CompileError` if there are errors."""

    def __init__(
        self,
        source: Source,
        folder: Path | None,
        defines: Defines,
        limits: Limits,
        curve: str = DEFAULT_CURVE,
        options: Options = None,
        editing: Editing | None = None,
    ) -> None:
        self.options = checked_options(options)
        """Each back end takes those that are its own."""
        self.curve = curve
        self.source = source
        self.limits = limits
        self._stats = Stats()
        self._emitted: dict[str, Emitted] = {}
        with self._stats.timing("compile"):
            from quatrain.check import check

            self._front_end = check(
                source, folder=folder, defines=defines, limits=limits, prime=prime_of(curve), editing=editing
            )

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """Errors and warnings that hold for every back end, sorted by line."""
        return self._front_end.diagnostics

    @property
    def front_end(self) -> SourceProgram:
        if has_errors(self.diagnostics):
            raise CompileError(self.diagnostics)
        return self._front_end

    @property
    def partial_front_end(self) -> SourceProgram:
        """What the checker found, whatever the errors."""
        return self._front_end

    @property
    def entries(self) -> list[str]:
        return list(self.front_end.entries)

    def signature(self, entry: str = "main") -> Signature:
        program = self.front_end
        if entry in program.entries:
            return program.entries[entry].signature
        if entry in program.functions:
            fix = Fix("give every parameter `from PARTY` or `from all`, and every result `to PARTY` or `to all`")
            raise CompileError([Diagnostic("E0900", f"`{entry}` is not an entry", program.functions[entry], fix=fix)])
        advice = f"`--entry` picks one of {', '.join(program.entries)}" if program.entries else "write `fn main(…)`"
        message = f"there is no entry named {quoted(entry)}"
        raise CompileError([Diagnostic("E0900", message, Span(self.source, 0, 0), fix=Fix(advice))])

    def template(self, entry: str = "main", party: str | None = None) -> str:
        """An input file to fill in: every input, or those that `party` supplies."""
        signature = self.signature(entry)
        if party is not None and party not in signature.parties:
            raise InputError(f"the program has no party {quoted(party)}; {suggestion(party, signature.parties)}")
        with deep():
            return template(parameters_of(signature, party))

    def diagnostics_for(self, backend: str, entry: str | None = None) -> list[Diagnostic]:
        """`diagnostics`, with the back end's reasons to refuse `entry`, or any entry."""
        backend_named(backend)
        found = list(self.diagnostics)
        for name in [] if has_errors(found) else [entry] if entry else self.entries:
            try:
                self.compile(backend, name)
            except CompileError as error:
                found += error.diagnostics
        return in_order(found)

    def compile(self, backend: str = DEFAULT_BACKEND, entry: str = "main", optimize: bool = True) -> Program:
        chosen = backend_named(backend)
        stats = self._stats + Stats()
        if not isinstance(chosen, NativeBackend):
            interface = Interface(self._accepted(chosen, entry), self._defines(), curve=self.curve)
            return Program(chosen, interface, self.limits, stats, checked=self.front_end)
        with stats.timing("compile"):
            data, interface = self._build(chosen, entry, optimize)
        with stats.timing("load"), deep():
            built = Built(data, self._sources())
        return Program(chosen, interface, self.limits, stats, built=built, checked=self._source_program())

    def emit(
        self,
        kind: str,
        backend: str = DEFAULT_BACKEND,
        entry: str = "main",
        optimize: bool = True,
    ) -> str:
        """The `quat` dialect that the front end writes, the MLIR from which the back end writes its code, or one of
        the back end's own `emit_kinds`."""
        chosen = backend_named(backend)
        if kind == "bristol" and kind in chosen.emit_kinds:
            # The file is the same for each back end that has gates, and the first of them adds no check of its own.
            return bristol_text(*self._build(BACKENDS[backends_emitting(kind)[0]], entry, optimize, BARE_CIRCUIT))
        if kind in chosen.emit_kinds:
            return chosen.emit(self.compile(backend, entry, optimize), kind)
        if kind not in MLIR_KINDS:
            raise UsageError(f"`{backend}` cannot emit `{kind}`; it emits {', '.join(MLIR_KINDS + chosen.emit_kinds)}")
        if not isinstance(chosen, NativeBackend):
            raise UsageError(f"`{backend}` runs the source itself, so there is nothing to emit")
        mlir, _ = self._emit(chosen, entry, optimize)
        if kind == "mlir":
            return mlir
        with public_errors():
            lowered = compiler.lower(mlir, backend, optimize, self._size_limits())
        if isinstance(lowered, list):
            raise self._refused(lowered, entry)
        return lowered

    def traced(self, backend: str, entry: str = "main", optimize: bool = True) -> Built:
        """For a proof back end: the program with its rows as they were traced, before any is folded or rewritten."""
        return Built(self._build(backend_named(backend), entry, optimize, "quat.option.traced_rows = true")[0], {})

    def _build(self, backend: Backend, entry: str, optimize: bool, *extra: str) -> tuple[bytes, Interface]:
        mlir, interface = self._emit(backend, entry, optimize, *extra)
        with public_errors():
            data = compiler.compile(mlir, backend.name, interface.to_json(), VERSION, optimize, self._size_limits())
        if isinstance(data, list):
            raise self._refused(data, entry)
        return data, interface

    def _source_program(self) -> SourceProgram | None:
        return self.front_end

    def _sources(self) -> Mapping[str, Source]:
        return self.front_end.sources

    def _entry_span(self, entry: str) -> Span:
        return self.front_end.entries[entry].span

    def _size_limits(self) -> dict[str, int]:
        return {"gates": self.limits.gates, "constraints": self.limits.constraints}

    def _accepted(self, backend: Backend, entry: str) -> Signature:
        signature = self.signature(entry)
        with deep():
            refusals = list(backend.refusals(EntrySyntax(signature, self.source, self.limits)))
        if refusals:
            raise CompileError(refusals)
        return signature

    def _defines(self) -> dict[str, str]:
        with deep():
            return {name: dump_json(value) for name, (_, value) in self.front_end.defines.items()}

    def _emit(self, backend: Backend, entry: str, optimize: bool, *extra: str) -> tuple[str, Interface]:
        """`extra` are more attributes for the module."""
        from quatrain.emit import emit

        signature = self._accepted(backend, entry)
        if entry not in self._emitted:
            self._emitted[entry] = emit(self.front_end, entry)
        emitted = self._emitted[entry]
        interface = Interface(
            signature,
            self._defines(),
            emitted.result_fraction_bits,
            emitted.can_fail,
            optimize,
            self.curve,
            emitted.result_ranges,
            with_defaults(backend.options, self.options),
        )
        attributes = (*emitted.attributes, *option_attributes(interface.options), *backend.module_attributes(interface))
        return replace(emitted, attributes=(*attributes, *extra)).mlir, interface

    def _refused(self, refusals: list[compiler.Refusal], entry: str) -> CompileError:
        diagnostics = []
        for refusal in refusals:
            source = self._sources().get(refusal.file) if refusal.line else None
            span = source.span_at(refusal.line, refusal.column) if source else self._entry_span(entry)
            if refusal.kind == "memory":
                raise SurroundingsError(f"cannot compile: {refusal.message}")
            if refusal.kind == "limit":
                fix = Fix(self.limits.advice("gates" if "gates" in refusal.message else "constraints"))
                diagnostics.append(Diagnostic("E0800", refusal.message, span, fix=fix))
            elif refusal.kind == "unsupported":
                diagnostics.append(Diagnostic("E0901", refusal.message, span))
            else:
                note = "this is a fault in Quatrain, not in the program"
                diagnostics.append(Diagnostic("E0902", refusal.message, span, notes=(note,)))
        return CompileError(diagnostics)


def source_file(path: PathLike, limits: Limits) -> Source:
    from quatrain.syntax.parser import read_source

    try:
        return read_source(Path(path), limits)
    except OSError as error:
        raise file_error("read", os.fspath(path), error) from None


def check_source(
    source: str,
    *,
    folder: PathLike | None = None,
    defines: Defines = None,
    limits: LimitChanges = None,
    curve: str = DEFAULT_CURVE,
    options: Options = None,
) -> Checked:
    """Checks a program's text. `use` and `include` look in `folder`; without one, only `std` can be used."""
    return Checked(
        Source("<source>", source), None if folder is None else Path(folder), defines, Limits.of(limits), curve, options
    )


def check_file(
    path: PathLike,
    *,
    defines: Defines = None,
    limits: LimitChanges = None,
    curve: str = DEFAULT_CURVE,
    options: Options = None,
) -> Checked:
    """Checks a `.quat` file. Raises `InputError` if it cannot be read, and `CompileError` if it is not text."""
    limits = Limits.of(limits)
    return Checked(source_file(path, limits), Path(path).parent, defines, limits, curve, options)


def compile(
    source: str,
    backend: str = DEFAULT_BACKEND,
    entry: str = "main",
    defines: Defines = None,
    *,
    folder: PathLike | None = None,
    optimize: bool = True,
    limits: LimitChanges = None,
    curve: str = DEFAULT_CURVE,
    options: Options = None,
) -> Program:
    """Compiles a program's text. `defines` replaces constants, as `-D` does. Raises `CompileError`."""
    require_options(backend, checked_options(options))
    return check_source(source, folder=folder, defines=defines, limits=limits, curve=curve, options=options).compile(
        backend, entry, optimize
    )


def compile_file(
    path: PathLike,
    backend: str = DEFAULT_BACKEND,
    entry: str = "main",
    defines: Defines = None,
    *,
    optimize: bool = True,
    limits: LimitChanges = None,
    curve: str = DEFAULT_CURVE,
    options: Options = None,
) -> Program:
    """Compiles a `.quat` file, whose folder holds what it names in `use` and `include`."""
    require_options(backend, checked_options(options))
    return check_file(path, defines=defines, limits=limits, curve=curve, options=options).compile(
        backend, entry, optimize
    )
