#include "model/he/parameters.h"

#include "model/encoding.h"
#include "model/migrations.h"
#include "model/modulus.h"

#include <cmath>
#include <set>

namespace quatrain::he {

unsigned Parameters::modulusBits() const {
  double bits = special ? std::log2(double(special)) : 0;
  for (uint64_t limb : limbs)
    bits += std::log2(double(limb));
  return unsigned(std::ceil(bits));
}

double Parameters::modulus(size_t limbCount) const {
  double product = 1;
  for (size_t limb = 0; limb < limbCount; ++limb)
    product *= double(limbs[limb]);
  return product;
}

std::string Parameters::describe() const {
  auto listed = [](const std::vector<uint64_t> &primes) {
    std::string text;
    for (uint64_t prime : primes)
      text += ' ' + std::to_string(prime);
    return text;
  };
  return "degree " + std::to_string(degree) + ", limbs" + listed(limbs) +
         (special ? ", special prime " + std::to_string(special) : "") + ", plaintext moduli" + listed(plain);
}

void Parameters::verify() const {
  constexpr size_t mostPlainModuli = 2048;
  if (limbs.empty() || plain.empty() || plain.size() > mostPlainModuli)
    refuseMalformed("it has no modulus, or too many");
  std::set<uint64_t> seen;
  auto verifyPrime = [&](uint64_t prime, unsigned mostBits) {
    if (prime >> mostBits || prime % primeStep != 1 || !lattice::isPrime(prime) || !seen.insert(prime).second)
      refuseMalformed("a modulus is not a suitable prime");
  };
  for (uint64_t limb : limbs)
    verifyPrime(limb, lattice::maxPrimeBits);
  if (special)
    verifyPrime(special, lattice::maxPrimeBits);
  for (uint64_t prime : plain)
    verifyPrime(prime, std::bit_width(limbs[0]) - limbHeadroom);
  if (modulusBits() > migrations::modulusBits(degree))
    refuseMalformed("its parameters give less than 128 bits of security");
}

} // namespace quatrain::he
