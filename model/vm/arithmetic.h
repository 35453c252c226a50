// The meaning of the arithmetic opcodes, at any width.
#pragma once

#include "model/masks.h"
#include "model/vm/program.h"

#include <span>

namespace quatrain::vm {

struct Operand {
  IntType type;
  const uint64_t *words;
};

/// All ones if the value is negative, and else 0, in constant time.
inline uint64_t signMask(Operand value) {
  return value.type.isSigned ? maskIfNegative(value.words[value.type.words() - 1]) : 0;
}

constexpr unsigned operandCount(Opcode arithmetic) {
  if (arithmetic == Opcode::Select)
    return 3;
  return arithmetic == Opcode::Move || arithmetic == Opcode::Popcount ? 1 : 2;
}

/// Computes any opcode from `Add` to `Move`. `result` may be an operand's words. Thread-safe. Only `Add`, `Sub`,
/// `And`, `Or`, `Xor`, `Popcount` and `Move` take constant time: see constant_time.h for the rest.
void evaluate(Opcode opcode, IntType resultType, uint64_t *result, std::span<const Operand> operands);

/// Extends the bits that a type has in its most significant word, so that they fill it.
struct TopWord {
  uint64_t mask = 0, sign = 0;

  TopWord() = default;
  explicit TopWord(IntType type) : mask(UINT64_MAX >> (-type.bits & 63)), sign(type.isSigned ? mask ^ mask >> 1 : 0) {}
  uint64_t wrap(uint64_t word) const { return ((word & mask) ^ sign) - sign; }
};

/// Whether the words are a value of the type, extended as `IntType` says.
inline bool isCanonical(IntType type, const uint64_t *words) {
  uint64_t top = words[type.words() - 1];
  return TopWord(type).wrap(top) == top;
}

bool isLess(Operand left, Operand right);

} // namespace quatrain::vm
