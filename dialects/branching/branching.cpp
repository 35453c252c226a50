#include "dialects/branching/branching.h"

#include "model/branching/rules.h"

#include <mlir/IR/Builders.h>
#include <mlir/IR/OpImplementation.h>

#include <numeric>

#include <dialects/branching/branching_dialect.cpp.inc>

using namespace mlir;

namespace quatrain::branching {
namespace {

bool areBelow(ArrayRef<int64_t> numbers, size_t bound) {
  return llvm::all_of(numbers, [&](uint64_t number) { return number < bound; });
}

bool areBelow(ArrayAttr lists, size_t bound) {
  return llvm::all_of(lists.getAsRange<DenseI64ArrayAttr>(),
                      [&](ArrayRef<int64_t> list) { return areBelow(list, bound); });
}

bool exists(ArrayRef<int64_t> row, size_t constants, size_t tables) {
  if (uint64_t(row[0]) > uint64_t(Op::Select))
    return false;
  return Op(row[0]) == Op::Constant ? size_t(row[4]) < constants : Op(row[0]) != Op::Lookup || size_t(row[4]) < tables;
}

size_t rowsBeside(Operation *op) {
  auto rules = partOf<RulesOp>(op->getParentOfType<ModuleOp>());
  return rules ? rules.getRows().size() / RulesOp::columns : 0;
}

size_t bitsBeside(Operation *op) {
  auto order = partOf<OrderOp>(op->getParentOfType<ModuleOp>());
  return order ? order.getRows().size() : 0;
}

} // namespace

void BranchingDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include <dialects/branching/branching_ops.cpp.inc>
      >();
}

LogicalResult RulesOp::verify() {
  size_t count = getRows().size() / columns;
  if (getRows().size() % columns != 0 || !areBelow(getResultRows(), count) || !areBelow(getTables(), count))
    return emitOpError("names a row that it does not have");
  if (getResultRows().size() != getResultBits().size() || getResultRows().size() > 16 || !areBelow(getResultBits(), 17))
    return emitOpError("needs at most 16 results, each with at most 16 bits");
  for (size_t row = 0; row < count; ++row) {
    ArrayRef<int64_t> numbers = getRows().slice(row * columns, columns);
    if (!exists(numbers, getConstants().size(), getTables().size()))
      return emitOpError("has a row whose operation, constant or table does not exist");
    if ((row == 0 && operandCount(branching::Op(numbers[0])) > 0) ||
        !areBelow(numbers.slice(1, 3), std::max<size_t>(row, 1)) ||
        !areBelow(numbers.take_back(), std::max<size_t>(getSites() ? getSites()->size() : 0, 1)))
      return emitOpError("has a row that reads a later one, or has no site");
  }
  return success();
}

LogicalResult OrderOp::verify() {
  if (!areBelow(getRows(), rowsBeside(*this)))
    return emitOpError("names a row that the rules do not have");
  if (DenseSet<int64_t>(getRows().begin(), getRows().end()).size() != getRows().size())
    return emitOpError("reads a bit twice");
  return success();
}

LogicalResult CutsOp::verify() {
  size_t rows = rowsBeside(*this), bits = bitsBeside(*this);
  if (getWidths().size() != bits || getStates().size() != bits || !areBelow(getStates(), rows) ||
      getSteps().size() != rows || !areBelow(getSteps(), bits + 1))
    return emitOpError("needs a state for each bit, and a step for each row");
  return success();
}

LogicalResult LayersOp::verify() {
  if (std::accumulate(getSymbolBits().begin(), getSymbolBits().end(), size_t{0}) != bitsBeside(*this))
    return emitOpError("must read each bit once");
  return success();
}

} // namespace quatrain::branching
