#include "passes/quat/builder.h"
#include "passes/quat/passes.h"

#include <llvm/ADT/TypeSwitch.h>

using namespace mlir;

namespace quatrain {
using namespace quat;

#define GEN_PASS_DEF_EXPANDFIELD
#include <passes/quat/Passes.h.inc>

namespace {

struct ExpandField : impl::ExpandFieldBase<ExpandField> {
  void runOnOperation() override {
    getOperation().walk([](Operation *op) {
      if (!isFieldOp(op))
        return;
      QuatBuilder builder(op);
      Value modulus = builder.constant(*modulusOf(op)), a = op->getOperand(0), b = op->getOperands().back();
      Value exact = TypeSwitch<Operation *, Value>(op)
                        .Case([&](FieldAddOp) { return builder.make<AddOp>(a, b); })
                        .Case([&](FieldSubOp) { return builder.make<SubOp>(a, b); })
                        .Case([&](FieldMulOp) { return builder.make<MulOp>(a, b); })
                        .Case([&](FieldDivOp) { return builder.make<MulOp>(a, builder.make<InvertOp>(b, modulus)); })
                        .Default(a);
      IRRewriter(op).replaceOp(op, builder.narrow(builder.make<ModOp>(exact, modulus), {0, *modulusOf(op) - 1}));
    });
  }
};

} // namespace
} // namespace quatrain
