"""The claims for a branching program: its rules give the source's results, and its states hold all that they read."""

from __future__ import annotations

from quatrain.validator import terms
from quatrain.validator.contents import LayeredProgram, Rule, RuleOp, layered_of
from quatrain.validator.decide import Claim
from quatrain.validator.machine import ARITHMETIC
from quatrain.validator.subject import Subject
from quatrain.validator.terms import Number, Undecided, between, select, wrap

_BITS_PER_ELEMENT = 1 << 13
_LONGEST_SHIFT = 1 << 14


def _computed(
    subject: Subject, layered: LayeredProgram, rule: Rule, known: dict[int, Number], longest_shift: int
) -> Number:
    subject.pool.spend()
    if not known.keys() >= set(rule.operands):
        raise Undecided("a layer reads a value that no state holds")
    operands = [known[operand] for operand in rule.operands]
    match rule.op:
        case RuleOp.CONSTANT:
            return layered.constants[rule.x]
        case RuleOp.HIDDEN:
            return subject.inputs[rule.x][rule.y]
        case RuleOp.BIT:
            element, position = divmod(rule.y, _BITS_PER_ELEMENT)
            return terms.bit(subject.inputs[rule.x][element] - subject.code.inputs[rule.x].least[0], position)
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
    for index in range(layered.cuts[0].first_rule if layered.cuts else len(layered.rules)):
        exact[index] = _computed(subject, layered, layered.rules[index], exact, _LONGEST_SHIFT)
    # From here on the runtime computes in words.
    known = {index: wrap(number, 64, signed=True) for index, number in exact.items()}
    claims: list[Claim] = []
    held: set[int] = set()
    for layer, cut in enumerate(layered.cuts, 1):
        for index in range(cut.first_rule, cut.end_rule):
            known[index] = wrap(_computed(subject, layered, layered.rules[index], known, 63), 64, signed=True)
        if layer == len(layered.cuts):
            break
        for rule, least, stride, size in cut.state:
            if rule not in known:
                raise Undecided("a state holds a value that the one before it has lost")
            number, greatest = known[rule], least + stride * (size - 1)
            fits = between(number, least, greatest) & terms.equal(terms.remainder(number - least, stride), 0)
            claims.append(Claim(f"the states after bit {layer} have room for their values", fits))
            known[rule] = terms.clamp(number, least, greatest)
        held, candidates = {each.rule for each in cut.state}, {*held, *range(cut.first_rule, cut.end_rule)}
        for forgotten in candidates - held:
            del known[forgotten]
    if any(rule not in known for rule, _ in layered.results):
        raise Undecided("no state holds its result")
    rest: Number = 0
    for rule, bits in reversed(layered.results):
        rest = rest * (1 << bits) + wrap(known[rule], bits, signed=False)
    outputs = []
    for port in subject.code.outputs:
        outputs.append([wrap(rest >> at * port.type.bits, *port.type) for at in range(port.size)])
        rest >>= port.size * port.type.bits
    return subject.agreement(1, outputs, is_masked=False) + claims
