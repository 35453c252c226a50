#include "model/branching/bounds.h"

#include <bit>

namespace quatrain::branching {
namespace {

unsigned bitLength(const Integer &positive) { return mpz_sizeinbase(positive.get_mpz_t(), 2); }
unsigned bitLength(Wide positive) { return std::bit_width(uint64_t(positive)); }

Integer exactly(const Rule &rule, const Integer &a, const Integer &b, const Integer &c = 0) {
  return compute(rule, a, b, c);
}
Wide exactly(const Rule &rule, Wide a, Wide b, Wide c = 0) { return computeWide(rule, a, b, c); }

/// For an operation that is monotonic in each operand while the other is fixed.
template <typename Number>
Interval<Number> corners(const Rule &rule, const Interval<Number> &a, const Interval<Number> &b) {
  auto [least, greatest] = std::minmax({exactly(rule, a.least, b.least), exactly(rule, a.least, b.greatest),
                                        exactly(rule, a.greatest, b.least), exactly(rule, a.greatest, b.greatest)});
  return {least, greatest};
}

template <typename Number> Interval<Number> remainder(const Interval<Number> &a, const Interval<Number> &b) {
  if (a.least >= 0 && a.greatest < b.least)
    return a;
  Interval<Number> rest{std::min<Number>(b.least + 1, 0), std::max<Number>(b.greatest - 1, 0)};
  if (a.least >= 0)
    rest.greatest = std::min(rest.greatest, a.greatest);
  return rest;
}

template <typename Number> Interval<Number> bitwise(Op op, const Interval<Number> &a, const Interval<Number> &b) {
  if (op == Op::And && (a.least >= 0 || b.least >= 0))
    return {0, a.least < 0 ? b.greatest : b.least < 0 ? a.greatest : std::min(a.greatest, b.greatest)};
  Interval<Number> both = a.hull(b);
  Number span = Number(1) << both.bits();
  if (both.least < 0)
    return {-span / 2, span / 2 - 1};
  return {op == Op::Or ? std::max(a.least, b.least) : 0, span - 1};
}

} // namespace

template <typename Number> unsigned Interval<Number>::bits() const {
  Number most = std::max<Number>(-least - 1, greatest);
  return std::max<unsigned>((most > 0 ? bitLength(most) : 0) + (least < 0), 1);
}

template <typename Number>
Interval<Number> boundsOf(const Rule &rule, const Interval<Number> &a, const Interval<Number> &b,
                          const Interval<Number> &c) {
  unsigned operands = operandCount(rule.op);
  if (a.isPoint() && (operands < 2 || b.isPoint()) && (operands < 3 || c.isPoint())) {
    Number value = exactly(rule, a.least, b.least, c.least);
    return {value, value};
  }
  switch (rule.op) {
  case Op::Popcount: return {0, a.bits()};
  case Op::Div:
    return b.least > 0 ? corners(rule, a, b)
                       : Interval<Number>{a.least < 0 || b.least < 0 ? -a.magnitude() : Number(0), a.magnitude()};
  case Op::Mod: return remainder(a, b);
  case Op::AddMod: return remainder(corners({Op::Add, {}, rule.x, rule.y}, a, b), c);
  case Op::And:
  case Op::Or:
  case Op::Xor: return bitwise(rule.op, a, b);
  case Op::Equal: return {0, int(a.least <= b.greatest && b.least <= a.greatest)};
  case Op::Less: return {int(a.greatest < b.least), int(a.least < b.greatest)};
  case Op::Select: return !a.isPoint() ? b.hull(c) : a.least != 0 ? b : c;
  default: return corners(rule, a, b);
  }
}

template struct Interval<Integer>;
template struct Interval<Wide>;
template Bounds boundsOf(const Rule &, const Bounds &, const Bounds &, const Bounds &);
template Interval<Wide> boundsOf(const Rule &, const Interval<Wide> &, const Interval<Wide> &, const Interval<Wide> &);

} // namespace quatrain::branching
