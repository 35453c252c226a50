// Writes a lowered module as the VM's bytecode.
#pragma once

#include "runtime/vm/program.h"

#include <mlir/IR/BuiltinOps.h>

namespace quatrain {

/// Every value of the module has a sized type or is a word of wires. Fills in the parties, ports, functions, kernels
/// and sites.
void emitBytecode(mlir::ModuleOp module, vm::Program &program);

} // namespace quatrain
