#include "dialects/boolean/boolean.h"
#include "passes/analysis/analysed_pass.h"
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

class Expander {
public:
  Expander(Operation *op, double flatGates) : op(op), builder(op), flatGates(flatGates) {}

  Value multiply(Value a, const Range &aRange, Value b, const Range &bRange) {
    auto [shorter, longer] = std::pair<unsigned, unsigned>(std::minmax(aRange.width(), bRange.width()));
    if (2.0 * shorter * longer <= flatGates)
      return builder.make<MulOp>(a, b);
    if (2 * longer > 3 * shorter || aRange.isSingle() || bRange.isSingle())
      return multiplyLong(a, aRange, b, bRange);
    if (!aRange.isSigned() && !bRange.isSigned())
      return multiplyHalves(a, b, (longer + 1) / 2);
    Value aSign = isNegative(a, aRange), bSign = isNegative(b, bRange);
    Value aSize = builder.narrow(negateIf(aSign, a), {0, aRange.magnitude()});
    Value bSize = a == b ? aSize : builder.narrow(negateIf(bSign, b), {0, bRange.magnitude()});
    Value product = multiplyHalves(aSize, bSize, (longer + 1) / 2);
    return a == b ? product : negateIf(builder.make<XorOp>(aSign, bSign), product);
  }

  /// Karatsuba's step, with its three products as the trips of a loop, so that code grows with the width's logarithm.
  Value multiplyHalves(Value a, Value b, unsigned half) {
    Value aParts = builder.alloc(ArrayRef<int64_t>{3}), bParts = a == b ? aParts : builder.alloc(ArrayRef<int64_t>{3});
    auto split = [&](Value whole, Value parts) {
      Value low = builder.bits(whole, 0, half), high = builder.bits(whole, half, half);
      Value gap = builder.make<SubOp>(low, high), flips = builder.bits(gap, half, 1);
      for (auto [index, part] : llvm::enumerate(Values{low, high, builder.bits(negateIf(flips, gap), 0, half)}))
        builder.store(part, parts, builder.constant(index));
      return flips;
    };
    Value aFlips = split(a, aParts), bFlips = a == b ? aFlips : split(b, bParts);
    Value products = builder.alloc(ArrayRef<int64_t>{3});
    builder.repeat(3, [&](Value index) {
      Value x = builder.load(aParts, index), y = a == b ? x : builder.load(bParts, index);
      builder.store(builder.narrow(multiply(x, ofBits(half), y, ofBits(half)), ofBits(2 * half)), products, index);
    });
    auto product = [&](int index) { return builder.load(products, builder.constant(index)); };
    auto raised = [&](Value value) { return builder.make<ShlOp>(value, builder.constant(half)); };
    Value low = product(0), high = product(1), middle = product(2);
    Value outer = builder.make<AddOp>(low, raised(high));
    Value inner = a == b ? middle : negateIf(builder.make<XorOp>(aFlips, bFlips), middle);
    return builder.narrow(builder.make<AddOp>(outer, raised(builder.make<SubOp>(outer, inner))), ofBits(4 * half));
  }

  /// Long multiplication, by as many bits of `b` a trip as fit in a kernel.
  Value multiplyLong(Value a, const Range &aRange, Value b, const Range &bRange) {
    unsigned step = std::max(1.0, flatGates / 4 / aRange.width());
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
    Value negate = isNegative(b, bRange);
    if (bRange.isSigned())
      aRange = aRange.hull({-aRange.greatest, -aRange.least});
    Value dividend = negateIf(negate, a);
    Value complement = builder.make<SubOp>(zero, isNegative(dividend, aRange));
    Range dividends{0, std::max({Integer(~aRange.least), aRange.greatest, Integer(0)})};
    Range divisors{std::max({bRange.least, Integer(-bRange.greatest), Integer(1)}),
                   std::max(bRange.magnitude(), Integer(1))};
    Value divisor = builder.narrow(negateIf(negate, b), divisors);
    Value magnitude = builder.narrow(builder.make<XorOp>(dividend, complement), dividends);
    Value flipped = builder.make<XorOp>(divideUnsigned(magnitude, dividends, divisor, divisors), complement);
    if (isa<DivOp>(op))
      return flipped;
    return negateIf(negate, builder.make<AddOp>(flipped, builder.make<AndOp>(divisor, complement)));
  }

private:
  Value signBit(Value value, const Range &range) { return builder.bits(value, range.width() - 1, 1); }

  Value isNegative(Value value, const Range &range) {
    return range.isSigned() && range.greatest >= 0 ? signBit(value, range) : builder.constant(range.isSigned());
  }

