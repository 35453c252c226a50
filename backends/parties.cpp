#include "backends/parties.h"

#include "dialects/poly/poly.h"

using namespace mlir;

namespace quatrain {

LogicalResult admitTwoParties(ModuleOp module, StringRef backend) {
  auto parties = quat::partiesOf(module);
  if (parties.size() > 2)
    return emitRefusal(module.getLoc()) << "`" << backend << "` takes at most two parties";
  for (const char *spare : {"peer", "other_peer"})
    if (parties.size() < 2 && !llvm::is_contained(parties, spare))
      parties.push_back(spare);
  module->setAttr(quat::partiesAttribute, Builder(module).getStrArrayAttr({parties[0], parties[1]}));
  return success();
}

LogicalResult admitClientAndServer(ModuleOp module, StringRef backend) {
  if (failed(admitTwoParties(module, backend)))
    return failure();
  bool hasOutputs[2] = {};
  module.walk([&](quat::OutputOp output) {
    if (output.getParty() != quat::everyone)
      hasOutputs[output.getParty()] = true;
  });
  module->setAttr(poly::clientAttribute, Builder(module).getI32IntegerAttr(hasOutputs[1] && !hasOutputs[0]));
  return success();
}

LogicalResult admitOutsourced(ModuleOp module, StringRef backend, StringRef advice) {
  LogicalResult result = admitClientAndServer(module, backend);
  module.walk([&](Operation *op) {
    if (quat::isFieldOp(op))
      result = emitRefusal(op->getLoc()) << "`" << backend << "` has no `field` arithmetic";
  });
  module.walk([&](quat::OutputOp output) {
    if (succeeded(result) && output.getParty() == 1 - poly::clientOf(module))
      result = emitRefusal(output.getLoc()) << "under `" << backend << "` one party gets every output" << advice;
  });
  return result;
}

} // namespace quatrain
