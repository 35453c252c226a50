#include "backends/constraints/fold_linear.h"

#include "model/watch.h"

namespace quatrain::constraints {
namespace {

/// A constraint costs the prover about as much as this many terms in others.
constexpr uint64_t mostNewTerms = 4096;

std::array<Combination *, 3> sidesOf(Row &row) { return {&row.constraint.a, &row.constraint.b, &row.constraint.c}; }

bool isEmpty(const Row &row) {
  return row.constraint.a.empty() && row.constraint.b.empty() && row.constraint.c.empty();
}

class Folder {
public:
  Folder(std::deque<Row> &rows, const Field &field, uint32_t variableCount, llvm::ArrayRef<uint32_t> kept)
      : rows(rows), field(field), users(variableCount), isKept(variableCount) {
    isKept.set(0);
    for (uint32_t variable : kept)
      isKept.set(variable);
    for (auto [index, row] : llvm::enumerate(rows)) {
      if (linearize(row))
        pending.push_back(index);
      for (Combination *side : sidesOf(row))
        record(*side, index);
    }
  }

  void run() {
    for (; !pending.empty(); pending.pop_front()) {
      fold(rows[pending.front()]);
      Watch::checkpoint();
    }
    llvm::erase_if(rows, isEmpty);
  }

private:
  void record(const Combination &combination, uint32_t row) {
    for (const Term &term : combination)
      if (!isKept[term.variable])
        users[term.variable].push_back(row);
  }

  /// Rewrites a constraint with a constant factor as `0 * 0 = c`.
  bool linearize(Row &row) const {
    auto &[a, b, c] = row.constraint;
    if (constantValue(b))
      std::swap(a, b);
    auto factor = constantValue(a);
    if (!factor)
      return false;
    for (const Term &term : b)
      c.push_back({term.variable, -*factor * term.coefficient});
    if (!b.empty())
      field.normalize(c);
    a.clear();
    b.clear();
    return true;
  }

  void fold(Row &row) {
    Combination &sum = row.constraint.c;
    auto cost = [&](const Term &term) {
      return std::tuple(isKept[term.variable], users[term.variable].size(), abs(term.coefficient) != 1);
    };
    auto pivot = llvm::min_element(sum, [&](const Term &a, const Term &b) { return cost(a) < cost(b); });
    if (sum.empty() || isKept[pivot->variable])
      return;
    uint32_t variable = pivot->variable;
    if (sum.size() > 2 && (users[variable].size() - 1) * (sum.size() - 2) > std::max(mostNewTerms, 3 * sum.size()))
      return;
    Integer scale = -field.inverse(pivot->coefficient);
    sum.erase(pivot);
    Combination value = std::exchange(sum, {});
    for (Term &term : value)
      field.reduce(term.coefficient *= scale);
    for (uint32_t user : std::exchange(users[variable], {}))
      substitute(user, variable, value);
  }

  void substitute(uint32_t index, uint32_t variable, const Combination &value) {
    Row &row = rows[index];
    bool changed = false;
    for (Combination *side : sidesOf(row)) {
      auto found = llvm::partition_point(*side, [&](const Term &term) { return term.variable < variable; });
      if (found == side->end() || found->variable != variable)
        continue;
      Integer weight = std::exchange(found->coefficient, 0);
      for (const Term &term : value)
        side->push_back({term.variable, term.coefficient * weight});
      field.normalize(*side);
      record(value, index);
      changed = true;
    }
    if (changed && linearize(row))
      pending.push_back(index);
  }

  std::deque<Row> &rows;
  const Field &field;
  /// For each variable, the rows that name it or once did, once for each side.
  std::vector<llvm::SmallVector<uint32_t, 4>> users;
  llvm::BitVector isKept;
  std::deque<uint32_t> pending;
};

} // namespace

void foldLinear(std::deque<Row> &rows, const Field &field, uint32_t variableCount, llvm::ArrayRef<uint32_t> kept) {
  Folder(rows, field, variableCount, kept).run();
}

} // namespace quatrain::constraints
