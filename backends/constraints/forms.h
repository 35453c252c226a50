// Field elements as lazy sums of products of variables, and the constraints and recipe that define those variables.
#pragma once

#include "dialects/quat/numbers.h"
#include "model/constraints/system.h"

#include <deque>

namespace quatrain::constraints {

using quat::Integer;

/// Arithmetic on coefficients, each held as the representative nearest to 0.
class Field {
public:
  explicit Field(const Integer &prime) : prime(prime), capacity(quat::bitLength(prime) - 1), half(prime / 2) {}

  void reduce(Integer &value) const;
  Integer inverse(const Integer &value) const;
  /// Sorts by variable, adds like terms and drops zeros.
  void normalize(Combination &combination) const;

  const Integer prime;
  /// Every number of this many bits is below the prime.
  const unsigned capacity;

private:
  Integer half;
};

/// The value of a combination that names no variable but 1.
std::optional<Integer> constantValue(const Combination &combination);

llvm::hash_code hashOf(const Integer &value);

struct Row {
  Constraint constraint;
  uint32_t site;
};

/// An expression over variables, by its number. Making one costs nothing: a product becomes a constraint only when its
/// value is needed, and then the products of a sum that share a factor become one.
using Form = uint32_t;
using WeightedForms = llvm::SmallVector<std::pair<Form, Integer>, 4>;

class Forms {
public:
  static constexpr Form zero = 0, one = 1;

  explicit Forms(const Integer &prime);

  Form variable(uint32_t index) { return addNode({Kind::Variable, index}); }
  Form constant(const Integer &value) { return add(zero, one, value); }
  /// `a + factor * b`.
  Form add(Form a, Form b, Integer factor = 1);
  Form multiply(Form a, Form b);

  /// The same value with no products left. The reference stays valid.
  const Combination &flatten(Form form);
  Combination combine(const WeightedForms &parts) { return expand(parts, Purpose::Once); }

  void constrain(Combination a, Combination b, Combination c) {
    rows.push_back({{std::move(a), std::move(b), std::move(c)}, site});
  }
  void requireZero(Form form) { constrain({}, {}, flatten(form)); }

  /// Adds a step that computes `count` variables, and gives the first. Constraining them is up to the caller.
  uint32_t hint(StepKind kind, const std::vector<uint64_t> &numbers, const std::vector<Combination> &operands,
                size_t count = 1);
  /// A new variable, constrained to equal `a * b + rest`.
  uint32_t define(const Combination &a, const Combination &b, const Combination &rest);

  const Field field;
  SystemWriter writer;
  std::deque<Row> rows;
  uint32_t variableCount = 1;
  /// Where in the source the work now being done comes from.
  uint32_t site = 0;
  /// Whether products are grouped for a tensor of factors, which grows with the number of distinct ones.
  bool wantsFewFactors = false;

private:
  enum class Kind : uint8_t { Variable, Sum, Product };
  /// Whether the result stands for a form from now on, and whether that form lies inside another being flattened.
  enum class Purpose { Once, Keep, KeepInner };

  /// A node comes after its operands.
  struct Node {
    Kind kind;
    uint32_t a = 0, b = 0, site = 0;
    bool wasExpanded = false;
    uint8_t uses = 0;
    Integer factor = {};
    const Combination *flat = nullptr;
  };

  Form addNode(Node &&node);
  const Combination &keep(Form form, Combination combination);
  Combination expand(const WeightedForms &parts, Purpose purpose);
  const Combination &reuse(Form form);
  std::vector<Form> commonerFactors(const WeightedForms &parts) const;
  std::vector<Form> coveringFactors(const WeightedForms &parts) const;
  void addProducts(Combination &total, WeightedForms parts, bool mayAbsorb);
  void addProduct(Combination &total, Form product, const Integer &weight, bool mayAbsorb);
  Combination multiplyFlat(const Combination &a, const Combination &b);

  std::deque<Node> nodes;
  std::deque<Combination> kept;
  llvm::DenseMap<std::pair<Form, Form>, Form> products;
};

} // namespace quatrain::constraints
