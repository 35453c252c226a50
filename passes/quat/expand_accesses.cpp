#include "passes/analysis/range_analysis.h"
#include "passes/analysis/stage_analysis.h"
#include "passes/quat/builder.h"
#include "passes/quat/passes.h"

using namespace mlir;

namespace quatrain {
using namespace quat;

#define GEN_PASS_DEF_EXPANDACCESSES
#include <passes/quat/Passes.h.inc>

namespace {

using Values = QuatBuilder::Values;

/// The elements that an access may touch in one dimension.
struct Dimension {
  /// For an index that every party knows, or that the access's one owner does, there is just that one.
  bool isSecret = false;
  int64_t first = 0, last = 0;
};

struct Access {
  Operation *op;
  SmallVector<Dimension> dimensions;
  Range elements;
  bool isCommonBuffer;
};

Access plan(Operation *op, Value buffer, ValueRange indices, Stage stage, const RangeAnalysis &ranges,
            const StageAnalysis &stages) {
  Access access{op, {}, ranges.of(buffer), stages.of(buffer).isCommon()};
  for (auto [index, size] : llvm::zip_equal(indices, bufferType(buffer).getShape())) {
    auto clamp = [&](const Integer &at) {
      return std::clamp(at, Integer(0), Integer(std::max(size - 1, 0L))).get_si();
    };
    const Range &range = ranges.of(index);
    access.dimensions.push_back(
        {stage.isJoint() && !stages.of(index).isCommon(), clamp(range.least), clamp(range.greatest)});
  }
  return access;
}

class Expander {
public:
  void expandLoad(LoadOp load, const Access &access) {
    QuatBuilder builder(load);
    Values firsts = load.getIndices();
    for (auto [index, dimension] : llvm::zip_equal(firsts, access.dimensions))
      if (dimension.isSecret)
        index = builder.constant(dimension.first);
    Value zero = builder.constant(0);
    // A known element is masked for free and joined by XOR. Any other is cheapest selected over the one before.
    Range partial = access.isCommonBuffer ? Range::of(access.elements.type(load.getContext())) : access.elements;
    Value start = access.isCommonBuffer ? zero : builder.load(load.getBuffer(), firsts);
    auto visit = [&](ValueRange indices, Value isChosen, ValueRange carried) -> Values {
      Value element = builder.load(load.getBuffer(), indices), before = builder.narrow(carried[0], partial);
      if (access.isCommonBuffer)
        return {builder.make<XorOp>(before, builder.make<SelectOp>(isChosen, element, zero))};
      return {builder.make<SelectOp>(isChosen, element, before)};
    };
    Values found = scan(builder, access, load.getIndices(), 0, Value(), start, visit);
    load.replaceAllUsesWith(builder.narrow(found[0], access.elements));
    load.erase();
  }

  void expandStore(StoreOp store, const Access &access) {
    QuatBuilder builder(store);
    auto visit = [&](ValueRange indices, Value isChosen, ValueRange) -> Values {
      Value before = builder.narrow(builder.load(store.getBuffer(), indices), access.elements);
      builder.store(builder.make<SelectOp>(isChosen, store.getValue(), before), store.getBuffer(), indices);
      return {};
    };
    scan(builder, access, store.getIndices(), 0, store.getGuard(), {}, visit);
    store.erase();
  }

private:
  using Visit = function_ref<Values(ValueRange indices, Value isChosen, ValueRange carried)>;

  /// Visits each element that the access may touch, with a loop for every secret index from `depth` on.
  Values scan(QuatBuilder &builder, const Access &access, Values indices, size_t depth, Value isChosen,
              ValueRange carried, Visit visit) {
    if (depth == indices.size())
      return visit(indices, isChosen, carried);
    const Dimension &dimension = access.dimensions[depth];
    if (!dimension.isSecret)
      return scan(builder, access, indices, depth + 1, isChosen, carried, visit);
    Value decoded = decode(indices[depth], dimension.last, access.op);
    return builder.loop(dimension.last - dimension.first + 1, carried, [&](Value counter, ValueRange current) {
      indices[depth] = builder.make<AddOp>(counter, builder.constant(dimension.first));
      Value isHere = builder.both(isChosen, builder.load(decoded, indices[depth]));
      return scan(builder, access, indices, depth + 1, isHere, current, visit);
    });
  }

  /// A buffer that is 1 at `index` and 0 elsewhere up to `last`, for an AND an element. It is built where the index is
  /// defined, so that every access at that index shares it.
  Value decode(Value index, int64_t last, Operation *user) {
    Value &decoded = decodings[{index, last}];
    if (decoded)
      return decoded;
    QuatBuilder builder(user);
    builder.setInsertionPointAfterValue(index);
    decoded = builder.alloc(ArrayRef<int64_t>{last + 1});
    builder.store(builder.constant(1), decoded, builder.constant(0));
    for (unsigned position = 0; (int64_t(1) << position) <= last; ++position) {
      int64_t half = int64_t(1) << position;
      Value bit = builder.bits(index, position, 1);
      builder.loop(std::min(half, last + 1 - half), {}, [&](Value low, ValueRange) {
        Value either = builder.narrow(builder.load(decoded, low), {0, 1});
        Value high = builder.make<AndOp>(either, bit);
        builder.store(high, decoded, builder.make<AddOp>(low, builder.constant(half)));
        builder.store(builder.make<XorOp>(either, high), decoded, low);
        return Values();
      });
    }
    return decoded;
  }

  DenseMap<std::pair<Value, int64_t>, Value> decodings;
};

struct ExpandAccesses : impl::ExpandAccessesBase<ExpandAccesses> {
  void runOnOperation() override {
    DataFlow flow(getOperation());
    auto ranges = RangeAnalysis::compute(flow);
    if (!ranges)
      return signalPassFailure();
    StageAnalysis stages(flow);
    std::vector<Access> accesses;
    getOperation().walk([&](Operation *op) {
      if (auto load = dyn_cast<LoadOp>(op))
        accesses.push_back(plan(op, load.getBuffer(), load.getIndices(), stages.of(load), *ranges, stages));
      if (auto store = dyn_cast<StoreOp>(op))
        accesses.push_back(
            plan(op, store.getBuffer(), store.getIndices(), stages.of(store.getBuffer()), *ranges, stages));
    });
    Expander expander;
    for (const Access &access : accesses) {
      bool isSecret = llvm::any_of(access.dimensions, [](const Dimension &dimension) { return dimension.isSecret; });
      if (auto store = dyn_cast<StoreOp>(access.op); store && (isSecret || store.getGuard()))
        expander.expandStore(store, access);
      else if (isSecret)
        expander.expandLoad(cast<LoadOp>(access.op), access);
    }
  }
};

} // namespace
} // namespace quatrain
