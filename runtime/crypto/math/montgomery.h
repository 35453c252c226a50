// Montgomery products, a row of words at a time.
#pragma once

#include "runtime/crypto/math/instructions.h"
#include "runtime/crypto/math/limbs.h"

#include <utility>

namespace quatrain::math {

/// `total += x * y`, which must fit.
template <size_t N> constexpr void addRow(Limbs<N + 1> &total, uint64_t x, const Limbs<N> &y) {
  uint64_t carry = 0;
  for (size_t j = 0; j < N; ++j) {
    Wide sum = Wide(x) * y[j] + total[j] + carry;
    total[j] = uint64_t(sum);
    carry = uint64_t(sum >> 64);
  }
  total[N] += carry;
}

#if defined(__x86_64__) && !defined(__CUDACC__)
#define QUATRAIN_ADX 1

// The low halves of a row's products ride one carry flag, and the high halves the other.
#define QUATRAIN_STEP(j, next)                                                                                         \
  "mulx 8*" #j "(%[y]), %[low], %[high]; adox %[low], %[t" #j "]; adcx %[high], %[t" #next "];"
#define QUATRAIN_LAST(j) "mov $0, %k[low]; adox %[low], %[t" #j "]"
#define QUATRAIN_WORD(j) [t##j] "+r"(total[j])

/// `addRow` by ADX. Up to six words stay in registers.
template <size_t N> [[gnu::always_inline]] inline void addRowAdx(Limbs<N + 1> &total, uint64_t x, const Limbs<N> &y) {
  uint64_t low, high;
  // clang-format off
  if constexpr (N == 4) {
    asm("xor %k[low], %k[low];"
        QUATRAIN_STEP(0, 1) QUATRAIN_STEP(1, 2) QUATRAIN_STEP(2, 3) QUATRAIN_STEP(3, 4) QUATRAIN_LAST(4)
        : QUATRAIN_WORD(0), QUATRAIN_WORD(1), QUATRAIN_WORD(2), QUATRAIN_WORD(3), QUATRAIN_WORD(4),
          [low] "=&r"(low), [high] "=&r"(high)
        : "d"(x), [y] "r"(y.data()), "m"(y) : "cc");
  } else if constexpr (N == 6) {
    asm("xor %k[low], %k[low];"
        QUATRAIN_STEP(0, 1) QUATRAIN_STEP(1, 2) QUATRAIN_STEP(2, 3) QUATRAIN_STEP(3, 4) QUATRAIN_STEP(4, 5)
        QUATRAIN_STEP(5, 6) QUATRAIN_LAST(6)
        : QUATRAIN_WORD(0), QUATRAIN_WORD(1), QUATRAIN_WORD(2), QUATRAIN_WORD(3), QUATRAIN_WORD(4), QUATRAIN_WORD(5),
          QUATRAIN_WORD(6), [low] "=&r"(low), [high] "=&r"(high)
        : "d"(x), [y] "r"(y.data()), "m"(y) : "cc");
  } else {
    uint64_t carried;
    asm("xor %k[carried], %k[carried]\n"
        ".set .Lword, 0\n"
        ".rept %c[words]\n"
        "mulx .Lword(%[y]), %[low], %[high]; adcx %[carried], %[low]; adox .Lword(%[total]), %[low]\n"
        "mov %[low], .Lword(%[total]); mov %[high], %[carried]\n"
        ".set .Lword, .Lword + 8\n"
        ".endr\n"
        "mov $0, %k[low]; adcx %[low], %[carried]; adox .Lword(%[total]), %[carried]; mov %[carried], .Lword(%[total])"
        : "+m"(total), [low] "=&r"(low), [high] "=&r"(high), [carried] "=&r"(carried)
        : "d"(x), [y] "r"(y.data()), "m"(y), [total] "r"(total.data()), [words] "i"(N) : "cc");
  }
  // clang-format on
}

#undef QUATRAIN_STEP
#undef QUATRAIN_LAST
#undef QUATRAIN_WORD
#endif

/// Spelt out word by word: as a loop it becomes a `memmove`, and the words leave their registers.
template <size_t First, size_t N, size_t... I>
[[gnu::always_inline]] constexpr Limbs<sizeof...(I)> wordsFrom(const Limbs<N> &words, std::index_sequence<I...>) {
  return {(First + I < N ? words[(First + I) % N] : 0)...};
}

/// `a * b / 2^(64 N)` modulo a modulus whose top bit is clear, below twice the modulus. `a` is below the modulus, and
/// `negatedInverse * modulus` is -1 modulo 2^64.
template <size_t N, auto AddRow>
[[gnu::always_inline]] constexpr Limbs<N> montgomeryRows(const Limbs<N> &a, const Limbs<N> &b, const Limbs<N> &modulus,
                                                         uint64_t negatedInverse) {
  Limbs<N + 1> total{};
#ifndef __CUDACC__
#pragma GCC unroll 12
#endif
  for (size_t i = 0; i < N; ++i) {
    AddRow(total, b[i], a);
    AddRow(total, total[0] * negatedInverse, modulus);
    total = wordsFrom<1>(total, std::make_index_sequence<N + 1>());
  }
  return wordsFrom<0>(total, std::make_index_sequence<N>());
}

} // namespace quatrain::math
