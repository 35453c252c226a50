"""The claims for a branching program: its rules give the source's results, and its states hold all that they read."""

from __future__ import annotations

from quatrain.validator import terms
from quatrain.validator.contents import Record, RuleOp, layered_of, least_of
from quatrain.validator.decide import Claim
from quatrain.validator.machine import ARITHMETIC
from quatrain.validator.subject import Subject
from quatrain.validator.terms import Number, Undecided, between, select, wrap

_BITS_PER_ELEMENT = 1 << 13
_LONGEST_SHIFT = 1 << 14


def _computed(subject: Subject, layered: Record, rule: Record, known: dict[int, Number], longest_shift: int) -> Number:
    subject.pool.spend()
    if not known.keys() >= set(rule.operands):
        raise Undecided("a layer reads a value that no state holds")
    operands = [known[operand] for operand in rule.operands]
    match rule.op:
        case RuleOp.CONSTANT:
            return int(layered.constants[rule.x])
        case RuleOp.HIDDEN:
            return subject.inputs[int(rule.x)][int(rule.y)]
        case RuleOp.BIT:
            element, position = divmod(rule.y, _BITS_PER_ELEMENT)
            return terms.bit(subject.inputs[rule.x][element] - least_of(subject.code.inputs[rule.x]), position)
        case RuleOp.LOOKUP:
            entries = [known[entry] for entry in layered.tables[rule.x]]
            return select(between(operands[0], 0, len(entries) - 1), terms.choose(operands[0], entries), entries[0])
        case RuleOp.POPCOUNT:
            return terms.popcount(terms.greatest(operands[0], 0))
        case RuleOp.ADD | RuleOp.ADD_MOD:
            weighted = operands[0] * rule.x + operands[1] * rule.y
            return weighted if rule.op == RuleOp.ADD else terms.remainder(weighted, operands[2])
        case RuleOp.SHL:
            return terms.shift_left(operands[0], operands[1], longest_shift)
    return ARITHMETIC[RuleOp(rule.op).name](*operands)


def branching_claims(subject: Subject) -> list[Claim]:
    layered = layered_of(subject.built)
    exact: dict[int, Number] = {}
    for index in range(layered.steps[0].first_rule if layered.steps else len(layered.rules)):
        exact[index] = _computed(subject, layered, layered.rules[index], exact, _LONGEST_SHIFT)
    # From here on the runtime computes in words.
    known = {index: wrap(number, 64, signed=True) for index, number in exact.items()}
    claims: list[Claim] = []
    held: set[int] = set()
    for layer, step in enumerate(layered.steps, 1):
        for index in range(step.first_rule, step.end_rule):
            known[index] = wrap(_computed(subject, layered, layered.rules[index], known, 63), 64, signed=True)
        if layer == len(layered.steps):
            break
        for value in step.state:
            if value.rule not in known:
                raise Undecided("a state holds a value that the one before it has lost")
            number, least, greatest = known[value.rule], value.least, value.least + value.stride * (value.count - 1)
            fits = between(number, least, greatest) & terms.equal(terms.remainder(number - least, value.stride), 0)
            claims.append(Claim(f"the states after bit {layer} have room for their values", fits))
            known[value.rule] = terms.clamp(number, least, greatest)
        held, candidates = {each.rule for each in step.state}, {*held, *range(step.first_rule, step.end_rule)}
        for forgotten in candidates - held:
            del known[forgotten]
    if any(result.rule not in known for result in layered.results):
        raise Undecided("no state holds its result")
    rest: Number = 0
    for result in reversed(layered.results):
        rest = rest * (1 << result.bits) + wrap(known[result.rule], result.bits, signed=False)
    outputs = []
    for port in subject.code.outputs:
        outputs.append([wrap(rest >> at * port.type.bits, *port.type) for at in range(port.count)])
        rest >>= port.count * port.type.bits
    return subject.agreement(1, outputs, is_masked=False) + claims
