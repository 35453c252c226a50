// Runs a module of terms on the VM.
#pragma once

#include "passes/packing/expression.h"

#include <mlir/IR/BuiltinOps.h>

namespace quatrain::he {

/// The module has narrowed widths and no wires, and is left as it is. Fills `sites`, which is never empty, with what
/// the trace's numbers for them stand for. Throws `Unpackable`.
Trace trace(mlir::ModuleOp terms, std::vector<mlir::Location> &sites, uint8_t mostDepth = UINT8_MAX);

} // namespace quatrain::he
