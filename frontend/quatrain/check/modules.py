"""Loads the main file and every module that it uses."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from quatrain.check.program import Program
from quatrain.check.reporting import Refused, refusal
from quatrain.diagnostics import Diagnostic, Label
from quatrain.errors import CompileError, InputError
from quatrain.packages import Location, locate
from quatrain.syntax import tree as syntax
from quatrain.syntax.names import Namespace, is_standard, names_of
from quatrain.syntax.parser import parse, read_source
from quatrain.syntax.source import Source, Span
from quatrain.syntax.standard import OPERATIONS, STANDARD_FOLDER, standard_module, standard_names


class Module(Namespace):
    def __init__(self, path: PurePosixPath, folder: Path | None, tree: syntax.Module, standard: bool) -> None:
        """`path` is from the main file's folder, as if each dependency were a folder beside its user."""
        super().__init__(tree)
        self.path, self.folder, self.standard = path, folder, standard


class Loader:
    def __init__(self, program: Program, unsaved: Mapping[Path, str]) -> None:
        self._program = program
        self._unsaved = unsaved
        self._modules: dict[Path, Module | None] = {}
        self._loading: dict[Path, str] = {}

    def load_main(self, source: Source, folder: Path | None) -> Module | None:
        path = PurePosixPath(Path(source.name).name)
        self._program.sources[str(path)] = source
        try:
            tree = parse(source, self._program.limits)
        except CompileError as error:
            self._program.diagnostics += error.diagnostics
            return None
        return self._load_imports(Module(path, folder, tree, standard=False), ((folder or Path()) / path).resolve())

    def operations(self) -> Module:
        """The part of the standard library that only the checker calls."""
        tree, path = standard_module(OPERATIONS), PurePosixPath(f"std/{OPERATIONS}.quat")
        assert tree
        self._program.sources[str(path)] = tree.source
        return Module(path, STANDARD_FOLDER, tree, standard=True)

    def _load_imports(self, module: Module, file: Path) -> Module:
        self._loading[file] = str(module.path)
        misnamed = [module.parties.pop("all")] if "all" in module.parties else []
        for kind, name, first in module.repeats:
            if (kind, name.text) == ("party", "all"):
                misnamed.append(name)
            else:
                self._program.diagnostics.append(declared_twice(name, first.span, kind))
        for name in misnamed:
            message = "no party can be named `all`"
            self._program.diagnostics.append(Diagnostic("E0601", message, name.span, "this stands for every party"))
        module.uses = {name: self._use(module, use) for name, use in module.imports.items()}
        del self._loading[file]
        return module

    def _use(self, user: Module, use: syntax.Use) -> Module | None:
        try:
            return self._load(user, use)
        except Refused as refused:
            self._program.diagnostics += filter(None, [refused.diagnostic])
        except CompileError as error:
            self._program.diagnostics += error.diagnostics
        return None

    def _load(self, user: Module, use: syntax.Use) -> Module | None:
        names, span = names_of(use), use.path[0].span.through(use.path[-1].span)
        location = self._locate(user, use, span)
        module = self._module_at(location, user, use, span)
        for owner, name in zip(use.path[location.count - 1 :], use.path[location.count :], strict=False):
            if module and not module.passes_on(name.text):
                message = f"there is no module `{'::'.join(names)}`"
                fix = f"`{owner.text}` would pass one on with `pub use`"
                raise refusal("E0103", message, name.span, f"neither a file nor passed on by `{owner.text}`", fix)
            module = module and module.uses[name.text]
        return module

    def _locate(self, user: Module, use: syntax.Use, span: Span) -> Location:
        def exists(file: Path) -> bool:
            return file.resolve() not in self._loading and (file.resolve() in self._unsaved or os.path.exists(file))

        names = names_of(use)
        if is_standard(use):
            return Location(STANDARD_FOLDER.joinpath(*names[1:]).with_suffix(".quat"), len(names), None)
        if user.folder is None:
            raise refusal("E0103", f"cannot read `{'/'.join(names)}.quat`: this source has no folder", span)
        try:
            location = locate(user.folder, names, exists)
        except InputError as error:
            raise refusal("E0103", str(error), span) from None
        if (dependency := location.dependency) and dependency.git and not os.path.isdir(dependency.folder):
            raise refusal("E0103", f"the package `{dependency.name}` is not fetched", span, "", "run `quatrain fetch`")
        return location

    def _module_at(self, location: Location, user: Module, use: syntax.Use, span: Span) -> Module | None:
        standard, file = is_standard(use), location.file.resolve()
        if file in self._loading:
            cycle = list(self._loading.values())[list(self._loading).index(file) :]
            raise refusal("E0104", f"modules use each other: {' → '.join([*cycle, cycle[0]])}", span)
        if file in self._modules and not (standard and file.stem.startswith("_") and not user.standard):
            return self._modules[file]
        if len(self._program.sources) >= self._program.limits.modules:
            raise Refused(self._program.limits.exceeded("modules", "the program has too many modules", span))
        self._modules[file] = None
        relative = PurePosixPath(*names_of(use)[: location.count]).with_suffix(".quat")
        if standard:
            path, tree = relative, self._standard(user, names_of(use), span)
        else:
            shown = location.file if location.dependency else Path(user.tree.source.name).parent / relative
            path, tree = user.path.parent / relative, self._read(location.file, str(shown), span)
            # A dependency may have the name of a folder.
            while str(path) in self._program.sources:
                path = path.with_stem(f"{path.stem}_")
        self._program.sources[str(path)] = tree.source
        module = Module(path, location.file.parent, tree, standard or user.standard)
        self._modules[file] = self._load_imports(module, file)
        return module

    def _standard(self, user: Module, names: list[str], span: Span) -> syntax.Module:
        tree = (
            standard_module(names[1]) if len(names) == 2 and (user.standard or names[1] in standard_names()) else None
        )
        if not tree:
            fix = (
                self._program.speller.did_you_mean(names[-1], standard_names(), span)
                or f"it has {', '.join(standard_names())}"
            )
            raise refusal("E0103", f"the standard library has no module `{'::'.join(names[1:])}`", span, "", fix)
        return tree

    def _read(self, file: Path, name: str, span: Span) -> syntax.Module:
        if file.resolve() in self._unsaved:
            return parse(Source(name, self._unsaved[file.resolve()]), self._program.limits)
        try:
            text = read_source(file, self._program.limits).text
        except OSError as error:
            fix = f"for the standard module, write `use std::{file.stem};`" if file.stem in standard_names() else None
            raise refusal("E0103", f"cannot read `{name}`: {error.strerror}", span, "", fix) from None
        return parse(Source(name, text), self._program.limits)


def declared_twice(name: syntax.Identifier, first: Span, kind: str) -> Diagnostic:
    labels = (Label(first, "first here"),)
    return Diagnostic("E0102", f"the {kind} `{name.text}` is declared twice", name.span, "again here", labels)
