#include "passes/quat/builder.h"
#include "passes/quat/passes.h"

using namespace mlir;

namespace quatrain {
using namespace quat;

#define GEN_PASS_DEF_HOISTINVARIANTS
#include <passes/quat/Passes.h.inc>

namespace {

struct HoistInvariants : impl::HoistInvariantsBase<HoistInvariants> {
  void runOnOperation() override {
    // Every operation is total, so one may run ahead of a loop that turns out to have no trips.
    getOperation().walk([](scf::ForOp loop) {
      DenseSet<Value> written = buffersWrittenBy(loop);
      for (Operation &op : llvm::make_early_inc_range(loop.getBody()->without_terminator())) {
        auto load = dyn_cast<LoadOp>(op);
        bool isMovable = load ? !written.contains(load.getBuffer()) : op.getNumRegions() == 0 && isPure(&op);
        if (isMovable && llvm::all_of(op.getOperands(), [&](Value v) { return loop.isDefinedOutsideOfLoop(v); }))
          op.moveBefore(loop);
      }
    });
  }
};

} // namespace
} // namespace quatrain
