#include "passes/analysis/analysed_pass.h"
#include "passes/analysis/work.h"
#include "passes/quat/passes.h"
#include "passes/quat/secret_loads.h"

#include <map>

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

  /// Of a load with just one.
  std::optional<size_t> onlySecretDimension() const {
    auto isSecret = std::mem_fn(&Dimension::isSecret);
    if (!isa<LoadOp>(op) || llvm::count_if(dimensions, isSecret) != 1 ||
        bufferType(cast<LoadOp>(op).getBuffer()).getNumElements() == 0)
      return std::nullopt;
    return llvm::find_if(dimensions, isSecret) - dimensions.begin();
  }
};

Access plan(Operation *op, Value buffer, ValueRange indices, Stage stage, const RangeAnalysis &ranges,
            const StageAnalysis &stages) {
  Access access{op, {}, ranges.of(buffer), stages.of(buffer).isCommon()};
  for (auto [index, size] : llvm::zip_equal(indices, bufferType(buffer).getShape())) {
    Range range = indicesWithin(ranges.of(index), size);
    access.dimensions.push_back(
        {stage.isJoint() && !stages.of(index).isCommon(), range.least.get_si(), range.greatest.get_si()});
  }
  return access;
}

/// What the load would give with `at + first` as its index at `depth`.
Value elementAt(QuatBuilder &builder, LoadOp load, size_t depth, Value at, int64_t first) {
  Values indices = load.getIndices();
  indices[depth] = builder.make<AddOp>(at, builder.constant(first));
  return builder.load(load.getBuffer(), indices);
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
    IRRewriter(load).replaceOp(load, builder.narrow(found[0], access.elements));
  }

  /// `columns` is how many bits are read from tables each time that the index changes.
  void expandSingle(LoadOp load, const Access &access, size_t depth, double columns) {
    QuatBuilder builder(load);
    const Dimension &dimension = access.dimensions[depth];
    // Taking a small least index away would cost more than it saves.
    int64_t saved = dimension.first * (access.isCommonBuffer ? 1 : access.elements.width());
    int64_t first = saved > bitLength(dimension.last) ? dimension.first : 0, length = dimension.last - first + 1;
    Value index = builder.make<SubOp>(load.getIndices()[depth], builder.constant(first));
    auto element = [&](Value at) { return elementAt(builder, load, depth, at, first); };
    Value found;
    if (access.isCommonBuffer) {
      unsigned lowBits = bestLowBits(length, columns);
      Value decoded = decode(index, std::min(length, int64_t(1) << lowBits) - 1, load);
      found = lookUp(builder, element, length, access.elements, index, decoded, lowBits);
    } else {
      Value shifted = shiftElements(builder, element, length, index, length - 1, 1);
      found = builder.load(shifted, builder.constant(0));
    }
    IRRewriter(load).replaceOp(load, builder.narrow(found, access.elements));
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
      builder.repeat(std::min(half, last + 1 - half), [&](Value low) {
        Value either = builder.narrow(builder.load(decoded, low), {0, 1});
        Value high = builder.make<AndOp>(either, bit);
        builder.store(high, decoded, builder.make<AddOp>(low, builder.constant(half)));
        builder.store(builder.make<XorOp>(either, high), decoded, low);
      });
    }
    return decoded;
  }

  DenseMap<std::pair<Value, int64_t>, Value> decodings;
};

/// Loads from a secret start plus offsets that all parties know, with no store to the buffer among them.
struct Slice {
  /// It can be shifted into place just before this.
  Operation *anchor;
  size_t depth;
  /// The start is this operand of the first load's index.
  OpOperand *start;
  Range starts, offsets;
  SmallVector<std::pair<const Access *, OpOperand *>> loads = {};
  double runs = 0;
};

class SliceFinder : Analyses {
public:
  SliceFinder(Analyses analyses, const Frequencies &runs) : Analyses(analyses), runs(runs) {}

  void consider(const Access &access, size_t depth) {
    auto load = cast<LoadOp>(access.op);
    auto sum = withoutNarrowing(load.getIndices()[depth]).getDefiningOp<AddOp>();
    if (!sum || stages.of(sum.getLhs()).isCommon() == stages.of(sum.getRhs()).isCommon())
      return;
    unsigned secret = stages.of(sum.getLhs()).isCommon();
    OpOperand *start = &sum->getOpOperand(secret), *offset = &sum->getOpOperand(1 - secret);
    Values fixed = load->getOperands();
    fixed[1 + depth] = start->get();
    Operation *anchor = load;
    for (scf::ForOp loop; (loop = dyn_cast<scf::ForOp>(anchor->getParentOp())); anchor = loop)
      if (!llvm::all_of(fixed, [&](Value value) { return loop.isDefinedOutsideOfLoop(value); }) ||
          writes(loop, load.getBuffer()))
        break;

    std::vector<const void *> key = {anchor->getBlock()};
    for (Value value : fixed)
      key.push_back(value.getAsOpaquePointer());
    auto [latest, isNew] = open.try_emplace(key);
    const Range &offsets = ranges.of(offset->get());
    if (isNew || isWrittenBetween(latest->second.second, anchor, load.getBuffer())) {
      latest->second.first = slices.size();
      slices.push_back({anchor, depth, start, ranges.of(start->get()), offsets});
    }
    latest->second.second = anchor;
    Slice &slice = slices[latest->second.first];
    slice.offsets = slice.offsets.hull(offsets);
    slice.loads.emplace_back(&access, offset);
    slice.runs += runs.of(load) / std::max(1.0, runs.of(anchor));
  }

