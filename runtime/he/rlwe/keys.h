// The client's secret key, and the keys that it gives a server.
#pragma once

#include "runtime/he/rlwe/context.h"
#include "runtime/he/rlwe/packing.h"

#include <map>

namespace quatrain::he {

/// Its work takes the same time for every key and every message.
class SecretKey {
public:
  /// The arithmetic outlives the key.
  SecretKey(const Arithmetic &arithmetic, const Seed &seed);

  std::string evaluationKey(const KeySet &keys) const;
  /// Appends `queryBytes`: a seed that stands for the second part, and the first.
  void encrypt(std::string &out, std::span<const uint64_t> slots, uint32_t plain) const;
  void encrypt(std::string &out, const Poly &addend, uint32_t plain) const;
  /// Reads `answerBytes`, and gives the slots.
  Words decrypt(Unpacker &answer, uint32_t plain) const;
  Words decryptCoefficients(Unpacker &answer, uint32_t plain, uint32_t stride) const;

  /// The ciphertext at the secret: the scaled plaintext and the noise together.
  Poly phase(const Ciphertext &ciphertext) const;

private:
  /// Appends errors - a * `under` + the sum of `message(row)`, for the sampler's next uniform a.
  void appendSample(std::string &out, Sampler &masks, const Poly &under, Base base,
                    const std::function<lattice::Term(uint32_t row)> &message) const;
  const uint64_t *rowOf(const Poly &whole, Base base, uint32_t row) const;
  Poly substituted(uint32_t galois) const;

  const Arithmetic &arithmetic;
  const Context &context;
  /// Every limb, and the special prime if there is one.
  Base whole;
  Poly secret;
};

/// A sample for each limb. A rotation's key switches to the secret rotated back, so that one decomposition serves many
/// rotations, each of which permutes only its result.
using SwitchingKey = std::vector<Ciphertext>;

struct EvaluationKey {
  /// Throws `Refused`.
  EvaluationKey(const Arithmetic &arithmetic, const KeySet &keys, std::string_view bytes);

  /// An encryption of zero.
  Ciphertext publicKey;
  std::map<uint32_t, SwitchingKey> switching;
};

/// Reads `queryBytes`. Throws `Refused`.
Ciphertext readQuery(const Arithmetic &arithmetic, Unpacker &query);

} // namespace quatrain::he
