#include "passes/boolean/passes.h"
#include "passes/quat/builder.h"

using namespace mlir;

namespace quatrain {
using namespace quat;

#define GEN_PASS_DEF_SEALINPUTS
#include <passes/boolean/Passes.h.inc>

namespace {

void seal(InputOp input, bool checksRange) {
  // A cheat can feed any bits, so the analyses must not believe the declared range until the circuit has checked it.
  Range declared = statedRange(input), fed = Range::of(declared.type(input.getContext()));
  input.setLeastAttr(toAttribute(input.getContext(), fed.least));
  input.setGreatestAttr(toAttribute(input.getContext(), fed.greatest));

  QuatBuilder builder(input);
  builder.replaceWhole(input, [&](Value element) {
    Value shared = builder.share(element), fits;
    if (declared.least > fed.least)
      fits = builder.make<LessOp>(builder.constant(declared.least - 1), shared);
    if (declared.greatest < fed.greatest)
      fits = builder.both(fits, builder.make<LessOp>(shared, builder.constant(declared.greatest + 1)));
    if (fits && checksRange)
      CheckOp::create(builder, input.getLoc(), fits, builder.getStringAttr("an input is outside its type"));
    return builder.narrow(shared, declared);
  });
}

struct SealInputs : impl::SealInputsBase<SealInputs> {
  using SealInputsBase::SealInputsBase;

  void runOnOperation() override {
    for (InputOp input : collect<InputOp>(getOperation())) {
      if (bareCircuit)
        input.setParty(0);
      if (input.getParty() != everyone)
        seal(input, !bareCircuit);
    }
  }
};

} // namespace
} // namespace quatrain