  std::vector<Slice> slices;

private:
  bool writes(Operation *op, Value buffer) {
    if (!written.contains(op))
      written[op] = buffersWrittenBy(op);
    // A function's parameters may name one buffer.
    return written[op].contains(buffer) ||
           (isa<BlockArgument>(buffer) && llvm::any_of(written[op], llvm::IsaPred<BlockArgument>));
  }
  bool isWrittenBetween(Operation *first, Operation *end, Value buffer) {
    for (Operation *op = first; op != end; op = op->getNextNode())
      if (!isPure(op) && writes(op, buffer))
        return true;
    return false;
  }

  const Frequencies &runs;
  DenseMap<Operation *, DenseSet<Value>> written;
  /// For a block, a buffer and its indices: the last slice, and the anchor of its last load.
  std::map<std::vector<const void *>, std::pair<size_t, Operation *>> open;
};

/// Replaces the loads by those from a barrel shifter, if that takes fewer selections than a tree for each.
bool expandSlice(const Slice &slice) {
  const Access &access = *slice.loads.front().first;
  int64_t size = bufferType(cast<LoadOp>(access.op).getBuffer()).getDimSize(slice.depth);
  if (slice.offsets.least < 0 || slice.offsets.greatest >= size || slice.starts.least < 0 ||
      slice.starts.least >= size - slice.offsets.greatest)
    return false;
  int64_t first = slice.offsets.least.get_si(), length = slice.offsets.greatest.get_si() - first + 1;
  int64_t mostShift = std::min(slice.starts.greatest, Integer(size - first - 1)).get_si();
  double perLoad = double(access.dimensions[slice.depth].last - access.dimensions[slice.depth].first);
  if (double(length * bitLength(mostShift) + mostShift) >= slice.runs * perLoad)
    return false;

  QuatBuilder builder(access.op);
  builder.setInsertionPoint(slice.anchor);
  auto element = [&](Value at) { return elementAt(builder, cast<LoadOp>(access.op), slice.depth, at, first); };
  Value shifted = shiftElements(builder, element, size - first, slice.start->get(), mostShift, length);
  for (auto [each, offset] : slice.loads) {
    QuatBuilder here(each->op);
    Value found = here.load(shifted, here.make<SubOp>(offset->get(), here.constant(first)));
    each->op->getResult(0).replaceAllUsesWith(here.narrow(found, each->elements));
  }
  return true;
}

struct ExpandAccesses : AnalysedPass<impl::ExpandAccessesBase<ExpandAccesses>> {
  void runWith(Analyses analyses) override {
    auto [flow, ranges, stages] = analyses;
    std::vector<Access> accesses;
    getOperation().walk([&](Operation *op) {
      if (auto load = dyn_cast<LoadOp>(op))
        accesses.push_back(plan(op, load.getBuffer(), load.getIndices(), stages.of(load), ranges, stages));
      if (auto store = dyn_cast<StoreOp>(op))
        accesses.push_back(
            plan(op, store.getBuffer(), store.getIndices(), stages.of(store.getBuffer()), ranges, stages));
    });

    Frequencies runs(getOperation(), ranges);
    SliceFinder finder(analyses, runs);
    // For each index, the bits that it reads from tables each time that it is computed; and then the same by load.
    DenseMap<Value, double> columnsOfIndex;
    DenseMap<const Access *, double> columns;
    auto indexOf = [](const Access &access) {
      return cast<LoadOp>(access.op).getIndices()[*access.onlySecretDimension()];
    };
    auto singles = llvm::make_filter_range(
        accesses, [](const Access &access) { return access.onlySecretDimension().has_value(); });
    for (const Access &access : singles) {
      Value index = indexOf(access);
      if (access.isCommonBuffer)
        columnsOfIndex[index] +=
            access.elements.width() * runs.of(access.op) / std::max(1.0, runs.of(&index.getParentBlock()->front()));
      else
        finder.consider(access, *access.onlySecretDimension());
    }
    for (const Access &access : singles)
      columns[&access] = columnsOfIndex[indexOf(access)];
    DenseSet<const Access *> sliced;
    for (const Slice &slice : finder.slices)
      if (expandSlice(slice))
        sliced.insert_range(llvm::make_first_range(slice.loads));

    Expander expander;
    for (const Access &access : accesses) {
      if (sliced.contains(&access)) {
        access.op->erase();
        continue;
      }
      bool isSecret = llvm::any_of(access.dimensions, [](const Dimension &dimension) { return dimension.isSecret; });
      if (auto store = dyn_cast<StoreOp>(access.op); store && (isSecret || store.getGuard()))
        expander.expandStore(store, access);
      else if (auto depth = access.onlySecretDimension())
        expander.expandSingle(cast<LoadOp>(access.op), access, *depth, columns[&access]);
      else if (isSecret)
        expander.expandLoad(cast<LoadOp>(access.op), access);
    }
  }
};

} // namespace
} // namespace quatrain
