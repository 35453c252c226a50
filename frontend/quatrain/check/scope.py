"""The names that a piece of code sees, and what the checker remembers while it reads that code."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from itertools import chain
from typing import Protocol, TypeAlias

from quatrain.check.modules import Module
from quatrain.check.reporting import Refused, Speller, refusal
from quatrain.check.sizes import Sizes
from quatrain.diagnostics import CallSite, Diagnostic, Edit, Fix, Label
from quatrain.interpret.constants import ConstantMachine
from quatrain.interpret.operations import Fault, OverLimit
from quatrain.limits import Limits
from quatrain.syntax import tree as syntax
from quatrain.syntax.names import Item, Locals
from quatrain.syntax.source import Span
from quatrain.typed import tree, walk
from quatrain.typed.exact import Exact
from quatrain.types import Field, Type


@dataclass(frozen=True, slots=True)
class Size:
    """A `const` parameter, or a generic length. It has no value while its function is checked apart from any call."""

    value: int | None


@dataclass(frozen=True, slots=True)
class TypeParameter:
    shape: Type


Local: TypeAlias = tree.Variable | Size | TypeParameter
Bindings: TypeAlias = tuple[tuple[str, Size | TypeParameter], ...]
"""The generic and `const` parameters of one instance."""


@dataclass(frozen=True, slots=True)
class Global:
    module: Module
    item: Item


@dataclass(frozen=True, slots=True)
class Declared:
    """A type that a value must fit, for `tree.Promise`."""

    type: Type
    subject: str
    span: Span | None = None


_ERRORS_OF_VALUES = ("E0302", "E0303", "E0401", "E0403", "E0404", "E0405", "E0406")


class Items(Protocol):
    """What a scope needs of the whole program. An item is checked when it is first asked for."""

    field: Field
    limits: Limits
    machine: ConstantMachine
    sizes: Sizes
    speller: Speller

    def constant(self, module: Module, item: syntax.Const, use: Span) -> tree.Constant: ...
    def named_type(self, module: Module, item: syntax.Alias | syntax.Struct | syntax.Enum, use: Span) -> Type: ...
    def function(
        self, module: Module, item: syntax.Function, bindings: Bindings | None, use: Span
    ) -> tree.Function: ...
    def generic_calls(self) -> tuple[CallSite, ...]: ...
    def note_generic_call(self, callee: syntax.Function, site: Span) -> None: ...
    def report(self, diagnostic: Diagnostic) -> None: ...


class Scope(ABC):
    """One function, test or item being checked."""

    def __init__(self, checker: Items, module: Module) -> None:
        self.checker = checker
        self.module = module
        self.locals: Locals[Local] = Locals()
        self.result: Declared | None = None
        """None outside a function or test."""
        self.in_loop = False
        self.is_constant = False
        """Whether this is a `const` item, in which every value is a constant."""
        self.is_generic = False
        """Whether this is a generic function apart from any call, so that some constants have no value."""
        self.call: CallSite | None = None
        """The call for which a generic function's parameter types are being resolved."""
        self.is_ruled_out = False
        """Whether a constant condition keeps this code from running, so that only its names and shapes count."""
        self.valid = True
        self.call_depth = 0
        self.declared: dict[str, tree.Variable] = {}
        """The latest of each name, whether or not its block has ended."""
        self.named_by_let: list[tree.Variable] = []
        self.mentions: list[tree.Variable] = []

    @abstractmethod
    def expression(self, node: syntax.Expression) -> tree.Expression:
        """Reports errors, and gives `Invalid` in place of what has one."""

    def report(self, problem: Refused | Diagnostic) -> None:
        diagnostic = problem.diagnostic if isinstance(problem, Refused) else problem
        self.valid = False
        if diagnostic and not (self.is_ruled_out and diagnostic.code in _ERRORS_OF_VALUES):
            calls = (*diagnostic.calls, *filter(None, [self.call]), *self.checker.generic_calls())
            self.checker.report(replace(diagnostic, calls=calls))

    def evaluate(self, node: tree.Expression) -> Exact | None:
        """The value of a constant, or None if it has none yet. Raises `Refused` if computing it fails."""
        if isinstance(node, tree.Constant):
            return node.value
        for each in walk.descendants(node):
            if isinstance(each, tree.Invalid) or (isinstance(each, tree.Call) and not each.function.valid):
                if self.is_generic:
                    return None
                raise Refused
        try:
            return self.checker.machine.evaluate(node)
        except OverLimit as fault:
            span = fault.span or node.span
            raise Refused(self.checker.limits.exceeded(fault.limit, fault.message, span, tuple(fault.calls))) from None
        except Fault as fault:
            failure = fault.diagnostic(with_values=True)
            code = "E0303" if failure.code == "E0701" else failure.code
            raise Refused(replace(failure, code=code, message=f"in a constant: {failure.message}")) from None

    def declare(self, variable: tree.Variable) -> None:
        self.locals.declare(variable.name, variable)
        self.declared[variable.name] = variable

    def find(self, name: syntax.Name | syntax.NamedType) -> Local | Global | None:
        """Raises `Refused` for a qualified name that is missing or private."""
        if local := self.locals.find(name):
            return local
        found = self.module.find(name)
        if name.module and not (found and found[1].public):
            raise self._unreachable(name, name.module)
        return Global(*found) if found else None

    def _unreachable(self, name: syntax.Name | syntax.NamedType, qualifier: syntax.Identifier) -> Refused:
        alias, speller = qualifier.text, self.checker.speller
        if alias not in self.module.uses:
            fix = speller.did_you_mean(alias, self.module.uses, qualifier.span)
            advice = f"name it first, as in `use std::{alias};` or `use {alias};`"
            return refusal("E0101", f"no module `{alias}` is used here", qualifier.span, "", fix or advice)
        module = self.module.uses[alias]
        if module is None:
            return Refused()
        item = module.items.get(name.name)
        if item is None:
            fix = speller.did_you_mean(
                name.name, (each for each, item in module.items.items() if item.public), name.span
            )
            return refusal("E0101", f"the module `{alias}` has no `{name.name}`", name.span, "", fix)
        start = Span(item.span.source, item.span.start, item.span.start)
        fix = None if module.standard else Fix("declare it `pub`", (Edit(start, "pub "),))
        message = f"`{name.name}` is private to the module `{alias}`"
        return refusal("E0105", message, name.span, "", fix, Label(item.name.span, "declared here"))

    def find_item(self, name: str) -> Global | None:
        item = self.module.items.get(name)
        return Global(self.module, item) if item else None

    def unknown(self, name: syntax.Name | syntax.NamedType, kind: str, *others: str) -> Refused:
        """The error for a name that `find` does not know. `others` are more names that it may have meant."""
        message = f"there is no {kind} `{name.name}` here"
        if kind == "name" and (ended := self.declared.get(name.name)):
            label = Label(ended.span, "this one ends with its block")
            return refusal("E0101", message, name.span, "", "declare it before that block", label)
        for alias, module in self.module.uses.items():
            if module and name.name in module.items and module.items[name.name].public:
                full = f"{alias}::{name.name}"
                return refusal(
                    "E0101", message, name.span, "", Fix(f"did you mean `{full}`?", (Edit(name.span, full),))
                )
        fix = self.checker.speller.did_you_mean(name.name, chain(self.locals, self.module.items, others), name.span)
        return refusal("E0101", message, name.span, "not found", fix)
