#include "passes/rlwe/passes.h"

using namespace mlir;

namespace quatrain {
using namespace rlwe;

#define GEN_PASS_DEF_RELINEARIZE
#include <passes/rlwe/Passes.h.inc>

namespace {

struct Relinearize : impl::RelinearizeBase<Relinearize> {
  void runOnOperation() override {
    Type twoParts = unlevelledType(&getContext()), threeParts = CiphertextType::get(&getContext(), 0, false, 3);
    for (auto layer : getOperation().getOps<LayerOp>())
      for (Operation &op : *layer.getBody()) {
        for (Value operand : op.getOperands())
          if (operand.getType() == threeParts && !isa<RelinearizeOp>(op) &&
              !(isa<CombineOp>(op) && operand.hasOneUse())) {
            OpBuilder builder(&op);
            auto relinearized = RelinearizeOp::create(builder, operand.getLoc(), twoParts, operand);
            operand.replaceUsesWithIf(relinearized, [](OpOperand &use) { return !isa<RelinearizeOp>(use.getOwner()); });
          }
        if (isa<MultiplyOp, CombineOp>(op) && typeOf(op.getResult(0)).getLimbs() == 0)
          op.getResult(0).setType(
              isa<MultiplyOp>(op) || llvm::is_contained(op.getOperandTypes(), threeParts) ? threeParts : twoParts);
      }
  }
};

} // namespace
} // namespace quatrain
