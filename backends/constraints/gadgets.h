// The operations on numbers that are neither sums nor products.
#pragma once

#include "backends/constraints/numbers.h"

namespace quatrain::constraints {

/// Each is total: its constraints have a solution for any operands in their ranges, and hold its result to its range.
class Gadgets {
public:
  explicit Gadgets(Numbers &numbers) : numbers(numbers), forms(numbers.forms), logic(numbers.logic) {}

  /// The next element of an input port.
  Number *input(uint32_t port, uint64_t element, const Range &range);

  Bit truth(Number *condition) { return numbers.bitsOf(condition)[0]; }
  Bit less(Number *a, Number *b);
  Bit equal(Number *a, Number *b);
  /// The quotient and the remainder.
  std::pair<Number *, Number *> divide(Number *a, Number *b);
  Number *shiftLeft(Number *number, Number *amount);
  Number *shiftRight(Number *number, Number *amount);
  Number *bitwise(uint8_t table, Number *a, Number *b);
  Number *popcount(Number *number);
  Number *wrap(Number *number, unsigned width, bool isSigned);
  Number *narrow(Number *number, const Range &range, const Bit &guard);

  Number *fieldElement(Form form);
  Form fieldInverse(Form form);

  Number *choose(Number *index, llvm::ArrayRef<Number *> candidates);
  Bit isAt(Number *index, uint64_t position, uint64_t count);

private:
  Bit lessByBits(Number *a, Number *b);
  Bit isZero(Number *number);
  std::pair<Number *, Number *> divideByPositive(Number *a, Number *b);
  /// For each value of the index's `width` lowest bits, a form that is 1 just there.
  const std::vector<Form> &decode(Number *index, unsigned width);
  Number *chooseAmong(Number *index, llvm::ArrayRef<Number *> candidates, unsigned width, unsigned decodedWidth);

  Numbers &numbers;
  Forms &forms;
  Logic &logic;
  using Pair = std::pair<Number *, Number *>;
  llvm::DenseMap<Pair, Bit> orders, equalities;
  llvm::DenseMap<Pair, Pair> divisions;
  std::map<std::pair<Number *, unsigned>, std::vector<Form>> decodings;
};

} // namespace quatrain::constraints
