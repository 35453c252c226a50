"""Runs a typed tree, by turning each node once into a closure over its children's closures.

Lists are shared freely, except that a `mut` variable owns its lists: they are copied on the way in and on the way out.
Only `v = f(v)` copies nothing: the parameter takes the lists over, and the function's last read gives them back.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import TypeAlias

from quatrain.diagnostics import CallSite
from quatrain.interpret import claims, operations
from quatrain.interpret.operations import Fault, integer
from quatrain.limits import Limits
from quatrain.typed import shapes, tree, walk
from quatrain.typed.exact import Exact, show
from quatrain.types import Array

Frame: TypeAlias = dict[tree.Variable, Exact]
Code: TypeAlias = Callable[[Frame], Exact]
Store: TypeAlias = Callable[[Frame, Exact], None]

_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_LONG_LOOP = 1 << 14


class _Break(Exception):
    pass


class _Continue(Exception):
    pass


class _Return(Exception):
    pass


_EXITS = {"break": _Break, "continue": _Continue, "return": _Return}


def _copy(value: Exact) -> Exact:
    if type(value) is not list:
        return value
    return [_copy(each) if type(each) is list else each for each in value]


class Machine:
    trusts_promises = True
    """The checker has proved them."""
    runs_networks = False
    """Whether it sorts as the library says, and not by `claims`."""

    def __init__(self, limits: Limits, prime: int, show_line: Callable[[str], None]) -> None:
        self.limits = limits
        self.prime = prime
        self.show_line = show_line
        self.watchers: dict[tree.Function, Callable[[list[Exact], Exact | None], None]] = {}
        """Each is told the arguments and result (None on failure) of its function's outermost calls."""
        self._bodies: dict[tree.Function, Code] = {}
        self._last_reads: set[tree.Expression] = set()
        self._handed_over: Exact | None = None

    def call(self, function: tree.Function, arguments: list[Exact]) -> Exact:
        watch = self.watchers.get(function)
        if not watch:
            return self._run(function, arguments)
        watchers, self.watchers = self.watchers, {}
        try:
            result = self._run(function, arguments)
        except Fault:
            watch(arguments, None)
            raise
        finally:
            self.watchers = watchers
        watch(arguments, result)
        return result

    def _run(self, function: tree.Function, arguments: list[Exact]) -> Exact:
        if not self.runs_networks and (claim := claims.claimed(function)):
            return claim(function, *arguments)
        if function not in self._bodies:
            last = walk.bare(function.body)
            self._last_reads.add(walk.bare(last.value) if isinstance(last, tree.Block) else last)
            self._bodies[function] = self.compile_body(function.body)
        handed_over, self._handed_over = self._handed_over, None
        frame = {
            name: _copy(value) if name.mutable and value is not handed_over else value
            for name, value in zip(function.parameters, arguments, strict=True)
        }
        try:
            return self._bodies[function](frame)
        except _Return as leaving:
            return leaving.args[0]

    def compile_body(self, body: tree.Expression) -> Code:
        """The code of a function's body or a loop's."""
        return self.compile(body)

    def before_loop(self, node: tree.For, items: Sequence[Exact], frame: Frame) -> None:
        """Called as a loop starts."""

    def during_while(self, node: tree.While, trips_left: int, frame: Frame) -> None:
        """Called once a loop has turned out to be long."""

    def compile(self, node: tree.Expression) -> Code:
        match node:
            case tree.Constant(value=constant):
                return lambda _: constant
            case tree.Read() | tree.Index() | tree.Slice() | tree.Part():
                read = self._borrow(node)
                return (lambda frame: _copy(read(frame))) if _is_owned(node) and node not in self._last_reads else read
            case tree.Apply():
                return self._apply(node)
            case tree.Logical():
                left, right = self.compile(node.left), self.compile(node.right)
                if node.decisive:
                    return lambda frame: left(frame) or right(frame)
                return lambda frame: left(frame) and right(frame)
            case tree.Promise():
                return self.compile(node.value)
            case tree.Record():
                parts = [self.compile(part) for part in node.parts]
                order = sorted(range(len(parts)), key=node.positions.__getitem__)
                return lambda frame: list(map([part(frame) for part in parts].__getitem__, order))
            case tree.Elements():
                elements = [self.compile(element) for element in node.elements]
                return lambda frame: [element(frame) for element in elements]
            case tree.Repeat(count=count):
                repeated = self.compile(node.element)
                return lambda frame: [repeated(frame)] * count
            case tree.Call():
                return self._call(node)
            case tree.Block():
                return self._block(node)
            case tree.If():
                condition, then, otherwise = [self.compile(child) for child in walk.children(node)]
                return lambda frame: then(frame) if condition(frame) else otherwise(frame)
            case tree.Assign() if self.trusts_promises and (update := _update_in(node)):
                return self._update(*update)
            case tree.Let() | tree.Assign():
                value = self.compile(node.value)
                store = self._bind(node.pattern) if isinstance(node, tree.Let) else self._assign(node.targets)
                return lambda frame: store(frame, value(frame))
            case tree.For():
                return self._for(node)
            case tree.While():
                return self._while(node)
            case tree.Exit():
                return self._exit(node)
            case tree.Assert():
                return self._assert(node)
        raise TypeError(node)

    def _borrow(self, node: tree.Expression) -> Code:
        """Like `compile`, but the value may be a `mut` variable's own list."""
        match node:
            case tree.Read(variable=variable):
                return lambda frame: frame[variable]
            case tree.Index() | tree.Slice() | tree.Part():
                step = walk.children(node)[-1]
                changed = step is not node.base and walk.effects(step).writes
                base, key = self.compile(node.base) if changed else self._borrow(node.base), self._key(node)
                return lambda frame: base(frame)[key(frame)]
            case tree.Promise() if self.trusts_promises:
                return self._borrow(node.value)
        return self.compile(node)

    def _key(self, node: tree.Index | tree.Slice | tree.Part) -> Callable[[Frame], int | slice]:
        if isinstance(node, tree.Part):
            position = node.position
            return lambda _: position
        assert isinstance(node.base.shape, Array)
        first = walk.children(node)[1]
        index, length = self.compile(first), node.length if isinstance(node, tree.Slice) else None
        last = node.base.shape.length - (1 if length is None else length) if (length or 0) >= 0 else -1

        def key(frame: Frame) -> int | slice:
            start = index(frame)
            if type(start) is not int or not 0 <= start <= last:
                raise Fault("the index is out of bounds", code="E0403", span=first.span)
            return start if length is None else slice(start, start + length)

        return key

    def operation(self, node: tree.Apply) -> Callable[..., Exact]:
        if node.operation == "print":
            return functools.partial(self._print, node)
        if node.operation in operations.OF_FIELD:
            return functools.partial(operations.OF_FIELD[node.operation], self.prime)
        if node.type:
            return functools.partial(operations.OF_TYPE[node.operation], node.type)
        return operations.PLAIN[node.operation]

    def _print(self, node: tree.Apply, *values: Exact) -> Exact:
        words = [
            bytes(value).decode(errors="replace") if walk.is_string(operand) else show(value, operand.shape)
            for operand, value in zip(node.operands, values, strict=True)
        ]
        self.show_line(" ".join(words))
        return []

    def _apply(self, node: tree.Apply) -> Code:
        operate, operands = self.operation(node), [self.compile(operand) for operand in node.operands]

        def apply(frame: Frame) -> Exact:
            try:
                if len(operands) == 2:
                    return operate(operands[0](frame), operands[1](frame))
                return operate(*[operand(frame) for operand in operands])
            except Fault as fault:
                fault.span = fault.span or node.span
                raise

        return apply

    def _update(self, variable: tree.Variable, node: tree.Call) -> Code:
        call = self._call(node, variable)

        def update(frame: Frame) -> None:
            result = call(frame)
            if result is not frame[variable]:
                frame[variable] = _copy(result)

        return update

    def _call(self, node: tree.Call, updated: tree.Variable | None = None) -> Code:
        lends = not walk.effects(node).writes
        arguments = [self._borrow(each) if lends else self.compile(each) for each in node.arguments]
        may_alias = lends and not updated and any(_is_owned(each) for each in node.arguments)

        def call(frame: Frame) -> Exact:
            values = [argument(frame) for argument in arguments]
            # A watcher is told the arguments afterwards.
            if updated and node.function not in self.watchers:
                self._handed_over = frame[updated]
            try:
                result = self.call(node.function, values)
            except Fault as fault:
                fault.calls.append(CallSite(node.function.name, node.span))
                raise
            return _copy(result) if may_alias else result

        return call

    def _block(self, node: tree.Block) -> Code:
        statements, value = [self.compile(each) for each in node.statements], self.compile(node.value)

        def block(frame: Frame) -> Exact:
            for statement in statements:
                statement(frame)
            return value(frame)

        return block if statements else value

    def _bind(self, pattern: tree.Pattern) -> Store:
        if pattern is None:
            return lambda _frame, _value: None
        if isinstance(pattern, tuple):
            return _each([self._bind(part) for part in pattern])
        variable = pattern

        def bind(frame: Frame, value: Exact) -> None:
            frame[variable] = _copy(value) if variable.mutable else value

        return bind

    def _assign(self, targets: tree.Targets) -> Store:
        if isinstance(targets, tuple):
            return _each([self._assign(part) for part in targets])
        variable, steps = (walk.root(targets), walk.path(targets)[1]) if targets else (None, [])
        if not variable or not steps:
            return self._bind(variable)
        keys = [self._key(step) for step in steps]

        def assign(frame: Frame, value: Exact) -> None:
            *outer, last = _without_inner_slices([key(frame) for key in keys])
            holder = frame[variable]
            for key in outer:
                holder = holder[key]
            holder[last] = _copy(value)

        return assign

    def _for(self, node: tree.For) -> Code:
        over, bind, body = self._over(node.over), self._bind(node.pattern), self.compile_body(node.body)

        def loop(frame: Frame) -> Exact:
            items, collected = over(frame), []
            self.before_loop(node, items, frame)
            for item in items:
                bind(frame, item)
                if node.collects:
                    collected.append(body(frame))
                    continue
                try:
                    body(frame)
                except _Continue:
                    pass
                except _Break:
                    break
            return collected

        return loop

    def _over(self, over: tree.Counting | tree.Expression) -> Callable[[Frame], Sequence[Exact]]:
        if not isinstance(over, tree.Counting):
            return self.compile(over)
        start, end, inclusive = self._whole(over.start), self._whole(over.end), over.inclusive
        return lambda frame: range(start(frame), end(frame) + inclusive)

    def _whole(self, node: tree.Expression) -> Code:
        value = self.compile(node)

        def whole(frame: Frame) -> int:
            try:
                return integer(value(frame))
            except Fault as fault:
                fault.span = fault.span or node.span
                raise

        return whole

    def _while(self, node: tree.While) -> Code:
        limit, condition, body = self._whole(node.limit), self.compile(node.condition), self.compile_body(node.body)

        def loop(frame: Frame) -> None:
            trips_left = limit(frame)
            long = trips_left - _LONG_LOOP
            while condition(frame):
                if trips_left <= 0:
                    raise Fault("the loop's condition still holds at its limit", span=node.condition.span)
                trips_left -= 1
                try:
                    body(frame)
                except _Continue:
                    pass
                except _Break:
                    break
                if trips_left == long:
                    self.during_while(node, trips_left, frame)

        return loop

    def _exit(self, node: tree.Exit) -> Code:
        value, leaving = self.compile(node.value), _EXITS[node.kind]

        def leave(frame: Frame) -> None:
            raise leaving(value(frame))

        return leave

    def _assert(self, node: tree.Assert) -> Code:
        message = f"assertion failed: {node.message}" if node.message else "assertion failed"
        test = node.condition
        if isinstance(test, tree.Apply) and test.operation in _COMPARISONS:
            sides, decide = test.operands, operations.PLAIN[test.operation]
        else:
            sides, decide = (test,), bool
        operands, compared = [self.compile(side) for side in sides], [self.compile(side) for side in node.sides]

        def check(frame: Frame) -> None:
            values = [operand(frame) for operand in operands]
            if not decide(*values):
                values = [side(frame) for side in compared] or values
                named = zip(("left", "right"), values, node.sides or sides, strict=True) if len(values) == 2 else ()
                shown = [f"{name}: {show(value, side.shape)}" for name, value, side in named]
                raise Fault(message, *shown, span=node.span)

        return check


