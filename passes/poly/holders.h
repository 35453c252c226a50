// Separates from a module of terms what each party computes alone.
#pragma once

#include "model/vm/program.h"

#include <mlir/IR/BuiltinOps.h>

namespace quatrain::poly {

/// Gives `program` the input ports, an empty main function, and local functions that feed what each party holds. The
/// module has narrowed widths and no wires, and is left as it is.
void emitHolders(mlir::ModuleOp terms, vm::Program &program);

} // namespace quatrain::poly
