#include "passes/analysis/analysed_pass.h"
#include "passes/poly/passes.h"
#include "passes/quat/builder.h"

using namespace mlir;

namespace quatrain {
using namespace quat;

#define GEN_PASS_DEF_SPREADACCESSES
#include <passes/poly/Passes.h.inc>

namespace {

using Values = QuatBuilder::Values;

struct Access {
  Operation *op;
  /// For each dimension that is summed over, the indices that may occur.
  SmallVector<std::optional<Range>> spread;
  Range elements;
};

/// The `e` of a store that does `place += e`, or null. Such a store need not read the place, which would put two
/// products on top of each other for every update.
Value incrementOf(StoreOp store) {
  auto sum = withoutNarrowing(store.getValue()).getDefiningOp<AddOp>();
  for (unsigned side = 0; sum && side < 2; ++side) {
    auto load = withoutNarrowing(sum->getOperand(side)).getDefiningOp<LoadOp>();
    if (!load || load.getBuffer() != store.getBuffer() || load->getBlock() != store->getBlock() ||
        !llvm::equal(llvm::map_range(load.getIndices(), withoutNarrowing),
                     llvm::map_range(store.getIndices(), withoutNarrowing)))
      continue;
    if (std::none_of(load->getIterator(), store->getIterator(),
                     [&](Operation &op) { return buffersWrittenBy(&op).contains(store.getBuffer()); }))
      return sum->getOperand(1 - side);
  }
  return {};
}

using Visit = function_ref<Values(ValueRange indices, Value isChosen, ValueRange carried)>;

Values scan(QuatBuilder &builder, const Access &access, Values indices, size_t depth, Value isChosen,
            ValueRange carried, Visit visit) {
  if (depth == indices.size())
    return visit(indices, isChosen, carried);
  if (!access.spread[depth])
    return scan(builder, access, indices, depth + 1, isChosen, carried, visit);
  const Range &range = *access.spread[depth];
  Value index = builder.narrow(indices[depth], range);
  return builder.loop(
      Integer(range.greatest - range.least + 1).get_si(), carried, [&](Value counter, ValueRange current) {
        indices[depth] = builder.make<AddOp>(counter, builder.constant(range.least));
        Value isHere = builder.make<EqualOp>(index, indices[depth]);
        if (auto equal = isHere.getDefiningOp<EqualOp>())
          equal->setAttr(selectsAttribute, builder.getUnitAttr());
        return scan(builder, access, indices, depth + 1, builder.both(isChosen, isHere), current, visit);
      });
}

void spreadLoad(LoadOp load, const Access &access) {
  QuatBuilder builder(load);
  auto visit = [&](ValueRange indices, Value isChosen, ValueRange carried) -> Values {
    Value chosen = builder.make<MulOp>(isChosen, builder.load(load.getBuffer(), indices));
    return {builder.make<AddOp>(builder.narrow(carried[0], access.elements.hull({0, 0})), chosen)};
  };
  Values total = scan(builder, access, load.getIndices(), 0, Value(), builder.constant(0), visit);
  IRRewriter(load).replaceOp(load, builder.narrow(total[0], access.elements));
}

void spreadStore(StoreOp store, const Access &access) {
  QuatBuilder builder(store);
  Value increment = incrementOf(store);
  auto visit = [&](ValueRange indices, Value isChosen, ValueRange) -> Values {
    Value before = builder.narrow(builder.load(store.getBuffer(), indices), access.elements);
    Value after = increment ? builder.make<AddOp>(before, builder.make<MulOp>(isChosen, increment))
                            : builder.make<SelectOp>(isChosen, store.getValue(), before);
    builder.store(builder.narrow(after, access.elements), store.getBuffer(), indices);
    return {};
  };
  scan(builder, access, store.getIndices(), 0, store.getGuard(), {}, visit);
  store.erase();
}

std::optional<Access> plan(Operation *op, Value buffer, ValueRange indices, const RangeAnalysis &ranges,
                           const StageAnalysis &stages) {
  Access access{op, {}, ranges.of(buffer)};
  auto isJoint = [&](Value value) { return stages.of(value).isJoint(); };
  size_t encryptedLeft = llvm::count_if(indices, isJoint);
  for (auto [index, size] : llvm::zip_equal(indices, bufferType(buffer).getShape())) {

    bool isSpread = isJoint(buffer) ? !stages.of(index).isStatic() : isJoint(index) && --encryptedLeft > 0;
    access.spread.push_back(isSpread ? std::optional(indicesWithin(ranges.of(index), size)) : std::nullopt);
  }
  auto store = dyn_cast<StoreOp>(op);
  bool hasWork =
      (store && store.getGuard()) || llvm::any_of(access.spread, [](auto &range) { return range.has_value(); });
  return hasWork ? std::optional(access) : std::nullopt;
}

struct SpreadAccesses : AnalysedPass<impl::SpreadAccessesBase<SpreadAccesses>> {
  void runWith(Analyses analyses) override {
    auto [flow, ranges, stages] = analyses;
    std::vector<Access> accesses;
    auto note = [&](auto op) {
      if (auto access = plan(op, op.getBuffer(), op.getIndices(), ranges, stages))
        accesses.push_back(*access);
    };
    // Stores come first, while the loads that they may update are still there.
    getOperation().walk([&](StoreOp store) { note(store); });
    getOperation().walk([&](LoadOp load) { note(load); });
    for (const Access &access : accesses)
      if (auto store = dyn_cast<StoreOp>(access.op))
        spreadStore(store, access);
      else
        spreadLoad(cast<LoadOp>(access.op), access);
  }
};

} // namespace
} // namespace quatrain
