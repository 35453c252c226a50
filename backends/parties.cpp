#include "backends/parties.h"

#include "dialects/poly/poly.h"

using namespace mlir;

namespace quatrain {

Refusals admitTwoParties(ModuleOp module, StringRef backend) {
  std::string quoted = "`" + backend.str() + "`";
  auto parties = quat::partiesOf(module);
  if (parties.size() > 2)
    return {refusalAt(module.getLoc(), Refusal::Kind::Unsupported, quoted + " takes at most two parties")};
  for (const char *spare : {"peer", "other_peer"})
    if (parties.size() < 2 && !llvm::is_contained(parties, spare))
      parties.push_back(spare);
  module->setAttr(quat::partiesAttribute, Builder(module).getStrArrayAttr({parties[0], parties[1]}));
  return {};
}

Refusals admitClientAndServer(ModuleOp module, StringRef backend) {
  if (Refusals refusals = admitTwoParties(module, backend); !refusals.empty())
    return refusals;
  bool hasOutputs[2] = {};
  module.walk([&](quat::OutputOp output) {
    if (output.getParty() != quat::everyone)
      hasOutputs[output.getParty()] = true;
  });
  module->setAttr(poly::clientAttribute, Builder(module).getI32IntegerAttr(hasOutputs[1] && !hasOutputs[0]));
  return {};
}

Refusals admitOutsourced(ModuleOp module, StringRef backend, StringRef advice) {
  Refusals refusals = admitClientAndServer(module, backend);
  module.walk([&](Operation *op) {
    if (quat::isFieldOp(op))
      refusals.push_back(
          refusalAt(op->getLoc(), Refusal::Kind::Unsupported, ("`" + backend + "` has no `field` arithmetic").str()));
  });
  module.walk([&](quat::OutputOp output) {
    if (refusals.empty() && output.getParty() == 1 - poly::clientOf(module))
      refusals.push_back(refusalAt(output.getLoc(), Refusal::Kind::Unsupported,
                                   ("under `" + backend + "` one party gets every output" + advice).str()));
  });
  return refusals;
}

} // namespace quatrain
