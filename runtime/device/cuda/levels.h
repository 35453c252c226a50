// A circuit's kernel, rearranged for a card: gates that depend on none of each other form a level, and run together.
#pragma once

#include "model/vm/kernel.h"
#include "runtime/device/cuda/kernels/lane_launches.h"

namespace quatrain::cuda {

/// Consecutive gates of the kernel, which one launch runs.
struct Segment {
  uint32_t firstLevel, levels, ands;
};

/// The first wires are the kernel's slots, which hold its state between segments. Within a segment each gate has a wire
/// to itself, so that the reuse of slots does not order the gates.
struct Levels {
  /// Each segment but the last has `segmentAnds` AND gates. The kernel has passed the verifier.
  Levels(const vm::Kernel &kernel, uint32_t segmentAnds);

  std::vector<LevelGate> gates;
  /// Where each level starts, and where the last ends.
  std::vector<uint32_t> starts{0};
  std::vector<Segment> segments;
  /// The outputs end up in order from `firstOutput`.
  uint32_t firstOutput, wires;
};

} // namespace quatrain::cuda
