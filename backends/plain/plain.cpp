#include "backends/backend.h"

#include "passes/bytecode/bytecode.h"
#include "passes/primitives/passes.h"
#include "passes/quat/passes.h"

using namespace mlir;

namespace quatrain {
namespace {

class Plain : public Backend {
  StringRef name() const override { return "plain"; }

  LogicalResult admit(ModuleOp) const override { return success(); }

  SmallVector<std::string> claimedPrimitives() const override { return sortPrimitives(); }

  /// Inlining and unrolling are left to LLVM.
  void addPasses(OpPassManager &passes, bool optimize) const override {
    if (optimize)
      passes.addPass(createDropSorts({.inTheClear = true}));
    passes.addPass(createClaimSorts());
    passes.addPass(createExpandPrimitives());
    passes.addPass(createExpandField());
    if (optimize) {
      passes.addPass(createSimplify());
      passes.addPass(createHoistInvariants());
    }
    passes.addPass(createRemoveDead());
    passes.addPass(createNarrowWidths());
  }

  void generate(ModuleOp module, const Compilation &compilation, vm::Program &program) const override {
    compilation.lower(module, *this);
    emitBytecode(module, program);
  }
};

} // namespace

const Backend &plainBackend = Plain();

void emitInTheClear(ModuleOp module, const Compilation &compilation, vm::Program &program) {
  OwningOpRef<ModuleOp> copy = module.clone();
  plainBackend.generate(*copy, compilation, program);
}

} // namespace quatrain
