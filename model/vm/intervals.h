// Interval arithmetic. Widths, constraints and states follow from it, so a tighter bound changes compiled programs.
#pragma once

#include "model/vm/exact.h"

#include <algorithm>

namespace quatrain::exact {

/// A closed range of `Integer`s or of `Wide`s.
template <typename Number> struct Interval {
  Interval() = default;
  constexpr Interval(Number least, Number greatest) : least(std::move(least)), greatest(std::move(greatest)) {}

  bool contains(const Interval &other) const { return least <= other.least && other.greatest <= greatest; }
  bool isSingle() const { return least == greatest; }
  bool isSigned() const { return least < 0; }
  bool isBit() const { return least >= 0 && greatest <= 1; }
  Number magnitude() const { return std::max<Number>(-least, greatest); }
  Interval hull(const Interval &other) const {
    return {std::min(least, other.least), std::max(greatest, other.greatest)};
  }
  /// The bits of the narrowest type that holds it, unsigned if it can be.
  unsigned width() const { return std::max(1U, std::max(bitLength(least), bitLength(greatest)) + isSigned()); }

  Number least{}, greatest{};
};

/// Bounds what `compute` gives, but for a divisor of 0 and the `Popcount` of a negative number.
template <typename Number>
Interval<Number> rangeOf(vm::Opcode opcode, const Interval<Number> &a, const Interval<Number> &b,
                         unsigned longestShift = longestValidShift);

/// The same as for `Mul`, unless the two are known to be one number.
template <typename Number>
Interval<Number> productRange(const Interval<Number> &a, const Interval<Number> &b, bool isSquare);

} // namespace quatrain::exact
