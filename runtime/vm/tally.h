// Counts what a run does without doing it.
#pragma once

#include "runtime/vm/program.h"

namespace quatrain::vm {

struct Tally {
  const Function *function;
  const Instruction *instruction;
  uint64_t times;
};

/// How often a run of `main` does each instruction that reaches the domain. The counts are exact if no trip count or
/// condition around such an instruction depends on an input. A loop whose trips are all alike takes the time of one.
std::vector<Tally> tally(const Program &program);

} // namespace quatrain::vm
