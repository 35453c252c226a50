// The rules of a branching program as they are built: each once, with its range.
#pragma once

#include "model/branching/layered_program.h"

#include <map>
#include <optional>
#include <span>
#include <tuple>
#include <unordered_map>

namespace quatrain::branching {

using NodeId = uint32_t;

/// A valid program that no branching program within the limits computes.
struct Unsupported {
  std::string message;
  uint32_t site;
};

/// The bounds hold for any inputs, in arms that are not taken too.
struct Node : Rule, Bounds {
  /// Its values differ by multiples of this, which is 0 for a constant.
  Integer stride;
  /// Whether it depends on a fed bit. Then it and its operands are less than 2^62 in size.
  bool isFed;
  uint32_t site;

  std::span<const NodeId> inputs() const { return {operands, operandCount(op)}; }
  Integer valueCount() const { return stride == 0 ? Integer(1) : Integer((greatest - least) / stride + 1); }
};

class Graph {
public:
  static constexpr size_t mostNodes = 1 << 20;

  NodeId constant(const Integer &value);
  NodeId hidden(int64_t port, int64_t element, const Bounds &bounds);
  /// Any rule but a constant or a hidden input. Gives another node if that must have the same value.
  NodeId make(const Rule &rule);
  NodeId make(Op op, NodeId a, NodeId b = 0, NodeId c = 0) { return make({op, {a, b, c}}); }
  /// Of hidden nodes, and not empty.
  int64_t addTable(std::vector<NodeId> entries);

  const Node &operator[](NodeId id) const { return nodes[id]; }
  /// How many times the results, and the nodes that they depend on, read each node.
  std::vector<uint32_t> useCounts() const;
  /// For each fed node, the results that depend on it. Unless they are split, all count as the first.
  std::vector<ResultSet> readers() const;

  std::vector<Node> nodes;
  std::vector<std::vector<NodeId>> tables;
  std::vector<Result> results;
  /// Whether each result may be computed apart, with states of its own.
  bool isSplit = false;
  /// The place in the source that new nodes get.
  uint32_t site = 0;

private:
  struct Hash {
    size_t operator()(const Rule &rule) const;
  };

  std::optional<NodeId> simplified(const Rule &rule) const;
  Bounds boundsOf(const Rule &rule) const;
  NodeId append(const Rule &rule, Bounds bounds, Integer stride, bool isFed);

  std::unordered_map<Rule, NodeId, Hash> known;
  std::map<Integer, NodeId> constants;
  std::vector<Bounds> tableBounds;
};

} // namespace quatrain::branching
