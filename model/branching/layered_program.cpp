#include "model/branching/layered_program.h"

#include "model/branching/fields.h"
#include "model/migrations.h"

#include <numeric>
#include <sstream>

namespace quatrain::branching {
namespace {

void require(bool holds) {
  if (!holds)
    refuseMalformed("its branching program does not hold together");
}

LayeredProgram decode(const vm::Program &program) {
  const bool isSecond = program.payload.starts_with(secondLayout);
  Decoder in(std::string_view(program.payload).substr(isSecond));
  fields::Reader reader{in};
  LayeredProgram layered;
  listHead(reader, layered);
  const std::string migrated = isSecond ? "" : migrations::branchingTail(in, program.backend);
  if (!isSecond)
    in = Decoder(migrated);
  listTail(reader, layered);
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

std::string encode(const LayeredProgram &layered) { return secondLayout + fields::written(layered); }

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
