// Eight Montgomery products at once, by AVX-512 IFMA.
#pragma once

#include "runtime/crypto/math/limbs.h"

namespace quatrain::math {

/// The products of `count` pairs of reduced elements, a multiple of 8. `out` may be `a` or `b`. There is one for each
/// N of 4, 6 and 12.
template <size_t N>
void multiplyIfma(uint64_t *out, const uint64_t *a, const uint64_t *b, size_t count, const uint64_t *modulus,
                  uint64_t negatedInverse);

} // namespace quatrain::math
