#include "backends/ginger/tensor_rows.h"

#include "model/watch.h"

#include <unordered_map>

namespace quatrain::ginger {
using namespace constraints;

namespace {

/// A variable is replaced by a sum of at most so many terms wherever it stands, and by a longer one if it is used once.
constexpr size_t shortSum = 4, longestChain = 64;

using Terms = llvm::ArrayRef<Term>;

Terms unknownsOf(const Combination &side) {
  return Terms(side).drop_while([](const Term &term) { return term.variable == 0; });
}

struct SameTerms {
  size_t operator()(Terms terms) const {
    llvm::hash_code hash = 0;
    for (const Term &term : terms)
      hash = llvm::hash_combine(hash, term.variable, hashOf(term.coefficient));
    return hash;
  }
  bool operator()(Terms a, Terms b) const {
    return std::ranges::equal(
        a, b, [](const Term &x, const Term &y) { return x.variable == y.variable && x.coefficient == y.coefficient; });
  }
};

bool isProduct(const Constraint &row) { return !unknownsOf(row.a).empty() && !unknownsOf(row.b).empty(); }

Integer constantOf(const Combination &side) { return !side.empty() && side[0].variable == 0 ? side[0].coefficient : 0; }

} // namespace

TensorRows::TensorRows(Forms &forms, llvm::ArrayRef<uint32_t> publicVariables)
    : forms(forms), publicVariables(publicVariables) {
  std::unordered_map<Terms, uint32_t, SameTerms, SameTerms> sums;
  auto factorOf = [&](const Combination &side) {
    Terms terms = unknownsOf(side);
    return terms.size() == 1 ? terms[0].variable
                             : sums.try_emplace(terms, forms.variableCount + sums.size()).first->second;
  };
  for (const Row &row : forms.rows)
    if (isProduct(row.constraint))
      products.push_back({factorOf(row.constraint.a), factorOf(row.constraint.b)});
  isPublic.resize(forms.variableCount + sums.size());
  for (uint32_t variable : publicVariables)
    isPublic.set(variable);
  tiling.emplace(products, isPublic);
}

bool TensorRows::isCheaperThanLinear() const {
  uint64_t tests = linearityTests(Encoding::Linear, 0)[0], rows = products.size();
  return tiling->cost() < rows * (entryWeight + 2 * tests) + std::bit_ceil(rows) * (quotientWeight + 2 * tests) +
                              6 * tests * answerWeight;
}

/// Subtracts `(p u + r) * (q v + s)`, where `u * v` is the entry.
void TensorRows::addProduct(Combination &sum, const Constraint &row, size_t product, uint32_t entry, uint32_t site) {
  auto factorOf = [&](const Combination &side, uint32_t variable) -> Term {
    Terms terms = unknownsOf(side);
    if (variable == forms.variableCount) {
      Combination definition = terms.vec();
      definition.push_back({forms.hint(StepKind::Product, {}, {{}, {}, definition}), -1});
      settle(std::move(definition), site);
    }
    return {variable, terms.size() == 1 ? terms[0].coefficient : 1};
  };
  Term u = factorOf(row.a, products[product].left), v = factorOf(row.b, products[product].right);
  Integer r = constantOf(row.a), s = constantOf(row.b);
  sum.push_back({entry, -u.coefficient * v.coefficient});
  if (r != 0 || s != 0)
    sum.insert(sum.end(), {{u.variable, -u.coefficient * s}, {v.variable, -v.coefficient * r}, {0, -r * s}});
}

/// The sum is 0. It defines a variable that no earlier row names, or else becomes a row.
void TensorRows::settle(Combination sum, uint32_t site) {
  size_t written = sum.size();
  Combination total;
  total.reserve(written);
  for (Term &term : sum) {
    if (term.variable >= replacements.size() || !replacements[term.variable]) {
      total.push_back(std::move(term));
      continue;
    }
    for (const Term &part : *replacements[term.variable])
      total.push_back({part.variable, part.coefficient * term.coefficient});
  }
  forms.field.normalize(total);

  auto isFree = [&](const Term &term) { return term.variable < isKept.size() && !isKept[term.variable]; };
  auto pivot = llvm::find_if(total, isFree);
  bool isReplaced =
      pivot != total.end() &&
      (total.size() <= shortSum + 1 || (uses[pivot->variable] <= 2 && total.size() <= 4 * written + longestChain));
  for (const Term &term : total)
    if (isFree(term))
      isKept.set(term.variable);
  if (isReplaced) {
    uint32_t variable = pivot->variable;
    Integer scale = -(abs(pivot->coefficient) == 1 ? pivot->coefficient : forms.field.inverse(pivot->coefficient));
    total.erase(pivot);
    for (Term &term : total)
      forms.field.reduce(term.coefficient *= scale);
    replacements[variable] = std::move(total);
  } else if (!total.empty()) {
    forms.rows.push_back({{{}, {}, std::move(total)}, site});
  }
}

Wiring TensorRows::rewrite(std::vector<Block> &blocks) {
  std::vector<uint32_t> positions;
  blocks = tiling->blocks(positions);
  uint32_t firstEntry = isPublic.size();
  isKept = isPublic;
  for (auto [left, right] : products)
    isKept.set(left).set(right);
  uses.resize(firstEntry);
  replacements.resize(firstEntry);
  std::deque<Row> traced = std::exchange(forms.rows, {});
  for (const Row &row : traced)
    for (const Combination *side : {&row.constraint.a, &row.constraint.b, &row.constraint.c})
      for (const Term &term : *side)
        ++uses[term.variable];

  for (size_t product = 0; !traced.empty(); traced.pop_front()) {
    auto &[row, site] = traced.front();
    if (isProduct(row)) {
      addProduct(row.c, row, product, firstEntry + positions[product], site);
      ++product;
    } else {
      bool isLeftKnown = unknownsOf(row.a).empty();
      Integer factor = -constantOf(isLeftKnown ? row.a : row.b);
      for (const Term &term : isLeftKnown ? row.b : row.a)
        row.c.push_back({term.variable, term.coefficient * factor});
    }
    settle(std::move(row.c), site);
    Watch::checkpoint();
  }

  Wiring wiring(firstEntry, publicVariables);
  for (Block &block : blocks)
    for (uint32_t &factor : llvm::concat<uint32_t>(block.left, block.right))
      factor = wiring.wireOf(factor);
  for (const Row &row : forms.rows)
    for (const Term &term : row.constraint.c)
      wiring.wireOf(term.variable);
  return wiring;
}

} // namespace quatrain::ginger
