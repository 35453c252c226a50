#include "model/ggh15/parameters.h"

#include "model/prices.h"
#include <algorithm>
#include <cmath>

namespace quatrain::ggh15 {

std::optional<Parameters> Parameters::choose(size_t length, size_t width, uint32_t security) {
  if (length < leastLength || length > mostLength)
    return std::nullopt;
  double root = std::sqrt(security);
  Parameters chosen{length, width, width + size_t(std::ceil(root / 2)), 0, length};
  for (; chosen.factors <= std::size(bases); ++chosen.factors) {
    size_t bits = chosen.modulusBits();
    // The first makes learning with errors hard, and the second hides the trapdoor in its matrix.
    chosen.dimension = std::max(((bits - 7) * (security + 110) * 10 + 71) / 72,
                                chosen.gadgetColumns() + size_t(std::ceil((2 + root) * std::sqrt(chosen.rows * bits))));
    if (chosen.holdsNoise())
      return chosen;
  }
  return std::nullopt;
}

unsigned Parameters::modulusBits() const {
  double bits = 0;
  for (size_t factor = 0; factor < factors; ++factor)
    bits += std::log2(modulusOf(factor));
  return unsigned(std::ceil(bits));
}

double Parameters::preimageDeviation() const {
  return trapdoorDeviation * gadgetDeviation * (std::sqrt(gadgetColumns()) + std::sqrt(uniformColumns()) + 6);
}

bool Parameters::holdsNoise() const {
  auto layers = double(length);
  return modulusBits() >=
         std::ceil((layers - 1) * std::log2(preimageDeviation()) + layers / 2 * std::log2(dimension)) + layers + 16;
}

uint64_t Parameters::publicBytes(std::span<const uint32_t> symbolBits) const {
  uint64_t bytes = 0;
  for (size_t layer = 0; layer < length; ++layer)
    bytes += 2 * encodingBytes(layer) << symbolBits[layer];
  return bytes;
}

uint64_t Parameters::nodeBytes() const {
  return residueBytes * factors * (2 * dimension * dimension + rows * dimension + rows * rows) +
         sizeof(double) * (uniformColumns() * dimension + rows * rows);
}

uint64_t Parameters::initializeMemory(unsigned threads) const {
  return 2 * nodeBytes() + sizeof(double) * dimension * dimension * (1 + 2 * std::min<size_t>(threads, factors));
}

uint64_t Parameters::obfuscateMemory() const {
  return 3 * nodeBytes() + (6 * sizeof(double) + 2 * residueBytes * factors) * dimension * dimension;
}

uint64_t Parameters::evaluateMemory() const { return 2 * residueBytes * factors * dimension * dimension; }

double Parameters::seconds(std::span<const uint32_t> symbolBits) const {
  auto m = double(dimension), k = double(factors);
  double multiplyAdds = 2 * double(length - 1) * k * m * m * m, samples = 0;
  for (size_t layer = 0; layer < length; ++layer) {
    double vectors = 2 * double(encodingRows(layer) << symbolBits[layer]);
    bool isInner = layer > 0 && layer + 1 < length;
    multiplyAdds += vectors * m * m * ((isInner ? 2 : 1) * k + (layer > 0 ? 0.5 : 0));
    samples += vectors * (layer > 0 ? m + double(gadgetColumns()) : m);
  }
  return multiplyAdds * Prices::multiplyAdd + samples * Prices::gaussianSample +
         double(publicBytes(symbolBits) + keyBytes()) * Prices::storedByte;
}

} // namespace quatrain::ggh15
