"""Writes an expression of any shape."""

from generator.writer import BOOL, DECIMAL, FIELD, FRACTION, INTEGER, POINT, Array, Variable, Writer, tuple_of

_SMALL_TYPES = ("u1", "u2", "u3", "u4", "u8", "u8", "i1", "i3", "i4", "i8", "int<-3..6>", "int<2..=11>", "u16", "i13")
# Around a machine word, the fields, and the widest number that `plain` keeps in registers.
_WIDE_TYPES = (*("u32", "i32", "u63", "u64", "i64", "i65") * 2, "int<-9..=-2>", "u130", "u253", "i256", "u521")
_FRACTION_TYPES = ("fixed<6, 2>", "fixed<8, 3>", "fixed<4, 1>", "fixed<3, 5>", "fixed<70, 4>")
_DECIMAL_TYPES = ("decimal<2, 1>", "decimal<4, 2>", "decimal<1, 3>", "decimal<20, 2>")
_NARROW_TYPES = ("u1", "u2", "i1", "i2", "int<-1..2>", "int<2..=4>", "u3")
_LITERALS = {
    BOOL: ("true", "false"),
    FRACTION: ("0.5", "(-1.25)", "3.0"),
    DECIMAL: ("0.05", "(-1.2)", "0.125", "19.99"),
    FIELD: ("field(3)", "field(-1)", "field(0)"),
    INTEGER: ("0", "1", "2", "3", "(-1)", "(-6)", "15", "100"),
}
_RARE_INTEGERS = ("0xff", "0b1010", "1_000", "'a'", "'\\n'", "N", "b::MASK", "bit_length(N + 5)", "0xffffffffffffffff")


