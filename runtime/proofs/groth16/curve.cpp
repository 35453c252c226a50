#include "runtime/proofs/groth16/curve.h"

#include <algorithm>
#include <array>

namespace quatrain::groth16 {
namespace {

std::array<const Curve *, 3> curves() { return {&bn254(), &bls12381(), &mnt4753()}; }

constexpr unsigned mostPointsLog = 28;

} // namespace

void Curve::checkSize(uint64_t wires, uint64_t domain) const {
  // The prover needs a root of twice the domain's order.
  unsigned log = std::min<unsigned>(mpz_scan1(scalarPrime.get_mpz_t(), 1) - 1, mostPointsLog);
  if (std::max(wires, domain) > uint64_t{1} << log)
    throw Refused("the circuit is too large: " + name + " allows 2^" + std::to_string(log) + " wires and as many rows");
}

device::Device deviceFor(const Curve &curve, Dimensions size) {
  double words = curve.g1Bytes() / 16, secondsPerRow = 4e-7 * words * words * words;
  // The witness, and two rows with their unreduced sums. Matrices and points pass through in pieces if they must.
  return device::Device::chosenFor({secondsPerRow * std::max(size.wires, size.domain),
                                    (size.wires + uint64_t{7} * size.domain) * curve.scalarBytes()});
}

const Curve &curveNamed(std::string_view name) {
  for (const Curve *curve : curves())
    if (curve->name == name)
      return *curve;
  throw Refused("the curve is none of bn254, bls12-381 and mnt4-753");
}

const Curve &curveWithScalarPrime(const mpz_class &prime, const std::string &owner) {
  for (const Curve *curve : curves())
    if (curve->scalarPrime == prime)
      return *curve;
  throw Refused("the prime of " + owner + " is not that of bn254, bls12-381 or mnt4-753");
}

} // namespace quatrain::groth16
