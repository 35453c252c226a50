#include "passes/analysis/analysed_pass.h"
#include "passes/constraint/passes.h"
#include "passes/quat/builder.h"

using namespace mlir;

namespace quatrain {
using namespace quat;

#define GEN_PASS_DEF_DEFERWRAPS
#include <passes/constraint/Passes.h.inc>

namespace {

/// The wraps of which no user reads more bits than they keep.
llvm::SetVector<Operation *> needlessWraps(ModuleOp module, const RangeAnalysis &ranges) {
  llvm::SetVector<Operation *> wraps;
  // For an operation whose effect depends only on its operands' low bits, how many. Users are visited first.
  DenseMap<Operation *, unsigned> passedBits;
  auto ops = collect<Operation *>(module);
  for (Operation *op : llvm::reverse(ops)) {
    unsigned bitsRead = 0;
    for (Operation *user : op->getUsers())
      bitsRead = std::max(bitsRead, passedBits.lookup_or(user, std::numeric_limits<unsigned>::max()));
    auto narrow = dyn_cast<NarrowOp>(op);
    if (auto wrap = dyn_cast<WrapOp>(op)) {
      if (bitsRead <= wrap.getTarget().getWidth())
        wraps.insert(wrap);
      passedBits[op] = std::min(bitsRead, wrap.getTarget().getWidth());
    } else if (isa<AddOp, SubOp>(op) || (narrow && statedRange(narrow).contains(ranges.of(narrow.getValue())))) {
      passedBits[op] = bitsRead;
    }
  }
  return wraps;
}

struct DeferWraps : AnalysedPass<impl::DeferWrapsBase<DeferWraps>> {
  void runWith(Analyses analyses) override {
    // The narrowings between a dropped wrap and the next would no longer hold.
    llvm::SetVector<Operation *> affected = needlessWraps(getOperation(), analyses.ranges);
    for (size_t next = 0; next < affected.size(); ++next)
      for (Operation *user : affected[next]->getUsers())
        if (!isa<WrapOp>(user))
          affected.insert(user);
    for (Operation *op : affected)
      if (isa<WrapOp, NarrowOp>(op))
        IRRewriter(op).replaceOp(op, op->getOperand(0));
  }
};

} // namespace
} // namespace quatrain
