#include "backends/cmux/cmux.h"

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
    Refusals refusals = admitClientAndServer(module, name());
    int32_t client = poly::clientOf(module);
    module.walk([&](quat::OutputOp output) {
      if (refusals.empty() && output.getParty() == 1 - client)
        refusals.push_back(
            refusalAt(output.getLoc(), Refusal::Kind::Unsupported, "under `cmux` one party gets every output"));
    });
    module->setAttr(branching::fedPartyAttribute, Builder(module).getI32IntegerAttr(client));
    return refusals;
  }
};

} // namespace

const Backend &cmuxBackend() {
  static const Cmux backend;
  return backend;
}

} // namespace quatrain
