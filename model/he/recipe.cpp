#include "model/he/recipe.h"

#include "model/encoding.h"
#include "model/memory.h"
#include "model/modulus.h"

#include <algorithm>

namespace quatrain::he {
namespace {

using Kind = RecipeStep::Kind;

void require(bool holds) {
  if (!holds)
    refuseMalformed("its recipe of plaintexts is not sound");
}

} // namespace

uint64_t residueOf(const mpq_class &constant, uint64_t prime) {
  lattice::Modulus modulus(prime);
  uint64_t numerator = mpz_fdiv_ui(constant.get_num_mpz_t(), prime),
           denominator = mpz_fdiv_ui(constant.get_den_mpz_t(), prime);
  return denominator == 1 ? numerator : modulus.multiply(numerator, modulus.inverse(denominator));
}

RecipeOrder::RecipeOrder(const Recipe &recipe, std::span<const uint64_t> plain, uint32_t stageCount)
    : byStage(stageCount) {
  for (const std::vector<uint64_t> &residues : recipe.constants)
    require(std::ranges::equal(residues, plain, std::less()));
  uint64_t total = 0;
  for (const RecipeStep &step : recipe.steps)
    total += step.count;
  require(total < UINT32_MAX);
  requireMemory(total * (sizeof(uint32_t) + sizeof(uint64_t) * plain.size()));

  for (uint32_t index = 0; index < recipe.steps.size(); ++index) {
    const RecipeStep &step = recipe.steps[index];
    uint32_t stage = 0;
    auto read = [&](uint32_t value) {
      require(value < stageOfValue.size());
      stage = std::max(stage, stageOfValue[value]);
    };
    require(step.count == 1 || step.kind <= Kind::Given || step.kind == Kind::Interpolate);
    switch (step.kind) {
    case Kind::ClientHeld:
    case Kind::ServerHeld: require(step.a >= 1 && step.a <= vm::maxBits); break;
    case Kind::Given: stage = step.a; break;
    case Kind::Constant: require(step.a < recipe.constants.size()); break;
    case Kind::Add:
    case Kind::Multiply: read(step.b); [[fallthrough]];
    case Kind::ClientPart: read(step.a); break;
    case Kind::Scale:
      read(step.a);
      require(step.b < recipe.constants.size());
      break;
    case Kind::Interpolate:
      require(step.a < recipe.tables.size() && recipe.tables[step.a].size() == step.count && step.count <= maxTable);
      std::ranges::for_each(recipe.tables[step.a], read);
    }
    require(stage < stageCount);
    byStage[stage].push_back({index, uint32_t(stageOfValue.size())});
    stageOfValue.insert(stageOfValue.end(), step.count, stage);
  }
}

} // namespace quatrain::he
