// The least and the greatest value of a rule, from those of its operands.
#pragma once

#include "model/branching/rules.h"

namespace quatrain::branching {

/// Of `Integer`s, or of `Wide`s that fit a word.
template <typename Number> struct Interval {
  Number least, greatest;

  bool isBit() const { return least >= 0 && greatest <= 1; }
  bool isPoint() const { return least == greatest; }
  Number magnitude() const { return std::max<Number>(-least, greatest); }
  Interval hull(const Interval &other) const {
    return {std::min(least, other.least), std::max(greatest, other.greatest)};
  }
  /// Of the narrowest two's complement or unsigned type that holds it.
  unsigned bits() const;
};

using Bounds = Interval<Integer>;

/// For a rule from `Popcount` on. It ignores the operands that the rule lacks.
template <typename Number>
Interval<Number> boundsOf(const Rule &rule, const Interval<Number> &a, const Interval<Number> &b,
                          const Interval<Number> &c);

} // namespace quatrain::branching
