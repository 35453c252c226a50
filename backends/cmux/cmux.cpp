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

  LogicalResult admit(ModuleOp module) const override {
    LogicalResult result = admitOutsourced(module, name());
    module->setAttr(branching::fedPartyAttribute, Builder(module).getI32IntegerAttr(poly::clientOf(module)));
    return result;
  }
};

} // namespace

const Backend &cmuxBackend = Cmux();

} // namespace quatrain
