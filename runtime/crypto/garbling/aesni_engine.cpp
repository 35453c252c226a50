#include "runtime/crypto/garbling/x86_cipher.h"

namespace quatrain::garbling {
namespace {

struct Aesni {
  using Pair = SplitPair;

  static Pair round(Pair state, Pair key) { return {round(state.first, key.first), round(state.second, key.second)}; }
  static Pair lastRound(Pair state, Pair key) {
    return {lastRound(state.first, key.first), lastRound(state.second, key.second)};
  }
  /// The two lanes of `key` are equal.
  static __m256i lastRound(__m256i state, __m256i key) {
    return _mm256_setr_m128i(_mm_aesenclast_si128(_mm256_castsi256_si128(state), _mm256_castsi256_si128(key)),
                             _mm_aesenclast_si128(_mm256_extracti128_si256(state, 1), _mm256_castsi256_si128(key)));
  }

private:
  static Block round(Block state, Block key) {
    return reinterpret_cast<Block>(_mm_aesenc_si128(reinterpret_cast<__m128i>(state), reinterpret_cast<__m128i>(key)));
  }
  static Block lastRound(Block state, Block key) {
    return reinterpret_cast<Block>(
        _mm_aesenclast_si128(reinterpret_cast<__m128i>(state), reinterpret_cast<__m128i>(key)));
  }
};

} // namespace

constinit const Engine aesniEngine = makeEngine<X86Cipher<Aesni>>("aesni");

} // namespace quatrain::garbling
