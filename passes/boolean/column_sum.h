// The one adder behind sums, differences, products and population counts.
#pragma once

#include "passes/boolean/gadgets.h"

namespace quatrain::boolean {

/// Adds up weighted bits modulo 2^width. Each full adder takes a bit out of play for one AND.
class ColumnSum {
public:
  ColumnSum(Netlist &netlist, unsigned width) : netlist(netlist), columns(width) {}

  /// Adds or subtracts `bit * 2^position`.
  void addBit(Bit bit, unsigned position, bool subtract = false);
  /// Adds or subtracts `word * factor * 2^shift`.
  void addWord(const Word &word, bool subtract = false, unsigned shift = 0, Bit factor = Bit::constant(true));
  Word finish() &&;

  unsigned width() const { return columns.size(); }
  Netlist &netlist;

private:
  void mergeEqualBits(unsigned position);
  void reduceToTwoRows();
  Word addTwoRows();

  std::vector<llvm::SmallVector<Bit, 4>> columns;
  quat::Integer offset;
};

} // namespace quatrain::boolean
