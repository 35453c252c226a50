#include "model/branching/shape.h"

#include "model/encoding.h"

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

Shape decode(std::string_view bytes) {
  Decoder in(bytes);
  Shape shape;
  uint64_t start = in.number(secondLayout);
  bool isSecond = start == secondLayout;
  shape.fedParty = int32_t(isSecond ? in.number(2) : start) - 1;
  shape.constants = in.list([&] {
    Integer number;
    require(number.set_str(std::string(in.text()), 16) == 0);
    return number;
  });
  shape.tables = in.list([&] { return in.list([&] { return in.number32(); }); });
  uint32_t index = 0;
  shape.rules = in.list([&] {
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
  shape.steps = in.list([&] {
    return Step{in.number32(), in.number32(),
                in.list([&] { return Remembered{in.number32(), in.signedNumber(), in.number(), in.number32()}; })};
  });
  if (isSecond)
    shape.results = in.list([&] { return Result{in.number32(), uint32_t(in.number(mostResultBits))}; });
  else
    shape.results = {{in.number32(), mostResultBits}};
  shape.symbolBits = in.list([&] { return uint32_t(in.number(mostSymbolBits)); });
  shape.width = in.number(widest);
  shape.security = in.number(256);
  shape.modulus = isSecond ? in.number32() : 0;
  in.expectEnd();
  return shape;
}

void verifyRule(const Shape &shape, const vm::Program &program, uint32_t index) {
  const Rule &rule = shape.rules[index];
  auto x = uint64_t(rule.x), y = uint64_t(rule.y);
  // Else a sum of two products could leave 128 bits.
  require(rule.x != INT64_MIN || rule.y != INT64_MIN);
  if (rule.op == Op::Constant)
    require(x < shape.constants.size() && index < shape.hiddenRules());
  if (rule.op == Op::Lookup)
    require(x < shape.tables.size() && !shape.tables[x].empty());
  if (rule.op == Op::Hidden || rule.op == Op::Bit) {
    require(x < program.inputs.size());
    const vm::Port &port = program.inputs[x];
    require(rule.op == Op::Hidden ? port.party != shape.fedParty && y < port.count && index < shape.hiddenRules()
                                  : port.party == shape.fedParty && y / bitsPerElement < port.count &&
                                        y % bitsPerElement < port.type.bits && index >= shape.hiddenRules());
  }
}

void verifyWidths(const Shape &shape, const vm::Program &program) {
  bool isSplit = hasServerSecrets(shape, program);
  std::vector<ResultSet> readers = shape.readers();
  for (const Step &step : shape.steps) {
    require(isSplit || step.stateCount() <= widestUnmerged);
    for (size_t result = 0; isSplit && result < shape.results.size(); ++result)
      require(step.stateCount(readers, 1 << result) <= widestUnmerged);
  }
}

void verify(const Shape &shape, const vm::Program &program) {
  uint32_t next = shape.hiddenRules();
  for (const Step &step : shape.steps) {
    require(step.firstRule == next && next < step.endRule && step.endRule <= shape.rules.size());
    for (uint32_t index = next; index < step.endRule; ++index)
      require((shape.rules[index].op == Op::Bit) == (index == next));
    for (const Remembered &value : step.state)
      require(value.rule >= shape.hiddenRules() && value.rule < step.endRule && value.stride > 0 && value.count > 0);
    next = step.endRule;
  }
  require(next == shape.rules.size() && shape.steps.size() <= mostFedBits && shape.width > 0);
  require(std::accumulate(shape.symbolBits.begin(), shape.symbolBits.end(), size_t{0}) == shape.steps.size());
  for (uint32_t index = 0; index < next; ++index)
    verifyRule(shape, program, index);
  for (const auto &table : shape.tables)
    for (uint32_t entry : table)
      require(entry < shape.hiddenRules());
  uint64_t bits = 0;
  for (Result result : shape.results) {
    require(result.rule < next && result.bits > 0);
    bits += result.bits;
  }
  require(bits <= mostResultBits);
  verifyWidths(shape, program);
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

std::vector<ResultSet> Shape::readers() const {
  std::vector<ResultSet> sets(rules.size());
  for (size_t index = 0; index < results.size(); ++index)
    sets[results[index].rule] |= 1 << index;
  for (size_t index = rules.size(); index-- > hiddenRules();)
    for (uint32_t operand : std::span(rules[index].operands, operandCount(rules[index].op)))
      sets[operand] |= sets[index];
  return sets;
}

uint64_t Shape::mostStates() const {
  uint64_t total = 0, states = 1;
  for (const Step &step : steps)
    total += std::exchange(states, std::min(2 * states, step.stateCount()));
  return total;
}

std::string encode(const Shape &shape) {
  Encoder out;
  auto number = [&](uint64_t value) { out.number(value); };
  number(secondLayout);
  number(shape.fedParty + 1);
  out.list(shape.constants, [&](const Integer &constant) { out.text(constant.get_str(16)); });
  out.list(shape.tables, [&](const auto &table) { out.list(table, number); });
  out.list(shape.rules, [&, index = 0U](const Rule &rule) mutable {
    number(uint64_t(rule.op));
    for (unsigned operand = 0; operand < operandCount(rule.op); ++operand)
      number(index - 1 - rule.operands[operand]);
    out.signedNumber(rule.x);
    out.signedNumber(rule.y);
    ++index;
  });
  out.list(shape.steps, [&](const Step &step) {
    number(step.firstRule);
    number(step.endRule);
    out.list(step.state, [&](const Remembered &value) {
      number(value.rule);
      out.signedNumber(value.least);
      number(value.stride);
      number(value.count);
    });
  });
  out.list(shape.results, [&](Result result) {
    number(result.rule);
    number(result.bits);
  });
  out.list(shape.symbolBits, number);
  number(shape.width);
  number(shape.security);
  number(shape.modulus);
  return std::move(out.bytes);
}

Shape shapeOf(const vm::Program &program) {
  Shape shape = decode(program.payload);
  verify(shape, program);
  return shape;
}

bool hasServerSecrets(const Shape &shape, const vm::Program &program) {
  return shape.fedParty != vm::everyone && std::ranges::any_of(shape.rules, [&](const Rule &rule) {
           return rule.op == Op::Hidden && program.inputs[rule.x].party != vm::everyone;
         });
}

Integer integerOf(vm::IntType type, const uint64_t *words) {
  Integer number;
  mpz_import(number.get_mpz_t(), type.words(), -1, 8, 0, 0, words);
  if (type.isSigned && words[type.words() - 1] >> 63)
    number -= Integer(1) << 64UL * type.words();
  return number;
}

unsigned resultBits(const vm::Program &program) {
  unsigned bits = 0;
  for (const vm::Port &port : program.outputs)
    bits += port.count * port.type.bits;
  return bits;
}

std::string dotOf(const Shape &shape) {
  std::ostringstream out;
  out << "digraph branching {\n  rankdir=LR;\n  label=\"length " << shape.symbolBits.size() << ", width " << shape.width
      << "\";\n  node [shape=box];\n  layer0 [label=\"start\"];\n";
  size_t step = 0, layer = 0;
  for (uint32_t bits : shape.symbolBits) {
    out << "  layer" << layer << " -> layer" << layer + 1 << " [label=\"";
    for (size_t end = step + bits; step < end; ++step) {
      const Rule &rule = shape.rules[shape.steps[step].firstRule];
      out << "$" << rule.x << "[" << rule.y / bitsPerElement << "] bit " << rule.y % bitsPerElement << "\\n";
    }
    out << (1U << bits) << (bits ? " symbols" : " symbol") << "\"];\n  layer" << ++layer << " [label=\"";
    if (layer == shape.symbolBits.size())
      out << "result\"];\n";
    else
      out << std::min<uint64_t>(step ? shape.steps[step - 1].stateCount() : 1, shape.width) << " states\"];\n";
  }
  out << "}\n";
  return std::move(out).str();
}

} // namespace quatrain::branching
