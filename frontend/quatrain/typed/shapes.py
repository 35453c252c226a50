"""Shapes: what is left of a type without its ranges and steps.

A shape is a `types.Type` in which every number outside a struct is `decimal`. A struct keeps its fields' types, which
are promises wherever the struct goes. So a shape is also the type of a variable that declares none. An enum, a
`modular` and a list's length keep their ranges, which every operation on them respects.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from quatrain.types import (
    Array,
    Bool,
    Domain,
    Enum,
    Field,
    Instance,
    List,
    Modular,
    Number,
    Optional,
    Struct,
    Tuple,
    Type,
    Unbounded,
)

NUMBER = Unbounded(is_fixed=True, is_decimal=True)
BOOL = Bool()
UNIT = Tuple(())

NEVER = Struct("!", ())
"""Of a block that always exits, and of the elements of `[]`. It fits any shape."""

INVALID = Struct("?", ())
"""Of an expression whose error has been reported. It fits any shape, so that no second error follows."""

NONE = Optional.of(NEVER)

UNKNOWN_LENGTH = -1
"""Of an array whose length depends on a generic parameter, while its function is checked apart from any call."""


@dataclass(frozen=True, slots=True)
class Sparse(List):
    """A list as a filter leaves it: stored as the length, and an array of optionals. No row has moved."""

    @classmethod
    def of(cls, element: Type, capacity: int) -> List:
        return cls(List.of(Optional.of(element), capacity).parts)

    @property
    def element(self) -> Type:
        return parts_of(self.places.element)[1]


@dataclass(frozen=True, slots=True)
class Packed(Sparse):
    """A list as a sort leaves it: stored as a sparse one is, but with its elements at the front.

    So its positions cost nothing, and a loop over it reads no position: the compiler may drop the sort.
    """


class Capacity(int):
    """An argument of a generic struct that is only ever a capacity there. So the struct fits one with a greater."""


Sequence: TypeAlias = Array | List


def capacity_of(sequence: Sequence) -> int:
    return sequence.length if isinstance(sequence, Array) else sequence.capacity


def has_gaps(shape: Type) -> bool:
    """Whether it is a list in which a hidden place may stand before an element."""
    return type(shape) is Sparse


def form_of(*sequences: Sequence) -> type[Array] | type[List]:
    """The form that these can all take with no row moved."""
    if any(map(has_gaps, sequences)):
        return Sparse
    if all(isinstance(each, Packed) for each in sequences):
        return Packed
    return List if any(isinstance(each, List) for each in sequences) else Array


def sequence(form: type[Array] | type[List], element: Type, capacity: int) -> Sequence:
    return form.of(element, capacity) if issubclass(form, List) else Array(element, capacity)


def dense(type_: Type) -> Type:
    """With every list stored as a length and its elements."""
    match type_:
        case Sparse():
            return List.of(dense(type_.element), type_.capacity)
        case Array(element, length):
            return Array(dense(element), length)
        case Tuple(parts):
            return type(type_)(tuple([dense(part) for part in parts]))
    return type_


def adapted(type_: Type, given: Type, *, keeps_arrays: bool = False, keeps_gaps: bool = True) -> Type:
    """A declared type, with its lists stored as those of a value of the given shape are, so that no row moves."""
    inner = functools.partial(adapted, keeps_gaps=keeps_gaps)
    match type_, given:
        case List(), Array() if keeps_arrays:
            return Array(inner(type_.element, given.element), given.length)
        case List(), Array() | List():
            form = type(given) if isinstance(given, Sparse) and (keeps_gaps or not has_gaps(given)) else type(type_)
            return form.of(inner(type_.element, given.element), type_.capacity)
        case Array(), Array():
            return Array(inner(type_.element, given.element), type_.length)
        case Tuple(), Tuple() if type(type_) is type(given) and len(type_.parts) == len(given.parts):
            return type(type_)(tuple(map(inner, type_.parts, given.parts)))
    return type_


def contents_of(type_: Type) -> Type:
    """The `T` of a `T?`, and any other type itself."""
    return type_.value if isinstance(type_, Optional) else type_


def is_tuple(type_: Type) -> bool:
    """Whether it is written as one, and not only stored as one."""
    return type(type_) is Tuple


def are_alike(first: Type, second: Type) -> bool:
    """Whether their parts pair up: as two tuples of one length do, or two instances of one generic struct."""
    if isinstance(first, Instance) and isinstance(second, Instance):
        constants = [pair for pair in zip(first.arguments, second.arguments, strict=False) if int in map(type, pair)]
        return first.name == second.name and all(a == b or None in (a, b) for a, b in constants)
    return is_tuple(first) and is_tuple(second) and len(parts_of(first)) == len(parts_of(second))


def has_hidden_places(type_: Type) -> bool:
    if isinstance(type_, Array):
        return has_hidden_places(type_.element)
    return isinstance(type_, List | Optional) or True in [has_hidden_places(part) for part in parts_of(type_)]


def has_invalid(type_: Type) -> bool:
    parts = (type_.element,) if isinstance(type_, Array) else parts_of(type_)
    return type_ is INVALID or True in [has_invalid(part) for part in parts]


def opaque(name: str) -> Type:
    """A type parameter, while its function is checked apart from any call."""
    return Struct(f"<{name}>", ())


def parts_of(type_: Type) -> tuple[Type, ...]:
    """A tuple's parts or a struct's fields."""
    if isinstance(type_, Struct):
        return tuple([field for _, field in type_.fields])
    return type_.parts if isinstance(type_, Tuple) else ()


def length_of(array: Type) -> int:
    assert isinstance(array, Array)
    return array.length


def element_of(array: Type) -> Type:
    assert isinstance(array, Array)
    return array.element


def is_of_bools(shape: Type) -> bool:
    """Whether it is `bool`, or an array or list of them in any number of dimensions."""
    return is_of_bools(shape.element) if isinstance(shape, Sequence) else shape == BOOL


def is_array_of_numbers(shape: Type) -> bool:
    return isinstance(shape, Array) and shape.element == NUMBER


def is_scalar(type_: Type) -> bool:
    return not isinstance(type_, Array | Tuple | Struct)


def shape_of(type_: Type) -> Type:
    match type_:
        case Enum() | Modular():
            return type_
        case Number() | Unbounded():
            return NUMBER
        case Array(element, length):
            return Array(shape_of(element), length)
        case List():
            return sequence(form_of(type_), shape_of(type_.element), type_.capacity)
        case Tuple(parts):
            return type(type_)(tuple([shape_of(part) for part in parts]))
        case Instance():
            return type_.general or type_
    return type_


def promises_anything(type_: Type) -> bool:
    """Whether a value of the right shape could fail to fit. A struct's value always fits its fields."""
    match type_:
        case Enum() | Modular():
            return False
        case Number() | Unbounded(is_decimal=False) | Domain():
            return True
        case List():
            return promises_anything(type_.places)
        case Instance():
            return type_.general is not None
        case Array(element, length):
            return length != 0 and promises_anything(element)
        case Tuple(parts):
            return True in [promises_anything(part) for part in parts]
    return False


