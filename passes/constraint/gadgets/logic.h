// Boolean logic at one constraint for most functions of up to three bits, and two for the rest.
#pragma once

#include "passes/constraint/gadgets/field_exprs.h"

#include <map>

namespace quatrain::constraints {

/// A function of expressions that the constraints hold to 0 or 1. It costs nothing until its own expression is needed.
struct Bit {
  /// In increasing order, and then `FieldExprs::zero`. The function depends on each.
  std::array<FieldExpr, 3> atoms = {};
  /// Bit `i` is the value where atom `k` has the value of bit `k` of `i`.
  uint8_t table = 0;

  static Bit constant(bool value) { return {{}, uint8_t(value ? 0xff : 0)}; }
  static Bit atom(FieldExpr expr) { return {{expr}, 0xaa}; }
  size_t arity() const { return atoms.size() - llvm::count(atoms, FieldExprs::zero); }
  Bit operator~() const { return {atoms, uint8_t(~table)}; }
  auto operator<=>(const Bit &) const = default;
};

class Logic {
public:
  /// Truth tables for `apply`.
  static constexpr uint8_t andTable = 0x88, orTable = 0xee, xorTable = 0x66, selectTable = 0xd8;

  explicit Logic(FieldExprs &exprs) : exprs(exprs) {}

  /// A function of up to three bits, by a table like `Bit::table`.
  Bit apply(uint8_t table, llvm::SmallVector<Bit, 3> operands);
  FieldExpr exprOf(const Bit &bit);
  void require(const Bit &bit);

  /// The variables from `first` on, which the rows already hold to 0 or 1.
  std::vector<Bit> bitsFrom(uint32_t first, size_t count);
  /// The variables from `first` on, each constrained to be 0 or 1.
  std::vector<Bit> constrainBits(uint32_t first, size_t count);
  /// Requires that the bits, lowest first, make a number of at most `bound`.
  void requireAtMost(llvm::ArrayRef<Bit> bits, const Integer &bound);
  Bit isZero(FieldExpr expr);

private:
  Bit asAtom(const Bit &bit);
  Bit inTwoSteps(const Bit &bit);
  FieldExpr materialize(const Bit &bit);
  uint32_t memoryOf(const Bit &bit);

  FieldExprs &exprs;
  /// For functions that are 0 where all atoms are.
  std::map<Bit, FieldExpr> materialized;
  llvm::DenseMap<FieldExpr, Bit> definitions;
  llvm::DenseSet<FieldExpr> decided;
  /// The memory that holds each `Bit::table`, once it has been looked up.
  std::array<std::optional<uint32_t>, 256> truthTables;
};

} // namespace quatrain::constraints
