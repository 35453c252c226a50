"""Turns Lark's parse tree into `tree` nodes. Each rule of the grammar has the method of its name."""

from __future__ import annotations

import bisect
import keyword
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias, TypeVar

from lark import Token, Tree

from quatrain.diagnostics import Diagnostic, Fix
from quatrain.errors import CompileError
from quatrain.limits import Limits
from quatrain.syntax import literals, tree
from quatrain.syntax.source import Source, Span

Children: TypeAlias = list[Any]
"""Tokens and finished nodes, whose kinds the grammar fixes."""

_N = TypeVar("_N", bound=tree.Node)

_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_LOOSEST_FIRST = (
    *(("||",), ("&&",), _COMPARISONS, ("??",), ("|",), ("^",), ("&",)),
    *(("<<", ">>"), ("+", "-"), ("*", "/", "%")),
)
_PRECEDENCE = {operator: level for level, operators in enumerate(_LOOSEST_FIRST) for operator in operators}

# Each of these is one level of nesting, and every cycle in the grammar passes through one.
_NESTING_RULES = {
    *("array_type", "tuple_type", "tuple_pattern", "grouped", "block", "condition", "range", "unary", "power"),
    *("suffixed", "call", "struct_literal", "tuple", "array", "repeat", "comprehension"),
    *("named_type", "optional_type", "match"),
}


@dataclass(slots=True, eq=False)
class _Party(tree.Node):
    name: tree.Identifier
    size: tree.Expression | None


def _of(kind: type[_N], children: Children) -> tuple[_N, ...]:
    return tuple(child for child in children if isinstance(child, kind))


def _party_after(children: Children, terminal: str) -> Any:
    return _after(children, "EACH") or _after(children, terminal)


def _nodes(children: Children) -> tuple[Any, ...]:
    return tuple(child for child in children if not isinstance(child, Token))


def _has(children: Children, terminal: str) -> bool:
    return any(isinstance(child, Token) and child.type == terminal for child in children)


def _after(children: Children, terminal: str) -> Any:
    """The child that follows a token, or None if there is no such token."""
    for index, child in enumerate(children):
        if isinstance(child, Token) and child.type == terminal:
            return children[index + 1]
    return None


