// The order and the roots of the negacyclic transform. Place i of a transformed row holds the polynomial's value at
// psi^(2 * reversed(i) + 1), where psi is a root of X^degree + 1 and `reversed` mirrors the bits of i.
#pragma once

#include "model/modulus.h"

#include <vector>

namespace quatrain::lattice {

/// The powers of psi, and of its inverse, with exponents in mirrored order: block b of a level of m blocks takes entry
/// m + b. Stored keys are transformed, so psi may never change: it comes from the least generator that gives one.
struct Roots {
  /// The prime is 1 modulo twice the degree.
  Roots(uint32_t degree, const Modulus &modulus);

  std::vector<uint64_t> forward, inverse;
};

/// The place of the value at psi^exponent, for an odd exponent below twice the degree.
uint32_t placeOfExponent(uint32_t degree, uint32_t exponent);

/// Where X -> X^galois sends each place of a transformed row.
std::vector<uint32_t> automorphismTargets(uint32_t degree, uint32_t galois);

} // namespace quatrain::lattice
