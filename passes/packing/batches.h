// A `bfv` program as batches of products, lookups and sums, with a linear layer ahead of each.
#pragma once

#include "passes/packing/layout.h"

#include <deque>
#include <unordered_map>

namespace quatrain::he {

struct Atom {
  enum class Kind { Input, Sum, Product, Lookup };

  Kind kind;
  llvm::SmallVector<LinearForm, 2> operands = {};
  /// A lookup's table, or an input's value.
  uint32_t detail = 0;
  uint32_t site = 0;
  /// The products on its longest path; and the same with half-steps for the rest, which puts it after its operands.
  uint32_t depth = 0, level = 0;
  /// For a product: atoms or forms of different depths, whose product it is too.
  llvm::SmallVector<LinearForm, 0> factors = {};
};

/// Atoms of one kind that are ready at the same time.
struct Batch {
  Atom::Kind kind;
  std::vector<uint32_t> atoms;
  Rows rows;
  /// The products of ciphertexts that each of its ciphertexts takes.
  double products;
};

class Circuit final : private Atoms {
public:
  explicit Circuit(Trace &trace);

  Scalars &scalars;
  std::deque<Atom> atoms;
  /// The atoms of the client's inputs, and how many each array has.
  std::vector<uint32_t> inputs;
  std::vector<size_t> arrays;
  /// In an order in which they can be computed.
  std::vector<Batch> batches;
  std::vector<LinearForm> outputs;
  /// The live atom of the greatest depth, if there is any but inputs.
  const Atom *deepest = nullptr;

private:
  uint32_t input(Scalar value) override;
  uint32_t sum(LinearForm form, uint32_t site) override;
  LinearForm product(LinearForm left, LinearForm right, uint32_t site) override;
  uint32_t lookup(LinearForm index, uint32_t table, uint32_t site) override;

  uint32_t intern(Atom atom, uint32_t depth);
  uint32_t depthOf(const LinearForm &form) const;
  LinearForm multiply(LinearForm left, LinearForm right, uint32_t site);
  void formBatches();

  std::unordered_multimap<size_t, uint32_t> byHash;
};

} // namespace quatrain::he
