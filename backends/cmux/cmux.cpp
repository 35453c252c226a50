#include "backends/branching/layered.h"
#include "backends/parties.h"
#include "dialects/branching/branching.h"
#include "dialects/poly/poly.h"

using namespace mlir;

namespace quatrain {
namespace {

class Cmux : public LayeredBackend {
public:
  Cmux() : LayeredBackend(false) {}

  StringRef name() const override { return "cmux"; }

  Refusals admit(ModuleOp module) const override {
    Refusals refusals = admitOutsourced(module, name());
    module->setAttr(branching::fedPartyAttribute, Builder(module).getI32IntegerAttr(poly::clientOf(module)));
    return refusals;
  }
};

} // namespace

const Backend &cmuxBackend() {
  static const Cmux backend;
  return backend;
}

} // namespace quatrain
