#include "passes/analysis/stage_analysis.h"
#include "passes/analysis/work.h"
#include "passes/quat/builder.h"
#include "passes/quat/passes.h"

using namespace mlir;

namespace quatrain {
using namespace quat;

#define GEN_PASS_DEF_EXPANDARITHMETIC
#include <passes/quat/Passes.h.inc>

namespace {

using Values = QuatBuilder::Values;

Range ofBits(unsigned count) { return {0, powerOfTwo(count) - 1}; }

Integer greatestMagnitude(const Range &range) { return std::max(Integer(-range.least), range.greatest); }

class Expander {
public:
  Expander(Operation *op, double flatGates) : op(op), builder(op), flatGates(flatGates) {}

  /// Long multiplication, by as many bits of `b` a trip as fit in a kernel.
  Value multiply(Value a, const Range &aRange, Value b, const Range &bRange) {
    unsigned step = std::max(1.0, flatGates / 8 / aRange.width());
    unsigned trips = (bRange.width() - 1) / step, lowBits = trips * step;
    Range carryRange = aRange.hull({0, 0});
    Value zero = builder.constant(0), shift = builder.constant(step);
    Values last = builder.loop(trips, {zero, zero, b}, [&](Value, ValueRange carried) -> Values {
      Value carry = builder.narrow(carried[0], carryRange), low = builder.narrow(carried[1], ofBits(lowBits));
      Value rest = builder.narrow(carried[2], bRange.hull({0, 0}));
      Value total = builder.make<AddOp>(carry, builder.make<MulOp>(a, builder.bits(rest, 0, step)));
      Value finished = builder.make<ShlOp>(builder.bits(total, 0, step), builder.constant(lowBits - step));
      Value nextLow = builder.make<XorOp>(builder.make<ShrOp>(low, shift), finished);
      return {builder.make<ShrOp>(total, shift), nextLow, builder.make<ShrOp>(rest, shift)};
    });
    Value places = builder.constant(lowBits);
    Value top = builder.make<MulOp>(a, builder.make<ShrOp>(b, places));
    return builder.make<XorOp>(builder.make<ShlOp>(builder.make<AddOp>(last[0], top), places), last[1]);
  }

  /// With b made positive, a negative a has the quotient ~(~a / b) and the remainder b - 1 - ~a % b.
  Value divide(Value a, Range aRange, Value b, const Range &bRange) {
    Value zero = builder.constant(0);
    auto isNegative = [&](Value value, const Range &range) {
      return range.isSigned() ? range.greatest < 0 ? builder.constant(1) : signBit(value, range) : zero;
    };
    Value negate = isNegative(b, bRange);
    if (bRange.isSigned())
      aRange = aRange.hull({-aRange.greatest, -aRange.least});
    Value dividend = negateIf(negate, a);
    Value complement = builder.make<SubOp>(zero, isNegative(dividend, aRange));
    Range dividends{0, std::max({Integer(~aRange.least), aRange.greatest, Integer(0)})};
    Range divisors{std::max({bRange.least, Integer(-bRange.greatest), Integer(1)}),
                   std::max(greatestMagnitude(bRange), Integer(1))};
    Value divisor = builder.narrow(negateIf(negate, b), divisors);
    Value magnitude = builder.narrow(builder.make<XorOp>(dividend, complement), dividends);
    Value flipped = builder.make<XorOp>(divideUnsigned(magnitude, dividends, divisor, divisors), complement);
    if (isa<DivOp>(op))
      return flipped;
    return negateIf(negate, builder.make<AddOp>(flipped, builder.make<AndOp>(divisor, complement)));
  }

  QuatBuilder &operations() { return builder; }

private:
  Value signBit(Value value, const Range &range) { return builder.bits(value, range.width() - 1, 1); }

  Value negateIf(Value condition, Value value) {
    Value mask = builder.make<SubOp>(builder.constant(0), condition);
    return builder.make<AddOp>(builder.make<XorOp>(value, mask), condition);
  }

  /// The quotient or the remainder, whichever the operation wants. A wide one takes a trip for each bit of `a`.
  Value divideUnsigned(Value a, const Range &aRange, Value b, const Range &bRange) {
    unsigned width = aRange.width();
    if (2.0 * width * bRange.width() <= flatGates)
      return isa<DivOp>(op) ? builder.make<DivOp>(a, b) : builder.make<ModOp>(a, b);
    Range remainders{0, bRange.greatest - 1}, gaps{-bRange.greatest, bRange.greatest - 1};
    Value one = builder.constant(1);
    // The dividend leaves `digits` at the top as the quotient enters at the bottom.
    Values last = builder.loop(width, {a, builder.constant(0)}, [&](Value, ValueRange carried) -> Values {
      Value digits = builder.narrow(carried[0], ofBits(width)), remainder = builder.narrow(carried[1], remainders);
      Value doubled = builder.make<ShlOp>(remainder, one);
      Value partial = builder.make<XorOp>(doubled, builder.bits(digits, width - 1, 1));
      Value gap = builder.narrow(builder.make<SubOp>(partial, b), gaps), isShort = signBit(gap, gaps);
      Value shifted = builder.bits(builder.make<ShlOp>(digits, one), 0, width);
      Value next = builder.narrow(builder.make<SelectOp>(isShort, partial, gap), remainders);
      return {builder.make<XorOp>(shifted, builder.negate(isShort)), next};
    });
    return last[isa<DivOp>(op) ? 0 : 1];
  }

  Operation *op;
  QuatBuilder builder;
  double flatGates;
};

struct ExpandArithmetic : impl::ExpandArithmeticBase<ExpandArithmetic> {
  using ExpandArithmeticBase::ExpandArithmeticBase;

  void runOnOperation() override {
    DataFlow flow(getOperation());
    auto ranges = RangeAnalysis::compute(flow);
    if (!ranges)
      return signalPassFailure();
    StageAnalysis stages(flow);
    // Users come first, so that no operand is replaced before the analyses are asked about it.
    auto ops = collect<Operation *>(getOperation());
    for (Operation *op : llvm::reverse(ops)) {
      if (!isa<MulOp, DivOp, ModOp>(op) || !stages.of(op->getResult(0)).isJoint())
        continue;
      Value a = op->getOperand(0), b = op->getOperand(1);
      bool isWide = estimateGates(op, [&](Value value) { return ranges->of(value).width(); }) > flatGates;
      if (!isWide && isa<MulOp>(op))
        continue;
      Expander expander(op, flatGates);
      Value result = isa<MulOp>(op) ? expander.multiply(a, ranges->of(a), b, ranges->of(b))
                                    : expander.divide(a, ranges->of(a), b, ranges->of(b));
      op->getResult(0).replaceAllUsesWith(expander.operations().narrow(result, ranges->of(op->getResult(0))));
      op->erase();
    }
  }
};

} // namespace
} // namespace quatrain
