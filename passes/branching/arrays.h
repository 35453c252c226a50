// Arrays of numbers, read and written at any index.
#pragma once

#include "passes/branching/node_sums.h"

namespace quatrain::branching {

class Array {
public:
  /// All its elements are 0.
  Array(Graph &graph, NodeSums &sums, std::span<const int64_t> dimensions);

  /// Some value if an index is out of bounds.
  NodeSum load(std::span<const NodeSum> indices);
  void store(const NodeSum &value, std::span<const NodeSum> indices, const NodeSum &guard);

  /// Row-major. Only an array that has not been read may be filled through this.
  std::vector<NodeSum> elements;

private:
  /// The elements that some indices may name, and which of those they do.
  struct Reach {
    size_t first = 0;
    /// The size and the stride of each dimension whose index is not static.
    std::vector<std::pair<size_t, size_t>> open;
    NodeSum choice;

    std::vector<size_t> places() const;
  };

  Reach reachOf(std::span<const NodeSum> indices);
  /// Nothing unless every element in reach is hidden, and fits a node that the choice picks.
  std::optional<int64_t> tableOf(const Reach &reach);

  Graph &graph;
  NodeSums &sums;
  std::vector<size_t> dimensions;
  std::map<std::pair<size_t, std::vector<std::pair<size_t, size_t>>>, std::optional<int64_t>> tables;
};

} // namespace quatrain::branching
