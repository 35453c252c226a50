// Numbers of a fixed count of bits, side by side in a message or a file, the first in the lowest bits.
#pragma once

#include "model/encoding.h"
#include "model/he/sizes.h"
#include "runtime/crypto/sampler.h"

namespace quatrain::he {

void pack(std::string &out, std::span<const uint64_t> words, unsigned bits);

/// Reads from the front of untrusted bytes. Throws `Refused`.
class Unpacker {
public:
  explicit Unpacker(std::string_view bytes) : rest(bytes) {}

  Seed seed();
  Words bits(size_t count, unsigned width);
  Words residues(size_t count, const lattice::Modulus &modulus);

private:
  const char *take(size_t size);

  std::string_view rest;
};

} // namespace quatrain::he
