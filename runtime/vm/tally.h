// Counts what a run does without doing it.
#pragma once

#include "runtime/vm/slice.h"

namespace quatrain::vm {

struct Tally {
  const Function *function;
  const Instruction *instruction;
  /// Each lane of an `Apply` counts.
  uint64_t times;
};

/// How often a run of `main` does each instruction that reaches the domain. The counts are exact if no trip count or
/// condition around such an instruction depends on an input. A loop whose trips are all alike takes the time of one.
std::vector<Tally> tally(const Program &program);
/// The same for any entry, and any choice of instructions.
std::vector<Tally> tally(const Program &program, uint32_t entry, const Counted &isCounted);

} // namespace quatrain::vm
