#include "passes/analysis/affine_index.h"
#include "passes/boolean/passes.h"
#include "passes/quat/builder.h"

using namespace mlir;

namespace quatrain {
using namespace quat;

#define GEN_PASS_DEF_FORMLANES
#include <passes/boolean/Passes.h.inc>

namespace {

using Values = QuatBuilder::Values;

/// Whether an access on some trip may touch the element that `store` wrote on an earlier one.
bool mayFollow(Value buffer, ValueRange indices, StoreOp store, scf::ForOp loop) {
  // A function's parameters may name one buffer.
  if (buffer != store.getBuffer())
    return isa<BlockArgument>(buffer) && isa<BlockArgument>(store.getBuffer());
  for (auto [ours, theirs, size] : llvm::zip_equal(indices, store.getIndices(), bufferType(buffer).getShape())) {
    auto later = affineIndex(ours, loop, size), earlier = affineIndex(theirs, loop, size);
    if (!later || !earlier || later->stride != earlier->stride)
      continue;
    int64_t gap = earlier->offset - later->offset, stride = later->stride;
    if (stride == 0 ? gap != 0 : gap % stride != 0 || gap / stride <= 0)
      return false;
  }
  return true;
}

/// The loop's one kernel, if only stores follow it, and those can wait until later trips have done what precedes it.
boolean::ApplyOp independentKernel(scf::ForOp loop) {
  auto applies = loop.getBody()->getOps<boolean::ApplyOp>();
  if (loop.getNumResults() > 0 || !llvm::hasSingleElement(applies))
    return {};
  boolean::ApplyOp apply = *applies.begin();
  SmallVector<StoreOp> stores;
  for (Operation *op = apply->getNextNode(); !isa<scf::YieldOp>(op); op = op->getNextNode())
    if (!stores.emplace_back(dyn_cast<StoreOp>(op)))
      return {};
  auto isFree = [&](auto access) {
    return llvm::none_of(
        stores, [&](StoreOp store) { return mayFollow(access.getBuffer(), access.getIndices(), store, loop); });
  };
  for (Operation &op : llvm::make_range(loop.getBody()->begin(), apply->getIterator()))
    if (!TypeSwitch<Operation *, bool>(&op)
             .Case<LoadOp, StoreOp>(isFree)
             .Case([](boolean::ReceiveOp receive) { return !receive.getIsShare(); })
             .Default([](Operation *other) { return isPure(other) && other->getNumRegions() == 0; }))
      return {};
  return apply;
}

class StripMiner {
public:
  StripMiner(scf::ForOp loop, boolean::ApplyOp apply, int64_t lanes)
      : loop(loop), apply(apply), lanes(lanes), builder(loop) {
    builder.counterType = builder.getIntegerType(63, false);
  }

  void run(int64_t trips) {
    for (Value input : apply.getInputs())
      inputs.push_back(laneBuffer(input));
    for (Value output : apply.getOutputs())
      held[output] = outputs.emplace_back(laneBuffer(output));
    for (StoreOp store : stores())
      for (Value operand : store->getOperands())
        if (varies(operand) && !held.contains(operand))
          kept[operand] = held[operand] = laneBuffer(operand);
    for (auto [input, buffer] : llvm::zip_equal(apply.getInputs(), inputs))
      if (!varies(input))
        builder.repeat(lanes, [&](Value lane) { builder.store(input, buffer, lane); });

    builder.repeat(trips / lanes, [&](Value strip) {
      Value first = make<MulOp>(strip, constant(lanes));
      builder.repeat(lanes, [&](Value lane) { gather(lane, tripAt(first, lane)); });
      boolean::MapOp::create(builder, apply.getLoc(), apply.getKernelAttr(), inputs, outputs);
      builder.repeat(lanes, [&](Value lane) { scatter(lane); });
    });
    if (int64_t rest = trips % lanes)
      builder.loop(rest, {}, [&](Value counter, ValueRange) {
        return cloneBody(builder, *loop.getBody(), tripAt(constant(trips - rest), counter));
      });
    loop.erase();
  }

private:
  bool varies(Value value) { return !loop.isDefinedOutsideOfLoop(value); }
  SmallVector<StoreOp> stores() {
    auto after = llvm::make_range(std::next(apply->getIterator()), std::prev(loop.getBody()->end()));
    return llvm::map_to_vector(after, [](Operation &op) { return cast<StoreOp>(op); });
  }

  template <typename Op, typename... Operands> Value make(Operands... operands) {
    return Op::create(builder, loop.getLoc(), builder.counterType, operands...);
  }
  Value constant(int64_t value) { return make<ConstantOp>(toAttribute(loop.getContext(), value)); }
  Value tripAt(Value first, Value counter) {
    return CastOp::create(builder, loop.getLoc(), builder.getIndexType(), make<AddOp>(first, counter));
  }
  Value laneBuffer(Value element) { return builder.alloc(MemRefType::get({lanes}, element.getType())); }

  void gather(Value lane, Value trip) {
    IRMapping copies;
    copies.map(loop.getInductionVar(), trip);
    for (Operation &op : llvm::make_range(loop.getBody()->begin(), apply->getIterator()))
      builder.clone(op, copies);
    for (auto [input, buffer] : llvm::zip_equal(apply.getInputs(), inputs))
      if (varies(input))
        builder.store(copies.lookup(input), buffer, lane);
    for (auto [value, buffer] : kept)
      builder.store(copies.lookup(value), buffer, lane);
  }

  void scatter(Value lane) {
    IRMapping copies;
    for (auto [value, buffer] : held)
      copies.map(value, builder.load(buffer, lane));
    for (StoreOp store : stores())
      builder.clone(*store, copies);
  }

  scf::ForOp loop;
  boolean::ApplyOp apply;
  const int64_t lanes;
  QuatBuilder builder;
  Values inputs, outputs;
  /// The buffer of each value that the stores take, and of those among them that the gather must keep.
  llvm::MapVector<Value, Value> held, kept;
};

struct FormLanes : impl::FormLanesBase<FormLanes> {
  using FormLanesBase::FormLanesBase;

  bool isWorthLanes(boolean::KernelOp kernel) {
    ArrayRef<boolean::Gate> gates = boolean::gatesOf(kernel.getGatesAttr());
    uint64_t ands = 0, levels = 0;
    for (int32_t count : kernel.getRuns()) {
      if (gates.front().kind == boolean::GateKind::And)
        ands += count, ++levels;
      gates = gates.drop_front(count);
    }
    return levels >= leastDepth && ands <= levels * mostWidth;
  }

  void runOnOperation() override {
    SymbolTable kernels(getOperation());
    for (scf::ForOp loop : collect<scf::ForOp>(getOperation())) {
      std::optional<int64_t> trips = constantTrips(loop);
      if (!trips || *trips < leastLanes)
        continue;
      boolean::ApplyOp apply = independentKernel(loop);
      if (apply && isWorthLanes(kernels.lookup<boolean::KernelOp>(apply.getKernel())))
        StripMiner(loop, apply, std::clamp<int64_t>(lanes, 1, *trips)).run(*trips);
    }
  }
};

} // namespace
} // namespace quatrain
