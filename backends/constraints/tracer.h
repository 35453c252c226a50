// Runs a module of the constraint dialect on the VM, with terms in place of wires, and records its constraints.
#pragma once

#include "backends/backend.h"

namespace quatrain::constraints {

/// Fills in the program's payload, and adds to its sites. The module's static values have sized types.
Refusals trace(mlir::ModuleOp lowered, const Limits &limits, vm::Program &program);

} // namespace quatrain::constraints
