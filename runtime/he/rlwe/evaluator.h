// What a server does with ciphertexts.
#pragma once

#include "runtime/he/rlwe/keys.h"

namespace quatrain::he {

/// A ciphertext times an encoded factor, or times a residue modulo the plaintext modulus if there is none.
struct Summand {
  const Ciphertext *ciphertext;
  const Poly *factor = nullptr;
  uint64_t scalar = 1;
};

/// The digits of a ciphertext's last part, each in the extended base. A digit's own row is the part's, and is null.
using Digits = std::vector<Poly>;

/// Works for one plaintext modulus. Operands have one base, which is not extended unless a function says so.
class Evaluator {
public:
  Evaluator(const Arithmetic &arithmetic, const EvaluationKey &key, uint32_t plain)
      : arithmetic(arithmetic), context(arithmetic.context), key(key), plain(plain) {}

  /// In any base, with two parts or three. `addend` may be null.
  Ciphertext combine(Base base, std::span<const Summand> summands, const Poly *addend) const;
  /// Two parts each, and three in the result.
  Ciphertext multiply(const Ciphertext &left, const Ciphertext &right) const;

  Digits decompose(const Ciphertext &ciphertext) const;
  /// Rotates two parts or, for rotation 0, relinearises three. The result is extended, so that sums of such results
  /// can share the division by the special prime.
  Ciphertext switchKey(const Ciphertext &ciphertext, const Digits &digits, uint32_t rotation) const;
  Ciphertext extend(const Ciphertext &ciphertext) const;
  /// Divides by the base's last prime, special or not, and drops it.
  Ciphertext divide(const Ciphertext &ciphertext) const;

  /// Adds `mask` to the slots, a fresh encryption of zero, and noise uniform within 2^floodBits. What results tells
  /// nothing of how the ciphertext was computed.
  Ciphertext conceal(const Ciphertext &ciphertext, std::span<const uint64_t> mask, unsigned floodBits) const;
  /// The same, for a mask that is encoded as an addend.
  Ciphertext conceal(const Ciphertext &ciphertext, const Poly &masking, unsigned floodBits) const;
  /// Appends `answerBytes`.
  void appendAnswer(std::string &out, Ciphertext ciphertext, uint32_t stride = 1) const;

private:
  Ciphertext blank(Base base, size_t parts) const;
  Poly flood(Base base, unsigned bits) const;

  const Arithmetic &arithmetic;
  const Context &context;
  const EvaluationKey &key;
  uint32_t plain;
};

} // namespace quatrain::he
