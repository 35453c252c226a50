"""The syntax tree. Nodes compare and hash by identity, so they serve as keys of side tables.

Nothing changes a tree once it is parsed: the standard library's trees are shared between compilations.

A tree is at most `Limits.nesting` levels of brackets deep, but a chain is not nesting. So `a + b - c + …` is one
`Chain`, and `if … else if …` one `If`, however long: a recursive walk never follows a chain's length.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, TypeAlias

from quatrain.syntax.source import Source, Span


@dataclass(slots=True, eq=False)
class Node:
    span: Span


@dataclass(slots=True, eq=False)
class Identifier(Node):
    """A name where it is declared, or the name of a field, party or module."""

    text: str


# Types


@dataclass(slots=True, eq=False)
class KeywordType(Node):
    """`bool`, `field`, and the unbounded `int` and `fixed`."""

    keyword: Literal["bool", "field", "int", "fixed"]


@dataclass(slots=True, eq=False)
class SizedType(Node):
    """`uint<W>` and `int<W>`. `u8` and `i8` have an `Integer` width. The parser does not check a width."""

    signed: bool
    width: Expression


@dataclass(slots=True, eq=False)
class RangeType(Node):
    """`int<A..B>` and `int<A..=B>`."""

    range: Range


@dataclass(slots=True, eq=False)
class FixedType(Node):
    width: Expression
    fraction_bits: Expression


@dataclass(slots=True, eq=False)
class ArrayType(Node):
    """`[T; N]`, or the list `[T; ..=N]`."""

    element: Type
    length: Expression
    is_list: bool


@dataclass(slots=True, eq=False)
class OptionalType(Node):
    value: Type


@dataclass(slots=True, eq=False)
class FunctionType(Node):
    """`fn(T, U) -> V`, as a parameter's type (nowhere else)."""

    parameters: tuple[Type, ...]
    result: Type | None


@dataclass(slots=True, eq=False)
class TupleType(Node):
    """`(T, U)`, `(T,)` and `()`. `(T)` is `T`."""

    parts: tuple[Type, ...]


@dataclass(slots=True, eq=False)
class NamedType(Node):
    """An alias, struct, enum, type parameter or built-in name: `Word`, `module::Word` or `text<8>`."""

    module: Identifier | None
    name: str
    generic: Generic | None = None
    outer: tuple[Identifier, ...] = ()

    def as_name(self) -> Name:
        return Name(self.span, self.module, self.name, self.outer)


@dataclass(slots=True, eq=False)
class Generic(Node):
    """The `<…>` after a type's name. A name alone in it is a `NamedType`, though it may be a constant."""

    arguments: tuple[Type | Expression, ...]


Type: TypeAlias = (KeywordType | SizedType | RangeType | FixedType | NamedType) | (
    ArrayType | OptionalType | FunctionType | TupleType
)


# Expressions


@dataclass(slots=True, eq=False)
class Integer(Node):
    """`255`, `0xff`, `0b1` or `'a'`. Never negative, and within the limit on bits."""

    value: int


@dataclass(slots=True, eq=False)
class Decimal(Node):
    """`1.25`, `2.0`, or `0.1`, which is no binary fraction. Never negative."""

    value: Fraction


@dataclass(slots=True, eq=False)
class Boolean(Node):
    value: bool


@dataclass(slots=True, eq=False)
class String(Node):
    value: bytes


@dataclass(slots=True, eq=False)
class Name(Node):
    """`name` or `module::name`. As a call's argument it may name a type: `wrap(Word, x)`.

    A variant has its enum in place of the module: `Grade::junior`. In a longer path, `outer` has the modules that come
    before `module`, as `staff` does in `staff::Grade::junior`.
    """

    module: Identifier | None
    name: str
    outer: tuple[Identifier, ...] = ()

    @staticmethod
    def of_path(span: Span, qualifiers: Sequence[Identifier], name: str) -> Name:
        return Name(span, qualifiers[-1] if qualifiers else None, name, tuple(qualifiers[:-1]))


@dataclass(slots=True, eq=False)
class TypeArgument(Node):
    """A type that is not just a name, as a call's argument (nowhere else): the `u8` of `wrap(u8, x)`."""

    type: Type


