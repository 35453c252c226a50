#include "runtime/he/rlwe/packing.h"

#include <cstring>

namespace quatrain::he {

void pack(std::string &out, std::span<const uint64_t> words, unsigned bits) {
  size_t start = out.size();
  out.resize(start + packedSize(words.size(), bits));
  char *next = out.data() + start;
  uint64_t pending = 0;
  unsigned filled = 0;
  for (uint64_t word : words) {
    pending |= word << filled;
    if ((filled += bits) >= 64) {
      std::memcpy(std::exchange(next, next + 8), &pending, 8);
      filled -= 64;
      pending = word >> (bits - filled);
    }
  }
  if (filled > 0)
    std::memcpy(next, &pending, 8);
}

const char *Unpacker::take(size_t size) {
  if (size > rest.size())
    refuseMalformed("it ends early");
  return std::exchange(rest, rest.substr(size)).data();
}

Seed Unpacker::seed() {
  Seed seed;
  std::memcpy(seed.data(), take(seed.size()), seed.size());
  return seed;
}

Words Unpacker::bits(size_t count, unsigned width) {
  size_t size = packedSize(count, width);
  const char *bytes = take(size);
  Words words(count);
  for (size_t index = 0; index < count; ++index) {
    size_t first = std::min(index * width / 8, size - 8);
    std::memcpy(&words[index], bytes + first, 8);
    words[index] = words[index] >> (index * width - 8 * first) & ((uint64_t{1} << width) - 1);
  }
  return words;
}

Words Unpacker::residues(size_t count, const lattice::Modulus &modulus) {
  Words words = bits(count, modulus.bits);
  if (std::ranges::any_of(words, [&](uint64_t word) { return word >= modulus.value; }))
    refuseMalformed("a residue is not reduced");
  return words;
}

} // namespace quatrain::he
