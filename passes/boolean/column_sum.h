// The one adder behind sums, differences and population counts, and the products and quotients that are built on it.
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

/// Adds or subtracts `a * b * 2^shift`.
void addProduct(ColumnSum &total, const Word &a, const Word &b, bool subtract = false, unsigned shift = 0);

/// The digits of a number, lowest first, each 0 or odd and below 2^(window - 1) in size. Few of them are not 0.
std::vector<int> signedDigits(quat::Integer number, unsigned window = 2);

struct Division {
  Word quotient, remainder;
};

/// Of unsigned words, at one AND for each bit of each partial remainder.
/// What a divisor of 0 gives, or a quotient of more than `quotientBits`, is not defined.
Division divide(Netlist &netlist, const Word &a, const Word &b, unsigned quotientBits);

} // namespace quatrain::boolean
