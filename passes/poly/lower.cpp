#include "passes/analysis/analysed_pass.h"
#include "passes/poly/passes.h"
#include "passes/poly/polynomials.h"
#include "passes/quat/builder.h"

using namespace mlir;

namespace quatrain {
using namespace quat;

#define GEN_PASS_DEF_LOWERTOENCRYPTED
#include <passes/poly/Passes.h.inc>

namespace {

struct LowerToEncrypted : AnalysedPass<impl::LowerToEncryptedBase<LowerToEncrypted>> {
  void runWith(Analyses analyses) override {
    auto [flow, ranges, stages] = analyses;
    ModuleOp module = getOperation();
    BitVector isTerm(flow.size());
    for (DataFlow::Node node = 0; node < flow.size(); ++node)
      isTerm[node] = stages.of(node).isJoint();

    SmallVector<Attribute> ports;
    auto outputs = collect<OutputOp>(module);
    auto attribute = [&](const Integer &number) { return toAttribute(&getContext(), number); };
    for (OutputOp output : outputs) {
      const Range &range = ranges.of(output.getBuffer());
      ports.push_back(ArrayAttr::get(&getContext(), {attribute(bufferType(output.getBuffer()).getNumElements()),
                                                     attribute(range.least), attribute(range.greatest)}));
    }
    module->setAttr(outputsAttribute, ArrayAttr::get(&getContext(), ports));
    lowerToTerms(module, analyses, std::move(isTerm));

    for (CheckOp check : collect<CheckOp>(module))
      IRRewriter(check).replaceOpWithNewOp<poly::DemandOp>(check, check->getOperand(0));
    for (OutputOp output : outputs) {
      QuatBuilder builder(output);
      // Nothing is stored to an empty buffer, so it is no buffer of terms.
      if (MemRefType type = bufferType(output.getBuffer()); type.getNumElements() > 0)
        builder.forEachElement(type.getShape(), [&](ValueRange at) {
          poly::DemandOp::create(builder, output.getLoc(), builder.load(output.getBuffer(), at));
        });
      output.erase();
    }
  }
};

} // namespace
} // namespace quatrain