class Builder:
    def __init__(self, source: Source, comments: list[Span], limits: Limits) -> None:
        self.source = source
        self.comments = comments
        self.limits = limits
        self.errors: list[Diagnostic] = []

    def module(self, parsed: Tree[Token]) -> tree.Module:
        items = tuple(self.build(item, 0) for item in parsed.children)
        return tree.Module(Span(self.source, 0, len(self.source.text)), items, tuple(self.comments))

    def build(self, parsed: Tree[Token] | Token, depth: int) -> Any:
        if isinstance(parsed, Token):
            return parsed
        rule = str(parsed.data)
        depth += rule in _NESTING_RULES
        if depth > self.limits.nesting:
            while isinstance(parsed, Tree):
                parsed = parsed.children[0]
            too_deep = self.limits.exceeded("nesting", "this is nested too deeply", self.span_of(parsed))
            raise CompileError([*self.errors, too_deep])
        children = [self.build(child, depth) for child in parsed.children]
        span = self.span_of(children[0]).through(self.span_of(children[-1]))
        method = f"{rule}_" if keyword.iskeyword(rule) or rule in ("tuple", "range") else rule
        return getattr(self, method)(span, children)

    def span_of(self, child: Token | tree.Node) -> Span:
        if isinstance(child, tree.Node):
            return child.span
        assert child.start_pos is not None and child.end_pos is not None
        return Span(self.source, child.start_pos, child.end_pos)

    def doc_before(self, span: Span) -> str:
        lines: list[str] = []
        index = bisect.bisect_left(self.comments, span.start, key=lambda comment: comment.start)
        start = span.start
        while index and not self.source.text[self.comments[index - 1].end : start].strip():
            index -= 1
            start, text = self.comments[index].start, self.comments[index].text
            if text.startswith("///") and not text.startswith("////"):
                lines.append(text[3:].removeprefix(" ").rstrip())
        return "\n".join(reversed(lines))

    def refuse_literal(self, span: Span, error: literals.BadLiteral) -> None:
        self.errors.append(Diagnostic("E0004", error.message, span, fix=Fix(error.advice)))

    def text_of(self, token: Token) -> str:
        return self.string(self.span_of(token), [token]).value.decode(errors="replace")

    # Items

    def parties(self, span: Span, children: Children) -> tree.Parties:
        parties = _nodes(children)
        return tree.Parties(span, tuple(each.name for each in parties), tuple(each.size for each in parties))

    def party(self, span: Span, children: Children) -> _Party:
        return _Party(span, children[0], _after(children, "LSQB"))

    def const(self, span: Span, children: Children) -> tree.Const:
        name, type_, value = _after(children, "CONST"), _after(children, "COLON"), children[-2]
        return tree.Const(span, name, type_, value, _has(children, "PUB"), self.doc_before(span))

    def alias(self, span: Span, children: Children) -> tree.Alias:
        name, type_ = _nodes(children)
        return tree.Alias(span, name, type_, _has(children, "PUB"), self.doc_before(span))

    def struct(self, span: Span, children: Children) -> tree.Struct:
        names, fields = _of(tree.Identifier, children), _of(tree.StructField, children)
        return tree.Struct(span, names[0], names[1:], fields, _has(children, "PUB"), self.doc_before(span))

    def enum(self, span: Span, children: Children) -> tree.Enum:
        name, *variants = _nodes(children)
        return tree.Enum(span, name, tuple(variants), _has(children, "PUB"), self.doc_before(span))

    def variant(self, span: Span, children: Children) -> tree.Variant:
        return tree.Variant(span, children[0], self.doc_before(span))

    def struct_field(self, span: Span, children: Children) -> tree.StructField:
        return tree.StructField(span, children[0], children[2], self.doc_before(span))

    def use(self, span: Span, children: Children) -> tree.Use:
        alias = _after(children, "AS")
        return tree.Use(span, _nodes(children)[: -1 if alias else None], alias, _has(children, "PUB"))

    def test(self, span: Span, children: Children) -> tree.Test:
        name, failure = self.text_of(children[1]), self.text_of(children[3]) if len(children) == 5 else None
        return tree.Test(span, name, _has(children, "FAILS"), failure, children[-1], self.doc_before(span))

    def function(self, span: Span, children: Children) -> tree.Function:
        return tree.Function(
            span,
            name=_after(children, "FN"),
            generics=_of(tree.Identifier, children)[1:],
            parameters=_of(tree.Parameter, children),
            results=_of(tree.Result, children),
            body=children[-1],
            public=_has(children, "PUB"),
            doc=self.doc_before(span),
        )

    def parameter(self, span: Span, children: Children) -> tree.Parameter:
        return tree.Parameter(
            span,
            name=_nodes(children)[0],
            type=_after(children, "COLON"),
            mutable=_has(children, "MUT"),
            owner=_party_after(children, "FROM"),
            each=_has(children, "EACH"),
            default=_after(children, "EQUAL"),
        )

    def result(self, span: Span, children: Children) -> tree.Result:
        return tree.Result(span, None, children[0], _party_after(children, "TO"), _has(children, "EACH"))

    def named_result(self, span: Span, children: Children) -> tree.Result:
        return tree.Result(span, children[0], children[2], _party_after(children, "TO"), _has(children, "EACH"))

    def identifier(self, span: Span, children: Children) -> tree.Identifier:
        return tree.Identifier(span, str(children[0]))

    # Types

    def keyword_type(self, span: Span, children: Children) -> tree.KeywordType:
        return tree.KeywordType(span, children[0].value)

    def short_type(self, span: Span, children: Children) -> tree.SizedType:
        return tree.SizedType(span, children[0][0] == "i", self.number(span, [children[0][1:]]))

    def sized_type(self, span: Span, children: Children) -> tree.SizedType:
        return tree.SizedType(span, children[0] == "int", children[2])

    def range_type(self, span: Span, children: Children) -> tree.RangeType:
        return tree.RangeType(span, children[2])

    def fixed_type(self, span: Span, children: Children) -> tree.FixedType:
        return tree.FixedType(span, children[2], children[4])

    def named_type(self, span: Span, children: Children) -> tree.NamedType:
        words = children[: children.index("<")] if "<" in children else children
        name, rest = self.name(span, words), children[len(words) :]
        generic = tree.Generic(self.span_of(rest[0]).through(self.span_of(rest[-1])), _nodes(rest)) if rest else None
        return tree.NamedType(span, name.module, name.name, generic, name.outer)

    def as_value(self, node: Any) -> Any:
        """A name that starts one of a type's arguments is parsed as a type, until more shows it to be a number."""
        if not isinstance(node, tree.NamedType):
            return node
        if node.generic:
            self.errors.append(Diagnostic("E0002", "expected a number, found a type", node.span))
        return node.as_name()

    def optional_type(self, span: Span, children: Children) -> tree.OptionalType:
        return tree.OptionalType(span, children[0])

    def function_type(self, span: Span, children: Children) -> tree.FunctionType:
        result = _after(children, "ARROW")
        return tree.FunctionType(span, _nodes(children)[: -1 if result else None], result)

    def array_type(self, span: Span, children: Children) -> tree.ArrayType:
        return tree.ArrayType(span, children[1], children[-2], is_list="..=" in children)

    def tuple_type(self, span: Span, children: Children) -> tree.TupleType:
        return tree.TupleType(span, _nodes(children))

    def grouped(self, span: Span, children: Children) -> tree.Node:
        inner: tree.Node = children[1]
        inner.span = span
        return inner

    # Statements

    def block(self, span: Span, children: Children) -> tree.Block:
        parts = children[1:-1]
        value = parts.pop() if parts and isinstance(parts[-1], tree.Expression) else None
        statements = tuple(
            tree.ExpressionStatement(part.span, part) if isinstance(part, tree.If | tree.Match | tree.Block) else part
            for part in _nodes(parts)
        )
        return tree.Block(span, statements, value)

    def let(self, span: Span, children: Children) -> tree.Let:
        return tree.Let(span, children[1], _after(children, "COLON"), children[-2])

    def assign(self, span: Span, children: Children) -> tree.Assign:
        operator = children[1][:-1] or None
        self.check_place(children[0], tuples_allowed=operator is None)
        return tree.Assign(span, children[0], operator, children[2])

    def check_place(self, target: tree.Expression, tuples_allowed: bool) -> None:
        if isinstance(target, tree.Tuple) and tuples_allowed:
            for part in target.parts:
                self.check_place(part, tuples_allowed)
            return
        root = target
        while isinstance(root, tree.Index | tree.Slice | tree.Member | tree.Part):
            root = root.base
        if not isinstance(root, tree.Name) or root.module:
            note = "a place is a `mut` variable, followed by any indices, slices and fields"
            self.errors.append(Diagnostic("E0006", "this cannot be assigned to", target.span, notes=(note,)))

    def for_(self, span: Span, children: Children) -> tree.For:
        return tree.For(span, *_nodes(children))

    def while_(self, span: Span, children: Children) -> tree.While:
        return tree.While(span, *_nodes(children))

    def break_(self, span: Span, children: Children) -> tree.Break:
        return tree.Break(span)

    def continue_(self, span: Span, children: Children) -> tree.Continue:
        return tree.Continue(span)

    def return_(self, span: Span, children: Children) -> tree.Return:
        return tree.Return(span, next(iter(_nodes(children)), None))

    def assert_(self, span: Span, children: Children) -> tree.Assert:
        return tree.Assert(span, children[1], self.text_of(children[3]) if _has(children, "STRING") else None)

    def expression_statement(self, span: Span, children: Children) -> tree.ExpressionStatement:
        return tree.ExpressionStatement(span, children[0])

    def binding(self, span: Span, children: Children) -> tree.Pattern:
        if children[-1].text == "_":
            return tree.Wildcard(span)
        return tree.Binding(span, children[-1], _has(children, "MUT"))

    def tuple_pattern(self, span: Span, children: Children) -> tree.TuplePattern:
        return tree.TuplePattern(span, _nodes(children))

    # Expressions

    def if_(self, span: Span, children: Children) -> tree.If:
        nodes = _nodes(children)
        pairs = zip(nodes[::2], nodes[1::2], strict=False)
        arms = tuple(tree.Arm(condition.span.through(body.span), condition, body) for condition, body in pairs)
        return tree.If(span, arms, nodes[-1] if len(nodes) % 2 else None)

    def match(self, span: Span, children: Children) -> tree.Match:
        return tree.Match(span, children[1], _of(tree.MatchArm, children))

    def match_arm(self, span: Span, children: Children) -> tree.MatchArm:
        return tree.MatchArm(span, children[0], children[2])

    def condition(self, span: Span, children: Children) -> Any:
        return children[0]

    def range_(self, span: Span, children: Children) -> tree.Range:
        return tree.Range(span, children[0], children[2], children[1] == "..=")

    def chain(self, span: Span, children: Children) -> tree.Expression:
        return self.by_precedence([self.as_value(children[0]), *children[1:]])

    def by_precedence(self, children: Children) -> tree.Expression:
        """Splits operands and operators, which alternate, at the operators that bind least."""
        if len(children) == 1:
            only: tree.Expression = children[0]
            return only
        loosest = min(_PRECEDENCE[operator] for operator in children[1::2])
        cuts = [index for index in range(1, len(children), 2) if _PRECEDENCE[children[index]] == loosest]
        if len(cuts) > 1 and children[cuts[0]] in _COMPARISONS:
            fix = Fix("join two comparisons with `&&`, or put one in parentheses")
            self.errors.append(
                Diagnostic("E0005", "comparisons do not chain", self.span_of(children[cuts[1]]), fix=fix)
            )
        first = self.by_precedence(children[: cuts[0]])
        links = []
        for cut, end in zip(cuts, [*cuts[1:], len(children)], strict=True):
            operator, operand = children[cut], self.by_precedence(children[cut + 1 : end])
            links.append(tree.Link(first.span.through(operand.span), str(operator), operand))
        return tree.Chain(links[-1].span, first, tuple(links))

    def power(self, span: Span, children: Children) -> tree.Chain:
        return tree.Chain(span, children[0], (tree.Link(span, "**", children[2]),))

    def unary(self, span: Span, children: Children) -> tree.Unary:
        return tree.Unary(span, children[0].value, children[1])

    def suffixed(self, span: Span, children: Children) -> tree.Expression:
        base, suffix = children[0], children[2]
        if isinstance(suffix, Token):
            return tree.Part(span, base, int(suffix))
        if isinstance(suffix, tree.Identifier):
            return tree.Member(span, base, suffix)
        return tree.Slice(span, base, suffix) if isinstance(suffix, tree.Range) else tree.Index(span, base, suffix)

    def number(self, span: Span, children: Children) -> tree.Integer | tree.Decimal:
        try:
            value = literals.number_value(children[0], self.limits.bits)
            if value is None:
                self.errors.append(self.limits.exceeded("bits", "this number has too many bits", span))
        except literals.BadLiteral as error:
            self.refuse_literal(span, error)
            value = None
        return tree.Decimal(span, value) if isinstance(value, Fraction) else tree.Integer(span, value or 0)

    def character(self, span: Span, children: Children) -> tree.Integer:
        try:
            return tree.Integer(span, literals.character_value(children[0]))
        except literals.BadLiteral as error:
            self.refuse_literal(span, error)
            return tree.Integer(span, 0)

    def string(self, span: Span, children: Children) -> tree.String:
        try:
            return tree.String(span, literals.string_value(children[0]))
        except literals.BadLiteral as error:
            self.refuse_literal(span, error)
            return tree.String(span, b"")

    def boolean(self, span: Span, children: Children) -> tree.Boolean:
        return tree.Boolean(span, children[0] == "true")

    def name(self, span: Span, children: Children) -> tree.Name:
        qualifiers = [self.identifier(self.span_of(word), [word]) for word in children[:-1:2]]
        return tree.Name.of_path(span, qualifiers, str(children[-1]))

    def call(self, span: Span, children: Children) -> tree.Call:
        callee = self.as_value(children[0])
        if isinstance(callee, Token):
            callee = self.name(self.span_of(callee), [callee])
        return tree.Call(span, callee, _nodes(children[1:]))

    def type_argument(self, span: Span, children: Children) -> tree.TypeArgument:
        return tree.TypeArgument(span, children[0])

    def struct_literal(self, span: Span, children: Children) -> tree.StructLiteral:
        return tree.StructLiteral(span, children[0], _nodes(children[1:]))

    def field_value(self, span: Span, children: Children) -> tree.FieldValue:
        return tree.FieldValue(span, children[0], children[2])

    def tuple_(self, span: Span, children: Children) -> tree.Tuple:
        return tree.Tuple(span, _nodes(children))

    def array(self, span: Span, children: Children) -> tree.Array:
        return tree.Array(span, _nodes(children))

    def repeat(self, span: Span, children: Children) -> tree.Repeat:
        return tree.Repeat(span, *_nodes(children))

    def comprehension(self, span: Span, children: Children) -> tree.Comprehension:
        element, pattern, over = _nodes(children)[:3]
        return tree.Comprehension(span, element, pattern, over, _after(children, "IF"))

    def closure(self, span: Span, children: Children) -> tree.Closure:
        return tree.Closure(span, _nodes(children)[:-1], children[-1])
