#include "passes/poly/passes.h"
#include "passes/quat/builder.h"

using namespace mlir;

namespace quatrain {

#define GEN_PASS_DEF_ENCRYPTINPUTS
#include <passes/poly/Passes.h.inc>

namespace {

struct EncryptInputs : impl::EncryptInputsBase<EncryptInputs> {
  void runOnOperation() override {
    for (quat::InputOp input : collect<quat::InputOp>(getOperation()))
      if (input.getParty() == poly::clientOf(getOperation()))
        QuatBuilder(input).shareWhole(input);
  }
};

} // namespace
} // namespace quatrain
