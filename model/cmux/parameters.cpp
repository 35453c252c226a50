#include "model/cmux/parameters.h"

#include "model/encoding.h"
#include "model/he/sizes.h"
#include "model/modulus.h"

#include <cmath>
#include <numbers>

namespace quatrain::cmux {
namespace {

/// The expected square of the secret's norm, and 1 for the other part of a ciphertext.
constexpr double secretWeight = 2.0 * degree / 3 + 1;
constexpr double wantedFailureBits = -64;
/// A greater prime would lengthen the answer by more than one more digit lengthens a short query.
constexpr uint32_t greatestSmallPrime = 1021;

/// The subgaussian tail on both sides, over all of a message's coefficients.
double tailBits(double margin, double variance) {
  return std::log2(2 * messageBits) - margin * margin / (2 * variance) * std::numbers::log2e;
}

/// Of each number of digits in turn, the gadget with the least noise, until one is accepted.
template <typename Accepts> Gadget firstGadget(uint32_t modulus, Accepts accepts) {
  for (unsigned digits = 2; digits <= mostDigits; ++digits) {
    Gadget best{modulus, digits, 1};
    for (Gadget other = best; digits * other.digitBits < other.modulusBits(); ++other.digitBits)
      if (other.noiseVariance(1) < best.noiseVariance(1))
        best = other;
    if (accepts(best))
      return best;
  }
  refuseMalformed("it reads more bits than the noise allows");
}

/// Chooses the flooding and then the limbs. False if no secure modulus holds them.
bool settle(Sanitizing &sanitizing, unsigned statisticalBits) {
  // Shifting 2^(f + 1) equally likely numbers by B moves them a statistical distance of B / 2^(f + 1).
  double bound = sanitizing.noiseBound();
  sanitizing.floodBits = unsigned(std::ceil(std::log2(bound * std::max(sanitizing.tests(), 1U)))) + statisticalBits - 1;
  double needed = 4.0 * sanitizing.prime() * (std::exp2(sanitizing.floodBits) + bound);
  he::Parameters &ring = sanitizing.ring;
  for (auto bits = unsigned(std::ceil(std::log2(needed))); bits <= he::secureModulusBits(ring.degree); ++bits) {
    ring.limbs.clear();
    uint64_t limb = UINT64_MAX;
    for (unsigned left = (bits + lattice::maxPrimeBits - 1) / lattice::maxPrimeBits, rest = bits; left > 0; --left) {
      unsigned length = (rest + left - 1) / left;
      ring.limbs.push_back(limb = lattice::primeBelow(std::min(limb, uint64_t{1} << length), he::primeStep));
      rest -= length;
    }
    if (ring.modulus(ring.limbs.size()) > needed * 1.001)
      return true;
  }
  return false;
}

/// The ring and the stride with the least traffic.
Sanitizing cheapestSanitizing(unsigned resultBits, uint32_t prime, unsigned statisticalBits) {
  auto bytes = [](const Sanitizing &each) { return each.keyBytes() + each.answerBytes(); };
  std::optional<Sanitizing> best;
  for (uint32_t ringDegree = he::leastDegree; !best; ringDegree *= 2)
    for (uint32_t stride = 32; stride <= degree; stride *= 2) {
      Sanitizing other{resultBits, {ringDegree, {}, 0, {prime}}, stride};
      if (settle(other, statisticalBits) && (!best || bytes(other) < bytes(*best)))
        best = std::move(other);
    }
  return *best;
}

} // namespace

double Gadget::noiseVariance(size_t choices) const {
  constexpr double error = he::errorDeviation * he::errorDeviation;
  // Each digit and each rounding is taken at its greatest size. A bit's errors are independent of the digits they meet.
  double ofDigits = 2.0 * digits * degree * std::exp2(2.0 * digitBits - 2) * error;
  double ofRounding = secretWeight * std::exp2(2.0 * droppedBits() - 2);
  return double(choices) * (ofDigits + ofRounding) + 2 * degree * error + error;
}

double Gadget::failureBits(size_t choices) const { return tailBits(modulus / 4.0 - 1, noiseVariance(choices)); }

double Gadget::switchedVariance(size_t choices, uint32_t prime) const {
  return noiseVariance(choices) * std::pow(double(prime) / modulus, 2) + secretWeight / 12;
}

double Gadget::switchedFailureBits(size_t choices, uint32_t prime) const {
  return tailBits(prime / 4.0 - 1, switchedVariance(choices, prime));
}

uint64_t Sanitizing::keyBytes() const { return (1 + keyCiphertexts()) * he::queryBytes(ring); }
uint64_t Sanitizing::answerBytes() const { return answerCiphertexts() * he::answerBytes(ring, 0, stride); }

double Sanitizing::noiseBound() const {
  constexpr double error = he::greatestError;
  // The key's errors and roundings meet factors of up to half the prime. The encryption of zero adds two products of
  // errors with ternary polynomials, and the addend its rounding.
  return double(keyCiphertexts()) * ring.degree * (error + 0.5) * prime() / 2 + 2 * ring.degree * error + 1;
}

Parameters Parameters::bare(uint32_t modulus, size_t choices) {
  return {firstGadget(modulus, [&](const Gadget &each) { return each.failureBits(choices) < wantedFailureBits; }), {}};
}

Parameters Parameters::sanitized(uint32_t modulus, size_t choices, unsigned resultBits, unsigned statisticalBits) {
  // Each of two answers strays from the ideal one by a wrong bit, or by its flooding: a quarter of the distance each.
  unsigned shareBits = statisticalBits + 2;
  double failureBits = std::min(wantedFailureBits, -double(shareBits));
  auto isEnough = [&](const Gadget &gadget, uint32_t prime) {
    return gadget.switchedFailureBits(choices, prime) < failureBits;
  };
  Gadget gadget = firstGadget(modulus, [&](const Gadget &each) { return isEnough(each, greatestSmallPrime); });
  uint32_t prime = 5;
  while (!isEnough(gadget, prime) || !lattice::isPrime(prime))
    ++prime;
  return {gadget, cheapestSanitizing(resultBits, prime, shareBits)};
}

std::string Parameters::describe() const {
  using std::to_string;
  std::string text = "degree " + to_string(degree) + ", modulus " + to_string(gadget.modulus) + ", " +
                     to_string(gadget.digits) + " digits of " + to_string(gadget.digitBits) + " bits";
  if (sanitizing)
    text += "; sanitized at " + sanitizing->ring.describe() + ", stride " + to_string(sanitizing->stride) +
            ", flooding of " + to_string(sanitizing->floodBits) + " bits";
  return text;
}

} // namespace quatrain::cmux