def _is_owned(node: tree.Expression) -> bool:
    """Whether the node reads a list that belongs to a `mut` variable."""
    variable = walk.root(walk.bare(node))
    return variable is not None and variable.mutable and not shapes.is_scalar(node.shape)


def _update_in(node: tree.Assign) -> tuple[tree.Variable, tree.Call] | None:
    """The variable and the call of `v = f(v)`, if `v` goes to a `mut` parameter, and no other argument can share it."""
    target, call = node.targets, walk.bare(node.value)
    if not isinstance(target, tree.Read) or not isinstance(call, tree.Call) or walk.effects(call).writes:
        return None
    sharing = [
        parameter.mutable and isinstance(walk.bare(argument), tree.Read)
        for parameter, argument in zip(call.function.parameters, call.arguments, strict=True)
        if not shapes.is_scalar(argument.shape) and target.variable in walk.mentioned(argument)
    ]
    return (target.variable, call) if sharing == [True] else None


def _each(stores: list[Store]) -> Store:
    def store_parts(frame: Frame, value: Exact) -> None:
        for store, part in zip(stores, value, strict=True):
            store(frame, part)

    return store_parts


def _without_inner_slices(keys: list[int | slice]) -> list[int | slice]:
    """Turns `[2..6][1]` into `[3]`, since slicing a list copies it."""
    merged = keys[:1]
    for key in keys[1:]:
        if isinstance(outer := merged[-1], slice):
            start = outer.start
            merged[-1] = start + key if isinstance(key, int) else slice(start + key.start, start + key.stop)
        else:
            merged.append(key)
    return merged
