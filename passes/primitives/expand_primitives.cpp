#include "dialects/quat/primitive.h"
#include "passes/primitives/passes.h"
#include "passes/quat/builder.h"

using namespace mlir;

namespace quatrain {
using namespace quat;

#define GEN_PASS_DEF_EXPANDPRIMITIVES
#include <passes/primitives/Passes.h.inc>

namespace {

struct ExpandPrimitives : impl::ExpandPrimitivesBase<ExpandPrimitives> {
  using ExpandPrimitivesBase::ExpandPrimitivesBase;

  void runOnOperation() override {
    for (PrimitiveOp primitive : collect<PrimitiveOp>(getOperation()))
      if (!llvm::is_contained(claimed, primitive.getKind()))
        primitive.expand();
  }
};

} // namespace
} // namespace quatrain