@dataclass(slots=True, eq=False)
class Unary(Node):
    operator: Literal["-", "!", "~"]
    operand: Expression


@dataclass(slots=True, eq=False)
class Link(Node):
    """One step of a `Chain`. Its span runs from the chain's start through this operand."""

    operator: str
    operand: Expression


@dataclass(slots=True, eq=False)
class Chain(Node):
    """Binary operators of one precedence, applied left to right: `first op₁ operand₁ op₂ operand₂ …`.

    There is at least one link. A comparison has exactly one. So has `**`, whose right side may be another `**`.
    """

    first: Expression
    links: tuple[Link, ...]


@dataclass(slots=True, eq=False)
class Call(Node):
    """Also `int(x)` and `field(x)`, whose callee is the `Name` `int` or `field`, `include("f")`, and `Empty()`."""

    callee: Name
    arguments: tuple[Expression, ...]


@dataclass(slots=True, eq=False)
class FieldValue(Node):
    name: Identifier
    value: Expression


@dataclass(slots=True, eq=False)
class StructLiteral(Node):
    """`Point(x: 1, y: 2)`, with at least one field, in the order written."""

    struct: Name
    fields: tuple[FieldValue, ...]


@dataclass(slots=True, eq=False)
class Range(Node):
    """`start..end` or `start..=end`. Not an expression: it stands in loops, slices and range types."""

    start: Expression
    end: Expression
    inclusive: bool


@dataclass(slots=True, eq=False)
class Index(Node):
    base: Expression
    index: Expression


@dataclass(slots=True, eq=False)
class Slice(Node):
    base: Expression
    range: Range


@dataclass(slots=True, eq=False)
class Member(Node):
    """`point.x`."""

    base: Expression
    name: Identifier


@dataclass(slots=True, eq=False)
class Part(Node):
    """`pair.0`."""

    base: Expression
    position: int


@dataclass(slots=True, eq=False)
class Tuple(Node):
    """`(a, b)`, `(a,)` and `()`. Parentheses around one expression leave no node."""

    parts: tuple[Expression, ...]


@dataclass(slots=True, eq=False)
class Array(Node):
    elements: tuple[Expression, ...]


@dataclass(slots=True, eq=False)
class Repeat(Node):
    """`[element; count]`."""

    element: Expression
    count: Expression


@dataclass(slots=True, eq=False)
class Comprehension(Node):
    element: Expression
    pattern: Pattern
    over: Range | Expression
    condition: Expression | None


@dataclass(slots=True, eq=False)
class Closure(Node):
    """`|a, b| body`, as a call's argument (nowhere else)."""

    parameters: tuple[Pattern, ...]
    body: Expression


@dataclass(slots=True, eq=False)
class Block(Node):
    """`value` is the last expression, if it has no `;`. An `if` or block that ends the block is always its `value`."""

    statements: tuple[Statement, ...]
    value: Expression | None


@dataclass(slots=True, eq=False)
class Arm(Node):
    condition: Expression
    body: Block


@dataclass(slots=True, eq=False)
class If(Node):
    """`if … else if … else …`, with at least one arm."""

    arms: tuple[Arm, ...]
    otherwise: Block | None


@dataclass(slots=True, eq=False)
class MatchArm(Node):
    """`pattern` is the `Name` `_`, a constant, several joined by `|`, or a range."""

    pattern: Range | Expression
    value: Expression


@dataclass(slots=True, eq=False)
class Match(Node):
    subject: Expression
    arms: tuple[MatchArm, ...]


Expression: TypeAlias = (
    Integer | Decimal | Boolean | String | Name | TypeArgument | Unary | Chain | Call | StructLiteral | Index | Slice
) | (Member | Part | Tuple | Array | Repeat | Comprehension | Closure | Block | If | Match)


# Patterns


@dataclass(slots=True, eq=False)
class Binding(Node):
    name: Identifier
    mutable: bool


@dataclass(slots=True, eq=False)
class Wildcard(Node):
    """`_`."""


@dataclass(slots=True, eq=False)
class TuplePattern(Node):
    parts: tuple[Pattern, ...]


Pattern: TypeAlias = Binding | Wildcard | TuplePattern


# Statements


