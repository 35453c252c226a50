// Field elements as lazy sums of products of variables, and the rows that define those variables.
#pragma once

#include "dialects/constraint/table.h"

#include <llvm/ADT/PagedVector.h>

namespace quatrain::constraints {

/// An expression over variables, by its number. Making one costs nothing: a product becomes a constraint only when its
/// value is needed, and then the products of a sum that share a factor become one.
using FieldExpr = uint32_t;
using WeightedExprs = llvm::SmallVector<std::pair<FieldExpr, Integer>, 4>;

class FieldExprs {
public:
  static constexpr FieldExpr zero = 0, one = 1;
  /// A flat expression of so many terms never gets a variable of its own, however often it is used.
  static constexpr size_t shortLength = 3;

  explicit FieldExprs(const Integer &prime);

  FieldExpr variable(uint32_t index) { return addNode({.kind = Kind::Variable, .a = index}); }
  FieldExpr constant(const Integer &value) { return add(zero, one, value); }
  /// `a + factor * b`.
  FieldExpr add(FieldExpr a, FieldExpr b, Integer factor = 1);
  FieldExpr multiply(FieldExpr a, FieldExpr b);

  /// The same value with no products left. The reference stays valid.
  const Sum &flatten(FieldExpr expr);
  Sum combine(const WeightedExprs &parts) { return pool.pack(expand(parts, Purpose::Once)); }
  void requireZero(FieldExpr expr) { table.assertZero({}, {}, flatten(expr)); }

  const Field field;
  Table table;
  SumPool &pool = *table.pool;
  /// Whether products are grouped for a tensor of factors, which grows with the number of distinct ones.
  bool wantsFewFactors = false;

private:
  enum class Kind : uint8_t { Variable, Sum, Product };
  /// Whether the result stands for an expression from now on, and whether that expression lies inside another being
  /// flattened.
  enum class Purpose { Once, Keep, KeepInner };

  /// A node comes after its operands.
  struct Node {
    Kind kind;
    bool wasExpanded = false, isFlat = false;
    uint8_t uses = 0;
    uint32_t a = 0, b = 0;
    /// A product's site, or the pool's code for a sum's factor.
    int32_t detail = 0;
    Sum flat = {};
  };

  FieldExpr addNode(const Node &node);
  const Sum &keep(FieldExpr expr, Sum flat);
  Combination expand(const WeightedExprs &parts, Purpose purpose);
  Sum reuse(FieldExpr expr);
  std::vector<FieldExpr> commonerFactors(const WeightedExprs &parts) const;
  std::vector<FieldExpr> coveringFactors(const WeightedExprs &parts) const;
  void addProducts(Combination &total, WeightedExprs parts, bool mayAbsorb);
  void addProduct(Combination &total, FieldExpr product, const Integer &weight, bool mayAbsorb);
  Sum multiplyFlat(Sum a, Sum b);

  /// In large pages, which the system can take back after the trace.
  llvm::PagedVector<Node, 2048> nodes;
  llvm::DenseMap<std::pair<FieldExpr, FieldExpr>, FieldExpr> products;
};

} // namespace quatrain::constraints
