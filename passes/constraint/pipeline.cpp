#include "passes/constraint/passes.h"
#include "passes/quat/passes.h"

using namespace mlir;

namespace quatrain {

/// The trace unrolls every loop and folds every constant by itself. Nothing is hoisted: a narrowing without a guard
/// is taken on trust, so it must stay where it is reached.
void addTracePasses(OpPassManager &passes, bool optimize, const TraceConstraintsOptions &options) {
  if (optimize) {
    passes.addPass(createInlineCalls());
    passes.addPass(createSimplify());
    passes.addPass(createForwardStores());
    passes.addPass(createRemoveDead());
    passes.addPass(createDeferWraps());
  }
  passes.addPass(createFlattenConditions());
  passes.addPass(createRemoveDead());
  passes.addPass(createLowerToTerms());
  passes.addPass(createExpandField());
  passes.addPass(createRemoveDead());
  passes.addPass(createNarrowWidths());
  passes.addPass(createTraceConstraints(options));
}

void addRankOnePasses(OpPassManager &passes, bool optimize, const TraceConstraintsOptions &options) {
  addTracePasses(passes, optimize, options);
  passes.addPass(createLowerRanges());
  passes.addPass(createLowerLookups());
}

} // namespace quatrain
