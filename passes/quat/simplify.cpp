#include "passes/analysis/range_analysis.h"
#include "passes/quat/builder.h"
#include "passes/quat/passes.h"

#include <mlir/Transforms/GreedyPatternRewriteDriver.h>

using namespace mlir;

namespace quatrain {
using namespace quat;

#define GEN_PASS_DEF_SIMPLIFY
#include <passes/quat/Passes.h.inc>

namespace {

LogicalResult takeConstantArm(scf::IfOp conditional, PatternRewriter &rewriter) {
  auto condition = constantOf(conditional.getCondition());
  if (!condition)
    return failure();
  SmallVector<Value> results;
  if (Block *arm = *condition != 0 ? conditional.thenBlock() : conditional.elseBlock()) {
    results = arm->getTerminator()->getOperands();
    rewriter.eraseOp(arm->getTerminator());
    rewriter.inlineBlockBefore(arm, conditional);
  }
  rewriter.replaceOp(conditional, results);
  return success();
}

LogicalResult skipEmptyLoop(scf::ForOp loop, PatternRewriter &rewriter) {
  auto trips = constantOf(loop.getUpperBound());
  if (!trips || *trips > 0)
    return failure();
  rewriter.replaceOp(loop, loop.getInitArgs());
  return success();
}

std::optional<unsigned> exponentOfTwo(const Range &range) {
  if (range.isSingle() && range.least > 0 && mpz_popcount(range.least.get_mpz_t()) == 1)
    return bitLength(range.least) - 1;
  return std::nullopt;
}

class RangeRewriter {
public:
  RangeRewriter(const DataFlow &flow, const RangeAnalysis &ranges)
      : flow(flow), ranges(ranges), cyclic(flow.cyclicNodes()) {}

  /// Whether it changed anything.
  bool run(ModuleOp module) {
    bool changed = false;
    // Users come first, so that no operand is replaced before the analysis is asked about it.
    SmallVector<Operation *> ops;
    module.walk<WalkOrder::PreOrder>([&](Operation *op) { ops.push_back(op); });
    for (Operation *op : llvm::reverse(ops))
      for (Value result : op->getResults())
        if (isa<IntType>(result.getType()) && !isa<ConstantOp, ShareOp>(op) && !result.use_empty())
          if (Value simpler = simplify(op, result)) {
            result.replaceAllUsesWith(simpler);
            changed = true;
          }
    return changed;
  }

private:
  Value simplify(Operation *op, Value result) {
    QuatBuilder builder(op);
    if (ranges.of(result).isSingle())
      return builder.constant(ranges.of(result).least);
    if (isa<NarrowOp, WrapOp>(op)) {
      auto wrap = dyn_cast<WrapOp>(op);
      Range bound = wrap ? Range::of(wrap.getTarget()) : statedRange(cast<NarrowOp>(op));
      // On a cycle even a bound that changes nothing lets the next analysis finish.
      return bound.contains(ranges.of(op->getOperand(0))) && !cyclic[flow.node(result)] ? op->getOperand(0) : Value();
    }
    if (!isa<MinOp, MaxOp, DivOp, ModOp>(op))
      return {};
    Value lhs = op->getOperand(0), rhs = op->getOperand(1);
    const Range &a = ranges.of(lhs), &b = ranges.of(rhs);
    if (isa<MinOp, MaxOp>(op) && (a.greatest <= b.least || b.greatest <= a.least))
      return (a.greatest <= b.least) == isa<MinOp>(op) ? lhs : rhs;
    if (isa<ModOp>(op) && !a.isSigned() && a.greatest < b.least && !cyclic[flow.node(result)])
      return lhs;
    if (auto exponent = exponentOfTwo(b); exponent && isa<DivOp, ModOp>(op))
      return isa<DivOp>(op) ? builder.make<ShrOp>(lhs, builder.constant(*exponent)) : builder.bits(lhs, 0, *exponent);
    return {};
  }

  const DataFlow &flow;
  const RangeAnalysis &ranges;
  BitVector cyclic;
};

/// Upstream's pass also merges loads, in time quadratic in a block's length. `quat-forward-stores` does that here.
void mergeEqualOps(Block &block, Computations &earlier) {
  SmallVector<Operation *> added;
  for (Operation &op : llvm::make_early_inc_range(block.without_terminator())) {
    for (Region &region : op.getRegions())
      for (Block &nested : region)
        mergeEqualOps(nested, earlier);
    if (op.getNumRegions() > 0 || !isPure(&op))
      continue;
    if (auto [first, isNew] = earlier.insert(&op); isNew)
      added.push_back(&op);
    else
      IRRewriter(&op).replaceOp(&op, *first);
  }
  for (Operation *op : added)
    earlier.erase(op);
}

struct Simplify : impl::SimplifyBase<Simplify> {
  void runOnOperation() override {
    bool isFolded = succeeded(fold());
    DataFlow flow(getOperation());
    auto ranges = RangeAnalysis::compute(flow);
    if (!ranges)
      return signalPassFailure();
    if (RangeRewriter(flow, *ranges).run(getOperation()) || !isFolded)
      (void)fold();
    for (auto function : getOperation().getOps<func::FuncOp>()) {
      Computations earlier;
      mergeEqualOps(function.front(), earlier);
    }
  }

  /// Fails short of a fixed point. Upstream's canonicalizations are left out: they would bring in `arith` operations.
  LogicalResult fold() {
    RewritePatternSet patterns(&getContext());
    patterns.add(takeConstantArm).add(skipEmptyLoop);
    GreedyRewriteConfig config;
    config.setUseTopDownTraversal().setRegionSimplificationLevel(GreedySimplifyRegionLevel::Disabled);
    return applyPatternsGreedily(getOperation(), std::move(patterns), config);
  }
};

} // namespace
} // namespace quatrain
