// Turns a trace's public inputs and outputs into the wires of a statement, and the trace into a payload.
#pragma once

#include "backends/constraints/numbers.h"
#include "runtime/vm/program.h"

#include <mlir/IR/BuiltinOps.h>

namespace quatrain::constraints {

/// The elements of each public port, in row-major order.
struct PublicValues {
  std::map<uint32_t, std::vector<Number *>> outputs, inputs;
};

/// Lays the statement out as the module's `quat.statement` says, folds linear constraints away, and fills in the
/// program's payload and its costs. Gives the number of constraints. Throws `Refused` for a layout that does not fit.
uint64_t finishSystem(mlir::ModuleOp module, Numbers &numbers, const PublicValues &values, vm::Program &program);

} // namespace quatrain::constraints
