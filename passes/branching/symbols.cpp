#include "passes/branching/symbols.h"

#include "model/branching/layered_program.h"
#include "model/ggh15/parameters.h"

#include <algorithm>
#include <tuple>

namespace quatrain::branching {
namespace {

Layers measured(std::span<const uint32_t> widths, std::vector<uint32_t> symbolBits) {
  Layers layers{std::move(symbolBits)};
  size_t read = 0;
  for (uint32_t bits : layers.symbolBits)
    if (read += bits; read > 0 && read < widths.size() && widths[read - 1] > layers.width) {
      layers.width = widths[read - 1];
      layers.widestStep = read - 1;
    }
  return layers;
}

} // namespace

Layers evenLayers(std::span<const uint32_t> widths, uint32_t symbolBits, size_t leastLength) {
  std::vector<uint32_t> sizes;
  for (size_t read = 0; read < widths.size(); read += symbolBits)
    sizes.push_back(std::min<size_t>(symbolBits, widths.size() - read));
  // The result is known after the last bit, so a layer that reads nothing goes first.
  sizes.insert(sizes.begin(), leastLength - std::min(leastLength, sizes.size()), 0);
  return measured(widths, std::move(sizes));
}

Layers cheapestLayers(std::span<const uint32_t> widths, uint32_t security) {
  Layers best = evenLayers(widths, mostSymbolBits, ggh15::leastLength);
  auto price = [&](const Layers &layers) {
    auto parameters = ggh15::Parameters::choose(layers.symbolBits.size(), layers.width, security);
    return std::tuple(!parameters, std::max(layers.width, widest),
                      parameters ? parameters->seconds(layers.symbolBits) : 0);
  };
  auto lowest = price(best);
  auto total = uint32_t(widths.size());
  for (uint32_t first = 0; first <= std::min(total, mostSymbolBits); ++first)
    for (uint32_t last = 1; last <= std::min(total - first, mostSymbolBits); ++last) {
      uint32_t rest = total - first - last;
      for (uint32_t inner = (rest + mostSymbolBits - 1) / mostSymbolBits;
           inner <= std::min<size_t>(rest, ggh15::mostLength - 2); ++inner) {
        std::vector<uint32_t> sizes{first};
        for (uint32_t layer = 0; layer < inner; ++layer)
          sizes.push_back((rest + layer) / inner);
        sizes.push_back(last);
        Layers layers = measured(widths, std::move(sizes));
        if (auto own = price(layers); own < lowest) {
          lowest = own;
          best = std::move(layers);
        }
      }
    }
  return best;
}

} // namespace quatrain::branching
