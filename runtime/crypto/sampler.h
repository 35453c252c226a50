// The distributions of lattice encryption.
#pragma once

#include "model/he/parameters.h"
#include "model/modulus.h"
#include "runtime/core/secrets.h"
#include "runtime/crypto/prg.h"

#include <array>
#include <optional>

namespace quatrain::he {

using Seed = std::array<uint8_t, seedBytes>;
using Words = SecretVector<uint64_t>;

class Sampler {
public:
  /// Draws from OpenSSL's generator.
  Sampler() = default;
  /// Draws from AES-256 in counter mode, so that equal seeds give equal values. Stored keys rely on which those are.
  explicit Sampler(const Seed &seed) : prg(seed) {}

  Words bits(size_t count, unsigned width);
  Words uniform(size_t count, const lattice::Modulus &modulus);
  /// These two give small signed numbers as residues, in constant time.
  Words ternary(size_t count, const lattice::Modulus &modulus);
  Words errors(size_t count, const lattice::Modulus &modulus);

private:
  std::optional<Prg> prg;
};

} // namespace quatrain::he
