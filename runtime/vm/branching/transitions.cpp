#include "runtime/vm/branching/transitions.h"

#include "model/vm/integers.h"

namespace quatrain::branching {
namespace {

using vm::IntType;
using vm::Opcode;
using vm::Operand;

constexpr IntType signedWord{64, true};

} // namespace

Transitions::Transitions(const Plan &plan, const vm::Program &program, const vm::PortValues &inputs)
    : plan(plan), layered(plan.layered) {
  size_t total = 0, longest = 1;
  for (size_t index = 0; index < layered.rules.size(); ++index) {
    size_t count = index < plan.types.size() ? plan.types[index].words() : 1;
    starts.push_back(std::exchange(total, total + count));
    longest = std::max(longest, count);
  }
  words.resize(total);
  scratch.resize(2 * (longest + 2));
  for (uint32_t index = 0; index < plan.types.size(); ++index) {
    const Rule &rule = layered.rules[index];
    std::span<uint64_t> value(&lowWordOf(index), plan.types[index].words());
    if (rule.op == Op::Constant) {
      vm::setWords(value, layered.constants[rule.x]);
    } else if (rule.op == Op::Hidden) {
      IntType type = program.inputs[rule.x].type;
      Operand element{type, &inputs[rule.x].value()[rule.y * type.words()]};
      vm::evaluate(Opcode::Move, plan.types[index], value.data(), {&element, 1});
    } else {
      compute(index);
    }
  }
}

Operand Transitions::operandOf(uint32_t rule, bool isWhole) const {
  return {isWhole ? plan.types[rule] : signedWord, &words[starts[rule]]};
}

void Transitions::compute(uint32_t index) {
  const Rule &rule = layered.rules[index];
  const bool isHidden = index < plan.types.size();
  const IntType type = operandOf(index, isHidden).type;
  const Operand a = operandOf(rule.operands[0], isHidden), b = operandOf(rule.operands[1], isHidden),
                c = operandOf(rule.operands[2], isHidden);
  uint64_t *out = &lowWordOf(index), *first = scratch.data(), *second = first + scratch.size() / 2;
  // A divisor or an amount is a rule's last operand, and a constant one makes less work.
  const bool isLastSecret = layered.rules[rule.operands[operandCount(rule.op) - 1]].op != Op::Constant;
  auto apply = [&](Opcode opcode, IntType resultType, uint64_t *result, std::initializer_list<Operand> operands) {
    arithmetic.evaluate(opcode, resultType, result, operands, isLastSecret);
    return Operand{resultType, result};
  };
  auto constant = [](const int64_t &number) {
    return Operand{signedWord, reinterpret_cast<const uint64_t *>(&number)};
  };
  auto weightedSum = [&](IntType sumType, uint64_t *sum) {
    return apply(Opcode::Add, sumType, sum,
                 {apply(Opcode::Mul, sumType, first, {a, constant(rule.x)}),
                  apply(Opcode::Mul, sumType, second, {b, constant(rule.y)})});
  };
  switch (rule.op) {
  case Op::Lookup: {
    const std::vector<uint32_t> &table = layered.tables[rule.x];
    // An index outside the table becomes -1 or its size, and so leaves the first entry.
    apply(Opcode::Max, {a.type.bits + 1, true}, first, {a, constant(-1)});
    apply(Opcode::Min, signedWord, second, {{{a.type.bits + 1, true}, first}, constant(int64_t(table.size()))});
    const uint64_t chosen = *second;
    apply(Opcode::Move, type, out, {operandOf(table[0], isHidden)});
    for (size_t at = 1; at < table.size(); ++at) {
      const uint64_t *entry = &words[starts[table[at]]], mask = vm::maskIfEqual(chosen, at);
      if (type.words() > 1)
        entry = apply(Opcode::Move, type, first, {operandOf(table[at], isHidden)}).words;
      for (uint32_t word = 0; word < type.words(); ++word)
        out[word] = vm::blend(mask, entry[word], out[word]);
    }
    break;
  }
  case Op::Popcount: apply(Opcode::Popcount, type, out, {apply(Opcode::Max, a.type, first, {a, constant(0)})}); break;
  case Op::Add: weightedSum(type, out); break;
  case Op::AddMod:
    apply(Opcode::Mod, type, out, {weightedSum({std::max(a.type.bits, b.type.bits) + 66, true}, first), c});
    break;
  case Op::Shl:
  case Op::Shr:
    apply(rule.op == Op::Shl ? Opcode::Shl : Opcode::Shr, type, out,
          {a, apply(Opcode::Min, b.type, first, {b, constant(isHidden ? longestShift : 63)})});
    break;
  case Op::Select: apply(Opcode::Select, type, out, {a, b, c}); break;
  default: apply(opcodeOfRule(rule.op), type, out, {a, b});
  }
}

uint32_t Transitions::codeOf(const std::vector<Remembered> &state) const {
  uint32_t code = 0, weight = 1;
  for (const Remembered &value : state) {
    uint64_t digit = words[starts[value.rule]] - uint64_t(value.least);
    code += weight * uint32_t(vm::quotientByPublic(digit, value.stride));
    weight *= value.count;
  }
  return code;
}

uint32_t Transitions::resultCode(const Part &part) const {
  return layered.resultCode(part.results, [&](uint32_t rule) { return int64_t(words[starts[rule]]); });
}

SecretVector<std::array<uint32_t, 2>> Transitions::codes(const Part &part, size_t index) {
  const Step &step = layered.steps[index];
  const Layer &layer = part.layers[index];
  const std::vector<Remembered> before = index > 0 ? plan.stateOf(part, index - 1) : std::vector<Remembered>(),
                                after = plan.stateOf(part, index);
  SecretVector<std::array<uint32_t, 2>> codes(layer.states.size());
  for (size_t at = 0; at < codes.size(); ++at) {
    const Layer::State &state = layer.states[at];
    forEachValue(before, state.code, [&](uint32_t rule, int64_t value) { lowWordOf(rule) = value; });
    for (unsigned bit : {0, 1}) {
      if (layer.fixed(state.moves[bit])) {
        codes[at][bit] = layer.of(state.moves[bit]).front().code;
        continue;
      }
      lowWordOf(step.firstRule) = bit;
      for (uint32_t rule = step.firstRule + 1; rule < step.endRule; ++rule)
        if (plan.readers[rule] & part.results)
          compute(rule);
      codes[at][bit] = index + 1 < layered.steps.size() ? codeOf(after) : resultCode(part);
    }
  }
  return codes;
}

} // namespace quatrain::branching