class Expressions(Writer):
    """A subclass gives `statement` and `exit`."""

    def __init__(self, random, style):
        super().__init__(random, style)
        self.functions = []
        """Each is a name, its parameters, and the shape of its result."""

    def shape(self, depth=2):
        roll = self.random.random()
        if depth and roll < 0.25:
            return Array(self.shape(depth - 1), self.choose(0, 1, 2, 3, 3, 4, 4, 4, 5))
        if depth and roll < 0.31:
            return tuple(self.shape(depth - 1) for _ in range(self.choose(1, 2, 2, 3)))
        numbers = *[INTEGER] * 9, FRACTION, FRACTION, *[DECIMAL] * 2 * (not self.style.is_narrow)
        return self.choose(*numbers, BOOL, BOOL, POINT, *[FIELD] * 4 * self.style.has_field)

    def bounded(self, shape):
        if self.style.is_narrow:
            return self.choose(*_NARROW_TYPES) if shape == INTEGER else "fixed<2, 1>"
        if shape in (FRACTION, DECIMAL):
            return self.choose(*(_FRACTION_TYPES if shape == FRACTION else _DECIMAL_TYPES))
        return self.choose(*(_WIDE_TYPES if self.chance(0.4 if self.style.is_large else 0.15) else _SMALL_TYPES))

    def fitted(self, type_, value):
        """Now and then it leaves the promise to the checker."""
        if type_ is None or self.chance(0.03):
            return value
        return f"{self.conversion()}({type_}, {value})"

    def conversion(self):
        return "checked" if self.style.can_fail and self.chance(0.06) else self.choose("wrap", "wrap", "saturate")

    def places(self, variables, depth):
        """Each is a function that writes it, its shape, and the type of a number that has one."""
        found = [(lambda name=each.name: name, each.shape, each.type) for each in variables]
        for text, shape, type_ in found:
            if isinstance(shape, Array) and shape.length:
                element = lambda t=text, n=shape.length: f"{t()}[{self.index(n, depth)}]"  # noqa: E731
                found += [(element, shape.element, type_)] * 2
                if shape.length > 2 and not type_ and self.chance(0.3):
                    found.append(
                        (lambda t=text, n=shape.length: self.slice(t(), n, 2, depth), Array(shape.element, 2), None)
                    )
            elif isinstance(shape, tuple):
                found += [(lambda t=text, k=k: f"{t()}.{k}", part, None) for k, part in enumerate(shape)]
            elif shape == POINT:
                found += [
                    (lambda t=text: f"{t()}.x", INTEGER, "i8"),
                    (lambda t=text: f"{t()}.tags[{self.index(2, depth)}]", INTEGER, "u2"),
                    (lambda t=text: f"{t()}.on", BOOL, None),
                ]
        return found

    def index(self, length, depth):
        counters = [each.name for each in self.variables if each.is_counter]
        if counters and self.chance(0.5):
            counter = self.choose(*counters)
            return counter if length >= 4 and self.chance(0.15) else f"{counter} % {length}"
        if depth <= 0 or self.chance(0.4):
            return str(self.random.randrange(length))
        return self.choose("({}) % {}", "saturate(int<0..{1}>, {0})").format(self.value(INTEGER, depth - 1), length)

    def slice(self, array, whole, length, depth):
        start = self.index(whole - length + 1, depth)
        # A start that assigns to a variable is not a like term of itself.
        start = "0" if ";" in start else start
        return f"{array}[{start}..{start} + {length}]"

    def value(self, shape, depth):
        readable = [text for text, own, _ in self.places(self.variables, depth) if own == shape]
        if readable and self.chance(0.85 if depth <= 0 else 0.3):
            return self.choose(*readable)
        if depth > 0 and self.chance(0.25):
            return self.compound(shape, depth - 1)
        if isinstance(shape, Array):
            return self.array(shape, depth - 1)
        if isinstance(shape, tuple):
            return tuple_of(self.value(part, depth - 1) for part in shape)
        if shape == POINT:
            x, on = self.value(INTEGER, depth - 1), self.value(BOOL, depth - 1)
            return f"Point(on: {on}, x: wrap(i8, {x}), tags: [{self.value(INTEGER, 0)} & 3, 2])"
        if depth <= 0:
            return self.choose(*(_RARE_INTEGERS if shape == INTEGER and self.chance(0.1) else _LITERALS[shape]))
        writers = {INTEGER: self.integer, FRACTION: self.fraction, BOOL: self.condition, FIELD: self.field}
        writers[DECIMAL] = self.decimal
        return f"({writers[shape](depth - 1)})"

    def compound(self, shape, depth):
        def value():
            return self.value(shape, depth)

        def with_statement():
            with self.scope():
                return f"({{ {' '.join(self.statement(0))} {value()} }})"

        calls = [lambda each=each: self.call(each, depth) for each in self.functions if each[2] == shape]
        has_places = any(each.mutable for each in self.variables)
        return self.choose(
            *calls * 4,
            *[lambda: f"(if {self.condition(depth)} {{ {value()} }} else {{ {value()} }})"] * 3,
            lambda: f"pick({self.condition(depth)}, {value()}, {value()})",
            lambda: f"last([{value()}, {value()}])",
            *[with_statement] * has_places,
            *[lambda: f"(if {self.condition(depth)} {{ {self.exit()} }} else {{ {value()} }})"] * self.chance(0.2),
        )

    def call(self, function, depth):
        name, parameters, _ = function
        return f"{name}({', '.join(self.fitted(each.type, self.value(each.shape, depth)) for each in parameters)})"

    def array(self, shape, depth):
        element, length = shape.element, shape.length

        def comprehension():
            name, start = self.name(), self.choose(0, 0, 0, -2, 3)
            end = self.choose(f"{start + length}", f"{start + length}", f"={start + length - 1}")
            with self.scope(Variable(name, INTEGER, is_counter=True)):
                return f"[{self.value(element, depth)} for {name} in {start}..{end if length else start}]"

        def mapped():
            name, over = self.name(), self.value(Array(INTEGER, length), depth)
            with self.scope(Variable(name, INTEGER)):
                return f"[{self.value(element, depth)} for {name} in {over}]"

        options = [lambda: f"[{self.value(element, depth)}; {length}]", comprehension]
        if 0 < length < 12 or (length and not self.style.is_large):
            options.append(lambda: f"[{', '.join(self.value(element, depth) for _ in range(length))}]")
        if depth >= 0:
            first = self.random.randint(0, length)
            options += [
                mapped,
                lambda: f"reverse({self.value(shape, depth)})",
                lambda: f"concat({', '.join(self.value(Array(element, n), depth) for n in (first, length - first))})",
                lambda: self.slice(self.value(Array(element, length + 2), depth), length + 2, length, depth),
            ]
        if depth >= 0 and length and element in (BOOL, INTEGER):
            kind, type_ = ("bits", length) if element == BOOL else ("bytes", 8 * length)
            type_ = f"{self.choose('u', 'i')}{type_}"
            options.append(lambda: f"to_{kind}({type_}, wrap({type_}, {self.value(INTEGER, depth)}))")
        if length == 4 and element == INTEGER:
            options.append(lambda: self.choose("STORED", "SQUARES[2..6]", r'"a\x00é"'))
        if depth >= 0 and 0 < length < 5 and element == INTEGER and self.chance(0.1):
            values, keys = self.value(shape, depth), self.value(shape, 0)
            return self.choose(f"sort::ascending({values})", f"sort::by_key({keys}, {values})", f"nn::relu({values})")
        return self.choose(*options)

    def integer(self, depth):
        def a():
            return self.value(INTEGER, depth)

        def divisor():
            return self.choose("3", "4", "-5", "-2", "-1", "1000", lambda: f"({a()} | 1)", lambda: f"(abs({a()}) + 1)")

        def numbers():
            return self.value(Array(INTEGER, self.choose(1, 4)), depth)

        def guarded():
            # A guard narrows a variable at once, and anything else only through Z3.
            x, y, binding = a(), a(), ""
            if self.chance(0.9):
                values, x, y = f"({x}, {y})", self.name(), self.name()
                binding = f"let ({x}, {y}) = {values}; "
            table = self.value(Array(INTEGER, 4), 0)
            lowest, end = -self.chance(0.05), 5 if self.chance(0.05) else self.choose(4, 4, 3)
            choice = self.choose(
                f"if {y} != 0 {{ {x} {self.choose('/', '%')} {y} }} else {{ 1 }}",
                f"if {y} > 0 {{ {x} {self.choose('/', '%')} {y} }} else {{ {y} }}",
                f"if {y} >= 0 && {y} < 70 {{ {x} {self.choose('<<', '>>')} {y} }} else {{ {x} }}",
                f"if {x} >= {lowest} && {x} < {end} {{ {table}[{x}] }} else {{ {y} }}",
                f"if {x} < 0 || {x} > 7 {{ {y} }} else {{ TABLE[{x}] }}",
                f"if {x} < 0 {{ popcount(~{x}) }} else {{ popcount({x}) }}",
            )
            if self.chance(0.05):
                choice = f"if {x} >= {y} {{ popcount({x} - {y}) }} else {{ popcount({y} - {x} - {self.choose(1, 2)}) }}"
            return f"{{ {binding}{choice} }}"

        def from_library():
            return self.choose(
                lambda: f"math::isqrt(5, low(5, {a()}))",
                lambda: f"math::modexp(3, low(3, {a()}), low(3, {a()}), low(3, {a()}) | 1)",
                lambda: f"nn::argmax({numbers()})",
                lambda: f"b::gray({a()})",
            )

        if self.chance(0.01):
            return from_library()
        return self.choose(
            *[lambda: f"{a()} {self.choose('+', '+', '-', '-', '*', '&', '|', '^')} {a()}"] * 8,
            lambda: f"{a()} {self.choose('/', '%')} {divisor()}",
            lambda: f"{a()} {self.choose('<<', '>>')} {self.choose('0', '1', '3', '3', '64', f'({a()} & 7)')}",
            lambda: f"{self.choose('-', '~')}{a()}",
            lambda: f"wrap({self.bounded(INTEGER)}, {a()}) ** {self.choose(0, 1, 2, 2, 3)}",
            lambda: f"{self.choose('min', 'max')}({', '.join(a() for _ in range(self.choose(2, 2, 3)))})",
            lambda: f"sum({self.value(Array(INTEGER, self.choose(0, 2, 3, 5)), depth)})",
            lambda: f"{self.choose('sum', 'sum', 'min', 'max', 'len')}({numbers()})",
            *[lambda: f"{self.conversion()}({self.bounded(INTEGER)}, {a()})"] * 2,
            lambda: self.choose("abs({})", "low(3, {})", "signed(N + 1, {})", "popcount({} & 255)").format(a()),
            lambda: f"int({self.value(FIELD if self.style.has_field and self.chance(0.4) else BOOL, depth)})",
            lambda: f"{self.choose('floor', 'round')}({self.value(self.choose(FRACTION, DECIMAL), depth)}, 0)",
            lambda: "{}({t}, wrap({t}, {}), {})".format(
                self.choose("rotl", "rotr"),
                a(),
                a(),
                t=self.choose("u1", "u3") if self.style.is_narrow else self.choose("u1", "u5", "u8", "u32"),
            ),
            lambda: f"from_bits({self.choose('u3', 'i3')}, {self.value(Array(BOOL, 3), depth)})",
            lambda: f"from_bytes({self.choose('u16', 'i16')}, [{a()} & 255, wrap(u8, {a()})])",
            guarded,
            guarded,
        )

    def fraction(self, depth):
        def a():
            return self.value(self.choose(FRACTION, FRACTION, INTEGER), depth)

        if self.chance(0.03) and not self.style.is_narrow:
            x = f"saturate(decimal<3, 2>, floor_places({self.value(DECIMAL, depth)}, 2))"
            name, x = self.choose(
                (self.choose("exp", "sigmoid", "tanh", "erf", "sin", "cos"), self.choose(x, f"floor({x}, 2)")),
                (self.choose("sqrt", "rsqrt", "log"), f"abs({x}) + 0.25"),
            )
            return f"math::{name}({x}, {self.choose(0, 3, 5)})"
        return self.choose(
            *[lambda: f"{a()} {self.choose('+', '-', '*')} {a()}"] * 3,
            lambda: f"{self.choose('floor', 'round')}({self.choose(a, a, '0.3')}, {self.choose(1, 2, 5)})",
            lambda: f"{self.choose('floor', 'round')}({self.value(DECIMAL, depth)}, {self.choose(1, 2, 5)})",
            lambda: f"div({a()}, {self.choose('3', '-0.75', f'abs({a()}) + 0.5')}, {self.choose(0, 3)})",
            lambda: f"{self.choose('min', 'max')}({a()}, {a()})",
            lambda: f"{self.conversion()}({self.bounded(FRACTION)}, floor({a()}, 1))",
            lambda: f"{self.choose('sum', 'max', 'min')}({self.value(Array(FRACTION, 3), depth)})",
            lambda: self.choose(f"abs({a()})", f"-{a()}", f"saturate(fixed<4, 1>, floor({a()}, 1)) ** 2"),
        )

    def decimal(self, depth):
        def a():
            return self.value(self.choose(DECIMAL, DECIMAL, FRACTION, INTEGER), depth)

        def narrowed():
            conversion = self.conversion().replace("wrap", "saturate")
            return f"{conversion}({self.choose(*_DECIMAL_TYPES[:2])}, floor_places({a()}, 1))"

        return self.choose(
            *[lambda: f"{a()} {self.choose('+', '-', '*')} {a()}"] * 3,
            lambda: f"{self.choose('floor', 'round')}_places({a()}, {self.choose(0, 1, 2, 4)})",
            lambda: f"div_places({a()}, {self.choose('3', '-0.7', f'abs({a()}) + 0.1')}, {self.choose(0, 2)})",
            lambda: f"div({a()}, {self.choose('0.3', f'-abs({a()}) - 0.01')}, 2)",
            lambda: f"{self.choose('min', 'max')}({a()}, {a()})",
            lambda: f"{self.choose('sum', 'max', 'min')}({self.value(Array(DECIMAL, 3), depth)})",
            lambda: self.choose(f"abs({a()})", f"-{a()}", lambda: f"{narrowed()} ** 2"),
            narrowed,
        )

    def field(self, depth):
        a, b = self.value(FIELD, depth), self.value(FIELD, depth)
        return self.choose(
            *(f"{a} + {b}", f"{a} - {b}", f"{a} * {b}", f"{a} * 5 - 1", f"-{a}", f"{a} ** 5", f"{a} / 3"),
            f"{{ let divisor = {b}; if divisor != 0 {{ {a} / divisor }} else {{ -2 }} }}",
            f"{{ let pair: [field; 2] = [7, {a}]; pair[{self.index(2, depth)}] ** {self.choose(0, 1, 2)} }}",
            lambda: f"field({self.value(INTEGER, depth)})",
        )

    def condition(self, depth):
        def comparison():
            shape = self.choose(*[INTEGER] * 6, FRACTION, FRACTION, DECIMAL)
            relation = self.choose("<", "<=", ">", ">=", "==", "!=")
            return f"{self.value(shape, depth - 1)} {relation} {self.choose(self.value(INTEGER, depth - 1), '2', '0')}"

        def connected():
            connective = self.choose("&&", "||", "&&", "||", "&", "|", "^")
            return f"({self.condition(depth - 1)}) {connective} ({self.condition(depth - 1)})"

        def equality():
            shape = self.shape(1)
            return f"{self.value(shape, depth - 1)} {self.choose('==', '!=')} {self.value(shape, depth - 1)}"

        if depth <= 0 or self.chance(0.5):
            return comparison()
        return self.choose(
            *[connected] * 4,
            lambda: f"!({self.condition(depth - 1)})",
            lambda: f"{self.choose('any', 'all')}({self.value(Array(BOOL, self.choose(0, 3)), depth)})",
            lambda: self.value(BOOL, 0),
            equality,
        )
