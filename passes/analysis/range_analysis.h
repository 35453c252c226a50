// The range of every number, and of the elements of every buffer.
#pragma once

#include "passes/analysis/data_flow.h"

#include <set>

namespace quatrain {

/// A range holds for every value that a run can observe. Widths follow from it, so "some value" stays within its bits.
class RangeAnalysis {
public:
  /// Reports an error if a cycle of data flow has no bound.
  static std::optional<RangeAnalysis> compute(const DataFlow &flow);

  const quat::Range &of(DataFlow::Node node) const { return *ranges[node]; }
  const quat::Range &of(mlir::Value value) const { return of(flow->node(value)); }
  /// At least 0.
  quat::Integer mostTrips(mlir::scf::ForOp loop) const;

private:
  explicit RangeAnalysis(const DataFlow &flow)
      : flow(&flow), ranges(flow.size()), growths(flow.size()), visits(flow.size()) {}

  mlir::LogicalResult solve();
  mlir::LogicalResult propagate(std::set<DataFlow::Node> changed);
  std::optional<quat::Range> computed(mlir::Value value) const;
  bool include(DataFlow::Node node, const quat::Range &range);

  const DataFlow *flow;
  /// Empty until some value is known to reach the node.
  std::vector<std::optional<quat::Range>> ranges;
  std::vector<unsigned> growths, visits;
};

} // namespace quatrain
