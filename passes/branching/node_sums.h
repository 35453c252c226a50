// Exact arithmetic on sums of nodes, lowered so that little must be remembered from one fed bit to the next.
#pragma once

#include "passes/branching/graph.h"

namespace quatrain::branching {

struct Term {
  NodeId node;
  Integer factor;
};

/// A number. Its terms are sorted by node, and none has the factor 0.
struct NodeSum {
  Integer constant = 0;
  std::vector<Term> terms = {};

  bool isStatic() const { return terms.empty(); }
};

/// A sum is put off until something other than a sum needs it. Then it becomes one node if it takes few values, and
/// otherwise a carry ripples through its bits. Each call may throw `Unsupported`.
class NodeSums {
public:
  explicit NodeSums(Graph &graph) : graph(graph) {}

  NodeSum of(NodeId node) const;
  Bounds boundsOf(const NodeSum &number);
  bool isFed(const NodeSum &number) const;
  /// Whether one node that depends on a fed bit could hold it.
  bool isSmall(const NodeSum &number) const;
  NodeId collapse(const NodeSum &number);

  /// `a + factor * b`.
  NodeSum add(const NodeSum &a, const NodeSum &b, const Integer &factor = 1);
  /// For an operation from `Popcount` to `Equal`, other than `Add`.
  NodeSum apply(Op op, const NodeSum &a, const NodeSum &b = {});
  NodeSum select(const NodeSum &condition, const NodeSum &a, const NodeSum &b);
  /// The same number wherever it is within the bounds.
  NodeSum narrow(const NodeSum &number, const Bounds &bounds);

  /// Counts work against a limit, so that a huge program is refused soon.
  void spend(size_t work);

private:
  /// Lowest first. The last of a signed number stands for all those above.
  struct Bits {
    std::vector<NodeId> nodes;
    bool isSigned;
  };

  NodeSum part(const NodeSum &number, bool fed) const;
  NodeSum gathered(std::vector<Term> terms) const;
  bool isWord(const NodeSum &number);
  Bits bitsOf(const NodeSum &number);
  NodeId bitAt(const Bits &bits, size_t place);
  NodeSum join(const Bits &bits) const;
  /// Combines the bits of each place.
  template <typename Combine> Bits zip(const NodeSum &a, const NodeSum &b, Combine combine);

  NodeSum direct(Op op, const NodeSum &a, const NodeSum &b);
  NodeSum multiply(const NodeSum &a, const NodeSum &b);
  NodeSum remainder(const NodeSum &a, const NodeSum &b);
  NodeSum shift(Op op, const NodeSum &a, const NodeSum &b);
  NodeSum compare(Op op, const NodeSum &a, const NodeSum &b);

  Graph &graph;
  size_t spent = 0;
};

} // namespace quatrain::branching
