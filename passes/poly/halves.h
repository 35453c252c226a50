// Splits a partitioned module at its conversions. Each half does them in the same order.
#pragma once

#include <mlir/IR/BuiltinOps.h>

namespace quatrain::gazelle {

/// The least prime that serves every conversion to wires, or 0 if there is no conversion either way.
uint64_t plainModulusOf(mlir::ModuleOp module);

/// Each leaves dead what belongs to the other half.
void keepTerms(mlir::ModuleOp module);
void keepCircuit(mlir::ModuleOp module, uint64_t plainModulus);

} // namespace quatrain::gazelle
