#include "runtime/crypto/sampler.h"

#include "runtime/core/taint.h"

namespace quatrain::he {

Words Sampler::bits(size_t count, unsigned width) {
  Words words(count);
  auto bytes = std::as_writable_bytes(std::span(words));
  prg ? prg->fill(bytes) : fillRandom(bytes);
  for (uint64_t &word : words)
    word >>= 64 - width;
  return words;
}

Words Sampler::uniform(size_t count, const lattice::Modulus &modulus) {
  Words words = bits(count, modulus.bits);
  // A word that is dropped tells nothing of those that are kept. A seed's words are all public.
  auto isTooLarge = [&](uint64_t word) { return prg ? word >= modulus.value : madePublic(word >= modulus.value); };
  for (auto kept = words.begin(); (kept = std::remove_if(kept, words.end(), isTooLarge)) != words.end();)
    std::ranges::copy(bits(words.end() - kept, modulus.bits), kept);
  return words;
}

Words Sampler::ternary(size_t count, const lattice::Modulus &modulus) {
  Words words = bits(count, 64);
  for (uint64_t &word : words)
    word = modulus.fromSigned(int64_t(lattice::Modulus::Wide{word} * 3 >> 64) - 1);
  return words;
}

Words Sampler::errors(size_t count, const lattice::Modulus &modulus) {
  constexpr int coins = 2 * greatestError;
  Words words = bits(count, coins);
  for (uint64_t &word : words)
    word = modulus.fromSigned(std::popcount(word) - coins / 2);
  return words;
}

} // namespace quatrain::he
