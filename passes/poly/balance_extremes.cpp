#include "passes/poly/passes.h"
#include "passes/quat/builder.h"

#include <deque>

using namespace mlir;

namespace quatrain {
using namespace quat;

#define GEN_PASS_DEF_BALANCEEXTREMES
#include <passes/poly/Passes.h.inc>

namespace {

/// The operation of that kind which alone makes a value, and which nothing else uses.
template <typename Op> Op linkOf(Value value) {
  for (NarrowOp narrow; value.hasOneUse() && (narrow = value.getDefiningOp<NarrowOp>());)
    value = narrow.getValue();
  return value.hasOneUse() ? value.getDefiningOp<Op>() : Op();
}

template <typename Op> void balance(ModuleOp module) {
  DenseSet<Operation *> absorbed;
  SmallVector<Op> ops = collect<Op>(module);
  for (Op last : llvm::reverse(ops)) {
    std::deque<Value> leaves;
    SmallVector<Value> pending;
    if (!absorbed.contains(last))
      pending = {last.getRhs(), last.getLhs()};
    while (!pending.empty()) {
      Value value = pending.pop_back_val();
      if (Op link = linkOf<Op>(value); link && link->getBlock() == last->getBlock()) {
        absorbed.insert(link);
        pending.append({link.getRhs(), link.getLhs()});
      } else {
        leaves.push_back(value);
      }
    }
    if (leaves.size() < 4)
      continue;
    for (QuatBuilder builder(last); leaves.size() > 1; leaves.erase(leaves.begin(), leaves.begin() + 2))
      leaves.push_back(builder.make<Op>(leaves[0], leaves[1]));
    last.replaceAllUsesWith(leaves[0]);
  }
}

struct BalanceExtremes : impl::BalanceExtremesBase<BalanceExtremes> {
  void runOnOperation() override {
    balance<MinOp>(getOperation());
    balance<MaxOp>(getOperation());
  }
};

} // namespace
} // namespace quatrain
