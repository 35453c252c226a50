// Garbled circuits between two semi-honest parties.
#pragma once

#include "backends/backend.h"

namespace quatrain {

/// What `yao` shares with the back ends that are built on it.
class GarbledCircuits : public Backend {
public:
  Refusals admit(mlir::ModuleOp module) const override;
  llvm::SmallVector<std::string> claimedPrimitives() const override;
  void addPasses(mlir::OpPassManager &passes, bool optimize) const override;
  Refusals generate(mlir::ModuleOp module, const Compilation &compilation, vm::Program &program) const override;

protected:
  /// Writes a lowered module into `program`, unless it has too many gates.
  static Refusals emit(mlir::ModuleOp lowered, const Limits &limits, vm::Program &program);
};

} // namespace quatrain
