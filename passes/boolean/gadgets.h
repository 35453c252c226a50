// Circuits for the operations on words, at one AND a bit for all but products, quotients and secret shifts.
#pragma once

#include "passes/boolean/netlist.h"

namespace quatrain::boolean {

/// An integer's bits, lowest first.
struct Word {
  llvm::SmallVector<Bit, 8> bits;
  bool isSigned = false;

  static Word constant(const quat::Integer &value, mlir::IntegerType type);
  unsigned width() const { return bits.size(); }
  /// Past its width, a word goes on with its sign.
  Bit operator[](size_t position) const { return position < bits.size() ? bits[position] : sign(); }
  Bit sign() const { return isSigned ? bits.back() : Bit::constant(false); }
};

/// The result of a pure quat operation, wrapped to its type. Reports an error if there is no circuit for it.
std::optional<Word> lowerOperation(Netlist &netlist, mlir::Operation *op, llvm::ArrayRef<Word> operands);

} // namespace quatrain::boolean