@dataclass(slots=True, eq=False)
class Let(Node):
    pattern: Pattern
    type: Type | None
    value: Expression


@dataclass(slots=True, eq=False)
class Assign(Node):
    """`target = value;`, or `target += value;` with the operator `+`.

    The parser checks that `target` is a place: a `Name` without a module, under any `Index`, `Slice`, `Member` and
    `Part`. With no operator it may also be a `Tuple` of targets, in which the `Name` `_` discards a part.
    """

    target: Expression
    operator: str | None
    value: Expression


@dataclass(slots=True, eq=False)
class For(Node):
    pattern: Pattern
    over: Range | Expression
    body: Block


@dataclass(slots=True, eq=False)
class While(Node):
    condition: Expression
    limit: Expression
    body: Block


@dataclass(slots=True, eq=False)
class Break(Node):
    pass


@dataclass(slots=True, eq=False)
class Continue(Node):
    pass


@dataclass(slots=True, eq=False)
class Return(Node):
    value: Expression | None


@dataclass(slots=True, eq=False)
class Assert(Node):
    condition: Expression
    message: str | None


@dataclass(slots=True, eq=False)
class ExpressionStatement(Node):
    """`expression;`, or an `if` or block that is followed by more statements."""

    expression: Expression


Statement: TypeAlias = Let | Assign | For | While | Break | Continue | Return | Assert | ExpressionStatement


# Items. `doc` is the text of the `///` lines before one, or empty.


@dataclass(slots=True, eq=False)
class Parties(Node):
    names: tuple[Identifier, ...]
    sizes: tuple[Expression | None, ...]
    """The `K` of each family `name[K]`."""


@dataclass(slots=True, eq=False)
class Const(Node):
    name: Identifier
    type: Type | None
    value: Expression
    public: bool
    doc: str


@dataclass(slots=True, eq=False)
class Alias(Node):
    name: Identifier
    type: Type
    public: bool
    doc: str


@dataclass(slots=True, eq=False)
class StructField(Node):
    name: Identifier
    type: Type
    doc: str


@dataclass(slots=True, eq=False)
class Struct(Node):
    name: Identifier
    generics: tuple[Identifier, ...]
    fields: tuple[StructField, ...]
    public: bool
    doc: str


@dataclass(slots=True, eq=False)
class Variant(Node):
    name: Identifier
    doc: str


@dataclass(slots=True, eq=False)
class Enum(Node):
    name: Identifier
    variants: tuple[Variant, ...]
    public: bool
    doc: str


@dataclass(slots=True, eq=False)
class Parameter(Node):
    """`type` is None exactly for a `const` parameter. `owner` follows `from`, and its text may be `all`."""

    name: Identifier
    type: Type | None
    mutable: bool
    owner: Identifier | None
    each: bool
    """`from each FAMILY`."""
    default: Expression | None
    """What the owner computes unless the input is given."""


@dataclass(slots=True, eq=False)
class Result(Node):
    """`name` is None in `-> T` and `-> T to P`. `recipient` follows `to`, and its text may be `all`."""

    name: Identifier | None
    type: Type
    recipient: Identifier | None
    each: bool
    """`to each FAMILY`."""


@dataclass(slots=True, eq=False)
class Function(Node):
    """`results` is empty, or one unnamed result, or named results. Several are returned as a tuple, and one bare."""

    name: Identifier
    generics: tuple[Identifier, ...]
    parameters: tuple[Parameter, ...]
    results: tuple[Result, ...]
    body: Block
    public: bool
    doc: str


@dataclass(slots=True, eq=False)
class Use(Node):
    """`use util::bits as b;`. Without `as`, the module is known by the last name of its path."""

    path: tuple[Identifier, ...]
    alias: Identifier | None
    public: bool


@dataclass(slots=True, eq=False)
class Test(Node):
    name: str
    fails: bool
    failure: str | None
    """What the message of the failure must contain."""
    body: Block
    doc: str


Item: TypeAlias = Parties | Const | Alias | Struct | Enum | Function | Use | Test


@dataclass(slots=True, eq=False)
class Module(Node):
    """A file. `comments` holds every comment, doc comments too, in order."""

    items: tuple[Item, ...]
    comments: tuple[Span, ...]

    @property
    def source(self) -> Source:
        return self.span.source
