// Turns a trace's public inputs and outputs into the variables of a statement.
#pragma once

#include "passes/constraint/gadgets/numbers.h"

#include <mlir/IR/BuiltinOps.h>

namespace quatrain::constraints {

/// The elements of each public port, in row-major order.
struct PublicValues {
  std::map<uint32_t, std::vector<Number *>> outputs, inputs;
};

/// Lays the statement out as the module's `quat.statement` says. Throws `Refused` for a layout that does not fit.
void packStatement(mlir::ModuleOp module, const PublicValues &values, Numbers &numbers);

/// Each element of each port is a variable, or one for each of its limbs. The verifier makes them from numbers that it
/// has checked, so an input costs no constraint. Inputs come in the order of their ports, and so do outputs.
class OpenStatement {
public:
  explicit OpenStatement(Numbers &numbers) : numbers(numbers), table(numbers.exprs.table) {}

  Number *input(uint32_t port, uint64_t element, const Range &range);
  /// A null type stands for the narrowest that holds the elements.
  void output(uint32_t index, llvm::ArrayRef<Number *> elements, mlir::IntegerType type);

  /// The ports whose elements are limbs.
  std::vector<int32_t> limbOutputs, limbInputs;

private:
  Numbers &numbers;
  Table &table;
};

} // namespace quatrain::constraints
