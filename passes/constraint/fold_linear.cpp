#include "model/watch.h"
#include "passes/constraint/system_pass.h"

namespace quatrain {
using namespace constraints;

#define GEN_PASS_DEF_FOLDLINEAR
#include <passes/constraint/Passes.h.inc>

namespace {

/// A constraint costs the prover about as much as this many terms in others.
constexpr uint64_t mostNewTerms = 4096;

bool isConstant(Sum sum) { return sum.empty() || sum.back().variable == 0; }

class Folder {
public:
  Folder(Table &table, const Field &field)
      : rows(table.rows), pool(*table.pool), field(field), edited(rows.size()), users(table.variableCount),
        isKept(table.variableCount) {
    isKept.set(0);
    for (uint32_t variable : llvm::concat<uint32_t>(table.outputs, table.inputs))
      isKept.set(variable);
    for (const Row &row : rows)
      if (row.kind != RowKind::AssertZero && row.kind != RowKind::Hint)
        keepVariablesOf(row);
    for (uint32_t index = 0; index < rows.size(); ++index) {
      if (rows[index].kind != RowKind::AssertZero)
        continue;
      if (linearize(index))
        pending.push_back(index);
      for (Sum side : sidesOf(index))
        record(side, index);
    }
  }

  void run() {
    for (; !pending.empty(); pending.pop_front()) {
      fold(pending.front());
      Watch::checkpoint();
    }
    for (auto [row, sides] : llvm::zip_equal(rows, edited))
      if (std::unique_ptr<Sides> own = std::move(sides))
        row.sums = pool.keep<Sum>(llvm::map_to_vector<3>(*own, [&](Sum side) { return pool.keep(side); }));
    llvm::erase_if(rows, [](const Row &row) {
      return row.kind == RowKind::AssertZero && llvm::all_of(row.sums, [](Sum side) { return side.empty(); });
    });
  }

private:
  using Terms = std::vector<PackedTerm>;
  using Sides = std::array<Terms, 3>;

  void keepVariablesOf(const Row &row) {
    if (row.count > 0)
      isKept.set(row.first, row.first + row.count);
    for (Sum sum : row.sums)
      for (PackedTerm term : sum)
        isKept.set(term.variable);
  }

  std::array<Sum, 3> sidesOf(uint32_t index) const {
    if (const Sides *own = edited[index].get())
      return {(*own)[0], (*own)[1], (*own)[2]};
    return {rows[index].sums[0], rows[index].sums[1], rows[index].sums[2]};
  }

  /// The pool frees nothing, so a row that changes has its own terms until the end.
  Sides &edit(uint32_t index) {
    if (const Row &row = rows[index]; !edited[index])
      edited[index] = std::make_unique<Sides>(Sides{row.sums[0].vec(), row.sums[1].vec(), row.sums[2].vec()});
    return *edited[index];
  }

  void record(Sum sum, uint32_t row) {
    for (PackedTerm term : sum)
      if (!isKept[term.variable])
        users[term.variable].push_back(row);
  }

  /// `total += weight * part`.
  void add(Terms &total, Sum part, const Integer &weight) {
    merged.clear();
    auto next = total.begin();
    for (auto [variable, code] : part) {
      for (; next != total.end() && next->variable < variable; ++next)
        merged.push_back(*next);
      pool.multiply(scratch, weight, code);
      if (next != total.end() && next->variable == variable)
        scratch += pool.coefficientOf(next++->code);
      field.reduce(scratch);
      if (scratch != 0)
        merged.push_back({variable, pool.codeOf(scratch)});
    }
    merged.insert(merged.end(), next, total.end());
    total = merged;
  }

  /// Rewrites a constraint with a constant factor as `0 * 0 = c`.
  bool linearize(uint32_t index) {
    auto [left, right, _] = sidesOf(index);
    if (!isConstant(left) && !isConstant(right))
      return false;
    if (left.empty() && right.empty())
      return true;
    auto &[a, b, c] = edit(index);
    if (isConstant(b))
      std::swap(a, b);
    add(c, b, -*pool.constantOf(a));
    a = b = Terms();
    return true;
  }

  void fold(uint32_t index) {
    Sum sum = sidesOf(index)[2];
    auto cost = [&](PackedTerm term) {
      return std::tuple(isKept[term.variable], users[term.variable].size(), !term.isUnit());
    };
    const PackedTerm *pivot = llvm::min_element(sum, [&](PackedTerm a, PackedTerm b) { return cost(a) < cost(b); });
    if (sum.empty() || isKept[pivot->variable])
      return;
    uint32_t variable = pivot->variable;
    if (sum.size() > 2 && (users[variable].size() - 1) * (sum.size() - 2) > std::max(mostNewTerms, 3 * sum.size()))
      return;
    Terms others = sum.vec(), value;
    others.erase(others.begin() + (pivot - sum.begin()));
    add(value, others, -field.inverse(pool.coefficientOf(pivot->code)));
    edited[index].reset();
    rows[index].sums = nothing;
    for (uint32_t user : std::exchange(users[variable], {}))
      substitute(user, variable, value);
  }

  void substitute(uint32_t index, uint32_t variable, Sum value) {
    bool changed = false;
    for (size_t position = 0; position < 3; ++position) {
      Sum side = sidesOf(index)[position];
      size_t at = std::ranges::lower_bound(side, variable, {}, &PackedTerm::variable) - side.begin();
      if (at == side.size() || side[at].variable != variable)
        continue;
      Integer weight = pool.coefficientOf(side[at].code);
      Terms &terms = edit(index)[position];
      terms.erase(terms.begin() + at);
      add(terms, value, weight);
      record(value, index);
      changed = true;
    }
    if (changed && linearize(index))
      pending.push_back(index);
  }

  std::deque<Row> &rows;
  SumPool &pool;
  const Field &field;
  const llvm::ArrayRef<Sum> nothing = pool.keep<Sum>({Sum(), Sum(), Sum()});
  std::vector<std::unique_ptr<Sides>> edited;
  /// For each variable, the rows that name it or once did, once for each side.
  std::vector<llvm::SmallVector<uint32_t, 4>> users;
  llvm::BitVector isKept;
  std::deque<uint32_t> pending;
  Terms merged;
  Integer scratch;
};

struct FoldLinear : SystemPass<impl::FoldLinearBase<FoldLinear>> {
  void runOn(constraint::SystemOp system, Table &table, const Field &field) override {
    if (!system.getTiled() && !keepsTracedRows(getOperation()))
      Folder(table, field).run();
  }
};

} // namespace
} // namespace quatrain
