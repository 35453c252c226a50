// What the compiler asks of each back end.
#pragma once

#include "backends/compiler.h"
#include "runtime/vm/program.h"

#include <mlir/IR/BuiltinOps.h>
#include <mlir/Pass/PassManager.h>

namespace quatrain {

class Backend {
public:
  virtual ~Backend() = default;

  virtual llvm::StringRef name() const = 0;

  /// Why it cannot take a valid `quat` module, if it cannot. Otherwise it may complete the module's roles.
  virtual Refusals admit(mlir::ModuleOp module) const = 0;

  /// The passes that leave a module which `emitBytecode` accepts.
  virtual void addPasses(mlir::OpPassManager &passes, bool optimize) const = 0;

  /// Records the size of the lowered module in `program`, or refuses one that is past a limit.
  virtual Refusals measure(mlir::ModuleOp lowered, const Limits &limits, vm::Program &program) const = 0;
};

llvm::ArrayRef<const Backend *> allBackends();

/// The first place in the source that a location names.
vm::Site siteOf(mlir::Location location);
Refusal refusalAt(mlir::Location location, Refusal::Kind kind, std::string message);

} // namespace quatrain
