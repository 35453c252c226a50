// What one run of a two-party program's circuit takes.
#pragma once

#include "model/vm/program.h"

#include <map>

namespace quatrain::garbling {

struct Counts {
  /// The program has passed the verifier, and has two parties.
  explicit Counts(const vm::Program &program);

  uint64_t ands = 0, xors = 0;
  std::map<uint32_t, uint64_t> andsBySite;
  /// For each party: the bits that it feeds, or `UINT64_MAX` for more; and those of outputs and the verdict that it
  /// sees.
  uint64_t fedBits[2] = {}, seenBits[2] = {};
  /// Those that become additive shares.
  uint64_t releasedBits = 0;
};

} // namespace quatrain::garbling
