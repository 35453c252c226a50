"""Finds every mention of a name in a file. It needs no valid program, and follows types only as far as it takes to
know a field's struct."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TypeAlias

from quatrain.lsp.index import Index, Kind, Mention, Symbol
from quatrain.lsp.modules import Module, Modules
from quatrain.recursion import deep
from quatrain.syntax import tree
from quatrain.syntax.names import Locals

Outline: TypeAlias = "tuple[Module, tree.Struct] | list[Outline] | None"
"""A struct; a list of a tuple's parts, or of an array's one element; or None for anything else."""

_DEEPEST_ALIAS = 64


def index_of(modules: Modules, module: Module) -> Index:
    resolver = _Resolver(module)
    with deep():
        for item in module.tree.items:
            resolver.item(item)
    resolver.index.mentions.sort(key=lambda mention: mention.start)
    resolver.index.modules = set(modules.loaded) - {module.path}
    resolver.index.parses = module.path not in modules.broken
    return resolver.index


def _outline(module: Module, node: tree.Node | None, depth: int = 0) -> Outline:
    """Of a type, or of the item that a name stands for: a constant's value, or a function's result."""
    match node:
        case tree.ArrayType():
            return [_outline(module, node.element, depth)]
        case tree.OptionalType():
            return _outline(module, node.value, depth)
        case tree.TupleType():
            return [_outline(module, part, depth) for part in node.parts]
        case tree.Name() | tree.NamedType() if depth < _DEEPEST_ALIAS and (found := module.find(node)):
            return _outline(*found, depth + 1)
        case tree.Struct():
            return module, node
        case tree.Alias():
            return _outline(module, node.type, depth)
        case tree.Const():
            return _outline(module, node.type or node.value, depth)
        case tree.StructLiteral():
            return _outline(module, node.struct, depth)
        case tree.Function():
            results = [_outline(module, each.type, depth) for each in node.results]
            return results[0] if len(results) == 1 else results
    return None


def _part(outline: Outline, position: int = 0) -> Outline:
    return outline[position] if isinstance(outline, list) and position < len(outline) else None


class _Resolver:
    def __init__(self, module: Module) -> None:
        self._module = module
        self.index = Index(items=sorted(module.symbols.values(), key=lambda symbol: symbol.extent))
        self._locals: Locals[tuple[Symbol, Outline]] = Locals()
        self._scope_end = 0

    def _mention(self, name: tree.Identifier, symbol: Symbol | None) -> None:
        self.index.mentions.append(Mention(name.span.start, name.span.start + len(name.text), symbol))

    def _mention_of(self, name: tree.Identifier, declared: Mapping[str, tree.Node]) -> None:
        self._mention(name, self._module.symbols.get(declared[name.text]) if name.text in declared else None)

    @contextmanager
    def _inside(self, node: tree.Node) -> Iterator[None]:
        outer, self._scope_end = self._scope_end, node.span.end
        with self._locals.block():
            yield
        self._scope_end = outer

    def _declare(self, name: tree.Identifier, kind: Kind, whole: tree.Node, outline: Outline, since: int) -> None:
        end = whole.type.span.end if isinstance(whole, tree.Let) and whole.type else None
        symbol = self._module.symbol(name, kind, whole.span, end=end)
        symbol.visible = since, self._scope_end
        self._locals.declare(name.text, (symbol, outline))
        self.index.locals.append(symbol)
        self._mention(name, symbol)

    def item(self, item: tree.Item) -> None:
        module = self._module
        if isinstance(item, tree.Const | tree.Alias | tree.Struct | tree.Enum | tree.Function):
            self._mention_of(item.name, module.items)
        match item:
            case tree.Parties():
                for name in item.names:
                    self._mention_of(name, module.parties)
                for size in item.sizes:
                    self._visit(size)
            case tree.Use() if used := module.symbols.get(item):
                for name in filter(None, (item.path[-1], item.alias)):
                    self._mention(name, used)
            case tree.Struct():
                with self._inside(item):
                    for name in item.generics:
                        self._declare(name, "generic", name, None, item.span.start)
                    for each in item.fields:
                        self._field((module, item), each.name)
                        self._visit(each.type)
            case tree.Enum():
                for variant, symbol in zip(item.variants, module.symbols[item].members, strict=True):
                    self._mention(variant.name, symbol)
            case tree.Function():
                with self._inside(item):
                    self._function(item)
            case _:
                self._children(item)

    def _function(self, function: tree.Function) -> None:
        start = function.span.start
        for name in function.generics:
            self._declare(name, "generic", name, None, start)
        for each in function.parameters:
            if not each.type:
                self._declare(each.name, "parameter", each, None, start)
        slots = [(p.type, p.owner) for p in function.parameters] + [(r.type, r.recipient) for r in function.results]
        for type_, party in slots:
            self._visit(type_)
            if party and party.text != "all":
                self._mention_of(party, self._module.parties)
        for each in function.parameters:
            if each.type:
                self._declare(each.name, "parameter", each, _outline(self._module, each.type), function.body.span.start)
        for each in function.parameters:
            self._visit(each.default)
        self._visit(function.body)

    def _bind(self, pattern: tree.Pattern, outline: Outline, since: int, whole: tree.Node | None = None) -> None:
        if isinstance(pattern, tree.Binding):
            self._declare(pattern.name, "variable", whole or pattern, outline, since)
        elif isinstance(pattern, tree.TuplePattern):
            for position, part in enumerate(pattern.parts):
                self._bind(part, _part(outline, position), since)

    def _name(self, name: tree.Name | tree.NamedType) -> Outline:
        symbol, outline = None, None
        if name.module:
            first = (*name.outer, name.module)[0]
            if name.outer or first.text in self._module.imports:
                self._mention_of(first, self._module.imports)
            if name.outer or first.text not in self._module.imports:
                symbol = self._variant(tree.Name.of_path(name.module.span, name.outer, name.module.text), name.name)
        if local := self._locals.find(name):
            symbol, outline = local
        elif found := self._module.find(name):
            symbol, outline = found[0].symbols[found[1]], _outline(*found)
        self._visit(name.generic if isinstance(name, tree.NamedType) else None)
        end = name.generic.span.start if isinstance(name, tree.NamedType) and name.generic else name.span.end
        start = (
            name.span.source.text.rindex(name.name, name.span.start, end)
            if end < name.span.end
            else end - len(name.name)
        )
        if end == name.span.end and name.span.source.text[end - 1] == ")":
            # The span of a name in parentheses includes them, and any comments inside.
            code = list(name.span.text)
            for comment in self._module.tree.comments:
                if name.span.start < comment.start < name.span.end:
                    code[comment.start - name.span.start : comment.end - name.span.start] = " " * len(comment.text)
            start = name.span.start + "".join(code).rindex(name.name)
        self.index.mentions.append(Mention(start, start + len(name.name), symbol))
        return outline

    def _variant(self, enum: tree.Name, name: str) -> Symbol | None:
        """Notes the mention of the enum, which may be an alias."""
        found = self._module.find(enum)
        self._mention(tree.Identifier(enum.span, enum.name), found[0].symbols[found[1]] if found else None)
        for _ in range(_DEEPEST_ALIAS):
            if found and isinstance(found[1], tree.Alias) and isinstance(found[1].type, tree.NamedType):
                found = found[0].find(found[1].type)
        variants = found[0].symbols[found[1]].members if found and isinstance(found[1], tree.Enum) else []
        return next((each for each in variants if each.name == name), None)

    def _field(self, outline: Outline, name: tree.Identifier) -> Outline:
        """Where the struct is not known, a field that only one struct has must be that one."""
        modules = [self._module, *filter(None, self._module.uses.values())]
        structs = (
            [outline]
            if isinstance(outline, tuple)
            else [(each, item) for each in modules for item in each.items.values() if isinstance(item, tree.Struct)]
        )
        found = [
            (symbol, _outline(module, each.type))
            for module, struct in structs
            for each in struct.fields
            if each.name.text == name.text
            for symbol in module.symbols[struct].members
            if symbol.name == name.text
        ]
        if len(found) != 1:
            self.index.open_fields.add(name.text)
        symbol, inner = found[0] if len(found) == 1 else (None, None)
        self._mention(name, symbol)
        return inner

    def _children(self, node: tree.Node) -> list[Outline]:
        outlines = []
        for name in node.__dataclass_fields__:
            child = getattr(node, name)
            for each in child if type(child) is tuple else (child,):
                if isinstance(each, tree.Node):
                    outlines.append(self._visit(each))
        return outlines

    def _visit(self, node: tree.Node | None) -> Outline:
        match node:
            case tree.Name() | tree.NamedType():
                return self._name(node)
            case None | tree.Integer():
                return None
            case tree.Let():
                self._visit(node.type)
                outline = self._visit(node.value)
                self._bind(
                    node.pattern, _outline(self._module, node.type) or outline, node.span.end, node.type and node
                )
                return None
            case tree.Block():
                with self._inside(node):
                    outlines = self._children(node)
                return outlines[-1] if node.value else None
            case tree.For():
                element = _part(self._visit(node.over))
                with self._inside(node.body):
                    self._bind(node.pattern, element, node.body.span.start)
                    return [self._visit(node.body)]
            case tree.Comprehension():
                element = _part(self._visit(node.over))
                with self._inside(node if node.condition else node.element):
                    self._bind(node.pattern, element, node.element.span.start)
                    self._visit(node.condition)
                    return [self._visit(node.element)]
            case tree.Closure():
                with self._inside(node):
                    for pattern in node.parameters:
                        self._bind(pattern, None, node.body.span.start)
                    self._visit(node.body)
                return None
            case tree.Member():
                return self._field(self._visit(node.base), node.name)
            case tree.StructLiteral():
                outline = self._name(node.struct)
                for each in node.fields:
                    self._field(outline, each.name)
                    self._visit(each.value)
                return outline
        outlines = self._children(node)
        match node:
            case tree.Index():
                return _part(outlines[0])
            case tree.Part():
                return _part(outlines[0], node.position)
            case tree.Call() | tree.Slice() | tree.If():
                return outlines[0]
            case tree.Arm():
                return outlines[1]
            case tree.Tuple() | tree.Array() | tree.Repeat():
                return outlines
        return None
