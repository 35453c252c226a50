#include "passes/quat/secret_loads.h"

using namespace mlir;

namespace quatrain {
using namespace quat;

using Values = QuatBuilder::Values;

Value shiftElements(QuatBuilder &builder, Elements source, int64_t sourceLength, Value shift, int64_t mostShift,
                    int64_t length) {
  Value current;
  auto fetch = [&](Value index, int64_t offset) {
    Value at = builder.make<AddOp>(index, builder.constant(offset));
    return current ? builder.load(current, at) : source(at);
  };
  int64_t currentLength = std::min(sourceLength, length + mostShift);
  // The longest shifts come first, since each leaves fewer elements that the rest can bring into view.
  for (unsigned position = std::max(1U, bitLength(mostShift)); position-- > 0;) {
    int64_t stride = int64_t(1) << position, nextLength = std::min(currentLength, length + stride - 1);
    int64_t selected = std::clamp<int64_t>(currentLength - stride, 0, nextLength);
    Value bit = builder.bits(shift, position, 1), next = builder.alloc(ArrayRef<int64_t>{nextLength});
    if (selected > 0)
      builder.repeat(selected, [&](Value index) {
        Value moved = fetch(index, stride), kept = fetch(index, 0);
        builder.store(builder.make<SelectOp>(bit, moved, kept), next, index);
      });
    if (selected < nextLength)
      builder.repeat(nextLength - selected, [&](Value index) {
        Value kept = fetch(index, selected);
        builder.store(kept, next, builder.make<AddOp>(index, builder.constant(selected)));
      });
    current = next;
    currentLength = nextLength;
  }
  return current;
}

Value lookUp(QuatBuilder &builder, Elements table, int64_t length, const Range &range, Value index, Value decoded,
             unsigned lowBits) {
  int64_t blockLength = std::min(length, int64_t(1) << lowBits), blocks = (length + blockLength - 1) / blockLength;
  Value zero = builder.constant(0);
  auto pickFrom = [&](Value block) {
    Value start = builder.make<MulOp>(block, builder.constant(blockLength));
    Values picked = builder.loop(blockLength, zero, [&](Value low, ValueRange carried) -> Values {
      Value before = builder.narrow(carried[0], Range::of(range.type(builder.getContext())));
      Value at = builder.make<AddOp>(start, low);
      Value element = table(builder.make<MinOp>(at, builder.constant(length - 1)));
      return {builder.make<XorOp>(before, builder.make<SelectOp>(builder.load(decoded, low), element, zero))};
    });
    return builder.narrow(picked[0], range);
  };
  if (blocks == 1)
    return pickFrom(zero);

  Value candidates = builder.alloc(ArrayRef<int64_t>{blocks});
  builder.repeat(blocks, [&](Value block) { builder.store(pickFrom(block), candidates, block); });
  auto candidate = [&](Value block) { return builder.load(candidates, block); };
  Value high = builder.make<ShrOp>(index, builder.constant(lowBits));
  return builder.load(shiftElements(builder, candidate, blocks, high, blocks - 1, 1), zero);
}

unsigned bestLowBits(int64_t length, double columns) {
  auto cost = [&](unsigned lowBits) {
    return double(std::min(length, int64_t(1) << lowBits)) + columns * double((length - 1) >> lowBits);
  };
  unsigned best = 1;
  for (unsigned lowBits = 2; lowBits <= bitLength(length - 1); ++lowBits)
    if (cost(lowBits) <= cost(best))
      best = lowBits;
  return best;
}

} // namespace quatrain
