// What a party computes by a recipe.
#pragma once

#include "model/he/recipe.h"
#include "runtime/crypto/sampler.h"
#include "runtime/vm/bits.h"

namespace quatrain::he {

/// One party's values for one plaintext modulus.
class Values {
public:
  /// Does stage 0. Throws `Refused` if the recipe takes more than was fed, unless `fed` is null.
  Values(const Recipe &recipe, const RecipeOrder &order, Side side, uint32_t plain, lattice::Modulus modulus,
         const vm::FedBits *fed);

  /// Does the steps of a later stage, once those before it are done and its `Given` values are set.
  void advance(uint32_t stage);

  Words numbers;
  lattice::Modulus modulus;

private:
  void compute(const RecipeStep &step, uint64_t *out);
  void interpolate(std::span<const uint32_t> table, uint64_t *out) const;

  const Recipe *recipe;
  const RecipeOrder *order;
  Side side;
  uint32_t plain;
};

} // namespace quatrain::he