def is_bounded(type_: Type) -> bool:
    if isinstance(type_, Array):
        return is_bounded(type_.element)
    return not isinstance(type_, Unbounded) and False not in [is_bounded(part) for part in parts_of(type_)]


def common(first: Type, second: Type, *, to_field: bool = False, ragged: bool = False) -> Type | None:
    """The shape that both can take, if any: an array can become a list, and a value an optional.

    With `to_field`, a number beside a `field` or a `modular` counts as one. With `ragged`, arrays of different lengths
    become lists.
    """
    if first is second or second is NEVER or first is INVALID:
        return first
    if first is NEVER or second is INVALID:
        return second
    inner = functools.partial(common, to_field=to_field, ragged=ragged)
    match first, second:
        case Array(), Array():
            is_even = first.length == second.length or UNKNOWN_LENGTH in (first.length, second.length)
            element = inner(first.element, second.element) if is_even or ragged else None
            return element and sequence(Array if is_even else List, element, max(first.length, second.length))
        case (Optional(), _) | (_, Optional()):
            value = inner(contents_of(first), contents_of(second))
            return value and Optional.of(value)
        case Array() | List(), Array() | List():
            element = inner(first.element, second.element)
            capacities = capacity_of(first), capacity_of(second)
            capacity = UNKNOWN_LENGTH if UNKNOWN_LENGTH in capacities else max(capacities)
            return element and sequence(form_of(first, second), element, capacity)
        case (Instance(), Instance()) | (Modular(), Modular()) if fits(second, first) or fits(first, second):
            return first if fits(second, first) else second
        case Instance(), Instance() if are_alike(first, second):
            return _common_instance(first, second, inner)
        case Tuple(), Tuple() if are_alike(first, second):
            parts = [inner(a, b) for a, b in zip(first.parts, second.parts, strict=True)]
            return None if None in parts else Tuple(tuple([part for part in parts if part]))
        case Field() | Modular(), Unbounded() if to_field:
            return first
        case Unbounded(), Field() | Modular() if to_field:
            return second
    return first if first == second else None