  Value negateIf(Value condition, Value value) {
    Value mask = builder.make<SubOp>(builder.constant(0), condition);
    return builder.make<AddOp>(builder.make<XorOp>(value, mask), condition);
  }

  /// The quotient or the remainder, whichever the operation wants.
  Value divideUnsigned(Value a, const Range &aRange, Value b, const Range &bRange) {
    unsigned rows = bitLength(aRange.greatest / bRange.least), width = bRange.width();
    // A constant divisor has cheaper circuits, which need the whole operation.
    if (2.0 * rows * width <= flatGates * (bRange.isSingle() ? 1 : 0.125)) {
      Value result = isa<DivOp>(op) ? builder.make<DivOp>(a, b) : builder.make<ModOp>(a, b);
      if (Operation *made = result.getDefiningOp();
          made && made->getName() == op->getName() && made->use_empty() && made->getOperand(0) == a)
        made->setAttr(boolean::quotientBitsAttribute, builder.getI32IntegerAttr(rows));
      return result;
    }
    // The first rows have short remainders, so they go in bands, each as wide as its last row needs.
    Value quotient = builder.constant(0), rest = builder.make<ShrOp>(a, builder.constant(rows));
    for (unsigned left = rows, band = (width + mostBands - 1) / mostBands; left > 0;) {
      unsigned count = aRange.width() - left + band >= width ? left : std::min(band, left);
      left -= count;
      Values done =
          divideRows(rest, builder.bits(a, left, count), count, b, std::min(aRange.width() - left, width), width);
      quotient = builder.make<XorOp>(quotient, builder.make<ShlOp>(done[0], builder.constant(left)));
      rest = done[1];
    }
    return isa<DivOp>(op) ? quotient : rest;
  }

  /// Brings `count` digits down to a remainder, a row a trip, as in passes/boolean/quotients.cpp. No remainder has more
  /// than `width` bits. Gives the quotient and the last remainder.
  Values divideRows(Value rest, Value digits, unsigned count, Value b, unsigned width, unsigned divisorWidth) {
    Value zero = builder.constant(0), one = builder.constant(1);
    Value isSmall =
        width < divisorWidth ? builder.make<EqualOp>(builder.make<ShrOp>(b, builder.constant(width)), zero) : one;
    // The dividend leaves `digits` at the top as the quotient enters at the bottom.
    Values last =
        builder.loop(count, {digits, builder.bits(rest, 0, width), one}, [&](Value, ValueRange carried) -> Values {
          Value pending = builder.narrow(carried[0], ofBits(count)), before = builder.narrow(carried[1], ofBits(width));
          Value flip = builder.make<SubOp>(zero, builder.narrow(carried[2], {0, 1}));
          Value doubled = builder.make<ShlOp>(before, one);
          Value partial = builder.make<XorOp>(doubled, builder.bits(pending, count - 1, 1));
          Value after = builder.make<XorOp>(builder.make<AddOp>(builder.make<XorOp>(partial, flip), b), flip);
          Value fits = builder.make<AndOp>(builder.negate(builder.bits(after, width, 1)), isSmall);
          Value shifted = builder.bits(builder.make<ShlOp>(pending, one), 0, count);
          return {builder.make<XorOp>(shifted, fits), builder.bits(after, 0, width), fits};
        });
    Value owed = builder.make<SelectOp>(last[2], zero, b);
    return {last[0], builder.bits(builder.make<AddOp>(last[1], owed), 0, width)};
  }

  static constexpr unsigned mostBands = 8;

  Operation *op;
  QuatBuilder builder;
  double flatGates;
};

struct ExpandArithmetic : AnalysedPass<impl::ExpandArithmeticBase<ExpandArithmetic>> {
  using AnalysedPass::AnalysedPass;

  void runWith(Analyses analyses) override {
    auto [flow, ranges, stages] = analyses;
    // Users come first, so that no operand is replaced before the analyses are asked about it.
    auto ops = collect<Operation *>(getOperation());
    for (Operation *op : llvm::reverse(ops)) {
      if (!isa<MulOp, DivOp, ModOp>(op) || !stages.of(op->getResult(0)).isJoint())
        continue;
      Value a = op->getOperand(0), b = op->getOperand(1);
      bool isWide = estimateGates(op, [&](Value value) { return ranges.of(value).width(); }) > flatGates;
      if (!isWide && isa<MulOp>(op))
        continue;
      Expander expander(op, flatGates);
      Value result = isa<MulOp>(op) ? expander.multiply(a, ranges.of(a), b, ranges.of(b))
                                    : expander.divide(a, ranges.of(a), b, ranges.of(b));
      IRRewriter(op).replaceOp(op, QuatBuilder(op).narrow(result, ranges.of(op->getResult(0))));
    }
  }
};

} // namespace
} // namespace quatrain
