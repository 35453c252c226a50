// What every back end between two parties asks of a module.
#pragma once

#include "backends/backend.h"

namespace quatrain {

/// Refuses a third party, and names a party that is missing.
mlir::LogicalResult admitTwoParties(mlir::ModuleOp module, llvm::StringRef backend);

/// The same, and names the client: the only party with outputs of its own, or else the first.
mlir::LogicalResult admitClientAndServer(mlir::ModuleOp module, llvm::StringRef backend);

/// The same, and refuses `field` arithmetic, and an output to the server with `advice` at the message's end.
mlir::LogicalResult admitOutsourced(mlir::ModuleOp module, llvm::StringRef backend, llvm::StringRef advice = "");

} // namespace quatrain
