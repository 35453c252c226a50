#include "passes/packing/scalars.h"

#include "model/modulus.h"

namespace quatrain::he {

Scalars::Scalars() {
  for (int64_t value : {0, 1, -1})
    constant(value);
}

Scalar Scalars::append(RecipeStep step) {
  Scalar first = count();
  constantIndices.insert(constantIndices.end(), step.count, step.kind == Kind::Constant ? step.a : notConstant);
  draft.steps.push_back(step);
  return first;
}

// Most steps are the only one to read their later operand, and are found from it with no search of a large table.
Scalar Scalars::intern(RecipeStep step) {
  uint32_t later = std::max(step.a, step.b);
  if (later >= firstReaders.size())
    firstReaders.resize(later + 1);
  auto &[index, value] = firstReaders[later];
  if (index == 0) {
    index = draft.steps.size();
    return value = append(step);
  }
  if (const RecipeStep &first = draft.steps[index]; first.kind == step.kind && first.a == step.a && first.b == step.b)
    return value;
  auto [entry, isNew] = byStep.try_emplace({uint32_t(step.kind), step.a, step.b}, count());
  return isNew ? append(step) : entry->second;
}

Scalar Scalars::constant(const mpq_class &value) {
  auto [entry, isNew] = byValue.try_emplace(value, count());
  if (isNew) {
    append({Kind::Constant, uint32_t(constants.size())});
    constants.push_back(value);
  }
  return entry->second;
}

Scalar Scalars::constant(int64_t value) {
  if (value != int32_t(value))
    return constant(mpq_class(value));
  auto [entry, isNew] = bySmallValue.try_emplace(value);
  return isNew ? entry->second = constant(mpq_class(value)) : entry->second;
}

Scalar Scalars::held(Side side, vm::IntType type) {
  RecipeStep step{side == Side::Client ? Kind::ClientHeld : Kind::ServerHeld, type.bits, type.isSigned};
  RecipeStep &last = draft.steps.back();
  if (last.kind != step.kind || last.a != step.a || last.b != step.b)
    return append(step);
  ++last.count;
  constantIndices.push_back(notConstant);
  return count() - 1;
}

Scalar Scalars::add(Scalar a, Scalar b) {
  if (a > b)
    std::swap(a, b);
  if (a == zero)
    return b;
  if (!isConstant(a) || !isConstant(b))
    return intern({Kind::Add, a, b});
  auto [entry, isNew] = byStep.try_emplace({uint32_t(Kind::Add), a, b});
  return isNew ? entry->second = constant(valueOf(a) + valueOf(b)) : entry->second;
}

Scalar Scalars::product(Scalar a, Scalar b) {
  if (isConstant(a))
    std::swap(a, b);
  if (!isConstant(a))
    return isConstant(b) ? intern({Kind::Scale, a, constantIndices[b]}) : multiplyParts(a, b);
  auto [entry, isNew] = byStep.try_emplace({uint32_t(Kind::Constant), a, b});
  return isNew ? entry->second = constant(valueOf(a) * valueOf(b)) : entry->second;
}

uint32_t Scalars::table(std::vector<Scalar> entries) {
  auto [entry, isNew] = byEntries.try_emplace(entries, draft.tables.size());
  if (isNew)
    draft.tables.push_back(std::move(entries));
  return entry->second;
}

Recipe Scalars::finish(std::span<const uint64_t> plain) const {
  Recipe recipe = draft;
  for (const mpq_class &value : constants) {
    std::vector<uint64_t> &residues = recipe.constants.emplace_back();
    for (uint64_t prime : plain)
      residues.push_back(residueOf(value, prime));
  }
  return recipe;
}

} // namespace quatrain::he
