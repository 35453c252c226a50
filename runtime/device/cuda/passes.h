// How a transform's levels are cut into passes over the memory.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace quatrain::cuda {

/// The levels from `low` to `low + levels`. Those of level `l` join elements 2^l apart.
struct Pass {
  uint32_t low, levels;
};

/// For tiles of 2^tileLog elements, at most the whole. Above the lowest pass, a tile has at least four neighbouring
/// columns, so that it reads whole lines of the cache.
inline std::vector<Pass> passesOf(uint32_t logSize, uint32_t tileLog, bool isTopDown) {
  std::vector<Pass> passes{{0, tileLog}};
  uint32_t most = std::max(tileLog, 3U) - 2;
  for (uint32_t low = tileLog; low < logSize; low += passes.back().levels) {
    uint32_t left = logSize - low;
    passes.push_back({low, left / ((left + most - 1) / most)});
  }
  if (isTopDown)
    std::ranges::reverse(passes);
  return passes;
}

} // namespace quatrain::cuda
