#include "passes/analysis/analysed_pass.h"
#include "passes/boolean/passes.h"
#include "passes/quat/builder.h"

using namespace mlir;

namespace quatrain {
using namespace quat;

#define GEN_PASS_DEF_FINDSELECTIONS
#include <passes/boolean/Passes.h.inc>

namespace {

/// A number times a bit.
struct Gated {
  Value bit, number;
};

bool isOne(Value value) { return constantOf(value) == 1; }

bool negates(Value negation, Value bit) {
  Operation *op = negation.getDefiningOp();
  if (!isa_and_present<SubOp, XorOp>(op))
    return false;
  Value a = op->getOperand(0), b = op->getOperand(1);
  return (isOne(a) && b == bit) || (isa<XorOp>(op) && a == bit && isOne(b));
}

SmallVector<Gated, 2> readingsOf(Value value, const RangeAnalysis &ranges) {
  SmallVector<Gated, 2> readings;
  if (auto product = value.getDefiningOp<MulOp>())
    for (unsigned side : {0, 1})
      if (Range{0, 1}.contains(ranges.of(product->getOperand(side))))
        readings.push_back({product->getOperand(side), product->getOperand(1 - side)});
  return readings;
}

/// The condition and the two arms, if `first + second` or `first - second` is a selection.
std::optional<std::array<Value, 3>> match(Value first, Value second, bool subtracts, const RangeAnalysis &ranges) {
  for (auto [bit, number] : readingsOf(second, ranges)) {
    // z + c(y - z), and z - c(z - y).
    if (auto change = number.getDefiningOp<SubOp>(); change && change->getOperand(!subtracts) == first)
      return {{bit, change->getOperand(subtracts), first}};
    // (1 - c)z + cy.
    for (Gated other : readingsOf(first, ranges))
      if (!subtracts && negates(other.bit, bit))
        return {{bit, number, other.number}};
  }
  return std::nullopt;
}

struct FindSelections : AnalysedPass<impl::FindSelectionsBase<FindSelections>> {
  void runWith(Analyses analyses) override {
    // Users come first, so that no operand is replaced before the analysis is asked about it.
    auto ops = collect<Operation *>(getOperation());
    for (Operation *op : llvm::reverse(ops)) {
      if (!isa<AddOp, SubOp>(op))
        continue;
      auto found = match(op->getOperand(0), op->getOperand(1), isa<SubOp>(op), analyses.ranges);
      if (!found && isa<AddOp>(op))
        found = match(op->getOperand(1), op->getOperand(0), false, analyses.ranges);
      if (found)
        op->getResult(0).replaceAllUsesWith(QuatBuilder(op).make<SelectOp>((*found)[0], (*found)[1], (*found)[2]));
    }
  }
};

} // namespace
} // namespace quatrain
