#include "model/vm/intervals.h"

#include "model/vm/program.h"

namespace quatrain::exact {
using vm::Opcode;

namespace {

/// For an operation that is monotone in each operand while the other is fixed.
template <typename Number>
Interval<Number> atCorners(Opcode opcode, const Interval<Number> &a, const Interval<Number> &b,
                           unsigned longestShift = 0) {
  auto at = [&](const Number &x, const Number &y) { return resultOf(opcode, x, y, longestShift); };
  auto [least, greatest] =
      std::minmax({at(a.least, b.least), at(a.least, b.greatest), at(a.greatest, b.least), at(a.greatest, b.greatest)});
  return {least, greatest};
}

template <typename Number> Interval<Number> quotientRange(const Interval<Number> &a, const Interval<Number> &b) {
  auto positive = [&] { return atCorners(Opcode::Div, a, {std::max<Number>(b.least, 1), b.greatest}); };
  auto negative = [&] { return atCorners(Opcode::Div, a, {b.least, std::min<Number>(b.greatest, -1)}); };
  if (b.greatest > 0)
    return b.least < 0 ? positive().hull(negative()) : positive();
  return b.least < 0 ? negative() : Interval<Number>();
}

/// Every number with no more bits than the wider of two ranges.
template <typename Number> Interval<Number> sameBits(const Interval<Number> &a, const Interval<Number> &b) {
  Interval<Number> both = a.hull(b);
  Number span = Number(1) << std::max(bitLength(both.least), bitLength(both.greatest));
  return {both.isSigned() ? Number(-span) : Number(0), span - 1};
}

} // namespace

template <typename Number>
Interval<Number> productRange(const Interval<Number> &a, const Interval<Number> &b, bool isSquare) {
  // A trace asks for millions of these, so the signs pick the corners, and no other product is made.
  Interval<Number> range;
  if (a.least < 0 && a.greatest > 0 && b.least < 0 && b.greatest > 0) {
    range = {a.least * b.greatest, a.least * b.least};
    Number other = a.greatest * b.least;
    if (other < range.least)
      std::swap(other, range.least);
    if ((other = a.greatest * b.greatest) > range.greatest)
      std::swap(other, range.greatest);
  } else {
    bool isOneSided = a.least >= 0 || a.greatest <= 0;
    const Interval<Number> &sided = isOneSided ? a : b, &any = isOneSided ? b : a;
    bool isNegative = sided.least < 0;
    const Number &near = isNegative ? sided.greatest : sided.least, &far = isNegative ? sided.least : sided.greatest;
    range = {any.least * (any.least < 0 ? far : near), any.greatest * (any.greatest > 0 ? far : near)};
    if (isNegative)
      std::swap(range.least, range.greatest);
  }
  if (isSquare && range.least < 0)
    range.least = 0;
  return range;
}

template <typename Number>
Interval<Number> rangeOf(Opcode opcode, const Interval<Number> &a, const Interval<Number> &b, unsigned longestShift) {
  switch (opcode) {
  case Opcode::Add: return {a.least + b.least, a.greatest + b.greatest};
  case Opcode::Sub: return {a.least - b.greatest, a.greatest - b.least};
  case Opcode::Mul: return productRange(a, b, false);
  case Opcode::Div: return quotientRange(a, b);
  case Opcode::Mod: {
    Number most = std::max<Number>(b.greatest - 1, 0);
    return {std::min<Number>(b.least + 1, 0), a.isSigned() ? most : std::min(most, a.greatest)};
  }
  case Opcode::And:
    if (a.isSigned() && b.isSigned())
      return sameBits(a, b);
    return {0, a.isSigned() ? b.greatest : b.isSigned() ? a.greatest : std::min(a.greatest, b.greatest)};
  case Opcode::Or:
  case Opcode::Xor: return sameBits(a, b);
  case Opcode::Less: return {int(a.greatest < b.least), int(a.least < b.greatest)};
  case Opcode::Equal: return {int(a.hull(b).isSingle()), int(a.least <= b.greatest && b.least <= a.greatest)};
  case Opcode::Min: return {std::min(a.least, b.least), std::min(a.greatest, b.greatest)};
  case Opcode::Max: return {std::max(a.least, b.least), std::max(a.greatest, b.greatest)};
  case Opcode::Popcount: return {0, bitLength(a.greatest)};
  case Opcode::Invert: return {0, std::max<Number>(b.greatest - 1, 0)};
  default: return atCorners(opcode, a, b, longestShift);
  }
}

template Interval<Integer> productRange(const Interval<Integer> &, const Interval<Integer> &, bool);
template Interval<Wide> productRange(const Interval<Wide> &, const Interval<Wide> &, bool);
template Interval<Integer> rangeOf(Opcode, const Interval<Integer> &, const Interval<Integer> &, unsigned);
template Interval<Wide> rangeOf(Opcode, const Interval<Wide> &, const Interval<Wide> &, unsigned);

} // namespace quatrain::exact
