#include "runtime/vm/branching/diagram.h"

#include "model/encoding.h"
#include "model/memory.h"
#include "model/vm/integers.h"
#include "model/watch.h"

#include <unordered_map>

namespace quatrain::branching {
namespace {

/// A word for each rule, with those of the hidden ones filled in.
SecretVector<int64_t> hiddenValues(const LayeredProgram &layered, const vm::Program &program,
                                   const vm::PortValues &inputs) {
  std::vector<Integer> exact(layered.hiddenRules());
  SecretVector<int64_t> values(layered.rules.size());
  for (size_t index = 0; index < exact.size(); ++index) {
    const Rule &rule = layered.rules[index];
    const Integer &a = exact[rule.operands[0]];
    if (rule.op == Op::Constant)
      exact[index] = layered.constants[rule.x];
    else if (rule.op == Op::Hidden)
      exact[index] = vm::integerOf(
          {program.inputs[rule.x].type, &inputs[rule.x].value()[rule.y * program.inputs[rule.x].type.words()]});
    else if (rule.op == Op::Lookup)
      exact[index] = exact[layered.tables[rule.x][a >= 0 && a < layered.tables[rule.x].size() ? a.get_ui() : 0]];
    else
      exact[index] = compute(rule, a, exact[rule.operands[1]], exact[rule.operands[2]]);
    if (mpz_sizeinbase(exact[index].get_mpz_t(), 2) > longestNumber)
      refuseMalformed("a number of its branching program is too long");
    values[index] = lowWord(exact[index]);
  }
  return values;
}

void computeStep(const LayeredProgram &layered, const Step &step, SecretVector<int64_t> &values) {
  for (uint32_t index = step.firstRule + 1; index < step.endRule; ++index) {
    const Rule &rule = layered.rules[index];
    int64_t a = values[rule.operands[0]];
    if (rule.op == Op::Lookup)
      values[index] = values[layered.tables[rule.x][uint64_t(a) < layered.tables[rule.x].size() ? a : 0]];
    else
      values[index] = int64_t(computeWide(rule, a, values[rule.operands[1]], values[rule.operands[2]]));
  }
}

uint32_t codeOf(const std::vector<Remembered> &state, const SecretVector<int64_t> &values) {
  uint32_t code = 0, weight = 1;
  for (const Remembered &value : state) {
    code += weight * uint32_t((uint64_t(values[value.rule]) - uint64_t(value.least)) / value.stride);
    weight *= value.count;
  }
  return code;
}

/// Numbers things in the order in which they are first seen.
class Numbering {
public:
  uint32_t operator()(uint64_t thing) { return numbers.try_emplace(thing, numbers.size()).first->second; }

private:
  std::unordered_map<uint64_t, uint32_t> numbers;
};

Diagram explore(const LayeredProgram &layered, SecretVector<int64_t> values) {
  auto result = [&] { return layered.resultCode(UINT16_MAX, [&](uint32_t rule) { return values[rule]; }); };
  Diagram diagram;
  SecretVector<uint32_t> codes{result()};
  for (size_t index = 0; index < layered.steps.size(); ++index) {
    Watch::checkpoint();
    const Step &step = layered.steps[index];
    Numbering numberOf;
    SecretVector<uint32_t> reached;
    auto &moves = diagram.moves.emplace_back(codes.size());
    for (size_t state = 0; state < codes.size(); ++state) {
      if (index > 0)
        forEachValue(layered.steps[index - 1].state, codes[state],
                     [&](uint32_t rule, int64_t value) { values[rule] = value; });
      for (int bit : {0, 1}) {
        values[step.firstRule] = bit;
        computeStep(layered, step, values);
        uint32_t code = index + 1 < layered.steps.size() ? codeOf(step.state, values) % widestUnmerged : result();
        if ((moves[state][bit] = numberOf(code)) == reached.size())
          reached.push_back(code);
      }
    }
    codes = std::move(reached);
  }
  diagram.results = std::move(codes);
  return diagram;
}

/// From the end backwards, states with the same two successors become one.
void merge(Diagram &diagram) {
  SecretVector<uint32_t> renamed;
  for (auto moves = diagram.moves.rbegin(); moves != diagram.moves.rend(); ++moves) {
    Numbering numberOf;
    SecretVector<uint32_t> names;
    SecretVector<std::array<uint32_t, 2>> kept;
    for (auto move : *moves) {
      if (!renamed.empty())
        move = {renamed[move[0]], renamed[move[1]]};
      if (names.emplace_back(numberOf(uint64_t{move[0]} << 32 | move[1])) == kept.size())
        kept.push_back(move);
    }
    *moves = std::move(kept);
    renamed = std::move(names);
  }
}

} // namespace

uint32_t Diagram::follow(size_t first, unsigned bits, uint32_t state, uint32_t symbol) const {
  for (unsigned bit = 0; bit < bits; ++bit)
    state = moves[first + bit][state][symbol >> bit & 1];
  return state;
}

Diagram tabulate(const LayeredProgram &layered, const vm::Program &program, const vm::PortValues &inputs) {
  requireMemory(layered.mostStates() * 2 * sizeof(uint32_t));
  Diagram diagram = explore(layered, hiddenValues(layered, program, inputs));
  merge(diagram);
  size_t step = 0, needed = 0;
  for (uint32_t bits : layered.symbolBits) {
    needed = std::max(needed, diagram.statesBefore(step));
    step += bits;
  }
  // The number that they need follows from the secret, so no message has it.
  if (needed > layered.width)
    throw Refused("the hidden inputs need more states than `--width " + std::to_string(layered.width) +
                  "` allows; build the program with a greater width, or with none");
  return diagram;
}

} // namespace quatrain::branching
