// The ring and the moduli of one BFV schedule.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace quatrain::he {

constexpr uint32_t leastDegree = 4096, greatestDegree = 32768;
/// Every prime is 1 modulo this, and so serves every degree.
constexpr uint64_t primeStep = 2 * greatestDegree;
constexpr unsigned maxPlainBits = 35;

/// An answer is cut down to its first limb, and each of its two parts then to so many bits more than the plaintext
/// modulus has. All that rounding takes under a quarter of a plaintext's step, and leaves a quarter to the flooding.
constexpr unsigned limbHeadroom = 14, answerHeadroom[2] = {4, 13};

/// The most bits of modulus at 128 bits of classical security, for a ternary secret and errors of deviation 3.2, by the
/// FHE security guidelines. 0 for a degree that is not in their table.
constexpr unsigned secureModulusBits(uint32_t degree) {
  switch (degree) {
  case 1024: return 26;
  case 2048: return 53;
  case 4096: return 106;
  case 8192: return 214;
  case 16384: return 430;
  case 32768: return 868;
  default: return 0;
  }
}

/// Of the centred binomial distribution of an encryption's errors.
constexpr double errorDeviation = 3.2404;
constexpr int greatestError = 21;

/// A seed stands for a key, or for the uniform half of a ciphertext.
constexpr size_t seedBytes = 32;

/// The first so many limbs, and perhaps the special prime after them.
struct Base {
  uint32_t limbs = 0;
  bool isExtended = false;

  uint32_t size() const { return limbs + isExtended; }
  auto operator<=>(const Base &) const = default;
};

struct Parameters {
  uint32_t degree = 0;
  /// The primes of a fresh ciphertext's modulus. A switch drops the last.
  std::vector<uint64_t> limbs;
  /// The prime by which key switching extends the modulus, or 0 if there is no key to switch.
  uint64_t special = 0;
  /// The schedule runs once for each, and a result is put together from its residues.
  std::vector<uint64_t> plain;

  Base freshBase() const { return {uint32_t(limbs.size())}; }
  /// With the special prime.
  unsigned modulusBits() const;
  double modulus(size_t limbCount) const;
  std::string describe() const;
  /// Throws `Refused` unless the primes are fit and distinct, and the modulus is one that a release could choose.
  void verify() const;
};

} // namespace quatrain::he
