// The payload of a `.qc` has, in varints, where `[x]` is a count and that many `x`: the number 3; one more than the fed
// party; `[constant]` as hexadecimal texts; `[[table entry]]`; `[operation, each operand's distance back less one,
// signed x, signed y]`; `[first rule, end rule, [rule, signed least, stride, count]]`; `[a result's rule, its bits]`;
// `[symbol bits]`; the width; λ, or the statistical security; and the modulus of `cmux`, or 0.
#include "model/branching/layered_program.h"

#include "model/encoding.h"
#include "model/migrations.h"

#include <numeric>
#include <span>
#include <sstream>

namespace quatrain::branching {
namespace {

void require(bool holds) {
  if (!holds)
    refuseMalformed("its branching program does not hold together");
}

/// Starts a payload of the second layout. One of the first starts with the fed party's number, which is less.
constexpr uint64_t secondLayout = 3;

LayeredProgram decode(const vm::Program &program) {
  Decoder in(program.payload);
  LayeredProgram layered;
  uint64_t start = in.number(secondLayout);
  bool isSecond = start == secondLayout;
  layered.fedParty = int32_t(isSecond ? in.number(2) : start) - 1;
  layered.constants = in.list([&] {
    Integer number;
    require(number.set_str(std::string(in.text()), 16) == 0);
    return number;
  });
  layered.tables = in.list([&] { return in.list([&] { return in.number32(); }); });
  uint32_t index = 0;
  layered.rules = in.list([&] {
    Rule rule{Op(in.number(uint64_t(Op::Select)))};
    for (unsigned operand = 0; operand < operandCount(rule.op); ++operand) {
      require(index > 0);
      rule.operands[operand] = index - 1 - in.number(index - 1);
    }
    rule.x = in.signedNumber();
    rule.y = in.signedNumber();
    ++index;
    return rule;
  });
  layered.steps = in.list([&] {
    return Step{in.number32(), in.number32(),
                in.list([&] { return Remembered{in.number32(), in.signedNumber(), in.number(), in.number32()}; })};
  });
  const std::string migrated = isSecond ? "" : migrations::branchingTail(in, program.backend);
  if (!isSecond)
    in = Decoder(migrated);
  layered.results = in.list([&] { return Result{in.number32(), uint32_t(in.number(mostResultBits))}; });
  layered.symbolBits = in.list([&] { return uint32_t(in.number(mostSymbolBits)); });
  layered.width = in.number(widest);
  layered.security = in.number(256);
  layered.modulus = in.number32();
  in.expectEnd();
  return layered;
}

void verifyRule(const LayeredProgram &layered, const vm::Program &program, uint32_t index) {
  const Rule &rule = layered.rules[index];
  auto x = uint64_t(rule.x), y = uint64_t(rule.y);
  // Else a sum of two products could leave 128 bits.
  require(rule.x != INT64_MIN || rule.y != INT64_MIN);
  if (rule.op == Op::Constant)
    require(x < layered.constants.size() && index < layered.hiddenRules());
  if (rule.op == Op::Lookup)
    require(x < layered.tables.size() && !layered.tables[x].empty());
  if (rule.op == Op::Hidden || rule.op == Op::Bit) {
    require(x < program.inputs.size());
    const vm::Port &port = program.inputs[x];
    require(rule.op == Op::Hidden ? port.party != layered.fedParty && y < port.count && index < layered.hiddenRules()
                                  : port.party == layered.fedParty && y / bitsPerElement < port.count &&
                                        y % bitsPerElement < port.type.bits && index >= layered.hiddenRules());
  }
}

void verifyWidths(const LayeredProgram &layered, const vm::Program &program) {
  bool isSplit = hasServerSecrets(layered, program);
  std::vector<ResultSet> readers = layered.readers();
  for (const Step &step : layered.steps) {
    require(isSplit || step.stateCount() <= widestUnmerged);
    for (size_t result = 0; isSplit && result < layered.results.size(); ++result)
      require(step.stateCount(readers, 1 << result) <= widestUnmerged);
  }
}

void verify(const LayeredProgram &layered, const vm::Program &program) {
  uint32_t next = layered.hiddenRules();
  for (const Step &step : layered.steps) {
    require(step.firstRule == next && next < step.endRule && step.endRule <= layered.rules.size());
    for (uint32_t index = next; index < step.endRule; ++index)
      require((layered.rules[index].op == Op::Bit) == (index == next));
    for (const Remembered &value : step.state)
      require(value.rule >= layered.hiddenRules() && value.rule < step.endRule && value.stride > 0 && value.count > 0);
    next = step.endRule;
  }
  require(next == layered.rules.size() && layered.steps.size() <= mostFedBits && layered.width > 0);
  require(std::accumulate(layered.symbolBits.begin(), layered.symbolBits.end(), size_t{0}) == layered.steps.size());
  for (uint32_t index = 0; index < next; ++index)
    verifyRule(layered, program, index);
  for (const auto &table : layered.tables)
    for (uint32_t entry : table)
      require(entry < layered.hiddenRules());
  uint64_t bits = 0;
  for (Result result : layered.results) {
    require(result.rule < next && result.bits > 0);
    bits += result.bits;
  }
  require(bits <= mostResultBits);
  verifyWidths(layered, program);
  for (const vm::Port &port : program.outputs)
    require(port.count <= mostResultBits && (port.count == 0 || port.type.bits <= mostResultBits));
  require(resultBits(program) <= mostResultBits);
}

} // namespace

uint64_t Step::stateCount() const {
  uint64_t count = 1;
  for (const Remembered &value : state)
    count = std::min<uint64_t>(count * value.count, UINT32_MAX);
  return count;
}

uint64_t Step::stateCount(const std::vector<ResultSet> &readers, ResultSet results) const {
  uint64_t count = 1;
  for (const Remembered &value : state)
    if (readers[value.rule] & results)
      count = std::min<uint64_t>(count * value.count, UINT32_MAX);
  return count;
}

std::vector<ResultSet> LayeredProgram::readers() const {
  std::vector<ResultSet> sets(rules.size());
  for (size_t index = 0; index < results.size(); ++index)
    sets[results[index].rule] |= 1 << index;
  for (size_t index = rules.size(); index-- > hiddenRules();)
    for (uint32_t operand : std::span(rules[index].operands, operandCount(rules[index].op)))
      sets[operand] |= sets[index];
  return sets;
}

uint64_t LayeredProgram::mostStates() const {
  uint64_t total = 0, states = 1;
  for (const Step &step : steps)
    total += std::exchange(states, std::min(2 * states, step.stateCount()));
  return total;
}

std::string encode(const LayeredProgram &layered) {
  Encoder out;
  auto number = [&](uint64_t value) { out.number(value); };
  number(secondLayout);
  number(layered.fedParty + 1);
  out.list(layered.constants, [&](const Integer &constant) { out.text(constant.get_str(16)); });
  out.list(layered.tables, [&](const auto &table) { out.list(table, number); });
  out.list(layered.rules, [&, index = 0U](const Rule &rule) mutable {
    number(uint64_t(rule.op));
    for (unsigned operand = 0; operand < operandCount(rule.op); ++operand)
      number(index - 1 - rule.operands[operand]);
    out.signedNumber(rule.x);
    out.signedNumber(rule.y);
    ++index;
  });
  out.list(layered.steps, [&](const Step &step) {
    number(step.firstRule);
    number(step.endRule);
    out.list(step.state, [&](const Remembered &value) {
      number(value.rule);
      out.signedNumber(value.least);
      number(value.stride);
      number(value.count);
    });
  });
  out.list(layered.results, [&](Result result) {
    number(result.rule);
    number(result.bits);
  });
  out.list(layered.symbolBits, number);
  number(layered.width);
  number(layered.security);
  number(layered.modulus);
  return std::move(out.bytes);
}

LayeredProgram layeredProgramOf(const vm::Program &program) {
  LayeredProgram layered = decode(program);
  verify(layered, program);
  return layered;
}

bool hasServerSecrets(const LayeredProgram &layered, const vm::Program &program) {
  return layered.fedParty != vm::everyone && std::ranges::any_of(layered.rules, [&](const Rule &rule) {
           return rule.op == Op::Hidden && program.inputs[rule.x].party != vm::everyone;
         });
}

unsigned resultBits(const vm::Program &program) {
  unsigned bits = 0;
  for (const vm::Port &port : program.outputs)
    bits += port.count * port.type.bits;
  return bits;
}

std::string dotOf(const LayeredProgram &layered) {
  std::ostringstream out;
  out << "digraph branching {\n  rankdir=LR;\n  label=\"length " << layered.symbolBits.size() << ", width "
      << layered.width << "\";\n  node [shape=box];\n  layer0 [label=\"start\"];\n";
  size_t step = 0, layer = 0;
  for (uint32_t bits : layered.symbolBits) {
    out << "  layer" << layer << " -> layer" << layer + 1 << " [label=\"";
    for (size_t end = step + bits; step < end; ++step) {
      const Rule &rule = layered.rules[layered.steps[step].firstRule];
      out << "$" << rule.x << "[" << rule.y / bitsPerElement << "] bit " << rule.y % bitsPerElement << "\\n";
    }
    out << (1U << bits) << (bits ? " symbols" : " symbol") << "\"];\n  layer" << ++layer << " [label=\"";
    if (layer == layered.symbolBits.size())
      out << "result\"];\n";
    else
      out << std::min<uint64_t>(step ? layered.steps[step - 1].stateCount() : 1, layered.width) << " states\"];\n";
  }
  out << "}\n";
  return std::move(out).str();
}

} // namespace quatrain::branching
