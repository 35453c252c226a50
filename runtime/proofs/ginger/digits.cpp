#include "runtime/proofs/ginger/digits.h"

#include "runtime/crypto/math/instructions.h"

namespace quatrain::ginger {
namespace {

using math::Wide;

/// Two planes at a time, so that one sum stays in registers.
void addProducts(Wide *sums, const uint64_t *queries, size_t count, const uint64_t *vector, unsigned digits,
                 size_t width) {
  for (; count > 0; --count, sums += productDigits)
    for (unsigned i = 0; i < elementDigits; ++i, queries += width)
      for (unsigned j = 0; j < digits; ++j) {
        Wide sum = 0;
        for (size_t at = 0; at < width; ++at)
          sum += Wide(queries[at] & digitMask) * vector[j * width + at];
        sums[i + j] += uint64_t(sum) & digitMask;
        sums[i + j + 1] += sum >> digitBits;
      }
}

void addMultiples(uint64_t *total, const uint64_t *queries, size_t count, const uint64_t *weights, size_t width) {
  for (size_t at = 0; at < width; ++at) {
    std::array<Wide, productDigits> columns{};
    for (unsigned i = 0; i < elementDigits; ++i) {
      std::array<Wide, elementDigits> row{};
      for (size_t query = 0; query < count; ++query) {
        uint64_t digit = queries[(query * elementDigits + i) * width + at] & digitMask;
        for (unsigned j = 0; j < elementDigits; ++j)
          row[j] += Wide(digit) * weights[query * elementDigits + j];
      }
      for (unsigned j = 0; j < elementDigits; ++j)
        columns[i + j] += row[j];
    }
    Wide carry = 0;
    for (unsigned column = 0; column < productDigits; ++column, carry >>= digitBits) {
      carry += columns[column] + total[column * width + at];
      total[column * width + at] = uint64_t(carry) & (column + 1 < productDigits ? digitMask : UINT64_MAX);
    }
  }
}

} // namespace

const DigitKernels portableKernels{addProducts, addMultiples};

const DigitKernels &digitKernels() {
#ifdef __x86_64__
  if (math::instructions == math::Instructions::Ifma)
    return ifmaKernels;
#endif
  return portableKernels;
}

} // namespace quatrain::ginger