def _common_instance(first: Instance, second: Instance, inner: Callable[[Type, Type], Type | None]) -> Instance | None:
    arguments: list[Type | int | None] = []
    for a, b in zip(first.arguments, second.arguments, strict=True):
        if a is None or b is None or isinstance(a, int) or isinstance(b, int):
            arguments.append(max(a, b) if isinstance(a, int) and isinstance(b, int) else None)
        elif shared := inner(a, b):
            arguments.append(shared)
        else:
            return None
    fields = []
    for (name, a), b in zip(first.fields, parts_of(second), strict=True):
        if not (shared := a if a == b else inner(a, b)):
            return None
        fields.append((name, shared))
    general = inner(shape_of(first), shape_of(second)) if first.general or second.general else None
    assert general is None or isinstance(general, Instance)
    return Instance(first.name, tuple(fields), tuple(arguments), general)


def _argument_fits(given: Type | int | None, wanted: Type | int | None, to_field: bool) -> bool:
    if given is None or wanted is None:
        return True
    if isinstance(given, int) or isinstance(wanted, int):
        return given == wanted or isinstance(wanted, Capacity)
    return fits(shape_of(given), shape_of(wanted), to_field=to_field) and _is_kept(given, wanted)


def _is_kept(given: Type, wanted: Type) -> bool:
    """Whether a place that may be hidden has room for a value that fits it. The contents of `none` have none."""
    if wanted is NEVER:
        return given is NEVER or given is INVALID
    if isinstance(given, Array) and isinstance(wanted, Array):
        return not given.length or _is_kept(given.element, wanted.element)
    return not (is_tuple(given) and is_tuple(wanted)) or False not in map(_is_kept, parts_of(given), parts_of(wanted))


def fits(given: Type, wanted: Type, *, to_field: bool = False) -> bool:
    """Whether a value of one shape can stand where the other is needed."""
    if given is wanted or given is NEVER or INVALID in (given, wanted):
        return True
    match given, wanted:
        case _, Optional():
            value = contents_of(given)
            return fits(value, wanted.value, to_field=to_field) and _is_kept(value, wanted.value)
        case Array() | List(), List():
            has_room = capacity_of(given) <= wanted.capacity or wanted.capacity == UNKNOWN_LENGTH
            is_kept = not capacity_of(given) or _is_kept(given.element, wanted.element)
            return has_room and is_kept and fits(given.element, wanted.element, to_field=to_field)
        case Array(), Array():
            is_as_long = given.length == wanted.length or UNKNOWN_LENGTH in (given.length, wanted.length)
            return is_as_long and fits(given.element, wanted.element, to_field=to_field)
        case Tuple(), Tuple() if are_alike(given, wanted):
            return False not in [fits(a, b, to_field=to_field) for a, b in zip(given.parts, wanted.parts, strict=True)]
        case Unbounded(), Field() | Modular():
            return to_field
        case Instance(), Instance() if given.name == wanted.name:
            pairs = zip(given.arguments, wanted.arguments, strict=True)
            fields = zip(map(shape_of, parts_of(given)), map(shape_of, parts_of(wanted)), strict=True)
            return False not in [_argument_fits(a, b, to_field) for a, b in pairs] and (
                given == wanted or False not in [fits(a, b, to_field=to_field) for a, b in fields]
            )
        case Modular(), Modular() if not (given.modulus and wanted.modulus):
            return True
    return wanted is NEVER or given == wanted


def leaf_count(type_: Type) -> int:
    if isinstance(type_, Array):
        return leaf_count(type_.element)
    return 1 if is_scalar(type_) else sum([leaf_count(part) for part in parts_of(type_)])


def leaves_of_part(type_: Type, position: int) -> slice:
    """Where a part's leaves lie among those of its tuple or struct."""
    counts = [leaf_count(part) for part in parts_of(type_)[: position + 1]]
    return slice(sum(counts[:-1]), sum(counts))


def spell(shape: Type) -> str:
    match shape:
        case Enum() | Modular():
            return str(shape)
        case Number() | Unbounded():
            return "number"
        case Optional():
            return "none" if shape.value is NEVER else f"{spell(shape.value)}?"
        case List():
            return f"[{spell(shape.element)}; ..={'_' if shape.capacity == UNKNOWN_LENGTH else shape.capacity}]"
        case Instance():
            arguments = [
                "_" if each is None else str(each) if isinstance(each, int) else spell(each) for each in shape.arguments
            ]
            return f"{shape.name}<{', '.join(arguments)}>"
        case Array(element, length):
            return f"[{spell(element)}; {'_' if length == UNKNOWN_LENGTH else length}]"
        case Tuple(parts):
            return f"({', '.join([spell(part) for part in parts])}{',' if len(parts) == 1 else ''})"
    return "_" if shape is NEVER or shape is INVALID else str(shape).strip("<>")


def describe(shape: Type) -> str:
    """A noun phrase for a message."""
    if shape == NUMBER:
        return "a number"
    return "no value" if shape == UNIT else f"`{spell(shape)}`"
