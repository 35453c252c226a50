#include "passes/analysis/range_analysis.h"
#include "passes/analysis/stage_analysis.h"
#include "passes/quat/passes.h"

using namespace mlir;

namespace quatrain {
using namespace quat;

#define GEN_PASS_DEF_ANNOTATE
#include <passes/quat/Passes.h.inc>

namespace {

struct Annotate : impl::AnnotateBase<Annotate> {
  void runOnOperation() override {
    DataFlow flow(getOperation());
    auto ranges = RangeAnalysis::compute(flow);
    if (!ranges)
      return signalPassFailure();
    StageAnalysis stages(flow);
    getOperation().walk([&](Operation *op) {
      if (op->getNumResults() == 0 || op->hasTrait<OpTrait::ConstantLike>())
        return;
      auto facts = llvm::map_range(op->getResults(), [&](Value result) {
        const Range &range = ranges->of(result);
        return range.least.get_str() + "..=" + range.greatest.get_str() + " " + stages.of(result).name();
      });
      op->setAttr("is", StringAttr::get(&getContext(), llvm::join(llvm::to_vector(facts), ", ")));
    });
  }
};

} // namespace
} // namespace quatrain
