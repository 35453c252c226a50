// Sums of many products, with no reduction until the end. A vector is planes of 52-bit digits, lowest first, each of
// `width` words: a multiple of 8, and at most `chunkLength`. The top 12 bits of a query's words do not count.
#pragma once

#include "runtime/crypto/math/limbs.h"

namespace quatrain::ginger {

constexpr unsigned digitBits = 52, elementDigits = 5, productDigits = 2 * elementDigits;
constexpr uint64_t digitMask = (uint64_t{1} << digitBits) - 1;
/// Short enough that a column of 64 bits cannot overflow, and that a group of queries stays in the second cache.
constexpr size_t chunkLength = 256, queriesPerGroup = 40;

struct DigitKernels {
  /// Adds the product of `vector`, of `digits` planes, with each of `count` queries to its `productDigits` columns.
  void (*addProducts)(math::Wide *sums, const uint64_t *queries, size_t count, const uint64_t *vector, unsigned digits,
                      size_t width);
  /// Adds each of at most `queriesPerGroup` queries, times its weight's digits, to the `productDigits` planes of
  /// `total`. Only the last of those holds more than a digit.
  void (*addMultiples)(uint64_t *total, const uint64_t *queries, size_t count, const uint64_t *weights, size_t width);
};

extern const DigitKernels portableKernels, ifmaKernels;

/// As `math::instructions` allows.
const DigitKernels &digitKernels();

} // namespace quatrain::ginger
