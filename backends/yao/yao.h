// Garbled circuits between two semi-honest parties.
#pragma once

#include "backends/backend.h"

namespace quatrain {

/// What `yao` shares with the back ends that are built on it.
class GarbledCircuits : public Backend {
public:
  mlir::LogicalResult admit(mlir::ModuleOp module) const override;
  llvm::SmallVector<std::string> claimedPrimitives() const override;
  void addPasses(mlir::OpPassManager &passes, bool optimize) const override;
  void generate(mlir::ModuleOp module, const Compilation &compilation, vm::Program &program) const override;

protected:
  /// Writes a lowered module into `program`, or throws a refusal if it has too many gates.
  static void emit(mlir::ModuleOp lowered, const Limits &limits, vm::Program &program);
};

} // namespace quatrain
