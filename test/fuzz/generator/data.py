"""Writes programs over lists, optionals, enums, closures and tables, each with its meaning in plain Python.

The checker writes these constructs out in terms of arrays, for the interpreter as for the back ends. So only a model
that shares nothing with it can show that one of them means the wrong thing.
"""

import datetime
import itertools
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass

from generator.writer import Writer

INT, BOOL, WAY, RESIDUE = "int", "bool", "Way", "Residue"
WAYS, MODULUS = ("post", "courier", "pickup"), 13
_MOST_PLACES = 10
_COMPARISONS = {
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip
_ITEMS = {
    "sort": "use std::sort;",
    "table": "use std::table;",
    "Way": f"enum Way {{ {', '.join(WAYS)} }}",
    "Residue": f"type Residue = modular<{MODULUS}>;",
    "Pair": "struct Pair<A, B> { first: A, second: B }",
    "mapped": "fn mapped<T, U, N>(rows: [T; ..=N], f: fn(T) -> U) -> [U; ..=N] { [f(row) for row in rows] }",
    "such": "fn such<T, N>(rows: [T; ..=N], f: fn(T) -> bool) -> [T; ..=N] { [row for row in rows if f(row)] }",
    "last": "fn last<T, N>(rows: [T; ..=N]) -> T? { let mut r: T? = none; for row in rows { r = row; } r }",
}


@dataclass(frozen=True)
class Maybe:
    value: object


@dataclass(frozen=True)
class Rows:
    """An array or a list. Its capacity is the value's."""

    element: object


@dataclass(frozen=True)
class Value:
    text: str
    run: Callable
    """Takes the variables by name."""
    capacity: int = 0


class Failed(Exception):
    pass


def ranked(value):
    """Python orders the result as the language orders the value."""
    if isinstance(value, list | tuple):
        return (1, [ranked(each) for each in value])
    return (0,) if value is None else (1, value)


def groups(rows, key, value):
    ordered = sorted(rows, key=lambda row: ranked(key(row)))
    return [(k, [value(row) for row in same]) for k, same in itertools.groupby(ordered, key)]


def _require(holds, value):
    if not holds:
        raise Failed
    return value


def _converted(value, shape, way):
    if value is None:
        return None
    if isinstance(value, datetime.date):
        return (value - datetime.date(1970, 1, 1)).days
    if isinstance(shape, Rows):
        value = value.encode() if isinstance(value, str) else value
        return [_converted(each, shape.element, way) for each in value]
    if isinstance(shape, tuple):
        return tuple(_converted(*pair, way) for pair in zip(value, shape, strict=True))
    return _converted(value, shape.value, way) if isinstance(shape, Maybe) else way(value) if shape == WAY else value


def _made(form, meaning, *operands, capacity=0):
    text = form.format(*(each.text for each in operands))
    return Value(text, lambda names: meaning(*[each.run(names) for each in operands]), capacity)


class Data(Writer):
    def program(self):
        shapes = [Rows(INT), self.choose(Rows((INT, INT)), self.rows_shape), INT, self.shape()]
        parameters = []
        for k, shape in enumerate(shapes):
            name, capacity = self.name(), self.choose(1, 2, 3, 4, 5)
            giver = self.choose(*self.style.givers) if k else self.style.givers[0]
            parameters.append(f"{name}: {self.spelled(shape, capacity, is_input=True)} from {giver}")
            self.variables.append((name, shape, capacity))
        self.inputs, self.lets = list(self.variables), []
        parties = self.choose("party alice, bob;", lambda: self.family(parameters) or "party alice, bob;")
        if self.style.has_coins and self.chance(0.3):
            self.inputs.append((self.name(), INT, 0))
            self.variables.append(self.inputs[-1])
            parameters.append(f"{self.inputs[-1][0]}: u2 from random")
        if self.chance(0.3):
            self.inputs.append((self.name(), INT, 0))
            self.variables.append(self.inputs[-1])
            owner = parameters[0].split()[-1]
            parameters.append(f"{self.inputs[-1][0]}: u2 from {owner} = wrap(u2, sum({self.inputs[0][0]}))")
        for shape in [self.choose(self.rows_shape, self.shape) for _ in range(self.choose(0, 1, 2))]:
            self.lets.append((self.name(), self.value(shape, 2)))
            self.variables.append((self.lets[-1][0], shape, self.lets[-1][1].capacity))
        self.results = [(shape, self.value(shape, 2)) for shape in (self.rows_shape(), self.shape())]
        results = [
            f"r{k}: {self.spelled(shape, value.capacity)} to {self.choose(*self.style.takers)}"
            for k, (shape, value) in enumerate(self.results)
        ]
        lines = [
            f"fn main({', '.join(parameters)}) -> ({', '.join(results)}) {{",
            *(f"let {name} = {value.text};" for name, value in self.lets),
            f"({', '.join(value.text for _, value in self.results)})",
            "}",
        ]
        words = set(re.findall(r"\w+", " ".join(lines)))
        text = "\n".join([parties, *(item for name, item in _ITEMS.items() if name in words), *lines, ""])
        return re.sub(r"to (alice|bob)", "to firm", text) if "firm" in parties else text

    def family(self, parameters):
        """Has the two members of a family give the inputs, unless only one party may."""
        if "bob" not in self.style.givers or self.chance(0.5):
            return None
        parameters[:] = [re.sub(r"from \w+", "from all", each) for each in parameters]
        self.inputs.append((self.name(), Rows(Rows(INT)), 2))
        self.variables.append(self.inputs[-1])
        parameters.append(f"{self.inputs[-1][0]}: [[i3; ..=2]; 2] from each firm")
        return "party firm[2];"

    def meaning(self, inputs):
        """The outputs, or None if the run fails."""
        names = {name: _converted(inputs[name], shape, WAYS.index) for name, shape, _ in self.inputs}
        try:
            for name, value in self.lets:
                names[name] = value.run(names)
            values = [_converted(value.run(names), shape, WAYS.__getitem__) for shape, value in self.results]
        except Failed:
            return None
        return {f"r{k}": value for k, value in enumerate(values)}

    def spelled(self, shape, capacity, is_input=False):
        """A list inside another value has at most two elements."""
        if is_input and shape == Rows(INT) and self.chance(0.15):
            return f"text<{capacity}>"
        if is_input and shape == INT and self.chance(0.05):
            return "date"
        if isinstance(shape, Rows):
            is_array = is_input and capacity > 2 and self.chance(0.25)
            return f"[{self.spelled(shape.element, 2, is_input)}; {'' if is_array else '..='}{capacity}]"
        if isinstance(shape, Maybe):
            return f"{self.spelled(shape.value, 2, is_input)}?"
        if isinstance(shape, tuple):
            return f"({', '.join(self.spelled(part, 2, is_input) for part in shape)})"
        return self.choose("u2", "i3", "int<2..=5>", "int<-4..=-1>") if is_input and shape == INT else shape

    def shape(self, depth=1, is_ordered=False):
        if not depth or self.chance(0.5):
            return self.choose(INT, INT, INT, BOOL, WAY, INT if is_ordered else RESIDUE)
        inner = self.shape(0, is_ordered)
        return self.choose(Maybe(inner), (inner, self.shape(depth - 1, is_ordered)), Rows(inner), Maybe(Rows(INT)))

    def rows_shape(self):
        return Rows(self.shape())

    def known_rows(self):
        return self.choose(*[shape for _, shape, _ in self.variables if isinstance(shape, Rows)])

    def value(self, shape, depth):
        known = [(name, capacity) for name, own, capacity in self.variables if own == shape]
        if known and (not depth or self.chance(0.2)):
            name, capacity = self.choose(*known[-2:])
            return Value(name, operator.itemgetter(name), capacity)
        if not depth:
            return self.simple(shape)
        if self.chance(0.25):
            write = self.random.choice([self.choice, self.indexed, self.otherwise, self.field, self.matched])
            return write(shape, depth - 1)
        if isinstance(shape, Rows):
            rows = self.rows(shape, depth - 1)
            return self.taken(rows, 4) if rows.capacity > _MOST_PLACES else rows
        if isinstance(shape, Maybe):
            return self.maybe(shape, depth - 1)
        if isinstance(shape, tuple):
            return _made("({}, {})", lambda *parts: parts, *[self.inner(part, depth - 1) for part in shape])
        return {INT: self.integer, BOOL: self.truth, RESIDUE: self.residue}.get(shape, lambda _: self.simple(WAY))(
            depth - 1
        )

    def inner(self, shape, depth):
        """A value that will stand inside another."""
        value = self.value(shape, depth)
        return self.taken(value, 2) if isinstance(shape, Rows) else value

    def taken(self, rows, count):
        return _made(f"take({{}}, {count})", lambda a: a[:count], rows, capacity=min(count, rows.capacity))

    def simple(self, shape):
        parts = [
            (name, k) for name, own, _ in self.variables if isinstance(own, tuple) for k in (0, 1) if own[k] == shape
        ]
        if parts and self.chance(0.8):
            name, k = self.choose(*parts)
            return Value(f"{name}.{k}", lambda names: names[name][k], 2)
        if isinstance(shape, Rows):
            elements = [self.inner(shape.element, 0) for _ in range(2)]
            return _made("[{}, {}]", lambda *each: list(each), *elements, capacity=2)
        if isinstance(shape, Maybe):
            return self.maybe(shape, 0)
        if isinstance(shape, tuple):
            return _made("({}, {})", lambda *each: each, *[self.inner(part, 0) for part in shape])
        if shape == INT:
            number = self.random.randint(-2, 4)
            return Value(f"({number})", lambda _: number)
        form, meaning = {
            BOOL: ("({} > 1)", lambda x: x > 1),
            WAY: ("[w for w in Way][{} % 3]", lambda x: x % 3),
            RESIDUE: ("Residue({})", lambda x: x % MODULUS),
        }[shape]
        return _made(form, meaning, self.value(INT, 0))

    def function(self, shape, write):
        """A variable of the shape, and a value over it whose `run` gives a function of that variable."""
        name = self.name()
        with self.scope((name, shape, 2)):
            body = write()
        return name, Value(body.text, lambda names: lambda item: body.run({**names, name: item}), body.capacity)

    def closure(self, shape, result, depth=0):
        name, body = self.function(shape, lambda: self.inner(result, depth))
        return Value(f"|{name}| {body.text}", body.run)

    # Of any shape

    def choice(self, shape, depth):
        test, a, b = self.value(BOOL, depth), self.value(shape, depth), self.value(shape, depth)
        a, b = self.listed(shape, a), self.listed(shape, b)
        text = f"(if {test.text} {{ {a.text} }} else {{ {b.text} }})"
        return Value(text, lambda names: (a if test.run(names) else b).run(names), max(a.capacity, b.capacity))

    def listed(self, shape, value):
        """Arrays of two lengths have no common shape, but lists do."""
        return self.taken(value, value.capacity) if isinstance(shape, Rows) else value

    def matched(self, shape, depth):
        subject, (a, b, c) = self.value(INT, depth), [self.listed(shape, self.value(shape, 0)) for _ in range(3)]
        text = f"(match {subject.text} {{ 0 | 3 => {a.text}, -2..=2 => {b.text}, _ => {c.text} }})"

        def run(names):
            x = subject.run(names)
            return (a if x in (0, 3) else b if -2 <= x <= 2 else c).run(names)

        return Value(text, run, max(a.capacity, b.capacity, c.capacity))

    def indexed(self, shape, depth):
        rows, index, other = self.value(Rows(shape), depth), self.value(INT, 0), self.inner(shape, 0)
        a, i = self.name(), self.name()
        form = (
            f"({{{{ let ({a}, {i}) = ({{}}, abs({{}})); if {i} < len({a}) {{{{ {a}[{i}] }}}} else {{{{ {{}} }}}} }}}})"
        )
        return _made(form, lambda a, i, x: a[abs(i)] if abs(i) < len(a) else x, rows, index, other, capacity=2)

    def otherwise(self, shape, depth):
        if isinstance(shape, Maybe):
            return self.maybe(shape, depth)
        first, second = self.value(Maybe(shape), depth), self.listed(shape, self.value(shape, depth))
        run = lambda names: second.run(names) if (x := first.run(names)) is None else x  # noqa: E731
        return Value(f"({first.text} ?? {second.text})", run, max(2, second.capacity))

    def field(self, shape, depth):
        value = self.value(shape, depth)
        return _made("Pair(first: {}, second: 0).first", lambda x: x, value, capacity=value.capacity)

    # Of one shape

    def maybe(self, shape, depth):
        if depth and self.chance(0.5):
            return _made("last({})", lambda a: a[-1] if a else None, self.value(Rows(shape.value), depth))
        test, value = self.value(BOOL, depth), self.inner(shape.value, depth)
        text = f"(if {test.text} {{ {value.text} }} else {{ none }})"
        return Value(text, lambda names: value.run(names) if test.run(names) else None)

    def integer(self, depth):
        rows, a, b = self.value(Rows(INT), depth), self.value(INT, depth), self.value(INT, 0)
        x, total = self.name(), self.name()
        step = f"if {x} == {{}} {{{{ break; }}}} {total} = {x} - {total};"
        loop = f"let mut {total} = 0; for {x} in {{}} {{{{ {step} }}}} {total}"
        spread = f"({{{{ let {x} = {{}}; if len({x}) > 0 {{{{ max({x}) - min({x}) }}}} else {{{{ 0 }}}} }}}})"

        def alternating(items, stop):
            return sum(x * (-1) ** k for k, x in enumerate(reversed(list(itertools.takewhile(stop.__ne__, items)))))

        return self.random.choice([
            _made("({} + {})", operator.add, a, b),
            _made("({} * {})", operator.mul, a, b),
            _made("sum({})", sum, rows),
            _made("len({})", len, self.value(self.known_rows(), depth)),
            _made(spread, lambda a: max(a, default=0) - min(a, default=0), self.taken(rows, 9)),
            _made(f"sum([12 / {x} for {x} in {{}} if {x} != 0])", lambda a: sum(12 // x for x in a if x), rows),
            _made(f"({{{{ {loop} }}}})", alternating, rows, b),
            _made("int({})", int, self.value(self.choose(BOOL, WAY, RESIDUE), depth)),
        ])  # fmt: skip

    def truth(self, depth):
        if self.chance(0.25):
            name = self.choose("any", "all")
            return _made(f"{name}({{}})", {"any": any, "all": all}[name], self.value(Rows(BOOL), depth))
        symbol = self.choose(*_COMPARISONS)
        shape = self.choose(self.shape(is_ordered=symbol not in ("==", "!=")), Rows(self.shape(is_ordered=True)))
        a, b = self.value(shape, depth), self.listed(shape, self.value(shape, depth))
        return _made(f"({{}} {symbol} {{}})", lambda x, y: _COMPARISONS[symbol](ranked(x), ranked(y)), a, b)

    def residue(self, depth):
        a, b, x = self.value(RESIDUE, depth), self.value(RESIDUE, 0), self.name()
        quotient = f"({{{{ let {x} = {{1}}; if {x} != 0 {{{{ {{0}} / {x} }}}} else {{{{ {{0}} }}}} }}}})"
        return self.random.choice([
            _made("({} + {})", lambda x, y: (x + y) % MODULUS, a, b),
            _made("({} - {} * 5)", lambda x, y: (x - y * 5) % MODULUS, a, b),
            _made("(-{} ** 3)", lambda x: -(x**3) % MODULUS, a),
            _made(quotient, lambda x, y: x * pow(y or 1, -1, MODULUS) % MODULUS, a, b),
        ])  # fmt: skip

    def rows(self, shape, depth):
        is_pair = isinstance(shape.element, tuple)
        if self.chance(0.5 if is_pair else 0.15) and (made := self.table(shape.element, depth)):
            return made
        if self.chance(0.4):
            return self.comprehension(shape.element, depth)
        a, count, x = self.value(shape, depth), self.choose(0, 1, 2, 3), self.name()
        b, n, one = self.value(shape, 0), self.value(INT, 0), self.inner(shape.element, 0)
        room, skipped = a.capacity, min(count, a.capacity - 1)
        choices = [
            self.taken(a, count + 1),
            _made(f"skip({{}}, {skipped})", lambda a: a[skipped:], a, capacity=room - skipped),
            _made("take({}, abs({}))", lambda a, n: a[: abs(n)], a, n, capacity=room) if "v" in n.text else a,
            _made("skip({}, abs({}))", lambda a, n: a[abs(n) :], a, n, capacity=room) if "v" in n.text else a,
            _made("reverse({})", lambda a: a[::-1], a, capacity=room),
            _made("concat({}, {})", operator.add, a, b, capacity=room + b.capacity),
            _made("flatten([{}, {}])", operator.add, self.listed(shape, a), b, capacity=2 * max(room, b.capacity)),
            _made("such({}, {})", lambda a, f: list(filter(f, a)), a, self.closure(shape.element, BOOL), capacity=room),
            _made(
                "sort::by({}, {})", lambda a, key: sorted(a, key=lambda x: ranked(key(x))),
                a, self.closure(shape.element, self.shape(is_ordered=True)), capacity=room,
            ),
        ]  # fmt: skip
        if shape.element in (INT, BOOL, WAY):
            change = f"({{{{ let mut {x} = {{}}; if len({x}) > 0 {{{{ {x}[len({x}) - 1] = {{}}; }}}} {x} }}}})"
            padded = f"pad(checked([{shape.element}; ..={_MOST_PLACES}], {{}}), {{}})"
            choices += [
                _made("sort::ascending({})", sorted, a, capacity=room),
                _made(padded, lambda a, x: (a + [x] * _MOST_PLACES)[:_MOST_PLACES], a, one, capacity=_MOST_PLACES),
                _made(change, lambda a, x: [*a[:-1], x] if a else a, self.listed(shape, a), one, capacity=room),
            ]  # fmt: skip
        if shape.element == INT and self.style.can_fail:
            check = lambda a: _require(len(a) <= 3 and all(-4 <= x < 4 for x in a), a)  # noqa: E731
            choices.append(_made("checked([i3; ..=3], {})", check, a, capacity=3))
        return self.random.choice(choices)

    def comprehension(self, element, depth):
        source = self.choose(self.known_rows, self.known_rows, self.rows_shape)
        over = self.value(source, depth)
        if self.chance(0.2):
            change = self.closure(source.element, element, depth)
            return _made("mapped({}, {})", lambda a, f: list(map(f, a)), over, change, capacity=over.capacity)
        name = self.name()
        with self.scope((name, source.element, 2)):
            body = self.inner(element, self.choose(0, depth))
            test = self.value(BOOL, self.choose(0, 1)) if self.chance(0.6) else None

        def run(names):
            scopes = ({**names, name: item} for item in over.run(names))
            return [body.run(each) for each in scopes if not test or test.run(each)]

        return Value(f"[{body.text} for {name} in {over.text}{f' if {test.text}' if test else ''}]", run, over.capacity)

    def table(self, element, depth):
        source, key = self.known_rows(), self.shape(is_ordered=True)
        if not isinstance(element, tuple) or self.chance(0.1):
            rows, key = self.value(Rows(element), depth), self.closure(element, key)

            def distinct(rows, key):
                return [row for k, row in enumerate(rows) if key(row) not in map(key, rows[:k])]

            return _made("table::distinct({}, {})", distinct, rows, key, capacity=rows.capacity)
        if self.chance(0.5) and RESIDUE not in str(element):
            name, summary = self.random.choice([
                ("min_by", lambda a: min(a, key=ranked)),
                ("max_by", lambda a: max(a, key=ranked)),
                ("median_by", lambda a: sorted(a, key=ranked)[(len(a) - 1) // 2]),
                *[("sum_by", sum)] * 3 * (element[1] == INT),
            ])  # fmt: skip
            rows, functions = self.value(source, depth), [self.closure(source.element, part) for part in element]
            meaning = lambda *given: [(k, summary(values)) for k, values in groups(*given)]  # noqa: E731
            return _made(f"table::{name}({{}}, {{}}, {{}})", meaning, rows, *functions, capacity=rows.capacity)
        is_lookup = isinstance(element[0], Maybe)
        shapes = element[0].value if is_lookup else element[0], element[1]
        left, right = [self.value(Rows(each), depth) for each in shapes]
        keys, times = [[self.closure(each, result) for each in shapes] for result in (key, INT)]

        def lookup(left, right, left_key, right_key):
            return [(next((x for x in left if left_key(x) == right_key(r)), None), r) for r in right]

        def join(left, right, left_key, right_key):
            return [(x, r) for r in right for x in [x for x in left if left_key(x) == right_key(r)][:1]]

        def latest(left, right, left_key, right_key, left_time, right_time):
            ordered = sorted(left, key=left_time)
            fit = lambda r: [x for x in ordered if left_key(x) == right_key(r) and left_time(x) <= right_time(r)]  # noqa: E731
            return [(x, r) for r in right for x in fit(r)[-1:]]

        meaning = lookup if is_lookup else self.random.choice([join, latest])
        given = [left, right, *keys, *(times if meaning is latest else [])]
        return _made(
            f"table::{meaning.__name__}({', '.join(['{}'] * len(given))})", meaning, *given, capacity=right.capacity
        )
