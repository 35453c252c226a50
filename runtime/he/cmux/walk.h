// Walks a branching program backwards, holding for each state an encryption of the result that the rest of the bits
// lead to. `bits` has the RGSW ciphertext of each step.
#pragma once

#include "runtime/he/cmux/rgsw.h"
#include "runtime/vm/branching/diagram.h"
#include "runtime/vm/branching/transitions.h"

namespace quatrain::cmux {

/// Its time and its noise show the diagram.
Rlwe walk(const Arithmetic &arithmetic, const branching::Diagram &diagram, std::string_view bits,
          const ParallelFor &parallel);

/// Gives a ciphertext for each part. Its branches and addresses follow the plan alone, but the ciphertexts still show
/// the transitions to one who has the key.
SecretVector<Rlwe> walk(const Arithmetic &arithmetic, const branching::Plan &plan, branching::Transitions &transitions,
                        std::string_view bits, const ParallelFor &parallel);

/// What the second does.
struct Work {
  uint64_t products = 0;
  /// Ciphertexts that are read under a mask.
  uint64_t selections = 0;
  /// The most states of a part between two symbols.
  uint64_t width = 1;

  explicit Work(const branching::Plan &plan);
};

} // namespace quatrain::cmux
