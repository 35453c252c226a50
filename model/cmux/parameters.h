// The parameters of `cmux`, and the analysis of noise that chooses them. docs/internals/branching.md derives it.
#pragma once

#include "model/he/parameters.h"

#include <bit>
#include <optional>

namespace quatrain::cmux {

constexpr uint32_t degree = 1024;
/// The greatest prime of 26 bits that is 1 modulo twice the degree.
constexpr uint32_t currentModulus = (1 << 26) - 4095;
static_assert(std::bit_width(currentModulus) == he::secureModulusBits(degree));

/// The first coefficients of a message, which hold one bit each.
constexpr unsigned messageBits = 16;
constexpr unsigned mostDigits = 5;
constexpr unsigned defaultStatisticalBits = 40, mostStatisticalBits = 128;

/// A coefficient is rounded to its top `digits * digitBits` bits.
struct Gadget {
  uint32_t modulus;
  unsigned digits, digitBits;

  unsigned modulusBits() const { return std::bit_width(modulus); }
  unsigned droppedBits() const { return modulusBits() - digits * digitBits; }
  /// The variance proxy of a coefficient's noise, in an answer after so many choices.
  double noiseVariance(size_t choices) const;
  /// log2 of a bound on the chance that some bit of that answer is wrong.
  double failureBits(size_t choices) const;
  /// These two are for a phase that has been switched to a small prime, in its units.
  double switchedVariance(size_t choices, uint32_t prime) const;
  double switchedFailureBits(size_t choices, uint32_t prime) const;
};

/// How `Sanitizer` hides all of some ciphertexts but their bits.
struct Sanitizing {
  unsigned resultBits;
  /// Its one plaintext modulus is the prime to which each phase is switched.
  he::Parameters ring;
  /// A ciphertext of the key holds so many coefficients of the client's secret, and a test takes so many places.
  uint32_t stride;
  unsigned floodBits = 0;

  uint32_t prime() const { return ring.plain[0]; }
  /// The phases that stand for a 1, which are those nearer to half the prime than to 0.
  uint32_t windowStart() const { return prime() / 4 + 1; }
  uint32_t windowSize() const { return prime() - 2 * windowStart() + 1; }
  uint32_t tests() const { return resultBits * windowSize(); }
  uint32_t testsPerCiphertext() const { return ring.degree / stride; }
  uint32_t keyCiphertexts() const { return degree / stride; }
  uint32_t answerCiphertexts() const { return (tests() + testsPerCiphertext() - 1) / testsPerCiphertext(); }
  uint64_t keyBytes() const;
  uint64_t answerBytes() const;
  /// No test's noise exceeds this before it is flooded, whatever is drawn.
  double noiseBound() const;
};

struct Parameters {
  Gadget gadget;
  std::optional<Sanitizing> sanitizing;

  /// The fewest digits with which so many choices in a row decrypt wrongly with a chance under 2^-64.
  static Parameters bare(uint32_t modulus, size_t choices);
  /// The same, and two answers with the same result are within a statistical distance of 2^-statisticalBits.
  static Parameters sanitized(uint32_t modulus, size_t choices, unsigned resultBits, unsigned statisticalBits);

  std::string describe() const;
};

} // namespace quatrain::cmux
