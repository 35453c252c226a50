// Bounds on noise that hold for any plaintexts, the server's weights included. docs/internals/bfv.md derives them.
#pragma once

#include "model/he/schedule.h"

#include <functional>

namespace quatrain::he {

/// Deviations of one coefficient, as fractions of the ciphertext's modulus.
struct Noise {
  double deviation = 0;
  /// What the deviation would be if the noise were as strong at every root of X^degree + 1 as at its worst. A factor
  /// that is large at just that root brings this out.
  double peak = 0;

  /// No coefficient of a run's ciphertexts exceeds this, but with a chance under 2^-128.
  double bound() const { return 15 * deviation; }
  /// Whatever the two have in common.
  Noise operator+(Noise other) const { return {deviation + other.deviation, peak + other.peak}; }
  Noise operator*(double scale) const { return {deviation * scale, peak * scale}; }
};

/// For the largest plaintext modulus.
class NoiseModel {
public:
  explicit NoiseModel(const Parameters &parameters);

  /// `sizeOf` bounds one of the recipe's values, taken nearest to 0.
  Noise after(const Step &step, CiphertextShape shape, std::span<const Noise> earlier,
              const std::function<double(uint32_t value)> &sizeOf) const;
  /// What a key switch adds at so many limbs, with its division.
  Noise ofKeySwitch(uint32_t limbs) const;

  /// The flooding that hides this noise in each of so many answers, if it leaves them decryptable.
  std::optional<uint32_t> floodBits(Noise noise, uint32_t limbs, uint64_t answers, unsigned statisticalBits) const;

private:
  double modulusOf(Base base) const;
  Noise rounding(uint32_t parts, Base base) const;
  Noise ofDigits(uint32_t limbs) const;

  const Parameters &parameters;
  double degree, plain;
  std::vector<double> moduli;
};

/// For each of a recipe's values, a bound on its size: half the plaintext modulus, unless it is a constant.
std::vector<double> sizesOf(const Recipe &recipe, std::span<const uint64_t> plain);

} // namespace quatrain::he
