// What a branching program remembers after each bit.
#pragma once

#include "passes/branching/order.h"

namespace quatrain::branching {

struct Cuts {
  /// For each node, the step that computes it, counted from 1. It is 0 for a hidden node, and for one that is not
  /// needed.
  std::vector<uint32_t> steps;
  /// The nodes that cross from each step to later ones. The last step has none.
  std::vector<std::vector<NodeId>> states;
  /// The step with the most states, and log2 of their number.
  size_t widestStep = 0;
  double widestBits = 0;
};

/// Past this, the search for cuts ends early.
constexpr double hopelessBits = 64;

/// The values of a state that count towards the width: those of the result that needs the most states.
std::vector<NodeId> widestShare(const Graph &graph, const std::vector<ResultSet> &readers,
                                const std::vector<NodeId> &state);

/// After each bit, the values with the fewest states in all that separate the bits read from the work still to do.
Cuts cut(const Graph &graph, const Order &order);

/// The rules and steps, with none that the results do not need. No share of a state is wider than `widestUnmerged`.
LayeredProgram layOut(const Graph &graph, const Cuts &cuts);

} // namespace quatrain::branching
