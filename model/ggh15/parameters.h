// The sizes of the obfuscator of Halevi, Halevi, Shoup and Stephens-Davidowitz (CCS 2017), and what they cost.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace quatrain::ggh15 {

constexpr uint32_t leastSecurity = 80;
constexpr size_t leastLength = 2, mostLength = 21;
/// What a stage reports as its progress when it is done.
constexpr uint64_t wholeStage = 1000;

/// Standard deviations.
constexpr double noiseDeviation = 4, trapdoorDeviation = 4, innerDeviation = 181, blindDeviation = 256,
                 gadgetDeviation = 724;

/// The modulus is a product of cubes of these, which are pairwise coprime.
constexpr uint32_t bases[] = {181, 179, 173, 167, 163, 157, 151, 149, 139, 137, 131, 127, 113, 109,
                              107, 103, 101, 97,  89,  83,  79,  73,  71,  143, 161, 155, 177, 134};
constexpr size_t digitsPerFactor = 3, residueBytes = 3;
constexpr uint32_t modulusOf(size_t factor) { return bases[factor] * bases[factor] * bases[factor]; }

struct Parameters {
  /// The paper's L, d, n, m and k: layers, states, the rows and the columns of a node's matrix, and CRT factors.
  size_t length, width, rows, dimension, factors;

  /// Nothing if the factors run out.
  static std::optional<Parameters> choose(size_t length, size_t width, uint32_t security);

  unsigned modulusBits() const;
  size_t gadgetColumns() const { return digitsPerFactor * rows * factors; }
  size_t uniformColumns() const { return dimension - gadgetColumns(); }
  double preimageDeviation() const;
  /// Whether the modulus leaves room for the noise of a product along a chain.
  bool holdsNoise() const;

  /// Of one symbol's encoding, which has `dimension` columns. The last layer's column is kept as a row.
  size_t encodingRows(size_t layer) const { return layer == 0 ? rows : layer + 1 == length ? 1 : dimension; }
  uint64_t encodingBytes(size_t layer) const { return residueBytes * factors * encodingRows(layer) * dimension; }
  uint64_t publicBytes(std::span<const uint32_t> symbolBits) const;
  uint64_t nodeBytes() const;
  uint64_t keyBytes() const { return 2 * (length - 1) * nodeBytes(); }
  uint64_t initializeMemory(unsigned threads) const;
  uint64_t obfuscateMemory() const;
  uint64_t evaluateMemory() const;
  /// A model of `initialize` and `obfuscate` together, on one core.
  double seconds(std::span<const uint32_t> symbolBits) const;
};

} // namespace quatrain::ggh15
