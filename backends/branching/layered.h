// What the back ends of branching programs share.
#pragma once

#include "backends/backend.h"

namespace quatrain {

class LayeredBackend : public Backend {
public:
  explicit LayeredBackend(bool obfuscates) : obfuscates(obfuscates) {}

  void addPasses(mlir::OpPassManager &passes, bool optimize) const final;
  void generate(mlir::ModuleOp module, const Compilation &compilation, vm::Program &program) const final;

private:
  const bool obfuscates;
};

} // namespace quatrain
