#include "runtime/crypto/garbling/x86_cipher.h"

namespace quatrain::garbling {
namespace {

/// A pair in one register, so that one instruction does a round of both halves of a gate. See `SplitPair`.
struct WidePair {
  __m256i both;

  static WidePair join(Block low, Block high) {
    return {_mm256_setr_m128i(reinterpret_cast<__m128i>(low), reinterpret_cast<__m128i>(high))};
  }
  static WidePair load(const void *bytes) { return {_mm256_loadu_si256(static_cast<const __m256i_u *>(bytes))}; }
  void store(void *bytes) const { _mm256_storeu_si256(static_cast<__m256i_u *>(bytes), both); }
  Block low() const { return reinterpret_cast<Block>(_mm256_castsi256_si128(both)); }
  Block high() const { return reinterpret_cast<Block>(_mm256_extracti128_si256(both, 1)); }
  WidePair operator^(WidePair other) const { return {both ^ other.both}; }
  WidePair operator&(WidePair other) const { return {both & other.both}; }

  WidePair sigma() const { return {_mm256_shuffle_epi32(both, 0x4e) ^ (both & _mm256_setr_epi64x(0, -1, 0, -1))}; }
  WidePair colors() const { return {_mm256_shuffle_epi32(_mm256_srai_epi32(_mm256_slli_epi32(both, 31), 31), 0)}; }
};

struct Vaes {
  using Pair = WidePair;

  static Pair round(Pair state, Pair key) { return {_mm256_aesenc_epi128(state.both, key.both)}; }
  static Pair lastRound(Pair state, Pair key) { return {lastRound(state.both, key.both)}; }
  static __m256i lastRound(__m256i state, __m256i key) { return _mm256_aesenclast_epi128(state, key); }
};

} // namespace

constinit const Engine vaesEngine = makeEngine<X86Cipher<Vaes>>("vaes");

} // namespace quatrain::garbling
