// When a run needs each buffer, so that those which are never needed together can share memory.
#pragma once

#include "model/vm/program.h"

#include <map>

namespace quatrain::vm {

/// Time counts the instructions that a run does exactly once: those directly in the entry, and those directly in a
/// function whose only call is such an instruction. A whole loop or conditional is one tick.
struct Lifetime {
  uint64_t first = UINT64_MAX, last = 0;
  /// The instruction at `first`.
  const Instruction *start = nullptr;

  bool overlaps(const Lifetime &other) const { return first <= other.last && other.first <= last; }
};

/// Of each buffer that a run of `entry` in a verified program may touch.
std::map<const Buffer *, Lifetime> lifetimesOf(const Program &program, uint32_t entry);

struct Allocation {
  Lifetime lifetime;
  uint64_t size;
  uint64_t offset = 0;
};

/// Sets the offsets so that no two that overlap in time overlap in space, and gives the size of the whole. Each offset
/// is a sum of sizes, and so has their alignment.
uint64_t overlay(std::vector<Allocation> &allocations);

} // namespace quatrain::vm
