// Circuit privacy: turns the ciphertexts of a result's bits into an answer that depends on those bits alone.
//
// The server switches each bit's phase x to a small prime p, and decrypts it under a second, linear encryption of the
// client's secret. For each j that stands for a 1, it returns r * (x - j), with a fresh r that is uniform and not 0,
// starting from a uniform j. So a 1 gives one zero, in a uniform place, and all else is uniform. Flooding hides the
// second encryption's noise. docs/internals/branching.md has the argument.
#pragma once

#include "runtime/he/cmux/rgsw.h"
#include "runtime/he/rlwe/evaluator.h"

namespace quatrain::cmux {

/// An LWE ciphertext modulo the small prime. Its phase is `b` less the inner product of `a` and the client's secret.
struct Lwe {
  he::Words a;
  uint64_t b;
};

/// Threads may share it. No branch or address depends on a secret of either party.
class Sanitizer {
public:
  Sanitizer(const Sanitizing &parameters, uint32_t modulus);

  /// The seed of the second encryption's secret, which is independent of the first.
  static Secret<he::Seed> secondSeed(const he::Seed &seed);
  /// `keyBytes`: a public key, and the client's secret encrypted piece by piece.
  std::string key(const he::Seed &seed) const;
  /// The values of the tests, `windowSize` for each bit.
  he::Words decryptTests(const he::Seed &seed, std::string_view answer) const;
  uint32_t decrypt(const he::Seed &seed, std::string_view answer) const;

  /// One coefficient of a ciphertext, switched to the small prime.
  Lwe extract(const Rlwe &ciphertext, unsigned coefficient) const;
  /// Takes `resultBits` ciphertexts, and gives `answerBytes`. Throws `Refused` for a malformed key.
  std::string answer(std::span<const Lwe> bits, std::string_view key, const ParallelFor &parallel) const;

  const Sanitizing parameters;
  /// On the CPU, for both parties.
  const he::Context context;

private:
  /// Its value is `factor * (phase - candidate)`.
  struct Test {
    const Lwe *bit;
    uint64_t factor, candidate;
  };

  SecretVector<Test> drawTests(std::span<const Lwe> bits) const;
  /// The first test's value is coefficient `stride - 1`, and the others follow at that stride.
  std::string encryptedValues(std::span<const Test> tests, const he::EvaluationKey &publicKey,
                              std::span<const he::Ciphertext> secret) const;

  const lattice::Modulus prime;
  const he::Base base;
  /// The small prime over the modulus, in units of 2^-52.
  const uint64_t ratio;
};

} // namespace quatrain::cmux
