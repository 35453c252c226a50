"""Conditionals, loops and exits. An exit clears flags, and what follows it is guarded by one."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from quatrain.check.ranges.values import Scalar
from quatrain.emit import variables
from quatrain.emit.body import Body, Frame, assigned_in
from quatrain.emit.buffers import Leaves, Storage
from quatrain.emit.builder import ONE, ZERO, Operand, constant
from quatrain.emit.regions import Cell, Dead
from quatrain.typed import shapes, tree, walk

# A longer chain of `else if`, or run of early exits, is written flat: MLIR walks regions by recursion.
_DEEPEST_CHAIN = 16
_CLEARED = Scalar(0, 0)


def _all_flags_set(body: Body) -> None:
    for frame in body.frames:
        for flag in filter(None, (frame.running, frame.active)):
            body.code.cells[flag] = ONE


def _unless_exited(body: Body, flag: Cell | None = None) -> None:
    value = body.code.cells.get(flag or body.frames[-1].active, ZERO)
    if value.constant == 0:
        raise Dead
    if value.constant is None:
        body.code.guard(value, outcome=True)
        _all_flags_set(body)


def _leave(body: Body, kind: str) -> None:
    cells = body.code.cells
    for frame in reversed(body.frames):
        cells[frame.active] = ZERO
        if frame.running and not (frame.is_target and kind == "continue"):
            cells[frame.running] = ZERO
        if frame.is_target and kind != "return":
            return
    # Other variables are past use, and a value given to one here would make it look secret where it is static.
    body.code.cells = {cell: value for cell, value in cells.items() if cell.outlives_return}


def exit_(body: Body, node: tree.Exit) -> Leaves:
    value = body.evaluate(node.value)
    body.fact(node)
    if node.kind == "return":
        give_result(body, value)
    _leave(body, node.kind)
    raise Dead


def give_result(body: Body, value: Leaves) -> None:
    body.code.put(body.result, body.fitted(value, body.fact(body.function.returned)))


def assertion(body: Body, node: tree.Assert) -> Leaves:
    condition = body.number(node.condition)
    if False in body.facts.outcomes.get(node, ()):
        body.code.check(condition, f"assertion failed: {node.message}" if node.message else "assertion failed")
    if not body.gives_value(node):
        body.code.cells = {}
    return []


def block(body: Body, node: tree.Block) -> Leaves:
    height = len(body.code.guards)
    for statement in node.statements:
        body.evaluate(statement)
        if isinstance(statement, tree.Let):
            height = len(body.code.guards)
        elif len(body.code.guards) - height > _DEEPEST_CHAIN:
            body.code.close_guards(height)
            _unless_exited(body)
    return body.evaluate(node.value)


def _storage(body: Body, node: tree.Expression) -> Storage:
    return body.code.storage(node.shape, body.fact(node)) if body.gives_value(node) else []


def _putting(body: Body, storage: Storage, node: tree.Expression) -> Callable[[], None]:
    def put() -> None:
        value = body.evaluate(node)
        if storage:
            body.code.put(storage, value)

    return put


def _outcome(body: Body, node: tree.Expression, storage: Storage) -> Leaves:
    body.fact(node)
    if walk.effects(node).exits:
        _unless_exited(body)
    return [body.code.cells.pop(place, ZERO) if isinstance(place, Cell) else place for place in storage]


def choice(body: Body, node: tree.If) -> Leaves:
    chain = [node]
    while isinstance(chain[-1].otherwise, tree.If) and not walk.effects(chain[-1].condition).exits:
        chain.append(chain[-1].otherwise)
    if len(chain) > _DEEPEST_CHAIN:
        return _flat_chain(body, node, chain[:-1], chain[-1])
    condition = body.number(node.condition)
    if condition.constant is not None:
        return body.evaluate(node.then if condition.constant else node.otherwise)
    for outcome, taken, other in ((True, node.then, node.otherwise), (False, node.otherwise, node.then)):
        if body.gives_value(taken) and not body.gives_value(other) and _takes_exit(body, other):
            body.code.guard(condition, outcome, _putting(body, [], other))
            return body.evaluate(taken)
    storage = _storage(body, node)
    body.code.branch(condition, _putting(body, storage, node.then), _putting(body, storage, node.otherwise))
    return _outcome(body, node, storage)


def _takes_exit(body: Body, node: tree.Expression) -> bool:
    nodes = walk.descendants(node) if walk.effects(node).exits else ()
    return any(isinstance(each, tree.Exit) and each in body.facts.values for each in nodes)


def _flat_chain(body: Body, node: tree.If, arms: list[tree.If], rest: tree.Expression) -> Leaves:
    code, storage = body.code, _storage(body, node)
    undecided = code.cell(ONE, outlives_return=True)

    def attempt(arm: tree.If) -> None:
        def take() -> None:
            code.cells[undecided] = ZERO
            _putting(body, storage, arm.then)()

        code.branch(code.cells.get(undecided, ZERO), lambda: code.branch(body.number(arm.condition), take))

    for arm in arms:
        attempt(arm)
    code.branch(code.cells.get(undecided, ZERO), _putting(body, storage, rest))
    return _outcome(body, node, storage)


def logical(body: Body, node: tree.Logical) -> Leaves:
    left = body.number(node.left)
    if left.constant is not None:
        return [left] if left.constant == node.decisive else body.evaluate(node.right)
    result = body.code.cell(constant(node.decisive))
    arms = _putting(body, [result], node.right), lambda: None
    body.code.branch(left, *(arms[::-1] if node.decisive else arms))
    return _outcome(body, node, [result])


def _repeat(
    body: Body,
    node: tree.For | tree.While,
    trips: Operand,
    iterate: Callable[[Operand], object],
    also_carried: Mapping[Cell, Scalar],
) -> Cell:
    """Gives the flag that says whether the loop took all its trips."""
    code, escaping = body.code, walk.effects(node).exits
    is_target = isinstance(node, tree.While) or not node.collects
    running = code.cell(ONE, outlives_return=True)
    carried = {}
    if isinstance(node, tree.While) or escaping or "break" in walk.effects(node.body).exits:
        carried[running] = _CLEARED
    for frame in body.frames if escaping else ():
        carried |= dict.fromkeys(filter(None, (frame.running, frame.active)), _CLEARED)
    if "return" in escaping and body.function.returned in body.facts.values:
        pairs = zip(body.result, body.fact(body.function.returned), strict=True)
        carried |= {place: fact for place, fact in pairs if isinstance(place, Cell)}
    for (variable, position), hull in assigned_in(node, body.facts).items():
        place = body.variables[variable][position] if variable in body.variables else None
        if isinstance(place, Cell) and place in code.cells:
            carried[place] = hull

    def iteration(position: Operand) -> None:
        body.frames.append(Frame(running, code.cell(ONE, outlives_return=True), is_target))
        try:
            _unless_exited(body, running)
            iterate(position)
        finally:
            body.frames.pop()

    # The hulls of the bounds may be too wide for an `index`, though no count is.
    most = body.module.program.limits.trips
    trips = code.binary("max", trips, ZERO) if trips.range.lo < -most else trips
    code.loop(code.narrow(trips, -most, most), iteration, {**carried, **also_carried})
    return running


def each_element(
    body: Body, node: tree.For, take: Callable[[Operand, Leaves], object], carried: Mapping[Cell, Scalar]
) -> None:
    """Writes a `for`, and hands each position and the body's value there to `take`."""
    code, over = body.code, node.over
    if isinstance(over, tree.Counting):
        start, end = body.integer(over.start), body.integer(over.end)
        if over.count is None:
            trips = code.binary("+", code.binary("-", end, start), constant(over.inclusive))
        else:
            trips = constant(over.count)
    else:
        array = body.kept(body.evaluate(over), walk.effects(node.body).writes)
        trips = constant(shapes.length_of(over.shape))

    def iterate(position: Operand) -> None:
        if isinstance(over, tree.Counting):
            variables.bind(
                body, node.pattern, [code.binary("+", start, position)] if node.pattern else [], shapes.NUMBER
            )
        elif node.pattern:
            item = [code.element(leaf, position) for leaf in array]
            variables.bind(body, node.pattern, item, shapes.element_of(over.shape))
        take(position, body.evaluate(node.body))

    _repeat(body, node, trips, iterate, carried)
    _outcome(body, node, [])


def for_loop(body: Body, node: tree.For) -> Leaves:
    array = body.array(node) if node.collects and body.gives_value(node) else []
    each_element(body, node, lambda position, element: body.set_element(array, position, element if array else []), {})
    return list(array)


def while_loop(body: Body, node: tree.While) -> Leaves:
    code = body.code

    def iterate(_: Operand) -> None:
        condition = body.number(node.condition)
        if condition.constant == 0:
            _leave(body, "break")
            return
        if condition.constant is None:
            code.guard(condition, outcome=True, other=lambda: _leave(body, "break"))
        body.evaluate(node.body)

    def at_limit() -> None:
        condition = body.number(node.condition)
        if may_fail:
            code.check(code.negation(condition), "the loop's condition still holds at its limit")

    running = _repeat(body, node, body.integer(node.limit), iterate, {})
    may_fail = False in body.facts.outcomes.get(node, ())
    if may_fail or walk.effects(node.condition) != tree.Effects():
        code.branch(code.cells[running], at_limit)
    return _outcome(body, node, [])
