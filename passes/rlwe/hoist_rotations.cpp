#include "passes/rlwe/passes.h"

using namespace mlir;

namespace quatrain {
using namespace rlwe;

#define GEN_PASS_DEF_HOISTROTATIONS
#include <passes/rlwe/Passes.h.inc>

namespace {

struct HoistRotations : impl::HoistRotationsBase<HoistRotations> {
  void runOnOperation() override {
    DenseMap<Value, Value> decomposed;
    getOperation().walk([&](RotateOp rotate) {
      Value input = rotate.getInput();
      if (!isCiphertext(input) || rotate.getAmount() == 0)
        return;
      OpBuilder builder(rotate);
      Value &digits = decomposed[input];
      if (!digits)
        digits =
            DecomposeOp::create(builder, rotate.getLoc(), builder.getType<DigitsType>(typeOf(input).getLimbs()), input);
      rotate->setOperand(0, digits);
    });
  }
};

} // namespace
} // namespace quatrain
