// The number-theoretic transform, depth first, so that all but its top levels run inside the cache.
#pragma once

#include "runtime/crypto/math/arrays.h"

namespace quatrain::math {

/// A root of unity of order 2^logSize, which divides p - 1. It derives from the least non-residue, as snarkjs's do.
template <typename F> F rootOfUnity(unsigned logSize) {
  F candidate = F::one();
  while (power(candidate, shiftedRight(F::modulus, 1)) == F::one())
    candidate += F::one();
  return power(candidate, shiftedRight(F::modulus, logSize == 0 ? 64 * F::words : logSize));
}

constexpr size_t reverseBits(size_t index, unsigned bits) {
  size_t reversed = 0;
  for (unsigned bit = 0; bit < bits; ++bit)
    reversed |= (index >> bit & 1) << (bits - 1 - bit);
  return reversed;
}

/// Evaluates a polynomial at the powers of a root of unity. With the root's inverse it interpolates, times the size.
template <typename F> class Ntt {
public:
  /// `root` has order 2^logSize.
  Ntt(unsigned logSize, F root, const ParallelFor &parallelFor) : twiddles(logSize) {
    for (unsigned level = logSize; level-- > 0; root = root.squared()) {
      // A short level repeats its twiddles, so that many of its blocks go through one array product.
      twiddles[level].resize(std::max(size_t{1} << level, piece));
      fillPowers<F>(std::span(twiddles[level]).first(size_t{1} << level), F::one(), root, parallelFor);
      for (size_t i = size_t{1} << level; i < piece; ++i)
        twiddles[level][i] = twiddles[level][i - (size_t{1} << level)];
    }
  }

  size_t size() const { return size_t{1} << twiddles.size(); }
  /// Takes coefficients in order, and leaves the value at `root^i` at the bit reversal of `i`.
  void toReversed(F *values, const ParallelFor &parallelFor) const { transform<true>(values, parallelFor); }
  /// Takes coefficients in bit-reversed order, and leaves values in order.
  void fromReversed(F *values, const ParallelFor &parallelFor) const { transform<false>(values, parallelFor); }

private:
  /// Butterflies in one array product.
  static constexpr size_t piece = 128;

  /// Butterflies `first` to `first + count` of a level, at most a piece. Those of level `l` join elements 2^l apart.
  template <bool TopDown> void butterflies(F *values, unsigned level, size_t first, size_t count) const {
    size_t half = size_t{1} << level;
    auto low = [&](size_t i) { return values + first + i + ((first + i) & -half); };
    const F *factors = &twiddles[level][first & (half - 1)];
    F products[piece];
    for (size_t i = 0; i < count; ++i) {
      F *pair = low(i);
      products[i] = TopDown ? pair[0] - pair[half] : pair[half];
      if constexpr (TopDown)
        pair[0] += pair[half];
    }
    if (level > 0)
      multiplyAll(products, products, factors, count);
    for (size_t i = 0; i < count; ++i) {
      F *pair = low(i);
      pair[half] = TopDown ? products[i] : pair[0] - products[i];
      if constexpr (!TopDown)
        pair[0] += products[i];
    }
  }

  template <bool TopDown> void sweep(F *values, unsigned level, size_t first, size_t count) const {
    for (size_t done = 0; done < count; done += piece)
      butterflies<TopDown>(values, level, first + done, std::min(piece, count - done));
  }

  /// All levels of a block of 2^levels elements.
  template <bool TopDown> void transformBlock(F *values, unsigned levels) const {
    size_t half = size_t{1} << levels >> 1;
    if (half <= piece) {
      for (unsigned step = 0; step < levels; ++step)
        sweep<TopDown>(values, TopDown ? levels - 1 - step : step, 0, half);
      return;
    }
    if constexpr (TopDown)
      sweep<TopDown>(values, levels - 1, 0, half);
    transformBlock<TopDown>(values, levels - 1);
    transformBlock<TopDown>(values + half, levels - 1);
    if constexpr (!TopDown)
      sweep<TopDown>(values, levels - 1, 0, half);
  }

  /// The top levels are shared out by columns, which they do not mix, and the rest by blocks.
  template <bool TopDown> void transform(F *values, const ParallelFor &parallelFor) const {
    unsigned levels = twiddles.size(), top = std::clamp<int>(int(levels) - 12, 0, 5), blockLevels = levels - top;
    size_t block = size_t{1} << blockLevels;
    auto topLevels = [&] {
      inPieces(parallelFor, top > 0 ? block : 0, piece, [&](size_t column, size_t count) {
        for (unsigned step = 0; step < top; ++step)
          for (size_t first = column; first < size() / 2; first += block)
            butterflies<TopDown>(values, TopDown ? levels - 1 - step : blockLevels + step, first, count);
      });
    };
    if constexpr (TopDown)
      topLevels();
    parallelFor(size_t{1} << top, [&](size_t index) { transformBlock<TopDown>(values + index * block, blockLevels); });
    if constexpr (!TopDown)
      topLevels();
  }

  std::vector<std::vector<F>> twiddles;
};

} // namespace quatrain::math
