// The arithmetic opcodes on secrets: each branch, address and length follows from the operands' types alone.
#pragma once

#include "model/masks.h"
#include "model/vm/arithmetic.h"
#include "runtime/core/secrets.h"

namespace quatrain::vm {

/// As `isLess`, but gives a mask.
uint64_t maskIfLess(Operand left, Operand right);

/// Shifts a word by a secret one, which is signed.
class WordShift {
public:
  explicit WordShift(uint64_t by) : isShort(maskIfLess(by, 64)), amount(blend(isShort, by & ~maskIfNegative(by), 63)) {}
  uint64_t left(uint64_t word) const { return word << amount & isShort; }
  uint64_t rightUnsigned(uint64_t word) const { return word >> amount & isShort; }
  uint64_t right(int64_t word) const { return word >> amount; }

private:
  uint64_t isShort, amount;
};

/// A signed word over a public one of less than 2^63, rounded down. A divisor of 0 gives 0.
inline uint64_t quotientByPublic(uint64_t dividend, uint64_t divisor) {
  if (divisor == 0)
    return 0;
  // The processor's division takes a time that follows its operands. This estimate is right, or 1 short.
  uint64_t sign = maskIfNegative(dividend), size = dividend ^ sign;
  auto estimate = static_cast<uint64_t>(static_cast<unsigned __int128>(size) * (UINT64_MAX / divisor) >> 64);
  return (estimate - ~maskIfBelow(size - estimate * divisor, divisor)) ^ sign;
}

/// It keeps its scratch space between calls, and wipes that when it is destroyed or assigned to.
class ConstantTimeArithmetic {
public:
  /// As `vm::evaluate`, for any opcode but `Invert`. Unless `isLastSecret`, the time may follow the last operand: a
  /// public divisor or amount makes less work.
  void evaluate(Opcode opcode, IntType resultType, uint64_t *result, std::span<const Operand> operands,
                bool isLastSecret);

private:
  using Number = SecretVector<uint64_t>;

  void multiply(Operand left, Operand right, size_t words);
  void divide(Opcode opcode, Operand dividend, Operand divisor, size_t words, bool isDivisorSecret);
  // These two take `first` and `second`, which is not 0. They leave the quotient in `answer`, and the rest in `first`.
  void divideByPublic();
  void divideBySecret();

  Number first, second, answer, spare;
};

} // namespace quatrain::vm
