"""`for` loops and comprehensions: over ranges, arrays, enums and lists."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from quatrain import types
from quatrain.check import declared, patterns
from quatrain.check.building import Code, shown, unshown
from quatrain.check.coercion import coerce, sequence_shape, valid
from quatrain.check.like_terms import difference, evident_difference
from quatrain.check.ranges import intervals
from quatrain.check.ranges.values import Scalar
from quatrain.check.reporting import Refused
from quatrain.check.scope import Scope
from quatrain.check.storage import Rows, at_position, dense_list, packed_list, sparse_list
from quatrain.syntax import tree as syntax
from quatrain.typed import shapes, tree, walk
from quatrain.typed.shapes import BOOL, NUMBER, UNKNOWN_LENGTH

_BOUNDED = ("+", "-", "*", "min", "max")
_BOUNDED_BY_A_CONSTANT = ("/", "%", "<<", ">>")


@dataclass(frozen=True, slots=True)
class _Places:
    """What a loop goes through if only some of its trips count."""

    capacity: int
    length: tree.Expression | None
    """None unless the trips that count come first."""
    at: Callable[[Code, tree.Expression], tuple[tree.Expression, tree.Expression]]
    """Whether a trip counts, and its item."""
    source: tree.Expression | None = None
    """The read of the list whose elements the items are."""


def _over(scope: Scope, loop: syntax.For | syntax.Comprehension) -> tuple[tree.Counting | tree.Expression, types.Type]:
    """What a loop runs over, and the shape of each item."""
    node = loop.over
    if isinstance(node, syntax.Range):
        start, end = [coerce(scope, scope.expression(each), NUMBER) for each in (node.start, node.end)]
        count = evident_difference(start, end)
        return tree.Counting(
            start, end, node.inclusive, None if count is None else max(0, count + node.inclusive)
        ), NUMBER
    if isinstance(node, syntax.Name) and (enum := declared.enum_named(scope, node)):
        return tree.Constant(node.span, types.Array(enum, enum.hi + 1), list(range(enum.hi + 1))), enum
    array = scope.expression(node)
    try:
        shape = sequence_shape(array)
        if patterns.has_mutable(loop.pattern) and (item := shapes.dense(shape.element)) != shape.element:
            return coerce(scope, array, shapes.sequence(shapes.form_of(shape), item, shapes.capacity_of(shape))), item
        return array, shape.element
    except Refused as refused:
        scope.report(refused)
        return tree.Invalid(array.span, shapes.INVALID, walk.mentioned(array)), shapes.INVALID


def _length_read(node: tree.Expression) -> types.List | None:
    node = unshown(node)
    is_length = isinstance(node, tree.Part) and node.position == 0
    return (
        node.base.shape
        if isinstance(node, tree.Part) and is_length and isinstance(node.base.shape, types.List)
        else None
    )


def _bounds(scope: Scope, node: tree.Expression) -> Scalar | None:
    """What the shapes alone show of an integer made of constants, counters and the lengths of lists."""
    match node:
        case tree.Constant(value=int(value)) | tree.Block(value=tree.Constant(value=int(value))):
            return intervals.point(value)
        case tree.Read():
            return scope.counters.get(node.variable)
        case tree.Promise():
            return _bounds(scope, node.value)
        case tree.Apply(operands=(left, right)) if node.operation in (*_BOUNDED, *_BOUNDED_BY_A_CONSTANT):
            a, b = _bounds(scope, left), _bounds(scope, right)
            if a and b and (node.operation in _BOUNDED or int(node.operation in "/%") <= b.lo <= b.hi <= 4096):
                return intervals.BINARY[node.operation](a, b)
    list_ = _length_read(node)
    return Scalar(0, list_.capacity) if list_ and list_.capacity != UNKNOWN_LENGTH else None


def _range_bounds(scope: Scope, over: tree.Counting | tree.Expression) -> tuple[Scalar, Scalar] | None:
    """Of the first value, and of the one after the last."""
    if not isinstance(over, tree.Counting):
        return None
    start, end = _bounds(scope, over.start), _bounds(scope, over.end)
    return (start, intervals.add(end, intervals.point(over.inclusive))) if start and end else None


def _most_trips(bounds: tuple[Scalar, Scalar]) -> int:
    return max(bounds[1].hi - bounds[0].lo, 0)


def _pattern(
    scope: Scope, node: syntax.Pattern, over: tree.Counting | tree.Expression, item: types.Type
) -> tree.Pattern:
    pattern = patterns.declare(scope, node, item)
    if isinstance(pattern, tree.Variable) and not pattern.mutable and (bounds := _range_bounds(scope, over)):
        scope.counters[pattern] = Scalar(bounds[0].lo, max(bounds[0].lo, bounds[1].hi - 1))
        if isinstance(over, tree.Counting) and _follows_a_length(scope, over.start):
            scope.lengths.add(pattern)
    return pattern


def note_length(scope: Scope, pattern: tree.Pattern, value: tree.Expression) -> None:
    """After `let n = len(l);`, `n` may bound a loop as `len(l)` may."""
    is_fixed_number = isinstance(pattern, tree.Variable) and not pattern.mutable and value.shape == NUMBER
    if is_fixed_number and (bounds := _bounds(scope, value)) and _follows_a_length(scope, value):
        assert isinstance(pattern, tree.Variable)
        scope.counters[pattern] = bounds
        scope.lengths.add(pattern)


def _is_unchanged(place: tree.Expression, body: tree.Expression) -> bool:
    """Whether this is a place of a variable, of which the body assigns only deeper ones."""

    def depth(node: tree.Expression) -> int:
        return sum(not isinstance(step, tree.Slice) for step in walk.path(node)[1])

    variable = walk.root(place)
    if not variable or not all(isinstance(step, tree.Part) for step in walk.path(place)[1]):
        return False
    assigned = [
        each for node in walk.descendants(body) if isinstance(node, tree.Assign) for each in walk.places(node.targets)
    ]
    return all(walk.root(each) is not variable or depth(each) > depth(place) for each in assigned)


def _places_of_range(code: Code, over: tree.Counting, capacity: int, body: tree.Expression | None = None) -> _Places:
    """An end that the body cannot change is read on each trip, so that the counter is known to lie below that place."""
    start = code.hold(over.start)
    end = over.end if body and _is_unchanged(over.end, body) else code.hold(over.end)
    trips = code.apply("+", code.apply("-", end, start), code.number(over.inclusive))

    def at(inner: Code, k: tree.Expression) -> tuple[tree.Expression, tree.Expression]:
        counter = inner.variable(inner.apply("+", start, k))
        return inner.apply("<=" if over.inclusive else "<", counter, end), counter

    return _Places(capacity, code.apply("max", trips, code.number(0)), at)


def _places_of_rows(code: Code, node: tree.Expression) -> _Places:
    rows = Rows(code.hold(node))
    length = None if shapes.has_gaps(rows.shape) else rows.length(code)
    read = code.statements[-1].value if code.statements and isinstance(code.statements[-1], tree.Let) else node
    return _Places(
        rows.capacity,
        length,
        lambda inner, k: (rows.is_present(inner, k), rows.stored(inner, k)),
        read if isinstance(rows.shape, types.List) else None,
    )


def _indexed_list(over: tree.Counting | tree.Expression) -> tree.Read | None:
    """The `l` of `0..len(l)`, if it is a list that nothing assigns."""
    match over:
        case tree.Counting(tree.Constant(value=0), tree.Part(base=tree.Read() as read), inclusive=False):
            return read if _length_read(over.end) and not read.variable.mutable else None
    return None


def _listing(scope: Scope, loop: tree.For, source: tree.Expression | None, pattern: tree.Pattern) -> tree.For:
    loop.listed = tree.Listed(source, pattern) if source and pattern and scope.valid else None
    return loop


def for_loop(scope: Scope, node: syntax.For, body_of: Callable[[], tree.Expression]) -> tree.Expression:
    over, item = _over(scope, node)
    with scope.locals.block():
        pattern = _pattern(scope, node.pattern, over, item)
        indexed, key = _indexed_list(over), None
        if indexed and isinstance(pattern, tree.Variable) and not pattern.mutable:
            key = indexed.variable, pattern
            scope.elements[key] = None
        body = patterns.after_packing(scope, pattern, body_of())
    code, bounds = Code(node.span), _range_bounds(scope, over)
    element = scope.elements.pop(key) if key else None
    if indexed and element and isinstance(pattern, tree.Variable):
        taken = Code(node.span)
        taken.bind(element, shown(at_position(scope, taken, Rows(indexed), tree.Read(node.span, NUMBER, pattern))))
        body = taken.giving(body)
    if isinstance(over, tree.Expression) and isinstance(over.shape, types.List):
        places = _places_of_rows(code, over)
    elif isinstance(over, tree.Counting) and bounds and _follows_a_length(scope, over.start, over.end):
        places = _places_of_range(code, over, _most_trips(bounds), body)
    else:
        return tree.For(node.span, shapes.UNIT, pattern, over, body, collects=False)

    def trip(inner: Code, k: tree.Expression) -> tree.Expression:
        counts, item = places.at(inner, k)
        return inner.when(counts, tree.Let(node.span, shapes.UNIT, pattern, shown(item)), body)

    source, bound = (indexed, element) if element else (places.source, pattern)
    return code.giving(_listing(scope, code.loop(places.capacity, trip), source, bound))


def _follows_a_length(scope: Scope, *bounds: tree.Expression) -> bool:
    nodes = [each for bound in bounds for each in walk.descendants(bound)]
    return any(_length_read(each) or (isinstance(each, tree.Read) and each.variable in scope.lengths) for each in nodes)


def comprehension(scope: Scope, node: syntax.Comprehension) -> tree.Expression:
    over, item = _over(scope, node)
    with scope.locals.block():
        pattern = _pattern(scope, node.pattern, over, item)
        condition = coerce(scope, scope.expression(node.condition), BOOL) if node.condition else None
        element = scope.expression(node.element)
    code, places = Code(node.span), None
    if isinstance(over, tree.Counting):
        assert isinstance(node.over, syntax.Range)
        try:
            count = difference(scope, over.start, over.end, node.over, "comprehension")
        except Refused:
            if not (bounds := _range_bounds(scope, over)) and not scope.is_generic:
                raise
            places = _places_of_range(code, over, _most_trips(bounds) if bounds else UNKNOWN_LENGTH)
        else:
            length = over.count = UNKNOWN_LENGTH if count is None else max(0, count)
            places = _places_of_range(code, over, length) if condition else None
    else:
        length = shapes.capacity_of(sequence_shape(over))
        places = _places_of_rows(code, over) if condition or isinstance(over.shape, types.List) else None
    valid(element)
    if not places:
        body = patterns.after_packing(scope, pattern, element)
        return tree.For(node.span, types.Array(element.shape, length), pattern, over, body, collects=True)
    length_kept, at = None if condition else places.length, places.at
    is_packed = isinstance(over, tree.Expression) and isinstance(over.shape, shapes.Packed)

    def place(inner: Code, k: tree.Expression) -> tree.Expression:
        counts, item = at(inner, k)
        slot = _slot(scope, inner, counts, item, pattern, condition, element)
        if length_kept and is_packed:
            return inner.record(slot.shape, counts, inner.part(slot, 1))
        return inner.part(slot, 1) if length_kept else slot

    array = _listing(scope, code.array(places.capacity, place), places.source, pattern)
    if not length_kept:
        return code.giving(sparse_list(code, array))
    return code.giving((packed_list if is_packed else dense_list)(code, length_kept, array))


def _slot(
    scope: Scope,
    code: Code,
    counts: tree.Expression,
    item: tree.Expression,
    pattern: tree.Pattern,
    condition: tree.Expression | None,
    element: tree.Expression,
) -> tree.Expression:
    """The optional that one trip of a comprehension gives."""
    taken, value = Code(code.span), code.some(element)
    taken.bind(pattern, shown(item))
    value = code.choose(condition, value, code.none(element.shape)) if condition else value
    slot = code.choose(counts, taken.giving(patterns.after_packing(scope, pattern, value)), code.none(element.shape))
    copies = {variable: replace(variable) for variable in walk.bound_by(pattern)}
    view = None if condition and walk.effects(condition).writes else _view(element, copies)
    if view is None:
        return slot
    # Parts of the item stay where they are, and only a flag says whether they count.
    code.bind(_renamed(pattern, copies), item)
    slot = code.variable(slot)
    return code.record(slot.shape, code.part(slot, 0), code.apply("kept", view, code.part(slot, 1)))


def _renamed(pattern: tree.Pattern, copies: dict[tree.Variable, tree.Variable]) -> tree.Pattern:
    return (
        tuple([_renamed(part, copies) for part in pattern])
        if isinstance(pattern, tuple)
        else pattern and copies[pattern]
    )


def _view(node: tree.Expression, copies: dict[tree.Variable, tree.Variable]) -> tree.Expression | None:
    """The expression over other variables, if it only picks and groups parts of them."""
    match node:
        case tree.Constant():
            return node
        case tree.Read():
            return replace(node, variable=copies.get(node.variable, node.variable))
        case tree.Part():
            base = _view(node.base, copies)
            return base and replace(node, base=base)
        case tree.Record():
            parts = [_view(walk.bare(part), copies) for part in node.parts]
            return None if None in parts else replace(node, parts=tuple(filter(None, parts)))
    return None
