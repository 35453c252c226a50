#include "model/he/noise.h"

#include <cmath>

namespace quatrain::he {
namespace {

/// A random polynomial's value at a root passes so many times its mean size with a chance of e^-110, and so does the
/// product of two such values pass `productTail`.
constexpr double rootTail = 10.5, productTail = 57;
const double roundingDeviation = std::sqrt(1.0 / 12), secretDeviation = std::sqrt(2.0 / 3);

Noise white(double deviation) { return {deviation, deviation}; }

/// White noise times a fixed random polynomial, whose coefficients have that deviation.
Noise timesRandom(Noise noise, double deviation, double degree) {
  double size = deviation * std::sqrt(degree);
  // The slack covers a polynomial whose norm is above its mean.
  return {noise.deviation * size * 1.25, noise.peak * size * rootTail};
}

} // namespace

NoiseModel::NoiseModel(const Parameters &parameters)
    : parameters(parameters), degree(parameters.degree), plain(double(std::ranges::max(parameters.plain))) {
  for (size_t limbs = 0; limbs <= parameters.limbs.size(); ++limbs)
    moduli.push_back(parameters.modulus(limbs));
}

double NoiseModel::modulusOf(Base base) const {
  return moduli[base.limbs] * (base.isExtended ? double(parameters.special) : 1);
}

Noise NoiseModel::rounding(uint32_t parts, Base base) const {
  Noise power = white(roundingDeviation / modulusOf(base)), total = power;
  for (uint32_t part = 1; part < parts; ++part) {
    power = timesRandom(part == 1 ? power : white(power.peak), secretDeviation, degree);
    total = total + power;
  }
  return total;
}

Noise NoiseModel::ofDigits(uint32_t limbs) const {
  double digit = roundingDeviation * double(std::ranges::max(parameters.limbs)) / modulusOf({limbs, true});
  return timesRandom(white(digit * std::sqrt(limbs)), errorDeviation, degree);
}

Noise NoiseModel::ofKeySwitch(uint32_t limbs) const {
  return rounding(2, {limbs}) + (parameters.special ? ofDigits(limbs) : Noise());
}

Noise NoiseModel::after(const Step &step, CiphertextShape shape, std::span<const Noise> earlier,
                        const std::function<double(uint32_t value)> &sizeOf) const {
  Noise total;
  for (const Operand &operand : step.operands) {
    Noise noise = earlier[operand.step];
    if (operand.packing != none)
      noise = Noise{noise.peak * std::sqrt(degree), noise.peak * degree} * (plain / 2);
    total = total + (operand.scalar != none ? noise * sizeOf(operand.scalar) : noise);
  }
  // An addend's rounding follows from its plaintext, so nothing in it is random.
  Noise addend = Noise{1, std::sqrt(degree)} * (0.5 / modulusOf(shape.base));
  switch (step.kind) {
  case Step::Kind::Input: return white(errorDeviation / modulusOf(shape.base)) + addend;
  case Step::Kind::Combine: return step.argument == none ? total : total + addend;
  case Step::Kind::Multiply:
    return total * (plain * degree * roundingDeviation * secretDeviation * productTail) + rounding(3, shape.base);
  case Step::Kind::SwitchKey: return total + ofDigits(shape.base.limbs);
  case Step::Kind::Extend: return total;
  case Step::Kind::Divide: return total + rounding(shape.parts, shape.base);
  }
  return total;
}

std::optional<uint32_t> NoiseModel::floodBits(Noise noise, uint32_t limbs, uint64_t answers,
                                              unsigned statisticalBits) const {
  Noise zero = timesRandom(white(errorDeviation), secretDeviation, degree) * 2;
  double bound = noise.bound() * moduli[limbs] + zero.bound() + 1;
  double bits = std::ceil(std::log2(bound * degree * double(answers))) + statisticalBits;
  if (!(std::exp2(bits) + bound <= moduli[limbs] / (4 * plain)))
    return std::nullopt;
  return uint32_t(bits);
}

std::vector<double> sizesOf(const Recipe &recipe, std::span<const uint64_t> plain) {
  std::vector<double> sizes;
  double half = double(std::ranges::max(plain)) / 2;
  for (const RecipeStep &step : recipe.steps) {
    double size = step.kind == RecipeStep::Kind::Constant ? 0 : half;
    for (size_t index = 0; step.kind == RecipeStep::Kind::Constant && index < plain.size(); ++index) {
      uint64_t residue = recipe.constants[step.a][index];
      size = std::max(size, double(std::min(residue, plain[index] - residue)));
    }
    sizes.insert(sizes.end(), step.count, size);
  }
  return sizes;
}

} // namespace quatrain::he
