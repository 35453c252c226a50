#include "passes/constraint/payload.h"

#include "model/watch.h"
#include "passes/bytecode/bytecode.h"

namespace quatrain::constraints {
namespace {

/// A variable of the recipe becomes the next wire when it is first asked for.
class Wiring {
public:
  explicit Wiring(uint32_t variableCount) : wires(variableCount, noWire) {}

  /// What comes after the last variable comes as far after the last wire, so all wires must be known by then.
  uint32_t wireOf(uint32_t variable) {
    if (variable >= wires.size())
      return variables.size() + (variable - wires.size());
    if (wires[variable] == noWire) {
      wires[variable] = variables.size();
      variables.push_back(variable);
    }
    return wires[variable];
  }

  std::vector<uint32_t> variables;

private:
  static constexpr uint32_t noWire = UINT32_MAX;
  std::vector<uint32_t> wires;
};

auto rowsOf(const Table &table, RowKind kind) {
  return llvm::make_filter_range(table.rows, [kind](const Row &row) { return row.kind == kind; });
}

/// Gives the number of variables that the recipe has.
uint32_t writeRecipe(const Table &table, SystemWriter &writer) {
  uint32_t variableCount = 1;
  std::vector<Combination> operands;
  std::vector<uint64_t> numbers;
  for (const Row &row : rowsOf(table, RowKind::Hint)) {
    operands.resize(row.sums.size());
    for (auto [sum, operand] : llvm::zip_equal(row.sums, operands))
      table.pool->unpack(sum, operand);
    numbers.assign(row.numbers.begin(), row.numbers.end());
    writer.addStep(row.hint, numbers, operands);
    variableCount += row.count;
  }
  return variableCount;
}

} // namespace

WrittenSystem writeSystem(constraint::SystemOp system, vm::Program &program) {
  requireRankOne(system);
  Table table = std::exchange(system.getProperties().table, {});
  WrittenSystem written{
      {}, {*quat::modulusOf(system), 1, uint32_t(table.outputs.size()), uint32_t(table.inputs.size())}, {}};
  auto constraints = rowsOf(table, RowKind::AssertZero);
  written.header.constraints = std::distance(constraints.begin(), constraints.end());
  if (written.header.constraints > limitOf(system.getParentOp(), "constraints"))
    throw pastLimit(system.getParentOp(), system.getLoc());

  returnFreedMemory(table.rows.size());
  SystemWriter writer;
  Wiring wiring(writeRecipe(table, writer));
  wiring.wireOf(0);
  for (uint32_t variable : llvm::concat<uint32_t>(table.outputs, table.inputs))
    wiring.wireOf(variable);
  for (const Row &row : rowsOf(table, RowKind::Block)) {
    ginger::Block &block = written.blocks.emplace_back();
    for (Sum factor : row.sums)
      (block.left.size() < row.numbers[0] ? block.left : block.right).push_back(wiring.wireOf(factor[0].variable));
  }
  if (system.getTiled())
    for (const Row &row : constraints)
      for (PackedTerm term : row.sums[2])
        wiring.wireOf(term.variable);

  SiteTable siteTable(program);
  std::vector<uint32_t> sites;
  for (mlir::Attribute site : system.getSitesAttr())
    sites.push_back(siteTable.indexOf(llvm::cast<mlir::LocationAttr>(site)));
  program.payloadCosts.resize(program.sites.size());
  Constraint constraint;
  std::vector<PackedTerm> terms;
  uint32_t done = 0;
  for (const Row &row : constraints) {
    for (auto [sum, side] : llvm::zip_equal(row.sums, std::array{&constraint.a, &constraint.b, &constraint.c})) {
      terms.clear();
      for (auto [variable, code] : sum)
        terms.push_back({wiring.wireOf(variable), code});
      std::ranges::sort(terms, {}, &PackedTerm::variable);
      table.pool->unpack(terms, *side);
    }
    writer.addConstraint(constraint);
    ++program.payloadCosts[sites[row.site]];
    if (++done % 1024 == 0)
      Watch::checkpoint();
  }
  table = {};
  returnFreedMemory(written.header.constraints);
  written.header.wires = wiring.variables.size();
  written.bytes = writer.finish(written.header, wiring.variables);
  return written;
}

} // namespace quatrain::constraints
