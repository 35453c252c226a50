// How a pass says that a valid program is beyond its back end, and how an exception gets out of a pass. Any other error
// of a pass is a fault in the compiler.
#pragma once

#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/Diagnostics.h>

namespace quatrain {

enum class RefusalCause { Unsupported, Limit, Memory };

mlir::InFlightDiagnostic emitRefusal(mlir::Location location, RefusalCause cause = RefusalCause::Unsupported);
/// Nothing for an error that is not a refusal.
std::optional<RefusalCause> causeOf(mlir::Diagnostic &diagnostic);

/// What the module's `quat.limit.NAME` allows, for a name such as `constraints`. Without one there is no limit.
uint64_t limitOf(mlir::ModuleOp module, llvm::StringRef name);
void setLimit(mlir::ModuleOp module, llvm::StringRef name, uint64_t most);

/// A refusal as an exception, for code that runs under `catchInPass`.
struct ThrownRefusal {
  mlir::Location location;
  std::string message;
  RefusalCause cause = RefusalCause::Unsupported;
};

/// MLIR is built without exceptions, so none may unwind through it: not through the pass manager, nor through a `walk`.
/// This runs `work`, and turns what it throws into a diagnostic and a failure. `Unavailable` is a refusal for memory,
/// at `location`. What is neither a `ThrownRefusal` nor an `Error`, such as a cancellation, is kept for
/// `rethrowFromPass`.
mlir::LogicalResult catchInPass(mlir::Location location, llvm::function_ref<void()> work);
/// Whoever ran a pass manager calls this on the same thread, once it has failed.
void rethrowFromPass();

/// A pass that fails by throwing. `Base` is the class that TableGen writes.
template <typename Base> class ThrowingPass : public Base {
public:
  using Base::Base;

private:
  virtual void runOrThrow() = 0;

  void runOnOperation() final {
    if (failed(catchInPass(this->getOperation()->getLoc(), [&] { runOrThrow(); })))
      this->signalPassFailure();
  }
};

} // namespace quatrain
