// The combinations of a constraint system, decoded once for many passes.
#pragma once

#include "model/constraints/system.h"
#include "runtime/proofs/ginger/elements.h"

namespace quatrain::ginger {

class Rows {
public:
  enum Side : size_t { A, B, C };

  /// Terms name fewer than `columns` wires and entries. Throws `Refused`.
  Rows(const constraints::System &system, uint64_t columns);

  size_t size() const { return starts.size() / 3; }
  Fr evaluate(size_t row, Side side, std::span<const Fr> values) const;
  /// For each column, the sum over the rows of its coefficient times the row's weight.
  std::vector<Fr> weigh(Side side, std::span<const Fr> weights) const;

private:
  uint64_t columns;
  std::vector<uint64_t> starts = {0};
  std::vector<uint32_t> wires;
  /// Twice a coefficient, or one more than twice its place in `table`.
  std::vector<int64_t> codes;
  std::vector<Fr> table;
};

} // namespace quatrain::ginger
