#include "runtime/vm/scan.h"

#include "model/masks.h"
#include "model/watch.h"
#include "runtime/vm/verifier.h"

#include <algorithm>
#include <bit>

namespace quatrain::vm {
namespace {

/// A row of single words is scanned so many at a time, under one mask.
constexpr uint64_t lanes = 8;
/// A scan of more words passes a checkpoint.
constexpr uint64_t longScan = 1 << 14;

uint64_t loadFromRow(const uint64_t *row, uint64_t count, uint64_t index) {
  uint64_t block[lanes] = {}, found = 0, at = 0;
  for (; at + lanes <= count; at += lanes) {
    uint64_t isHere = maskIfEqual(at, index & -lanes);
    for (uint64_t lane = 0; lane < lanes; ++lane)
      block[lane] |= row[at + lane] & isHere;
  }
  for (uint64_t lane = 0; at > 0 && lane < lanes; ++lane)
    found |= block[lane] & maskIfEqual(lane, index % lanes);
  for (; at < count; ++at)
    found |= row[at] & maskIfEqual(at, index);
  return found;
}

void storeInRow(uint64_t *row, uint64_t count, uint64_t index, uint64_t value, uint64_t isRow) {
  uint64_t isLane[lanes], at = 0;
  for (uint64_t lane = 0; lane < lanes; ++lane)
    isLane[lane] = isRow & maskIfEqual(lane, index % lanes);
  for (; at + lanes <= count; at += lanes) {
    uint64_t isHere = maskIfEqual(at, index & -lanes);
    for (uint64_t lane = 0; lane < lanes; ++lane)
      row[at + lane] = blend(isLane[lane] & isHere, value, row[at + lane]);
  }
  for (; at < count; ++at)
    row[at] = blend(isRow & maskIfEqual(at, index), value, row[at]);
}

struct Walk {
  const Scan &scan;
  uint64_t *value;
  uint64_t indices[std::bit_width(maxElements)];

  /// `isChosen` says whether the indices before `depth` lead to `part`.
  void visit(size_t depth, uint64_t *part, uint64_t isChosen) const {
    if (depth == scan.secretAxes.size()) {
      uint64_t *to = scan.isStore ? part : value, *from = scan.isStore ? value : part;
      for (uint32_t word = 0; word < scan.elementWords; ++word)
        to[word] = blend(isChosen, from[word], to[word]);
      return;
    }
    const Scan::Axis &axis = scan.secretAxes[depth];
    if (axis.limit * axis.stride > longScan)
      Watch::checkpoint();
    if (axis.stride > 1)
      for (uint64_t at = 0; at < axis.limit; ++at)
        visit(depth + 1, part + at * axis.stride, isChosen & maskIfEqual(at, indices[depth]));
    else if (scan.isStore)
      storeInRow(part, axis.limit, indices[depth], *value, isChosen);
    else
      *value = blend(isChosen, loadFromRow(part, axis.limit, indices[depth]), *value);
  }
};

} // namespace

void Scan::run(uint64_t *arena, uint64_t *buffer) const {
  for (const Axis &axis : publicAxes)
    buffer += (arena[axis.index] < axis.limit ? arena[axis.index] : 0) * axis.stride;
  // The indices are read first, as a load may write one of their registers.
  Walk walk{*this, arena + value, {}};
  std::ranges::transform(secretAxes, walk.indices, [&](const Axis &axis) {
    return arena[axis.index] & maskIfBelow(arena[axis.index], axis.limit);
  });
  walk.visit(0, buffer, UINT64_MAX);
}

} // namespace quatrain::vm
