#include "passes/quat/builder.h"
#include "passes/rlwe/passes.h"

using namespace mlir;

namespace quatrain {
using namespace rlwe;

#define GEN_PASS_DEF_SHAREROTATIONS
#include <passes/rlwe/Passes.h.inc>

namespace {

constexpr uint32_t mostHoistedDegree = 8192;

class Sharer {
public:
  explicit Sharer(uint32_t degree) : slots(degree), chains(degree > mostHoistedDegree) {}

  void run(Block &layer) {
    for (Operation &op : llvm::make_early_inc_range(layer)) {
      if (isa<AnswerOp>(op))
        continue;
      Value own = op.getResult(0), shared = isa<InputOp>(op) ? own : share(&op);
      if (shared == own) {
        positions.try_emplace(own, positions.size());
      } else {
        own.replaceAllUsesWith(shared);
        op.erase();
      }
    }
    for (Operation &op : llvm::make_early_inc_range(llvm::reverse(layer)))
      if (op.use_empty() && !isa<InputOp, AnswerOp>(op))
        op.erase();
  }

private:
  Value share(Operation *op) {
    auto rotate = dyn_cast<RotateOp>(op);
    if (!rotate || !chains || rotate.getInput().getType() != rotate.getType())
      return firstLike(op);
    uint32_t amount = rotate.getAmount();
    std::map<uint32_t, Value> &made = rotations[rotate.getInput()];
    made.try_emplace(0, rotate.getInput());
    auto [reached, nearest] = *std::prev(made.upper_bound(amount));
    if (reached == amount)
      return nearest;
    rotate->setOperand(0, nearest);
    rotate.setAmount(slots.subtract(amount, reached));
    return made[amount] = firstLike(op);
  }

  Value firstLike(Operation *op) {
    if (auto sum = dyn_cast<CombineOp>(op)) {
      SmallVector<Summand> summands = sum.getSummands();
      std::ranges::sort(summands, {}, [&](Summand summand) { return rankOf(summand); });
      op->setOperands(CombineOp::operandsFor(summands, sum.getAddend()));
    } else if (isa<MultiplyOp>(op) && positions.at(op->getOperand(0)) > positions.at(op->getOperand(1))) {
      op->setOperands({op->getOperand(1), op->getOperand(0)});
    }
    return (*known.insert(op).first)->getResult(0);
  }

  he::Operand rankOf(Summand summand) const {
    auto encode = summand.factor ? summand.factor.getDefiningOp<EncodeOp>() : EncodeOp();
    auto splat = summand.factor ? summand.factor.getDefiningOp<SplatOp>() : SplatOp();
    return {positions.at(summand.ciphertext), encode ? encode.getPacking() : he::none,
            splat ? splat.getScalar() : he::none};
  }

  const he::Slots slots;
  const bool chains;
  Computations known;
  DenseMap<Value, uint32_t> positions;
  /// For each ciphertext, its rotations so far.
  DenseMap<Value, std::map<uint32_t, Value>> rotations;
};

struct ShareRotations : impl::ShareRotationsBase<ShareRotations> {
  void runOnOperation() override {
    for (auto layer : getOperation().getOps<LayerOp>())
      Sharer(getOperation().getDegree()).run(*layer.getBody());
  }
};

} // namespace
} // namespace quatrain
