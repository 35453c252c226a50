#include "dialects/quat/primitive.h"
#include "passes/primitives/passes.h"
#include "passes/quat/builder.h"

using namespace mlir;

namespace quatrain {
using namespace quat;

#define GEN_PASS_DEF_FINDPRODUCTS
#include <passes/primitives/Passes.h.inc>

namespace {

Value skipNarrowing(Value value) {
  while (auto narrow = value.getDefiningOp<NarrowOp>())
    value = narrow.getValue();
  return value;
}

/// Whether each trip adds a product, or such a sum, to the one value that the loop carries.
bool sumsProducts(scf::ForOp loop) {
  if (!loop || loop.getNumResults() != 1)
    return false;
  Value total = loop.getRegionIterArg(0), next = skipNarrowing(loop.getYieldedValues()[0]);
  if (auto inner = next.getDefiningOp<scf::ForOp>())
    return sumsProducts(inner) && skipNarrowing(inner.getInitArgs()[0]) == total;
  auto sum = next.getDefiningOp<AddOp>();
  if (!sum || skipNarrowing(sum.getLhs()) != total)
    return false;
  Value term = skipNarrowing(sum.getRhs());
  return term.getDefiningOp<MulOp>() || sumsProducts(term.getDefiningOp<scf::ForOp>());
}

void wrap(scf::ForOp loop) {
  SetVector<Value> buffers;
  loop.walk([&](Operation *op) { buffers.insert_range(llvm::make_filter_range(op->getOperands(), isBuffer)); });
  buffers.remove_if([&](Value buffer) { return !loop.isDefinedOutsideOfLoop(buffer); });
  OpBuilder builder(loop);
  auto primitive = PrimitiveOp::create(builder, loop.getLoc(), loop.getResultTypes(), "dot", buffers.getArrayRef());
  loop->replaceAllUsesWith(primitive);
  builder.createBlock(&primitive.getExpansion());
  loop->moveBefore(YieldOp::create(builder, loop.getLoc(), loop.getResults()));
}

struct FindProducts : impl::FindProductsBase<FindProducts> {
  void runOnOperation() override {
    SmallVector<scf::ForOp> found;
    getOperation().walk<WalkOrder::PreOrder>([&](Operation *op) {
      auto loop = dyn_cast<scf::ForOp>(op);
      auto stop = [](StoreOp) { return WalkResult::interrupt(); };
      bool isSum = sumsProducts(loop) && !loop.walk(stop).wasInterrupted();
      if (isSum)
        found.push_back(loop);
      return isSum || isa<PrimitiveOp>(op) ? WalkResult::skip() : WalkResult::advance();
    });
    std::ranges::for_each(found, wrap);
  }
};

} // namespace
} // namespace quatrain
