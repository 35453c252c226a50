// The constraint dialect's verifiers.
#include "dialects/constraint/constraint.h"

#include <llvm/ADT/TypeSwitch.h>
#include <mlir/IR/DialectImplementation.h>

using namespace mlir;

namespace quatrain::constraints {

Attribute convertToAttribute(MLIRContext *context, const Table &table) {
  return constraint::TableAttr::get(context, table);
}

LogicalResult convertFromAttribute(Table &table, Attribute attribute, function_ref<InFlightDiagnostic()> emitError) {
  auto held = dyn_cast<constraint::TableAttr>(attribute);
  if (!held)
    return emitError ? emitError() << "expected a `#constraint.table`" : failure();
  table = held.getTable();
  return success();
}

} // namespace quatrain::constraints

namespace quatrain::constraint {
using namespace constraints;
using quat::parseRange;
using quat::printRange;

namespace {

template <typename Op> LogicalResult verifyRange(Op op) {
  quat::Range range = quat::statedRange(op);
  return range.least <= range.greatest ? success() : op.emitOpError("has an empty range");
}

/// `cellCounts` are those of the memories so far.
bool fitsItsKind(const Row &row, ArrayRef<size_t> cellCounts) {
  size_t sums = row.sums.size();
  bool hasNumber = row.numbers.size() == 1;
  uint64_t number = hasNumber ? row.numbers[0] : 0;
  switch (row.kind) {
  case RowKind::AssertZero: return sums == 3 && row.count == 0 && row.numbers.empty();
  case RowKind::Range: return number > 0 && number < 1 << 16 && (row.count == 0 || (sums == 1 && row.count == number));
  case RowKind::Memory: return sums > 0 && row.count == 0 && row.numbers.empty();
  case RowKind::Lookup:
    return hasNumber && number < cellCounts.size() && row.count == 1 && sums < 32 && cellCounts[number] <= 1U << sums;
  case RowKind::Hint: return row.count > 0;
  default:
    return number > 0 && number <= sums &&
           row.count == (number == sums ? number * (number + 1) / 2 : number * (sums - number)) &&
           llvm::all_of(row.sums, [](Sum sum) { return sum.size() == 1 && sum[0].code == PackedTerm::one; });
  }
}

} // namespace

Attribute TableAttr::parse(AsmParser &parser, Type) {
  Table table;
  if (parser.parseLess() || parseTable(parser, table) || parser.parseGreater())
    return {};
  return get(parser.getContext(), table);
}

void TableAttr::print(AsmPrinter &printer) const {
  printer << "<";
  printTable(printer, nullptr, getTable());
  printer << ">";
}

LogicalResult WrapOp::verify() {
  auto target = cast<IntegerType>(getTarget());
  return target.getWidth() > 0 && !target.isSignless() ? success() : emitOpError("needs a sign and at least one bit");
}

LogicalResult NarrowOp::verify() { return verifyRange(*this); }

LogicalResult InputOp::verify() { return verifyRange(*this); }

LogicalResult SystemOp::verify() {
  if (!quat::modulusOf(*this))
    return emitOpError("needs a module with a `quat.modulus`");
  const Table &table = getTable();
  size_t siteCount = getSites() ? getSites()->size() : 0;
  uint32_t defined = 1;
  std::vector<size_t> cellCounts;
  for (auto [index, row] : llvm::enumerate(table.rows)) {
    auto fail = [&](const char *fault) { return emitOpError() << "row " << index << " " << fault; };
    if (!fitsItsKind(row, cellCounts))
      return fail("has operands or results that its kind does not take");
    if (row.site > 0 && row.site >= siteCount)
      return fail("names a site that does not exist");
    for (Sum sum : row.sums) {
      if (std::ranges::adjacent_find(sum, std::greater_equal(), &PackedTerm::variable) != sum.end())
        return fail("has a sum whose variables repeat, or are out of order");
      if (!sum.empty() && sum.back().variable >= (row.kind == RowKind::AssertZero ? table.variableCount : defined))
        return fail("names a variable that is not defined");
    }
    if (row.count > 0 && row.first != std::exchange(defined, defined + row.count))
      return fail("has results that are out of order");
    if (row.kind == RowKind::Memory)
      cellCounts.push_back(row.sums.size());
  }
  DenseSet<uint32_t> stated = {0};
  for (uint32_t variable : llvm::concat<const uint32_t>(table.outputs, table.inputs))
    if (variable >= defined || !stated.insert(variable).second)
      return emitOpError("needs a statement of distinct variables that its rows define");
  return success();
}

} // namespace quatrain::constraint

#include <dialects/constraint/constraint_dialect.cpp.inc>
#define GET_ATTRDEF_CLASSES
#include <dialects/constraint/constraint_attributes.cpp.inc>
#define GET_TYPEDEF_CLASSES
#include <dialects/constraint/constraint_types.cpp.inc>
#define GET_OP_CLASSES
#include <dialects/constraint/constraint_ops.cpp.inc>

void quatrain::constraint::ConstraintDialect::initialize() {
  addAttributes<TableAttr>();
  addTypes<TermType>();
  addOperations<
#define GET_OP_LIST
#include <dialects/constraint/constraint_ops.cpp.inc>
      >();
}
