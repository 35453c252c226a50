// A recipe as it is being written: it folds constants, and makes each value once.
#pragma once

#include "model/he/recipe.h"

#include <gmpxx.h>
#include <llvm/ADT/DenseMap.h>
#include <map>

namespace quatrain::he {

/// The number of one of the recipe's values.
using Scalar = uint32_t;

class Scalars {
public:
  static constexpr Scalar zero = 0, one = 1, minusOne = 2;

  Scalars();

  /// Exact, so that the plaintext moduli can be chosen later. A denominator is a power of two.
  Scalar constant(const mpq_class &value);
  Scalar constant(int64_t value);
  Scalar held(Side side, vm::IntType type);
  /// The first of so many.
  Scalar given(uint32_t count, uint32_t stage) { return append({Kind::Given, stage, 0, count}); }
  Scalar add(Scalar a, Scalar b);
  /// One of the two is a constant, or both are the server's alone.
  Scalar multiply(Scalar a, Scalar b) {
    return a == one ? b : b == one ? a : a == zero || b == zero ? zero : product(a, b);
  }
  /// Each party's own part of `a` times its own part of `b`.
  Scalar multiplyParts(Scalar a, Scalar b) { return intern({Kind::Multiply, std::min(a, b), std::max(a, b)}); }
  Scalar clientPart(Scalar a) { return intern({Kind::ClientPart, a}); }

  /// Equal tables have one number.
  uint32_t table(std::vector<Scalar> entries);
  const std::vector<Scalar> &entriesOf(uint32_t table) const { return draft.tables[table]; }
  /// The first coefficient of the table's polynomial. The others follow it.
  Scalar interpolate(uint32_t table) {
    return intern({Kind::Interpolate, table, 0, uint32_t(entriesOf(table).size())});
  }

  bool isConstant(Scalar scalar) const { return constantIndices[scalar] != notConstant; }
  const mpq_class &valueOf(Scalar scalar) const { return constants[constantIndices[scalar]]; }
  uint32_t count() const { return constantIndices.size(); }
  std::vector<RecipeStep> &steps() { return draft.steps; }
  Recipe finish(std::span<const uint64_t> plain) const;

private:
  using Kind = RecipeStep::Kind;
  static constexpr uint32_t notConstant = UINT32_MAX;

  Scalar product(Scalar a, Scalar b);
  Scalar append(RecipeStep step);
  Scalar intern(RecipeStep step);

  Recipe draft;
  std::vector<uint32_t> constantIndices;
  std::vector<mpq_class> constants;
  std::map<mpq_class, Scalar> byValue;
  llvm::DenseMap<int64_t, Scalar> bySmallValue;
  /// For each number, the first step whose later operand it is, or 0, and that step's value. Others are in `byStep`.
  std::vector<std::pair<uint32_t, Scalar>> firstReaders;
  /// Folded sums and products of constants are remembered here too.
  llvm::DenseMap<std::tuple<uint32_t, uint32_t, uint32_t>, Scalar> byStep;
  std::map<std::vector<Scalar>, uint32_t> byEntries;
};

} // namespace quatrain::he
