"""The work that runs in a worker. Each job hands over its results, by key, as soon as it has them."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeAlias

from quatrain.api.backends import BACKENDS
from quatrain.api.checked import Checked
from quatrain.api.clear import Clear
from quatrain.api.formatting import format_source
from quatrain.api.project import Settings, settings_for
from quatrain.api.testing import TestRun
from quatrain.check import Editing
from quatrain.curves import DEFAULT_CURVE
from quatrain.diagnostics import Diagnostic, has_errors
from quatrain.errors import CompileError, Error
from quatrain.limits import Limits
from quatrain.lsp.modules import Module, Modules
from quatrain.lsp.resolver import index_of
from quatrain.lsp.values import values_of
from quatrain.render import render
from quatrain.syntax.source import Source

Send: TypeAlias = Callable[[Hashable, object], None]

COSTED = tuple(name for name, backend in BACKENDS.items() if not isinstance(backend, Clear))


@dataclass
class Snapshot:
    """One open file, and the text of every open file by path."""

    path: str
    texts: dict[str, str]

    @cached_property
    def source(self) -> Source:
        return Source(self.path, self.texts[self.path])

    @cached_property
    def settings(self) -> Settings:
        return settings_for(self.path)

    @cached_property
    def limits(self) -> Limits:
        """A faulty `quatrain.toml` is reported by the check, and must not stop the rest."""
        with suppress(Error):
            return Limits.of(self.settings.limits)
        return Limits()

    @cached_property
    def modules(self) -> Modules:
        return Modules(self.texts, self.limits)

    @property
    def module(self) -> Module:
        return self.modules.load(self.path, self.source)

    def check(self, on_early_errors: Callable[[list[Diagnostic]], None] = lambda _: None) -> Checked:
        settings = self.settings
        constants = {each.name for each in self.module.symbols.values() if each.kind == "constant"}
        defines = {name: value for name, value in settings.defines.items() if name in constants}
        editing = Editing({Path(path).resolve(): text for path, text in self.texts.items()}, on_early_errors)
        curve = settings.curve or DEFAULT_CURVE
        return Checked(self.source, Path(self.path).parent, defines, self.limits, curve, settings.options, editing)


def analyse(send: Send, file: Snapshot) -> None:
    send("index", index_of(file.modules, file.module))
    checked = file.check(lambda errors: send("diagnostics", errors))
    send("checked", (checked.diagnostics, values_of(checked.partial_front_end, file.source)))
    if file.settings.backend and not has_errors(checked.diagnostics):
        os.nice(10)
        entry = file.settings.entry if file.settings.entry in checked.entries else None
        if (found := checked.diagnostics_for(file.settings.backend, entry)) != checked.diagnostics:
            send("diagnostics", found)


def count_costs(send: Send, file: Snapshot) -> None:
    """For each entry and back end, a title and the details."""
    os.nice(10)
    checked = file.check()
    if has_errors(checked.diagnostics):
        return
    for backend in COSTED:
        for entry in checked.entries:
            try:
                counts = checked.compile(backend, entry).cost()
            except Error as error:
                reason = error.diagnostics[0].message if isinstance(error, CompileError) else error
                send((entry, backend), ("refused", f"`{backend}` refuses `{entry}`: {reason}"))
            else:
                words = {
                    key: f"{count:,} {key.replace('and_', 'AND ').replace('xor_', 'XOR ').replace('_', ' ')}"
                    for key, count in counts.items()
                    if isinstance(count, int)
                }
                title = words.get(BACKENDS[backend].main_count) or next(iter(words.values()))
                send((entry, backend), (title, f"`{entry}` on `{backend}`: {', '.join(words.values())}"))


def run_test(send: Send, file: Snapshot, name: str) -> None:
    """Gives whether it passed, and a report."""
    checked = file.check()
    tests = checked.front_end.tests
    tests[:] = [test for test in tests if f'"{test.name}"' == name][:1]
    for result in TestRun(checked, [file.settings.backend] if file.settings.backend else []):
        report = f"failed\n{render(result.failure)}" if result.failure else f"passed on {', '.join(result.backends)}"
        send("result", (not result.failure, f"test {name} {report}"))


def format_text(send: Send, file: Snapshot) -> None:
    with suppress(CompileError):
        send("result", format_source(file.source.text, limits=file.limits))
