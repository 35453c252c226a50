// The only file built with AVX-512. It shares no inline function with the others, so none of theirs can come from here.
#include "runtime/crypto/math/ifma.h"

#include <immintrin.h>

namespace quatrain::math {
namespace {

using Lanes = __m512i;

/// The same word or digit of eight elements.
template <size_t Count> struct Columns {
  Lanes at[Count];
};

#define UNROLLED _Pragma("GCC unroll 32") for
#define INLINE [[gnu::always_inline]] inline

INLINE Lanes evens(Lanes a, Lanes b) {
  return _mm512_permutex2var_epi64(a, _mm512_setr_epi64(0, 2, 4, 6, 8, 10, 12, 14), b);
}
INLINE Lanes odds(Lanes a, Lanes b) {
  return _mm512_permutex2var_epi64(a, _mm512_setr_epi64(1, 3, 5, 7, 9, 11, 13, 15), b);
}
INLINE Lanes zipLow(Lanes a, Lanes b) {
  return _mm512_permutex2var_epi64(a, _mm512_setr_epi64(0, 8, 1, 9, 2, 10, 3, 11), b);
}
INLINE Lanes zipHigh(Lanes a, Lanes b) {
  return _mm512_permutex2var_epi64(a, _mm512_setr_epi64(4, 12, 5, 13, 6, 14, 7, 15), b);
}

/// Four words of elements `row` and `row + 1`, from word `first` on.
template <size_t N> INLINE Lanes loadPair(const uint64_t *elements, size_t row, size_t first) {
  const uint64_t *at = elements + row * N + first;
  if constexpr (N == 4)
    return _mm512_loadu_si512(at);
  return _mm512_inserti64x4(_mm512_castsi256_si512(_mm256_loadu_epi64(at)), _mm256_loadu_epi64(at + N), 1);
}

template <size_t N> INLINE void storePair(uint64_t *elements, size_t row, size_t first, Lanes pair) {
  uint64_t *at = elements + row * N + first;
  if constexpr (N == 4)
    return _mm512_storeu_si512(at, pair);
  _mm256_storeu_epi64(at, _mm512_castsi512_si256(pair));
  _mm256_storeu_epi64(at + N, _mm512_extracti64x4_epi64(pair, 1));
}

/// Transposes four words at a time. The last four may overlap those before.
template <size_t N> INLINE Columns<N> load(const uint64_t *elements) {
  Columns<N> words;
  UNROLLED(size_t block = 0; block < N; block += 4) {
    size_t first = block + 4 > N ? N - 4 : block;
    Lanes a = loadPair<N>(elements, 0, first), b = loadPair<N>(elements, 2, first);
    Lanes c = loadPair<N>(elements, 4, first), d = loadPair<N>(elements, 6, first);
    Lanes *to = words.at + first;
    to[0] = evens(evens(a, b), evens(c, d));
    to[1] = evens(odds(a, b), odds(c, d));
    to[2] = odds(evens(a, b), evens(c, d));
    to[3] = odds(odds(a, b), odds(c, d));
  }
  return words;
}

template <size_t N> INLINE void store(uint64_t *elements, const Columns<N> &words) {
  UNROLLED(size_t block = 0; block < N; block += 4) {
    size_t first = block + 4 > N ? N - 4 : block;
    const Lanes *from = words.at + first;
    Lanes a = zipLow(from[0], from[2]), b = zipLow(from[1], from[3]);
    Lanes c = zipHigh(from[0], from[2]), d = zipHigh(from[1], from[3]);
    storePair<N>(elements, 0, first, zipLow(a, b));
    storePair<N>(elements, 2, first, zipHigh(a, b));
    storePair<N>(elements, 4, first, zipLow(c, d));
    storePair<N>(elements, 6, first, zipHigh(c, d));
  }
}

/// Regroups digits of `From` bits, times 2^Shift, as `Count` of `To` bits. Bits above `To` are left as they fall.
template <int From, int To, size_t Count, int Shift = 0, size_t Given>
INLINE Columns<Count> regroup(const Columns<Given> &digits) {
  Columns<Count> result;
  UNROLLED(int i = 0; i < int(Count); ++i) {
    result.at[i] = _mm512_setzero_si512();
    UNROLLED(int j = 0; j < int(Given); ++j) {
      int offset = j * From + Shift - i * To;
      if (offset > -From && offset < To)
        result.at[i] |= offset < 0 ? _mm512_srli_epi64(digits.at[j], -offset) : _mm512_slli_epi64(digits.at[j], offset);
    }
  }
  return result;
}

/// Carries, with their signs, until each digit has 52 bits. Gives the carry out.
template <size_t Count> INLINE Lanes settle(Columns<Count> &digits) {
  Lanes carry = _mm512_setzero_si512();
  UNROLLED(size_t i = 0; i < Count; ++i) {
    Lanes sum = digits.at[i] + carry;
    carry = _mm512_srai_epi64(sum, 52);
    digits.at[i] = sum & _mm512_set1_epi64((1LL << 52) - 1);
  }
  return carry;
}

/// `total += x * y`, with no carries: 12 spare bits hold them.
template <size_t Count> INLINE void addRow(Columns<Count + 1> &total, Lanes x, const Columns<Count> &y) {
  UNROLLED(size_t j = 0; j < Count; ++j) {
    total.at[j] = _mm512_madd52lo_epu64(total.at[j], x, y.at[j]);
    total.at[j + 1] = _mm512_madd52hi_epu64(total.at[j + 1], x, y.at[j]);
  }
}

} // namespace

template <size_t N>
void multiplyIfma(uint64_t *out, const uint64_t *a, const uint64_t *b, size_t count, const uint64_t *modulus,
                  uint64_t negatedInverse) {
  constexpr size_t digits = (64 * N + 51) / 52;
  // The rows divide by 2^(52 digits), a little more than the radix, so one factor is scaled up to match.
  constexpr int excess = 52 * digits - 64 * N;
  const Lanes zero = _mm512_setzero_si512(), inverse = _mm512_set1_epi64(int64_t(negatedInverse));
  Columns<N> modulusWords;
  for (size_t i = 0; i < N; ++i)
    modulusWords.at[i] = _mm512_set1_epi64(int64_t(modulus[i]));
  Columns<digits> prime = regroup<64, 52, digits>(modulusWords);
  for (Lanes &digit : prime.at)
    digit &= _mm512_set1_epi64((1LL << 52) - 1);

  for (size_t at = 0; at < count * N; at += 8 * N) {
    auto left = regroup<64, 52, digits>(load<N>(a + at)), right = regroup<64, 52, digits, excess>(load<N>(b + at));
    Columns<digits + 1> total = {};
    UNROLLED(size_t i = 0; i < digits; ++i) {
      addRow(total, right.at[i], left);
      addRow(total, _mm512_madd52lo_epu64(zero, total.at[0], inverse), prime);
      total.at[1] += _mm512_srli_epi64(total.at[0], 52);
      UNROLLED(size_t j = 0; j < digits; ++j) total.at[j] = total.at[j + 1];
      total.at[digits] = zero;
    }
    Columns<digits> product, reduced;
    UNROLLED(size_t j = 0; j < digits; ++j) {
      product.at[j] = total.at[j];
      reduced.at[j] = total.at[j] - prime.at[j];
    }
    settle(product);
    __mmask8 wasBelow = _mm512_cmplt_epi64_mask(settle(reduced), zero);
    UNROLLED(size_t j = 0; j < digits; ++j)
    product.at[j] = _mm512_mask_blend_epi64(wasBelow, reduced.at[j], product.at[j]);
    store<N>(out + at, regroup<52, 64, N>(product));
  }
}

template void multiplyIfma<4>(uint64_t *, const uint64_t *, const uint64_t *, size_t, const uint64_t *, uint64_t);
template void multiplyIfma<6>(uint64_t *, const uint64_t *, const uint64_t *, size_t, const uint64_t *, uint64_t);
template void multiplyIfma<12>(uint64_t *, const uint64_t *, const uint64_t *, size_t, const uint64_t *, uint64_t);

} // namespace quatrain::math
