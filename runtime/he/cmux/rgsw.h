// RLWE and RGSW ciphertexts, and the choice between two of the first by one of the second.
#pragma once

#include "model/cmux/parameters.h"
#include "runtime/crypto/lattice/ring.h"
#include "runtime/he/rlwe/packing.h"

#include <array>

namespace quatrain::cmux {

/// A `ParallelFor` for work that is already one task of a loop.
void oneByOne(size_t count, const std::function<void(size_t)> &task);

using Polynomial = std::array<uint32_t, degree>;

/// In coefficients. `b - a * s` is the message times half the modulus, and noise.
struct Rlwe {
  Polynomial a, b;
};

/// Transformed rows. Those of an RGSW ciphertext take the digits of an `a`, and then those of a `b`.
struct Rows {
  he::Words a, b;
};

/// Threads may share it.
class Arithmetic {
public:
  explicit Arithmetic(Gadget gadget);

  uint64_t publicKeyBytes() const { return rowsBytes(1); }
  uint64_t bitBytes() const { return rowsBytes(2UL * gadget.digits); }
  uint64_t answerBytes() const { return he::packedSize(degree + messageBits, modulus.bits); }

  /// Transformed.
  he::Words secret(const he::Seed &seed) const;
  std::string publicKey(const he::Words &secret) const;
  std::string encryptBit(const he::Words &secret, uint8_t bit) const;
  /// `b - a * s` at the message's coefficients.
  std::array<uint64_t, messageBits> phases(const he::Words &secret, std::string_view answer) const;
  uint32_t decrypt(const he::Words &secret, std::string_view answer) const;

  /// Of a public key or a bit. Throws `Refused`.
  Rows expand(std::string_view bytes) const;
  /// With no key and no noise.
  Rlwe plain(uint32_t message) const;
  void choose(Rlwe &chosen, const Rows &bit, const Rlwe &ifZero, const Rlwe &ifOne) const;
  /// Adds a fresh encryption of 0, so that only the client can read even a message that met no encrypted bit.
  /// That does not hide how it was computed from the client.
  std::string answer(const Rlwe &message, const Rows &publicKey) const;

  const Gadget gadget;
  const lattice::Modulus modulus;

private:
  uint64_t rowsBytes(size_t rows) const { return sizeof(he::Seed) + he::packedSize(rows * degree, modulus.bits); }

  void run(lattice::RowOp::Kind kind, uint64_t *out, std::vector<lattice::Term> terms, uint64_t *twin = nullptr) const;
  void transform(std::span<uint64_t> rows) const;
  /// The coefficients of the product of two transformed rows.
  he::Words product(const he::Words &left, const he::Words &right) const;
  /// Row `i` encrypts `messages[i].first * s + messages[i].second`.
  std::string encryptRows(const he::Words &secret, std::span<const std::pair<uint64_t, uint64_t>> messages) const;
  void decompose(uint64_t *digits, const Polynomial &ifZero, const Polynomial &ifOne) const;

  std::unique_ptr<lattice::Ring> ring;
};

} // namespace quatrain::cmux
