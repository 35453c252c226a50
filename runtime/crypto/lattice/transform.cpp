#include "runtime/crypto/lattice/transform.h"

namespace quatrain::lattice {
namespace {

uint32_t reversed(uint32_t degree, uint32_t index) {
  index = (index & 0x55555555) << 1 | (index >> 1 & 0x55555555);
  index = (index & 0x33333333) << 2 | (index >> 2 & 0x33333333);
  index = (index & 0x0f0f0f0f) << 4 | (index >> 4 & 0x0f0f0f0f);
  return __builtin_bswap32(index) >> (32 - std::countr_zero(degree));
}

uint64_t rootOfMinusOne(uint32_t degree, const Modulus &modulus) {
  for (uint64_t generator = 2;; ++generator)
    if (uint64_t root = modulus.power(generator, modulus.value / 2 / degree);
        modulus.power(root, degree) == modulus.value - 1)
      return root;
}

} // namespace

Roots::Roots(uint32_t degree, const Modulus &modulus) : forward(degree, 1), inverse(degree, 1) {
  uint64_t psi = rootOfMinusOne(degree, modulus);
  for (uint32_t blocks = 1; blocks < degree; blocks *= 2) {
    uint64_t step = modulus.power(psi, degree / 2 / blocks);
    for (uint32_t block = 0; block < blocks; ++block) {
      forward[blocks + block] = modulus.multiply(forward[block], step);
      inverse[2 * blocks - 1 - block] = modulus.negate(forward[blocks + block]);
    }
  }
}

uint32_t placeOfExponent(uint32_t degree, uint32_t exponent) { return reversed(degree, exponent / 2); }

std::vector<uint32_t> automorphismTargets(uint32_t degree, uint32_t galois) {
  std::vector<uint32_t> targets(degree);
  for (uint32_t exponent = 1; exponent < 2 * degree; exponent += 2)
    targets[placeOfExponent(degree, exponent * galois & (2 * degree - 1))] = placeOfExponent(degree, exponent);
  return targets;
}

} // namespace quatrain::lattice
