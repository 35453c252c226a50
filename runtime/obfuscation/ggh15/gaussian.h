// Discrete Gaussians. None of this is constant time.
#pragma once

#include "runtime/crypto/sampler.h"
#include "runtime/obfuscation/ggh15/matrix.h"

namespace quatrain::ggh15 {

class Random {
public:
  /// From OpenSSL's generator.
  Random() = default;
  /// Equal seeds give equal draws.
  explicit Random(const he::Seed &seed) : source(seed) {}

  /// An integer `x`, with a chance in proportion to `exp(-(x - centre)^2 / (2 * deviation^2))`, as far as doubles hold
  /// it. The deviation is at least 1.
  int64_t gaussian(double deviation, double centre = 0);

  void addGaussians(View matrix, double deviation);
  void fillUniform(View matrix, uint32_t modulus);

private:
  uint64_t word();
  uint64_t below(uint64_t bound);
  double fraction() { return double(int64_t(word() >> 11)) * 0x1p-53; }

  he::Sampler source;
  he::Words words;
  size_t used = 0;
};

/// Draws from the Gaussian on one residue class, by rejection. A rejected draw waits for a call that wants its residue,
/// and serves that one alone.
class Stash {
public:
  Stash(uint32_t modulus, double deviation) : waiting(modulus), deviation(deviation) {}

  int64_t draw(int64_t residue, Random &random);

private:
  std::vector<SecretVector<int32_t>> waiting;
  double deviation;
};

} // namespace quatrain::ggh15
