// The operations on numbers that are neither sums nor products.
#pragma once

#include "passes/constraint/gadgets/numbers.h"

namespace quatrain::constraints {

/// Each is total: its constraints have a solution for any operands in their ranges, and hold its result to its range.
class Gadgets {
public:
  /// With `looksUp`, a read at a secret index is a `lookup` row. Without, it is lazy selections, which merge with the
  /// products around them and so take fewer rank-1 constraints.
  Gadgets(Numbers &numbers, bool looksUp)
      : numbers(numbers), exprs(numbers.exprs), logic(numbers.logic), looksUp(looksUp) {}

  /// The next element of an input port.
  Number *input(uint32_t port, uint64_t element, const Range &range);

  Bit truth(Number *condition) { return numbers.bitsOf(condition)[0]; }
  Bit less(Number *a, Number *b);
  Bit equal(Number *a, Number *b);
  Number *extreme(Number *a, Number *b, bool isGreatest);
  /// The quotient and the remainder.
  std::pair<Number *, Number *> divide(Number *a, Number *b);
  Number *shiftLeft(Number *number, Number *amount);
  Number *shiftRight(Number *number, Number *amount);
  Number *bitwise(uint8_t table, Number *a, Number *b);
  Number *popcount(Number *number);
  Number *wrap(Number *number, unsigned width, bool isSigned);
  Number *narrow(Number *number, const Range &range, const Bit &guard);

  FieldExpr fieldInverse(FieldExpr expr);

  Number *choose(Number *index, llvm::ArrayRef<Number *> candidates);
  Bit isAt(Number *index, uint64_t position, uint64_t count);

private:
  Bit lessByBits(Number *a, Number *b);
  Bit isZero(Number *number);
  std::pair<Number *, Number *> divideByPositive(Number *a, Number *b);
  /// For each value of the index's `width` lowest bits, an expression that is 1 just there.
  const std::vector<FieldExpr> &decode(Number *index, unsigned width);
  Number *chooseAmong(Number *index, llvm::ArrayRef<Number *> candidates, unsigned width, unsigned decodedWidth);
  /// Null if the field cannot tell the candidates apart.
  Number *lookUp(Number *index, const std::vector<Number *> &candidates, unsigned width);

  Numbers &numbers;
  FieldExprs &exprs;
  Logic &logic;
  bool looksUp;
  using Pair = std::pair<Number *, Number *>;
  llvm::DenseMap<Pair, Bit> orders, equalities;
  llvm::DenseMap<Pair, Pair> divisions;
  std::map<std::pair<Number *, unsigned>, std::vector<FieldExpr>> decodings;
  std::map<std::vector<Number *>, uint32_t> memories;
};

} // namespace quatrain::constraints
