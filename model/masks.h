// Conditions on words with no branch. A mask is all ones for true, and all zeros for false.
#pragma once

#include <cstdint>

namespace quatrain::vm {

/// The same word, of which the optimiser knows nothing, so that it cannot branch between its possible values.
inline uint64_t opaque(uint64_t word) {
  __asm__("" : "+r"(word));
  return word;
}

inline uint64_t maskIfNegative(uint64_t word) { return opaque(static_cast<int64_t>(opaque(word)) >> 63); }
inline uint64_t maskIfNonzero(uint64_t word) { return maskIfNegative(word | -word); }
inline uint64_t maskIfEqual(uint64_t a, uint64_t b) { return ~maskIfNonzero(a ^ b); }
inline uint64_t maskIfBelow(uint64_t a, uint64_t b) { return maskIfNegative(a ^ ((a ^ b) | ((a - b) ^ b))); }
/// Reads them as signed.
inline uint64_t maskIfLess(uint64_t a, uint64_t b) { return maskIfBelow(a ^ 1ULL << 63, b ^ 1ULL << 63); }

/// `mask ? a : b`.
inline uint64_t blend(uint64_t mask, uint64_t a, uint64_t b) { return b ^ ((a ^ b) & mask); }

} // namespace quatrain::vm
