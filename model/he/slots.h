// The slots of a BFV plaintext, and the rotations between them.
#pragma once

#include <cstdint>

namespace quatrain::he {

/// The slots are two rows of degree / 2, and slot `row * degree / 2 + column` names a place or a rotation alike.
/// Rotating by r brings the value of slot s + r to slot s: the columns add, cyclically, and the rows add modulo 2.
struct Slots {
  uint32_t columns;

  explicit Slots(uint32_t degree) : columns(degree / 2) {}
  uint32_t add(uint32_t a, uint32_t b) const { return ((a ^ b) & columns) | ((a + b) & (columns - 1)); }
  uint32_t subtract(uint32_t a, uint32_t b) const { return ((a ^ b) & columns) | ((a - b) & (columns - 1)); }
  /// The power of X that makes the rotation.
  uint32_t galois(uint32_t rotation) const;
};

} // namespace quatrain::he
