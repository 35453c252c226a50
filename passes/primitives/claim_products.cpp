#include "dialects/quat/primitive.h"
#include "passes/primitives/passes.h"
#include "passes/quat/builder.h"

using namespace mlir;

namespace quatrain {
using namespace quat;

#define GEN_PASS_DEF_CLAIMPRODUCTS
#include <passes/primitives/Passes.h.inc>

namespace {

struct ClaimProducts : impl::ClaimProductsBase<ClaimProducts> {
  void runOnOperation() override {
    for (PrimitiveOp primitive : collect<PrimitiveOp>(getOperation())) {
      if (!llvm::is_contained(productPrimitives(), primitive.getKind()))
        continue;
      primitive.walk([&](scf::ForOp loop) {
        if (loop.getNumResults() == 1)
          loop->setAttr(productAttribute, UnitAttr::get(&getContext()));
      });
      primitive.expand();
    }
  }
};

} // namespace
} // namespace quatrain
