"""The interpreter's outputs, with every value on the way held to the range that the checker inferred for it."""

from quatrain import types
from quatrain.interpret import operations
from quatrain.interpret.machine import Machine
from quatrain.recursion import deep
from quatrain.typed import shapes, tree
from quatrain.typed.exact import from_value, split, to_value


class Mismatch(AssertionError):
    pass


def ignore(line):
    """Takes what `print` shows."""


class Auditor(Machine):
    """Runs a program, and holds every value to its promise and to what the analysis said of it."""

    trusts_promises = False
    runs_networks = True

    def __init__(self, program, facts):
        super().__init__(program.limits, program.prime, ignore)
        self.facts = facts
        self.pending_calls = []

    def compile(self, node):
        code = super().compile(node)

        def audited(frame):
            facts = self.facts
            self.pending_calls.append(node)
            try:
                value = code(frame)
            finally:
                self.facts = facts
                self.pending_calls.pop()
            if not isinstance(node, tree.Constant):
                self.audit(node, value)
            return value

        return audited

    def call(self, function, arguments):
        if self.pending_calls:
            self.facts = self.facts.calls[self.pending_calls[-1]]
        return super().call(function, arguments)

    def audit(self, node, value):
        if node not in self.facts.values:
            # The checker records a place as a whole, and the interpreter reads its base first if an index has effects.
            parent = self.pending_calls[-1] if self.pending_calls else None
            while isinstance(parent, tree.Index | tree.Slice | tree.Part):
                if (parent := parent.base) is node:
                    return
            raise Mismatch(f"{node.span}: `{node.span.text}` was thought unreachable")
        if isinstance(node, tree.Promise):
            try:
                operations.keep_promise(value, node.type, node.subject)
            except operations.Fault as fault:
                raise Mismatch(f"{node.span}: {fault.message}") from None
        for column, fact in zip(columns([value], node.shape), self.facts.values[node], strict=True):
            for numerator, scale in map(split, column):
                scaled, lost = divmod(numerator * fact.scale, scale)
                if lost or not fact.lo <= scaled <= fact.hi or (fact.nonzero and not scaled):
                    raise Mismatch(f"{node.span}: `{node.span.text}` is {numerator} / {scale}, outside {fact}")


def columns(values, shape):
    if isinstance(shape, types.Array):
        return columns([element for value in values for element in value], shape.element)
    if shapes.is_scalar(shape):
        return [values]
    return [column for k, part in enumerate(shapes.parts_of(shape)) for column in columns([v[k] for v in values], part)]


def outputs_of(program, cases, audited):
    """None for each run that fails. The first `audited` cases are audited, and the rest take less time."""
    entry = program.entries["main"]
    auditor, machine = Auditor(program, entry.facts), Machine(program.limits, program.prime, ignore)
    with deep():
        return [_run(auditor if index < audited else machine, entry, inputs) for index, inputs in enumerate(cases)]


def _run(machine, entry, inputs):
    parameters, results = entry.signature.parameters, entry.signature.results
    try:
        result = machine.call(entry.function, [from_value(inputs[slot.name], slot.type) for slot in parameters])
    except operations.Fault as fault:
        if fault.code != "E0701":
            raise Mismatch(f"{fault.span}: {fault.message}") from None
        return None
    parts = [result] if len(results) == 1 else result
    return {slot.name: to_value(part, slot.type) for slot, part in zip(results, parts, strict=True)}
