// Built with AVX-512. It shares no inline function with other files, so none of theirs can come from here.
#include "runtime/proofs/ginger/digits.h"

#include <immintrin.h>

namespace quatrain::ginger {
namespace {

using Lanes = __m512i;

#define UNROLLED _Pragma("GCC unroll 16") for

/// `columns += query * factors`, for eight elements.
template <unsigned Digits>
[[gnu::always_inline]] inline void accumulate(Lanes *columns, const uint64_t *query, size_t width,
                                              const Lanes *factors) {
  UNROLLED(unsigned i = 0; i < elementDigits; ++i) {
    Lanes digit = _mm512_loadu_si512(query + i * width);
    UNROLLED(unsigned j = 0; j < Digits; ++j) {
      columns[i + j] = _mm512_madd52lo_epu64(columns[i + j], digit, factors[j]);
      columns[i + j + 1] = _mm512_madd52hi_epu64(columns[i + j + 1], digit, factors[j]);
    }
  }
}

template <unsigned Digits>
void addProductsOf(math::Wide *sums, const uint64_t *queries, size_t count, const uint64_t *vector, size_t width) {
  for (; count > 0; --count, sums += productDigits, queries += elementDigits * width) {
    Lanes columns[elementDigits + Digits] = {};
    for (size_t at = 0; at < width; at += 8) {
      Lanes factors[Digits];
      UNROLLED(unsigned j = 0; j < Digits; ++j) factors[j] = _mm512_loadu_si512(vector + j * width + at);
      accumulate<Digits>(columns, queries + at, width, factors);
    }
    UNROLLED(unsigned i = 0; i < elementDigits + Digits; ++i) sums[i] += uint64_t(_mm512_reduce_add_epi64(columns[i]));
  }
}

void addProducts(math::Wide *sums, const uint64_t *queries, size_t count, const uint64_t *vector, unsigned digits,
                 size_t width) {
  constexpr decltype(&addProductsOf<1>) byDigits[] = {addProductsOf<1>, addProductsOf<2>, addProductsOf<3>,
                                                      addProductsOf<4>, addProductsOf<5>};
  byDigits[digits - 1](sums, queries, count, vector, width);
}

void addMultiples(uint64_t *total, const uint64_t *queries, size_t count, const uint64_t *weights, size_t width) {
  for (size_t at = 0; at < width; at += 8) {
    Lanes columns[productDigits];
    UNROLLED(unsigned i = 0; i < productDigits; ++i) columns[i] = _mm512_loadu_si512(total + i * width + at);
    for (size_t query = 0; query < count; ++query) {
      Lanes factors[elementDigits];
      UNROLLED(unsigned j = 0; j < elementDigits; ++j) {
        factors[j] = _mm512_set1_epi64(int64_t(weights[query * elementDigits + j]));
      }
      accumulate<elementDigits>(columns, queries + query * elementDigits * width + at, width, factors);
    }
    UNROLLED(unsigned i = 0; i + 1 < productDigits; ++i) {
      columns[i + 1] += _mm512_srli_epi64(columns[i], digitBits);
      columns[i] &= _mm512_set1_epi64(digitMask);
    }
    UNROLLED(unsigned i = 0; i < productDigits; ++i) _mm512_storeu_si512(total + i * width + at, columns[i]);
  }
}

} // namespace

const DigitKernels ifmaKernels{addProducts, addMultiples};

} // namespace quatrain::ginger
