#include "passes/analysis/affine_index.h"

#include <mlir/IR/Matchers.h>

using namespace mlir;

namespace quatrain {
using namespace quat;

namespace {

/// Indices are short expressions, and this bounds the work on one that is not.
constexpr unsigned mostDepth = 8;

struct Line {
  Integer stride, offset;

  Range over(int64_t trips) const {
    Integer end = stride * (trips - 1) + offset;
    return {std::min(offset, end), std::max(offset, end)};
  }
};

std::optional<Line> lineOf(Value value, scf::ForOp loop, int64_t trips, unsigned depth);

std::optional<Line> unboundedLineOf(Operation *op, scf::ForOp loop, int64_t trips, unsigned depth) {
  if (!isa<AddOp, SubOp, MulOp, CastOp, NarrowOp>(op) || depth == mostDepth)
    return std::nullopt;
  auto a = lineOf(op->getOperand(0), loop, trips, depth + 1);
  if (auto narrow = dyn_cast<NarrowOp>(op); a && narrow)
    return Range{toInteger(narrow.getLeast()), toInteger(narrow.getGreatest())}.contains(a->over(trips)) ? a
                                                                                                         : std::nullopt;
  if (!a || isa<CastOp>(op))
    return a;
  auto b = lineOf(op->getOperand(1), loop, trips, depth + 1);
  if (!b || (isa<MulOp>(op) && a->stride != 0 && b->stride != 0))
    return std::nullopt;
  if (isa<MulOp>(op))
    return Line{a->stride * b->offset + b->stride * a->offset, a->offset * b->offset};
  int sign = isa<AddOp>(op) ? 1 : -1;
  return Line{a->stride + sign * b->stride, a->offset + sign * b->offset};
}

std::optional<Line> lineOf(Value value, scf::ForOp loop, int64_t trips, unsigned depth) {
  if (loop && value == loop.getInductionVar())
    return Line{1, 0};
  if (std::optional<Integer> constant = constantOf(value))
    return Line{0, *constant};
  if (!value.getDefiningOp())
    return std::nullopt;
  auto line = unboundedLineOf(value.getDefiningOp(), loop, trips, depth);
  auto sized = dyn_cast<IntegerType>(value.getType());
  Range exact = sized ? Range::of(sized) : Range{-powerOfTwo(62), powerOfTwo(62)};
  return line && exact.contains(line->over(trips)) ? line : std::nullopt;
}

} // namespace

std::optional<int64_t> constantTrips(scf::ForOp loop) {
  APInt count;
  if (!matchPattern(loop.getUpperBound(), m_ConstantInt(&count)) || !count.isStrictlyPositive())
    return std::nullopt;
  return count.trySExtValue();
}

std::optional<AffineIndex> affineIndex(Value index, scf::ForOp loop, int64_t size) {
  int64_t trips = loop ? constantTrips(loop).value() : 1;
  auto line = lineOf(index, loop, trips, 0);
  if (!line || !Range{0, size - 1}.contains(line->over(trips)) || !line->stride.fits_slong_p())
    return std::nullopt;
  return AffineIndex{line->stride.get_si(), line->offset.get_si()};
}

} // namespace quatrain
