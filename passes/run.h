// How a pass runs other passes on a copy of its operation.
#pragma once

#include "model/watch.h"
#include "passes/refusal.h"

#include <mlir/Pass/PassManager.h>

namespace quatrain {

/// A pass that fails has reported why. Throws if the compilation is cancelled.
inline mlir::LogicalResult runPasses(mlir::Operation *op, llvm::function_ref<void(mlir::OpPassManager &)> addPasses) {
  Watch::checkpoint();
  mlir::PassManager passes(op->getName());
  passes.enableVerifier(false);
  addPasses(passes);
  if (succeeded(passes.run(op)))
    return mlir::success();
  rethrowFromPass();
  return mlir::failure();
}

} // namespace quatrain
