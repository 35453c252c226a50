"""Checks each item once, when it is first needed, and a generic function once for each set of generic arguments."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache, partial
from typing import cast

from quatrain import types
from quatrain.check import declared, entries, expressions, functions, generics, ragged
from quatrain.check.coercion import coerce, meet, valid
from quatrain.check.fan_out import FanOut
from quatrain.check.modules import Loader, Module, declared_twice
from quatrain.check.program import Entry, OpenEntry, Program, Test
from quatrain.check.ranges.endless import outlasts
from quatrain.check.reporting import Refused, refusal
from quatrain.check.scope import Arguments, Bindings, Declared, Scope, Size, TypeParameter
from quatrain.check.sizes import Sizes
from quatrain.diagnostics import CallSite, Diagnostic
from quatrain.errors import InputError
from quatrain.interpret.constants import ConstantMachine
from quatrain.syntax import tree as syntax
from quatrain.syntax.names import Item
from quatrain.syntax.source import Span
from quatrain.typed import shapes, tree
from quatrain.typed.exact import from_value


class _Scope(Scope):
    expression = expressions.expression
    library = functions.library


class Checker:
    def __init__(self, program: Program, loader: Loader, main: Module, defines: Mapping[str, object]) -> None:
        self.program = program
        self.limits = program.limits
        self.field = types.Field(program.prime)
        self.machine = ConstantMachine(program.limits, program.prime, partial(outlasts, program.limits, program.prime))
        self.sizes = Sizes(program.limits)
        self.speller = program.speller
        self.main = main
        self.operations: Callable[[], Module] = cache(loader.operations)
        self._defines = defines
        self._lengths: dict[str, int] = {}
        self._instances: dict[tuple[Item, Arguments], types.Type] = {}
        self._reported: set[tuple[Span, str]] = set()
        self._types: dict[Item, types.Type] = {}
        self._constants: dict[Item, tree.Constant | None] = {}
        self._functions: dict[tuple[Item, Bindings | None], tree.Function] = {}
        self._in_progress: dict[Item, CallSite | None] = {}
        """With the call that gave a generic function its arguments."""
        self._call_depth = 0
        self._generic_calls: dict[Item, dict[Span, Item]] = defaultdict(dict)
        self._fan_out = FanOut(lambda item: self._generic_calls[item].values(), self.limits.specialisations)
        self._is_doomed = False
        """Whether the functions will be specialised too often."""

    def report(self, diagnostic: Diagnostic) -> None:
        """Keeps the first of those that the instances of a generic function give at one place."""
        if (diagnostic.span, diagnostic.code) not in self._reported:
            self._reported.add((diagnostic.span, diagnostic.code))
            self.program.diagnostics.append(diagnostic)

    def generic_calls(self) -> tuple[CallSite, ...]:
        calls = []
        for call in reversed(self._in_progress.values()):
            if call is None:
                break
            calls.append(call)
        return tuple(calls)

    def note_generic_call(self, callee: syntax.Function, site: Span) -> None:
        if self._in_progress:
            self._generic_calls[next(reversed(self._in_progress))][site] = callee

    def check_items(self) -> None:
        """Fills in the program. The standard library is checked only as far as it is used."""
        self._require_defined_constants()
        self.program.parties = entries.parties(_Scope(self, self.main))
        self._read_lengths()
        modules = [self.main]
        for module in modules:
            modules += [each for each in dict.fromkeys(module.uses.values()) if each and each not in modules]
            for item in () if module.standard else module.items.values():
                try:
                    self._check_item(module, item)
                except Refused as refused:
                    _Scope(self, module).report(refused)
            for test in () if module.standard else module.tree.items:
                if isinstance(test, syntax.Test):
                    function = functions.test(_Scope(self, module), test)
                    if module is self.main:
                        self.program.tests.append(Test(test.name, test.fails, test.failure, test.span, function))
        self._note_instances_of_entries()

    def _read_lengths(self) -> None:
        from quatrain.inputs import read_value

        length = types.Number(0, self.limits.scalars)
        for name in filter(self._defines.__contains__, entries.length_names(self.main)):
            self._lengths[name] = cast(int, read_value(self._defines[name], length, name, limits=self.limits))
            self.program.defines[name] = length, self._lengths[name]

    def _note_instances_of_entries(self) -> None:
        for (item, bindings), function in list(self._functions.items()):
            if isinstance(item, syntax.Function) and bindings and self.main.items.get(item.name.text) is item:
                is_plain = all(isinstance(bound, Size) and bound.value is not None for _, bound in bindings)
                is_valid = item.name.text in self.program.entries or item.name.text in self.program.open_entries
                if (
                    is_plain
                    and is_valid
                    and (signature := entries.signature_of(_Scope(self, self.main), item, bindings))
                ):
                    self.program.instances[function] = signature

    def _require_defined_constants(self) -> None:
        constants = [name for name, item in self.main.items.items() if isinstance(item, syntax.Const)]
        constants += entries.length_names(self.main)
        for name in self._defines:
            if name not in constants:
                fix = self.speller.did_you_mean(name, constants, self.main.tree.span)
                advice = f"; {fix.message}" if fix else ""
                raise InputError(f"-D {name}: `{self.main.tree.source.name}` has no constant of that name{advice}")

    def _check_item(self, module: Module, item: Item) -> None:
        if isinstance(item, syntax.Const):
            self.constant(module, item, item.name.span)
        elif isinstance(item, syntax.Function):
            self.function(module, item, None, item.name.span)
            lengths = self._lengths if module is self.main else {}
            found = entries.entries(_Scope(self, module), item, lengths) if entries.is_entry(item) else {}
            if module is self.main:
                self.program.functions[item.name.text] = item.name.span
                self.program.entries |= {name: each for name, each in found.items() if isinstance(each, Entry)}
                self.program.open_entries |= {name: each for name, each in found.items() if isinstance(each, OpenEntry)}
        elif isinstance(item, syntax.Struct) and item.generics:
            functions.require_distinct(_Scope(self, module), list(item.generics), "parameter")
            known = generics.placeholders(module, item.generics, [field.type for field in item.fields])
            own = [known.get(each.text) for each in item.generics]
            self.instance(
                module,
                item,
                tuple([each.shape if isinstance(each, TypeParameter) else None for each in own]),
                item.name.span,
            )
        else:
            self.named_type(module, item, item.name.span)

    @contextmanager
    def _working_on(self, item: Item, use: Span, call: CallSite | None = None) -> Iterator[None]:
        if item in self._in_progress:
            started = list(self._in_progress)
            cycle = " → ".join(each.name.text for each in (*started[started.index(item) :], item))
            if isinstance(item, syntax.Function):
                fix = "there is no recursion: use a `for` loop, or `while … limit`"
                raise refusal("E0107", f"`{item.name.text}` calls itself: {cycle}", use, "", fix)
            raise refusal("E0107", f"`{item.name.text}` is defined by itself: {cycle}", use)
        self._in_progress[item] = call
        try:
            yield
        finally:
            del self._in_progress[item]

    def named_type(self, module: Module, item: syntax.Alias | syntax.Struct | syntax.Enum, use: Span) -> types.Type:
        if item not in self._types:
            with self._working_on(item, use):
                scope = _Scope(self, module)
                if isinstance(item, syntax.Alias):
                    self._types[item] = declared.resolve(scope, item.type)
                elif isinstance(item, syntax.Enum):
                    self._types[item] = self._enum(scope, item)
                else:
                    self._types[item] = self._struct(scope, item)
        if self._types[item] is shapes.INVALID:
            raise Refused
        return self._types[item]

    def instance(self, module: Module, item: syntax.Struct, arguments: Arguments, use: Span) -> types.Type:
        if (item, arguments) not in self._instances:
            if len(self._instances) >= self.limits.specialisations:
                raise Refused(self.limits.exceeded("specialisations", "structs are specialised too often", use))
            as_shapes = tuple(
                [each if each is None or isinstance(each, int) else shapes.shape_of(each) for each in arguments]
            )
            general = None if as_shapes == arguments else self.instance(module, item, as_shapes, use)
            with self._working_on(item, use, None if use is item.name.span else CallSite(item.name.text, use)):
                scope = _Scope(self, module)
                scope.is_generic = None in arguments
                for generic, each in zip(item.generics, arguments, strict=True):
                    scope.locals[generic.text] = (
                        Size(each) if each is None or isinstance(each, int) else TypeParameter(each)
                    )
                struct = self._struct(scope, item)
            if isinstance(struct, types.Struct) and struct is not shapes.INVALID:
                assert general is None or isinstance(general, types.Instance)
                capacities = generics.capacities(module, item)
                marked = [
                    (shapes.Capacity if name.text in capacities else int)(each) if isinstance(each, int) else each
                    for name, each in zip(item.generics, arguments, strict=True)
                ]
                struct = types.Instance(struct.name, struct.fields, tuple(marked), general)
            self._instances[item, arguments] = struct
        if self._instances[item, arguments] is shapes.INVALID:
            raise Refused
        return self._instances[item, arguments]

    def _full_name(self, module: Module, item: Item) -> str:
        return "::".join([*(() if module is self.main else module.path.with_suffix("").parts), item.name.text])

    def _enum(self, scope: Scope, item: syntax.Enum) -> types.Type:
        functions.require_distinct(scope, [each.name for each in item.variants], "variant")
        variants = tuple([each.name.text for each in item.variants])
        return types.Enum.of(self._full_name(scope.module, item), variants) if scope.valid else shapes.INVALID

    def _struct(self, scope: Scope, item: syntax.Struct) -> types.Type:
        fields: dict[str, types.Type] = {}
        spans: dict[str, Span] = {}
        for field in item.fields:
            if field.name.text in spans:
                scope.report(declared_twice(field.name, spans[field.name.text], "field"))
            spans[field.name.text] = field.name.span
            fields[field.name.text] = declared.resolve(scope, field.type)
        struct = types.Struct(self._full_name(scope.module, item), tuple(fields.items()))
        try:
            return self.sizes.within_limits(struct, item.name.span) if scope.valid else shapes.INVALID
        except Refused as refused:
            scope.report(refused)
            return shapes.INVALID

    def constant(self, module: Module, item: syntax.Const, use: Span) -> tree.Constant:
        if item not in self._constants:
            with self._working_on(item, use):
                scope = _Scope(self, module)
                scope.is_constant = True
                try:
                    self._constants[item] = self._compute(scope, item)
                except Refused as refused:
                    scope.report(refused)
                    self._constants[item] = None
        constant = self._constants[item]
        if constant is None:
            raise Refused
        return tree.Constant(use, constant.shape, constant.value)

    def _compute(self, scope: Scope, item: syntax.Const) -> tree.Constant:
        name, value = item.name.text, item.value
        type_ = item.type and declared.resolve(scope, item.type)
        replaced = scope.module is self.main and name in self._defines
        if type_ is shapes.INVALID:
            raise Refused
        if isinstance(value, syntax.Call) and expressions.is_include(scope, value):
            if not type_:
                raise refusal("E0304", "a constant read by `include` must declare its type", item.name.span)
            return self._define(item, type_) if replaced else self._include(scope.module, item, value, type_)
        ragged.allow(scope, value, ragged.has_list(scope.module, item.type))
        node = expressions.expression(scope, value)
        if type_ and item.type:
            node = meet(scope, node, Declared(type_, f"`{name}`", item.type.span))
        valid(node)
        node = coerce(scope, node, shapes.dense(node.shape)) if shapes.has_hidden_places(node.shape) else node
        if replaced:
            return self._define(item, type_ or node.shape)
        return tree.Constant(item.name.span, node.shape, scope.evaluate(node))

    def _define(self, item: syntax.Const, type_: types.Type) -> tree.Constant:
        from quatrain.inputs import read_value

        name = item.name.text
        raw = self._defines[name]
        is_bytes = isinstance(raw, Mapping) and ("hex" in raw or "text" in raw)
        if is_bytes and isinstance(type_, types.Array) and not item.type and type_.element == shapes.NUMBER:
            type_ = types.Array(types.Number.unsigned(8), type_.length)
        value = read_value(raw, type_, name, limits=self.limits, warn=self._warner(item))
        self.program.defines[name] = type_, value
        return tree.Constant(item.name.span, shapes.shape_of(type_), from_value(value, type_, fewest_bits=True))

    def _include(self, module: Module, item: syntax.Const, call: syntax.Call, type_: types.Type) -> tree.Constant:
        from quatrain.inputs import load_json, read_value

        match call.arguments:
            case (syntax.String(value=written),):
                name = written.decode(errors="replace")
            case _:
                raise refusal("E0304", "`include` takes the name of one file, in quotes", call.span)
        if module.folder is None:
            raise refusal("E0304", f"cannot read `{name}`: this source has no folder", call.span)
        try:
            file = module.folder / name
            if "\0" in name or not file.resolve().is_relative_to(module.folder.resolve()):
                raise refusal("E0304", "`include` reads only from under the source's folder", call.span)
            is_table = file.suffix in (".csv", ".tsv", ".parquet", ".npy")
            raw = {"file": file.name} if is_table else load_json(file, self.limits)
            warn = self._warner(item)
            value = read_value(
                raw, type_, item.name.text, folder=file.parent, confine=True, limits=self.limits, warn=warn
            )
        except (InputError, OSError) as error:
            raise refusal("E0304", f"cannot include `{name}`: {error}", call.span) from None
        return tree.Constant(item.name.span, shapes.shape_of(type_), from_value(value, type_, fewest_bits=True))

    def _warner(self, item: syntax.Const) -> Callable[[str], None]:
        return lambda message: self.report(Diagnostic("W0301", message, item.name.span))

    def function(self, module: Module, item: syntax.Function, bindings: Bindings | None, use: Span) -> tree.Function:
        """The function with these generic arguments. With None, a generic one is checked apart from any call."""
        key = item, bindings or None
        if key not in self._functions or item in self._in_progress:
            call = CallSite(item.name.text, use) if bindings else None
            before = len(self._functions)
            if before >= self.limits.specialisations or (bindings and self._is_doomed):
                if any(each.code == "E0800" for each in self.program.diagnostics):
                    raise Refused
                raise Refused(self.limits.exceeded("specialisations", "functions are specialised too often", use))
            if self._call_depth > self.limits.nesting:
                raise Refused(self.limits.exceeded("nesting", "calls are nested too deeply", use))
            with self._working_on(item, use, call):
                self._call_depth += 1
                try:
                    self._functions[key] = functions.define(_Scope(self, module), item, bindings)
                finally:
                    self._call_depth -= 1
            if bindings and not self._is_doomed:
                root = next(iter(self._in_progress), item)
                self._is_doomed = self._fan_out.will_pass_limit(root, item, len(self._functions) - before)
        return self._functions[key]
