// A branching program with its hidden inputs filled in. The time and memory that it takes follow those inputs, so a
// server with secrets uses a `Plan`.
#pragma once

#include "runtime/vm/branching/ports.h"

#include <array>

namespace quatrain::branching {

/// It is as secret as the hidden inputs, in its sizes too. Each state can be reached, and no two are equivalent.
struct Diagram {
  /// For each step and each state before it, the states after a 0 and a 1. The start is state 0.
  std::vector<SecretVector<std::array<uint32_t, 2>>> moves;
  /// Of each state after the last step.
  SecretVector<uint32_t> results;

  size_t statesBefore(size_t step) const { return step < moves.size() ? moves[step].size() : results.size(); }
  /// The state after `bits` steps from `first` on, which read a symbol from its lowest bit up.
  uint32_t follow(size_t first, unsigned bits, uint32_t state, uint32_t symbol) const;
};

/// Throws `Refused` if there are more states between two symbols than the layered program's width.
Diagram tabulate(const LayeredProgram &layered, const vm::Program &program, const vm::PortValues &inputs);

} // namespace quatrain::branching
