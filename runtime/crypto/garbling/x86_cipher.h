// AES-128 under a stream of keys, for x86 with AVX2. The rules of half_gates.h hold here too.
//
// The key schedule costs more than the encryption, so it is done ahead, and transposed: a register holds the same
// word of eight keys, and one `aesenclast` is the S-box of all of them.
#pragma once

#include "runtime/crypto/garbling/half_gates.h"

#include <immintrin.h>

namespace quatrain::garbling {
namespace {

/// `Aes` has a type `Pair`, `round` and `lastRound` on pairs, and `lastRound` on `__m256i`.
template <typename Aes> class X86Cipher {
public:
  using Pair = typename Aes::Pair;

  explicit X86Cipher(KeyStream &keys) : keys(keys), tweak(keys.tweak) {}
  ~X86Cipher() { keys.tweak = tweak; }

  template <int N> [[gnu::always_inline]] void hash(Pair (&blocks)[N]) {
    uint64_t position = tweak % keyBatch;
    if (position == 0) [[unlikely]]
      expandBatch(keys, tweak);
    tweak += 2;
    auto roundKey = [&](int round) { return Pair::load(&keys.roundKeys[round][position]); };
    Pair states[N];
    for (int index = 0; index < N; ++index)
      states[index] = blocks[index] ^ roundKey(0);
#pragma GCC unroll 9
    for (int round = 1; round < 10; ++round)
      for (Pair &state : states)
        state = Aes::round(state, roundKey(round));
    for (int index = 0; index < N; ++index)
      blocks[index] = Aes::lastRound(states[index], roundKey(10) ^ blocks[index]);
  }

private:
  /// The four words of eight keys. The low lanes hold the even keys, and the high lanes the odd ones.
  struct EightKeys {
    __m256i words[4];

    static EightKeys from(Block first) {
      __m256i both = _mm256_broadcastsi128_si256(reinterpret_cast<__m128i>(first));
      return {{_mm256_shuffle_epi32(both, 0x00) ^ _mm256_setr_epi32(0, 2, 4, 6, 1, 3, 5, 7),
               _mm256_shuffle_epi32(both, 0x55), _mm256_shuffle_epi32(both, 0xaa), _mm256_shuffle_epi32(both, 0xff)}};
    }
    void advance(__m256i roundConstant) {
      // RotWord, and then the inverse of the ShiftRows that `aesenclast` does before its S-box.
      const __m256i order =
          _mm256_broadcastsi128_si256(_mm_setr_epi8(1, 14, 11, 4, 5, 2, 15, 8, 9, 6, 3, 12, 13, 10, 7, 0));
      words[0] ^= Aes::lastRound(_mm256_shuffle_epi8(words[3], order), roundConstant);
      words[1] ^= words[0];
      words[2] ^= words[1];
      words[3] ^= words[2];
    }
    void store(Block *roundKeys) const {
      auto *pairs = reinterpret_cast<__m256i *>(roundKeys);
      __m256i front = _mm256_unpacklo_epi32(words[0], words[1]), back = _mm256_unpacklo_epi32(words[2], words[3]);
      pairs[0] = _mm256_unpacklo_epi64(front, back);
      pairs[1] = _mm256_unpackhi_epi64(front, back);
      front = _mm256_unpackhi_epi32(words[0], words[1]);
      back = _mm256_unpackhi_epi32(words[2], words[3]);
      pairs[2] = _mm256_unpacklo_epi64(front, back);
      pairs[3] = _mm256_unpackhi_epi64(front, back);
    }
  };

  /// `firstTweak` is a multiple of the batch, so that adding to it within the batch is XOR.
  [[gnu::noinline]] static void expandBatch(KeyStream &keys, uint64_t firstTweak) {
    static constexpr int roundConstants[] = {0x01, 0x02, 0x04, 0x08, 0x10, 0x20, 0x40, 0x80, 0x1b, 0x36};
    // Two chains side by side hide the latency of each.
    static_assert(keyBatch == 16);
    EightKeys low = EightKeys::from(keys.seed ^ Block{firstTweak, 0});
    EightKeys high = EightKeys::from(keys.seed ^ Block{firstTweak + 8, 0});
    for (int round = 0;; ++round) {
      low.store(&keys.roundKeys[round][0]);
      high.store(&keys.roundKeys[round][8]);
      if (round == 10)
        break;
      low.advance(_mm256_set1_epi32(roundConstants[round]));
      high.advance(_mm256_set1_epi32(roundConstants[round]));
    }
  }

  KeyStream &keys;
  uint64_t tweak;
};

} // namespace
} // namespace quatrain::garbling
