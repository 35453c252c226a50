// Covers the products that a program uses with a few blocks of z ⊗ z.
#pragma once

#include "model/payloads/ginger.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/BitVector.h>

namespace quatrain::ginger {

struct Product {
  uint32_t left, right;
};

// The weights of what a repetition costs both sides, in elements of a query. They are fixed, so that a program's
// encoding is the same on any machine. An entry of the vector also pays its share of the commitment.
constexpr uint64_t entryWeight = 48, quotientWeight = 112;
/// An answer is checked for each instance, of some hundreds, and costs about four elements.
constexpr uint64_t answerWeight = 1024;

class Tiling {
public:
  Tiling(std::vector<Product> products, const llvm::BitVector &isPublic);

  uint64_t length() const { return privateFactors + size.entries; }
  uint64_t cost() const { return costOf(size); }
  /// The blocks, over variables. `positions` gets the entry of each product.
  std::vector<Block> blocks(std::vector<uint32_t> &positions);

private:
  /// Products, by their numbers.
  using Group = llvm::ArrayRef<uint32_t>;
  struct Size {
    uint64_t entries = 0, privateSides = 0, sideWires = 0;
  };

  std::vector<uint32_t> components() const;
  Block smallestBlock(Group group);
  void add(Size &total, Group group);
  void tilePublic(Group component);
  void tilePrivate(Group all);
  uint64_t costOf(const Size &total) const;

  std::vector<Product> products;
  const llvm::BitVector &isPublic;
  uint64_t privateFactors = 0;
  /// The products of each group are neighbours here.
  std::vector<uint32_t> order;
  std::vector<Group> groups;
  Size size;
  /// Clear between uses.
  llvm::BitVector isListed;
};

} // namespace quatrain::ginger
