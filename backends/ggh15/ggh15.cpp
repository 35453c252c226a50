#include "backends/branching/layered.h"
#include "dialects/quat/options.h"
#include "dialects/quat/quat.h"
#include "model/ggh15/parameters.h"

using namespace mlir;

namespace quatrain {
namespace {

constexpr uint64_t mostFedBits = 64;

class Ggh15 : public LayeredBackend {
public:
  Ggh15() : LayeredBackend(true) {}

  StringRef name() const override { return "ggh15"; }

  LogicalResult admit(ModuleOp module) const override {
    LogicalResult result = success();
    auto refuse = [&](Operation *op, const Twine &reason) {
      if (succeeded(result))
        result = emitRefusal(op->getLoc()) << "`ggh15` " << reason;
    };
    if (integerOption(module, "security", ggh15::leastSecurity) < ggh15::leastSecurity &&
        !integerOption(module, "insecure"))
      refuse(module, "needs `--insecure` for a `--security` under 80");
    uint64_t fedBits = 0;
    std::optional<int32_t> owner;
    module.walk([&](Operation *op) {
      if (quat::isFieldOp(op))
        refuse(op, "has no `field` arithmetic");
      auto input = dyn_cast<quat::InputOp>(op);
      if (input && input.getParty() == quat::everyone) {
        quat::Range range = quat::statedRange(input);
        fedBits += quat::bufferType(input).getNumElements() * quat::bitLength(range.greatest - range.least);
      } else if (input && std::exchange(owner, input.getParty()).value_or(input.getParty()) != input.getParty()) {
        refuse(op, "hides the inputs of one party, and all others must be `from all`");
      }
    });
    if (fedBits == 0 || fedBits > mostFedBits)
      refuse(module, "is fed 1 to 64 bits `from all`, and this program has " + Twine(fedBits));
    return result;
  }
};

} // namespace

const Backend &ggh15Backend = Ggh15();

} // namespace quatrain
