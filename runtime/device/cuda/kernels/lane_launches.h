// The arguments of the kernel for `garbling::Lanes`.
#pragma once

#include "runtime/device/cuda/kernels/launch.h"

namespace quatrain::cuda {

/// Any other `role` is the number of an AND gate in its segment.
constexpr uint32_t xorRole = UINT32_MAX, maskRole = UINT32_MAX - 1;

struct alignas(16) LevelGate {
  uint32_t left, right, out, role;
};

/// A block runs one lane, a level of independent gates at a time. Wire `w` of lane `l` is `wires[w * lanes + l]`, and
/// the tables are those of `garbling::TableStream`, for `ands` gates.
struct RunLevels {
  QUATRAIN_LAUNCH(RunLevels, 128);
  /// A copy of AES's round table for each bank.
  static constexpr unsigned sharedBytes = 256 * 32 * 4;

  const LevelGate *gates;
  /// Where each level starts, and where the last ends.
  const uint32_t *starts;
  /// Entry `x` is (2, 1, 1, 3) times the S-box of `x`, lowest byte first.
  const uint32_t *roundTable;
  const void *seeds;
  void *wires, *tables, *faults;
  uint64_t firstAnd;
  uint32_t levels, ands, lanes;
  bool isGarbling, readsTables;
};

} // namespace quatrain::cuda
