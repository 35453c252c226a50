// Sums of multiples of points. They are compiled for the six groups of curves.h, in the file of each curve.
#pragma once

#include "runtime/crypto/math/point.h"

namespace quatrain::math {

/// How a table of multiples is laid out: copy `j` of the bases is `2^(j * windowBits * windowsPerCopy)` times them.
struct TableShape {
  unsigned windowBits = 0, windowsPerCopy = 0, copies = 0;
};

/// The fastest shape of at most `mostCopies` copies of `count` bases, for scalars of `scalarBits` bits.
TableShape bestTableShape(size_t count, unsigned scalarBits, size_t mostCopies);

template <typename G> struct Multiples {
  /// Below the group's order, and not in Montgomery form.
  using Scalar = typename G::Scalar::Integer;

  /// The sum of `scalars[i] * bases[i]`, for fewer than 2^29 bases in the group. Not constant time.
  static Point<G> sum(std::span<const Affine<G>> bases, std::span<const Scalar> scalars,
                      const ParallelFor &parallelFor);
  /// The same from a table of `shape.copies * scalars.size()` points, fewer than 2^31. Its first copy is the bases.
  static Point<G> sum(std::span<const Affine<G>> table, TableShape shape, std::span<const Scalar> scalars,
                      const ParallelFor &parallelFor);

  /// Turns one copy of a table into the next.
  static void advanceCopy(std::span<Affine<G>> points, TableShape shape, const ParallelFor &parallelFor);

  /// Many multiples of one base.
  class FixedBase {
  public:
    /// About `expected` multiples will be asked for in all.
    FixedBase(const Affine<G> &base, size_t expected, const ParallelFor &parallelFor);
    /// `out[i] = scalars[i] * base`.
    void multiply(std::span<Affine<G>> out, std::span<const typename G::Scalar> scalars,
                  const ParallelFor &parallelFor) const;

    unsigned windowBits, windows;
    /// For each window, its weight times 1 to 2^(windowBits - 1).
    std::vector<Affine<G>> table;
  };
};

/// `Multiples::sum`. A few points are too few for its batches, and share their doublings instead.
template <typename G>
Point<G> sumOfMultiples(std::span<const Affine<G>> bases, std::span<const typename G::Scalar::Integer> scalars,
                        const ParallelFor &parallelFor) {
  constexpr size_t few = 32;
  if (bases.size() > few)
    return Multiples<G>::sum(bases, scalars, parallelFor);
  // A small negative scalar is short once it is negated.
  std::array<typename G::Scalar::Integer, few> magnitudes;
  std::array<bool, few> isNegative;
  unsigned bits = 0;
  for (size_t i = 0; i < bases.size(); ++i) {
    auto negated = G::Scalar::modulus;
    subtractFrom(negated, scalars[i]);
    isNegative[i] = isLess(negated, scalars[i]);
    magnitudes[i] = isNegative[i] ? negated : scalars[i];
    bits = std::max(bits, bitLength(magnitudes[i]));
  }
  Point<G> sum;
  while (bits-- > 0) {
    if (!sum.isInfinity())
      sum = sum.doubled();
    for (size_t i = 0; i < bases.size(); ++i)
      if (bitsAt(magnitudes[i], bits, 1))
        sum += isNegative[i] ? -bases[i] : bases[i];
  }
  return sum;
}

} // namespace quatrain::math
