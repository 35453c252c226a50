// No privacy: bytecode that the JIT turns into native code.
#pragma once

#include "backends/backend.h"

namespace quatrain {

/// Writes a copy of the module as `plain` would, so that a prover can learn its own outputs and where a run fails.
void emitInTheClear(mlir::ModuleOp module, const Compilation &compilation, vm::Program &program);

} // namespace quatrain
