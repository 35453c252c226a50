// The states of a branching program that some hidden inputs can reach, and where each may lead. It follows from the
// program alone, so a server whose work follows it shows nothing of its inputs.
#pragma once

#include "runtime/vm/branching/ports.h"

namespace quatrain::branching {

/// After the last step, a code is the bits of the results.
struct Successor {
  uint32_t code;
  /// Its place in the next layer. After the last step, its code again.
  uint32_t state;
};

/// Where one bit may lead from one state: a run of the layer's successors, with those of one state together. The run is
/// empty for results that depend on the hidden inputs.
struct Move {
  uint32_t first = 0, count = 0;
};

struct Layer {
  struct State {
    uint32_t code;
    std::array<Move, 2> moves;
  };

  std::vector<State> states;
  std::vector<Successor> successors;

  std::span<const Successor> of(Move move) const { return std::span(successors).subspan(move.first, move.count); }
  /// The next state, if it is the same for all hidden inputs.
  std::optional<uint32_t> fixed(Move move) const;
  /// False if both bits lead to one state, whatever the hidden inputs are.
  bool reads(const State &state) const;
};

/// Results that are computed together, with only the values that they need. States that are equivalent for all hidden
/// inputs are merged.
struct Part {
  ResultSet results = 0;
  /// One before each step. The first has one state.
  std::vector<Layer> layers;
};

struct Plan {
  /// The layered program outlives it. Throws `Refused` or `Unavailable`.
  Plan(const LayeredProgram &layered, const vm::Program &program);

  /// What a part's states hold after a step.
  std::vector<Remembered> stateOf(const Part &part, size_t step) const;

  const LayeredProgram &layered;
  const std::vector<ResultSet> readers;
  /// Of each hidden rule, a type that holds all its values.
  std::vector<vm::IntType> types;
  std::vector<Part> parts;
};

} // namespace quatrain::branching
