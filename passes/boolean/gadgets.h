// Circuits for the operations on words, at one AND a bit for all but products, quotients and secret shifts.
#pragma once

#include "passes/boolean/netlist.h"

namespace quatrain::boolean {

/// An integer's bits, lowest first.
struct Word {
  llvm::SmallVector<Bit, 8> bits;
  bool isSigned = false;

  static Word constant(const quat::Integer &value, unsigned width, bool isSigned = false);
  unsigned width() const { return bits.size(); }
  /// Past its width, a word goes on with its sign.
  Bit operator[](size_t position) const { return position < bits.size() ? bits[position] : sign(); }
  Bit sign() const { return isSigned ? bits.back() : Bit::constant(false); }

  /// So many bits from `first` up, or all that it has from there, as an unsigned word.
  Word slice(unsigned first, unsigned count) const;
  Word slice(unsigned first) const { return slice(first, std::max(width(), first + 1) - first); }
  /// Without the copies of its sign, or the zeros, with which it was extended.
  Word trimmed() const;
  std::optional<quat::Integer> constantValue() const;
};

/// The result of a pure quat operation that is no sum, wrapped to its type. Reports an error if it has no circuit.
std::optional<Word> lowerOperation(Netlist &netlist, mlir::Operation *op, llvm::ArrayRef<Word> operands);

} // namespace quatrain::boolean
