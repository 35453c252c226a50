"""The names that a piece of code sees, and what the checker remembers while it reads that code."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Protocol, TypeAlias

from quatrain.check.modules import Module
from quatrain.check.program import Program
from quatrain.check.ranges.values import Scalar
from quatrain.check.reporting import Refused, Speller, refusal
from quatrain.check.sizes import Sizes
from quatrain.diagnostics import CallSite, Diagnostic, Edit, Fix, Label
from quatrain.interpret.constants import ConstantMachine
from quatrain.interpret.operations import Fault, OverLimit
from quatrain.limits import Limits
from quatrain.syntax import tree as syntax
from quatrain.syntax.names import Item, Locals
from quatrain.syntax.source import Span
from quatrain.typed import shapes, tree, walk
from quatrain.typed.exact import Exact
from quatrain.types import Field, Type


@dataclass(frozen=True, slots=True)
class Size:
    """A `const` parameter, or a generic length. It has no value while its function is checked apart from any call."""

    value: int | None
    is_constant: bool = field(default=False, compare=False)
    """Whether it is a `const` parameter, which may turn out to be no integer."""
    is_capacity: bool = field(default=False, compare=False)
    """Whether it was inferred from lists alone, so that a greater one would do."""


@dataclass(frozen=True, slots=True)
class TypeParameter:
    shape: Type


@dataclass(frozen=True, slots=True)
class ConstantArgument:
    """What a `const` parameter is given, if that is no integer."""

    shape: Type
    spelling: str
    value: Exact = field(compare=False)


@dataclass(frozen=True, slots=True)
class Callback:
    """A parameter of a function type. It has no function while its own is checked apart from any call."""

    function: tree.Function | None
    parameters: tuple[Declared, ...] = ()
    result: Declared | None = None
    captured: tuple[tree.Variable, ...] = ()
    """The parameters that carry what the function reads around it."""


Generic: TypeAlias = Size | TypeParameter
Bound: TypeAlias = Generic | ConstantArgument | Callback
Local: TypeAlias = tree.Variable | Bound
Bindings: TypeAlias = tuple[tuple[str, Bound], ...]
"""What sets one instance of a function apart: its generics, constants and functions, and how its lists are stored."""
Arguments: TypeAlias = tuple[Type | int | None, ...]
"""Of a generic struct."""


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
    is_revealed: bool = False
    """Whether it is an entry's result."""


_ERRORS_OF_VALUES = ("E0302", "E0303", "E0401", "E0403", "E0404", "E0405", "E0406")
_ERRORS_OF_SHAPES = ("E0201", "E0202", "E0203", "E0204")


def _at_the_callers(diagnostic: Diagnostic) -> Diagnostic:
    """Moves an error from inside the standard library to the call whose arguments caused it."""
    for depth, call in enumerate(diagnostic.calls):
        if not call.span.file.startswith("std/"):
            outer = diagnostic.calls[depth + 1 :]
            return replace(diagnostic, span=call.span, label=f"inside `{call.function}`", labels=(), calls=outer)
    return diagnostic


class Items(Protocol):
    """What a scope needs of the whole program. An item is checked when it is first asked for."""

    field: Field
    program: Program
    limits: Limits
    machine: ConstantMachine
    sizes: Sizes
    speller: Speller
    operations: Callable[[], Module]

    def constant(self, module: Module, item: syntax.Const, use: Span) -> tree.Constant: ...
    def named_type(self, module: Module, item: syntax.Alias | syntax.Struct | syntax.Enum, use: Span) -> Type: ...
    def instance(self, module: Module, item: syntax.Struct, arguments: Arguments, use: Span) -> Type: ...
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
        self.open_constants: list[Span] = []
        """The mentions of `const` parameters that have no value yet. They count as numbers, but may be anything."""
        self.counters: dict[tree.Variable, Scalar] = {}
        """What the shapes alone show of each loop's counter."""
        self.lengths: set[tree.Variable] = set()
        """Those of `counters` that follow a list's length, and so may be secret."""
        self.packed: dict[tree.Variable, tree.Let | None] = {}
        """For each variable that holds a filtered list, the statement that moves its rows, once one is needed."""
        self.elements: dict[tuple[tree.Variable, tree.Variable], tree.Variable | None] = {}
        """In `for i in 0..len(l)`, by `l` and `i`: the variable that stands for `l[i]`, once one is needed."""
        self.toward_lists: set[syntax.Expression] = set()
        """The expressions whose values will meet a type that holds a list."""
        self.compared: dict[tree.Expression, tuple[tree.Expression, ...]] = {}
        """The sides of each comparison that goes part by part."""

    @abstractmethod
    def expression(self, node: syntax.Expression) -> tree.Expression:
        """Reports errors, and gives `Invalid` in place of what has one."""

    @abstractmethod
    def library(self, span: Span, name: str, *arguments: tree.Expression) -> tree.Expression:
        """Calls a function of `std/_operations.quat`."""

    def calling(self, function: tree.Function, span: Span, arguments: tuple[tree.Expression, ...]) -> tree.Call:
        if function.depth > self.checker.limits.nesting:
            function.depth = 0
            raise Refused(self.checker.limits.exceeded("nesting", "calls are nested too deeply", span))
        self.valid &= function.valid
        self.call_depth = max(self.call_depth, function.depth)
        return tree.Call(span, function.result, function, arguments)

    def report(self, problem: Refused | Diagnostic) -> None:
        diagnostic = problem.diagnostic if isinstance(problem, Refused) else problem
        self.valid = False
        if diagnostic and diagnostic.code in _ERRORS_OF_SHAPES and self._may_be_any_constant(diagnostic):
            return
        if diagnostic and not (self.is_ruled_out and diagnostic.code in _ERRORS_OF_VALUES):
            calls = (*diagnostic.calls, *filter(None, [self.call]), *self.checker.generic_calls())
            diagnostic = replace(diagnostic, calls=calls)
            is_of_an_argument = self.module.standard and diagnostic.code in _ERRORS_OF_SHAPES
            self.checker.report(_at_the_callers(diagnostic) if is_of_an_argument else diagnostic)

    def _may_be_any_constant(self, diagnostic: Diagnostic) -> bool:
        spans = [diagnostic.span, *[label.span for label in diagnostic.labels]]
        return any(
            span.source is each.source and span.start == each.start for span in spans for each in self.open_constants
        )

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
        if isinstance(variable.shape, shapes.Sparse) and not variable.mutable:
            self.packed[variable] = None

    def find(self, name: syntax.Name | syntax.NamedType) -> Local | Global | None:
        """Raises `Refused` for a qualified name that is missing or private."""
        if local := self.locals.find(name):
            return local
        found = self.module.find(name)
        if name.module and not (found and found[1].public):
            raise self._unreachable(name, name.module)
        return Global(*found) if found else None

    def _unreachable(self, name: syntax.Name | syntax.NamedType, qualifier: syntax.Identifier) -> Refused:
        speller, module, alias = self.checker.speller, self.module, ""
        for step in (*name.outer, qualifier):
            if alias and not module.passes_on(step.text):
                advice = f"`{alias}` would pass one on with `pub use`"
                return refusal("E0101", f"the module `{alias}` has no module `{step.text}`", step.span, "", advice)
            alias = step.text
            if alias not in module.uses:
                fix = speller.did_you_mean(alias, module.uses, step.span)
                advice = f"name it first, as in `use std::{alias};` or `use {alias};`"
                return refusal("E0101", f"no module `{alias}` is used here", step.span, "", fix or advice)
            if not (used := module.uses[alias]):
                return Refused()
            module = used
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
