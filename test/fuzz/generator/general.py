"""Writes programs over the whole language."""

from generator.expressions import Expressions
from generator.writer import BOOL, DECIMAL, FIELD, FRACTION, INTEGER, Array, Variable, spelled, tuple_of

_VECTOR = Array(INTEGER, 4)


class General(Expressions):
    def __init__(self, random, style):
        super().__init__(random, style)
        self.size = self.choose(1, 2) if style.is_narrow else self.choose(*[1] * 7, *[2] * 11, 3, 3)
        """The depth of its statements."""
        self.has_steps = self.chance(0.15)
        self.vector = self.long_array() if style.is_large else _VECTOR
        self.loops = 0
        self.result = None
        """Writes a value for the function at hand to return."""

    def long_array(self):
        element = self.choose(INTEGER, INTEGER, INTEGER, self.shape(1), Array(INTEGER, self.choose(2, 5, 8)))
        return Array(element, self.choose(12, 16, 17, 33, 64, 100 if element == INTEGER else 13))

    def program(self):
        lines = [line for _ in range(self.choose(0, 0, 0, self.size - 1, 1)) for line in self.function()]
        shapes = [INTEGER, self.choose(INTEGER, _VECTOR), *(self.shape() for _ in range(self.choose(0, 1, self.size)))]
        shapes += [self.vector] * self.style.is_large
        parameters = [Variable(self.name(), shape) for shape in shapes]
        givers = [self.style.givers[0], *(self.choose(*self.style.givers) for _ in shapes[1:])]
        listed = (
            f"{p.name}: {spelled(p.shape, self.bounded)} from {giver}"
            for p, giver in zip(parameters, givers, strict=True)
        )
        results = self.results()
        named = [
            f"r{k}: {type_ or spelled(shape)} to {self.choose(*self.style.takers)}"
            for k, (shape, type_) in enumerate(results)
        ]
        arrow = f" -> ({', '.join(named)})" if results else ""
        if len(results) == 1 and self.chance(0.7):
            arrow = f" -> {named[0].removeprefix('r0: ')}"
        head = f"fn main({', '.join(listed)}){arrow} {{"
        return self.with_items([*lines, head, *self.body(parameters, results, 2 * self.size), "}"])

    def results(self):
        """Each is a shape, and the type of a number that has one."""
        if self.style.result_bits == 1:
            return [(BOOL, None)]
        if self.style.result_bits:
            return [(INTEGER, self.choose("u8", "i6", "int<-2..=40>")), (BOOL, None), (INTEGER, "i4")][
                : self.choose(1, 2, 3)
            ]
        if self.style.can_fail and self.chance(0.01):
            return []
        first = (INTEGER, self.bounded(INTEGER) if self.chance(0.15) else None)
        if self.style.is_large:
            return [first, (self.vector, None)]
        return [first, *((self.choose(_VECTOR, self.shape), None) for _ in range(self.choose(0, 1, self.size)))]

    def function(self):
        name, result = f"f{len(self.functions)}", self.choose(INTEGER, self.shape)
        if self.chance(0.2):
            parameters = [Variable(self.name(), INTEGER, type=self.bounded(INTEGER))]
            head = f"fn {name}({parameters[0].name}: {parameters[0].type} from all) -> {spelled(result)} to all {{"
        else:
            shapes = [self.choose(INTEGER, self.shape) for _ in range(self.choose(1, 2, 3))]
            parameters = [Variable(self.name(), shape, self.chance(0.3)) for shape in shapes]
            listed = ", ".join(f"{'mut ' * p.mutable}{p.name}: {spelled(p.shape)}" for p in parameters)
            head = f"fn {name}({listed}) -> {spelled(result)} {{"
        lines = [head, *self.body(parameters, [(result, None)], self.size), "}"]
        self.functions.append((name, parameters, result))
        return lines

    def body(self, parameters, results, most):
        def result():
            parts = [self.fitted(type_, self.observed(shape)) for shape, type_ in results]
            return tuple_of(parts) if len(parts) > 1 else "".join(parts)

        self.result = result
        with self.scope(*parameters):
            # No input reaches `steps` but through conditions, so it may or may not serve as a loop's bound.
            lines = ["let mut steps = 1;"] * self.has_steps + [self.let(INTEGER, mutable=True)]
            lines += [self.let(shape, mutable=True) for shape, _ in results if shape not in (INTEGER, BOOL)]
            lines += self.statements(most, self.size)
            if self.functions:
                function = self.functions[-1]
                call, name = self.call(function, 1), self.name()
                lines += [f"let mut {name} = {call};"]
                self.variables.append(Variable(name, function[2], mutable=True))
            return [*lines, result() or f"assert {self.observed(BOOL)};"]

    def observed(self, shape):
        """Takes in the variables that may have changed, so that a wrong assignment shows."""
        changed = [each for each in self.variables if each.mutable]
        if shape == INTEGER:
            forms = {INTEGER: "{}", BOOL: "int({})", FRACTION: "floor({} * 8, 0)", _VECTOR: "sum({})"}
            forms[DECIMAL] = "floor({} * 100, 0)"
            terms = [forms[each.shape].format(each.name) for each in changed if each.shape in forms]
            return " + 3 * ".join(terms) or self.value(INTEGER, 1)
        if shape == BOOL and self.chance(0.8):
            return f"({self.observed(INTEGER)}) {self.choose('& 1 == 0', '% 3 == 1', '% 2 != 0', '> 1')}"
        alike = [each.name for each in changed if each.shape == shape]
        return self.choose(*alike) if alike else self.value(shape, 2)

    def statements(self, most, depth):
        return [line for _ in range(self.random.randint(1, most)) for line in self.statement(depth)]

    def block(self, head, depth, *variables):
        with self.scope(*variables):
            return [f"{head} {{", *self.statements(max(2, self.size), depth - 1), "}"]

    def statement(self, depth):
        roll = self.random.random()
        if depth and roll < 0.22:
            return self.loop(depth)
        if depth and roll < 0.4:
            lines = self.block(f"if {self.condition(self.choose(1, 1, 2))}", depth)
            while self.chance(0.35):
                is_last = self.chance(0.7)
                lines[-1:] = self.block("} else" if is_last else f"}} else if {self.condition(1)}", depth)
                if is_last:
                    break
            return lines
        if self.chance(0.2 if self.loops else 0.08):
            return [f"if {self.condition(1)} {{ {self.exit()} }}" if self.chance(0.95) else self.exit()]
        if self.has_steps and self.chance(0.1):
            return [f"steps {self.choose('+= 1', '= 2', '*= -1')};"]
        if self.style.can_fail and self.chance(0.04):
            form = self.choose("assert {};", 'assert {}, "a \\"message\\"";', "require({});")
            return [form.format(f"{self.condition(1)} || {self.condition(1)}")]
        if self.style.can_fail and self.chance(0.03) and (guard := self.guard()):
            return guard
        if self.chance(0.01):
            return [f"print({self.value(self.shape(), 1)}); /* only the interpreter shows it */"]
        return [self.let(self.shape(), self.chance(0.7)) if self.chance(0.25) else self.assignment()]

    def guard(self):
        """A loop that tests each element of a vector, which narrows them all."""
        vectors = [each.name for each in self.variables if each.shape == _VECTOR]
        if not vectors:
            return None
        vector, name = self.choose(*vectors), self.name()
        over, element = self.choose((vector, name), (f"{self.choose(0, 0, 1)}..4", f"{vector}[{name}]"))
        test = f"{element} {self.choose('< 100', '<= 7', '> -9', '!= 0')}"
        skip = f"if {self.condition(1)} {{ {self.choose('break', 'continue')}; }} " * self.chance(0.2)
        return [f"for {name} in {over} {{ {skip}assert {test}; }}"]

    def exit(self):
        if self.loops and self.chance(0.8):
            return self.choose("break;", "continue;")
        return f"return {self.result()};"

    def let(self, shape, mutable):
        value, name = self.value(shape, self.choose(1, 2)), self.name()
        if isinstance(shape, tuple) and self.chance(0.5):
            parts = [Variable(self.name(), part, mutable) if self.chance(0.8) else None for part in shape]
            self.variables += filter(None, parts)
            return f"let {tuple_of('mut ' * mutable + part.name if part else '_' for part in parts)} = {value};"
        if shadowed := [each for each in self.variables if not each.mutable and self.chance(0.02)]:
            name = shadowed[0].name
            self.variables.remove(shadowed[0])
        type_, declared = None, ""
        if shape in (INTEGER, _VECTOR) and self.chance(0.2):
            type_ = self.bounded(INTEGER)
            declared = f": {spelled(shape, lambda _: type_)}"
            value = self.typed(shape, type_, value)
        self.variables.append(Variable(name, shape, mutable, type_))
        return f"let {'mut ' * mutable}{name}{declared} = {value};"

    def typed(self, shape, type_, value):
        if type_ and isinstance(shape, Array):
            return f"[{self.fitted(type_, 'each')} for each in {value}]"
        return self.fitted(type_, value)

    def assignment(self):
        places = self.places([each for each in self.variables if each.mutable], 1)
        place, shape, type_ = self.random.choice(places)
        place = place()
        if self.chance(0.1) and not type_:
            other, other_shape, other_type = self.random.choice(places)
            first, second = self.value(shape, 1), self.typed(other_shape, other_type, self.value(other_shape, 1))
            return f"({place}, {other()}) = ({first}, {second});"
        if shape == INTEGER and not type_ and self.chance(0.6):
            operator = self.choose("+", "+", "+", "+", "-", "-", "^", "|", "&", "*", ">>", "<<", "%", "/")
            operand = {"*": "-2", ">>": "1", "<<": "1", "%": "7", "/": "-3"}.get(operator)
            return f"{place} {operator}= {operand or self.value(INTEGER, self.choose(1, 2))};"
        if shape == FRACTION and self.chance(0.4):
            return f"{place} {self.choose('+= 0.25', '*= 0.5', '-= 1.5')};"
        if shape == DECIMAL and self.chance(0.4):
            return f"{place} {self.choose('+= 0.01', '*= 0.2', '*= 1.05', '-= 1.5')};"
        if shape in (BOOL, FIELD) and self.chance(0.4):
            return f"{place} {self.choose(*('&|^' if shape == BOOL else '+-*'))}= {self.value(shape, 1)};"
        value = self.value(shape, 2)
        if shape == INTEGER and not type_ and self.loops and self.chance(0.7):
            value = f"wrap({self.bounded(INTEGER)}, {value})"
        return f"{place} = {self.typed(shape, type_, value)};"

    def loop(self, depth):
        name, counters = self.name(), [each.name for each in self.variables if each.is_counter]
        if self.style.can_fail and self.chance(0.2):
            # A loop's condition may leave no loop.
            condition = self.condition(1).replace("break;", "").replace("continue;", "")
            head, variables = f"while {condition} limit {self.choose(0, 2, 3, 6, 'N', *counters)}", []
        elif self.chance(0.25):
            element = self.shape(1)
            over = self.value(Array(element, self.choose(0, 2, 4, 4)), 1)
            head, variables = f"for {name} in {over}", [Variable(name, element)]
        elif self.chance(0.1):
            head, variables = f"for _ in 0..{self.choose(2, 3, 'N')}", []
        else:
            start = self.choose(0, 0, 0, 1, -1, *counters)
            end = self.choose(4, 4, 3, 3, 2, 1, 7, *["steps % 5"] * 3 * self.has_steps, *counters)
            if not self.loops and not self.style.is_narrow and self.chance(0.05):
                end = self.choose(19, 19, 70)
            if not self.loops and self.style.is_large and self.chance(0.6):
                end = self.choose(self.vector.length, self.vector.length, 12 if self.style.is_narrow else 150)
            head = f"for {name} in {start}{self.choose('..', '..', '..=')}{end}"
            variables = [Variable(name, INTEGER, is_counter=True)]
        self.loops += 1
        lines = self.block(head, depth, *variables)
        self.loops -= 1
        if head.startswith("while") and self.chance(0.8):
            lines.insert(1, f"if {self.condition(0)} || {self.condition(0)} {{ break; }}")
        return lines
