#include "model/watch.h"
#include "passes/constraint/system_pass.h"
#include "passes/constraint/tiling.h"

namespace quatrain {
using namespace constraints;
using namespace ginger;

#define GEN_PASS_DEF_TILEPRODUCTS
#include <passes/constraint/Passes.h.inc>

namespace {

/// A variable is replaced by a sum of at most so many terms wherever it stands, and by a longer one if it is used once.
constexpr size_t shortSum = 4, longestChain = 64;

Sum unknownsOf(Sum side) { return !side.empty() && side[0].variable == 0 ? side.drop_front() : side; }

bool isProduct(const Row &row) {
  return row.kind == RowKind::AssertZero && !unknownsOf(row.sums[0]).empty() && !unknownsOf(row.sums[1]).empty();
}

/// The rows as the paper's degree-2 constraints: sums of variables and of entries of z ⊗ z. The variables that remain
/// are the factors of products, and the few that it would not pay to substitute.
class TensorRows {
public:
  /// Only plans: the table stays as it is.
  TensorRows(Table &table, const Field &field) : table(table), pool(*table.pool), field(field) {
    llvm::DenseMap<llvm::StringRef, uint32_t> sums;
    auto factorOf = [&](Sum side) {
      Sum terms = unknownsOf(side);
      llvm::StringRef bytes(reinterpret_cast<const char *>(terms.data()), terms.size() * sizeof(PackedTerm));
      return terms.size() == 1 ? terms[0].variable
                               : sums.try_emplace(bytes, table.variableCount + sums.size()).first->second;
    };
    for (const Row &row : table.rows)
      if (isProduct(row))
        products.push_back({factorOf(row.sums[0]), factorOf(row.sums[1])});
    isPublic.resize(table.variableCount + sums.size());
    isPublic.set(0);
    for (uint32_t variable : llvm::concat<uint32_t>(table.outputs, table.inputs))
      isPublic.set(variable);
    tiling.emplace(products, isPublic);
  }

  uint64_t length() const { return tiling->length(); }

  bool isCheaperThanLinear() const {
    uint64_t tests = linearityTests(Encoding::Linear, 0)[0], rows = products.size();
    return tiling->cost() < rows * (entryWeight + 2 * tests) + std::bit_ceil(rows) * (quotientWeight + 2 * tests) +
                                6 * tests * answerWeight;
  }

  void rewrite() {
    std::vector<uint32_t> positions;
    std::vector<Block> blocks = tiling->blocks(positions);
    uint32_t firstEntry = isPublic.size();
    isKept = isPublic;
    for (auto [left, right] : products)
      isKept.set(left).set(right);
    uses.resize(firstEntry);
    replacements.resize(firstEntry);
    std::deque<Row> traced;
    table.replaceRows([&](const Row &row) {
      if (row.kind == RowKind::Hint)
        return false;
      for (Sum side : traced.emplace_back(row).sums)
        for (PackedTerm term : side)
          ++uses[term.variable];
      return true;
    });

    for (size_t product = 0; !traced.empty(); traced.pop_front()) {
      const Row &row = traced.front();
      table.site = row.site;
      Combination sum;
      pool.unpack(row.sums[2], sum);
      if (isProduct(row)) {
        addProduct(sum, row, products[product], firstEntry + positions[product]);
        ++product;
      } else {
        bool isLeftKnown = unknownsOf(row.sums[0]).empty();
        pool.addScaled(sum, row.sums[isLeftKnown], -constantIn(row.sums[!isLeftKnown]));
      }
      settle(std::move(sum));
      Watch::checkpoint();
    }

    for (const Block &block : blocks) {
      llvm::SmallVector<Sum> factors;
      for (uint32_t factor : llvm::concat<const uint32_t>(block.left, block.right))
        factors.push_back(pool.single(factor));
      table.append(RowKind::Block, {block.left.size()}, factors, block.size());
    }
  }

private:
  Integer constantIn(Sum side) const {
    return !side.empty() && side[0].variable == 0 ? pool.coefficientOf(side[0].code) : 0;
  }

  /// Subtracts `(p u + r) * (q v + s)`, where `u * v` is the entry.
  void addProduct(Combination &sum, const Row &row, Product product, uint32_t entry) {
    auto factorOf = [&](Sum side, uint32_t variable) -> Term {
      Sum terms = unknownsOf(side);
      if (variable == table.variableCount) {
        Combination definition;
        pool.unpack(terms, definition);
        definition.push_back({table.hint(StepKind::Product, {}, {Sum(), Sum(), terms}), -1});
        settle(std::move(definition));
      }
      return {variable, terms.size() == 1 ? pool.coefficientOf(terms[0].code) : 1};
    };
    Term u = factorOf(row.sums[0], product.left), v = factorOf(row.sums[1], product.right);
    Integer r = constantIn(row.sums[0]), s = constantIn(row.sums[1]);
    sum.push_back({entry, -u.coefficient * v.coefficient});
    if (r != 0 || s != 0)
      sum.insert(sum.end(), {{u.variable, -u.coefficient * s}, {v.variable, -v.coefficient * r}, {0, -r * s}});
  }

  /// The sum is 0. It defines a variable that no earlier row names, or else becomes a row.
  void settle(Combination sum) {
    size_t written = sum.size();
    Combination total;
    total.reserve(written);
    for (Term &term : sum)
      if (term.variable < replacements.size() && replacements[term.variable])
        pool.addScaled(total, *replacements[term.variable], term.coefficient);
      else
        total.push_back(std::move(term));
    field.normalize(total);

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
      Integer scale = -(abs(pivot->coefficient) == 1 ? pivot->coefficient : field.inverse(pivot->coefficient));
      total.erase(pivot);
      for (Term &term : total)
        field.reduce(term.coefficient *= scale);
      replacements[variable] = pool.pack(total);
    } else if (!total.empty()) {
      table.assertZero({}, {}, pool.pack(total));
    }
  }

  Table &table;
  SumPool &pool;
  const Field &field;
  /// For each row with two unknown sides, their variables. A side that is a sum has one that does not exist yet.
  std::vector<Product> products;
  /// Also over those. Entries of blocks are numbered after them.
  llvm::BitVector isPublic, isKept;
  std::optional<Tiling> tiling;

  std::vector<uint32_t> uses;
  std::vector<std::optional<Sum>> replacements;
};

struct TileProducts : SystemPass<impl::TileProductsBase<TileProducts>> {
  void runOn(constraint::SystemOp system, Table &table, const Field &field) override {
    mlir::ModuleOp module = getOperation();
    llvm::StringRef wanted = stringOption(module, "encoding", "auto");
    if (wanted == "linear" || system.getTiled() || keepsTracedRows(module))
      return;
    requireRankOne(system);
    uint64_t limit = std::min(limitOf(module, "constraints"), longestVector);
    TensorRows tensor(table, field);
    if (wanted == "quadratic" || (tensor.isCheaperThanLinear() && tensor.length() <= limit)) {
      requireLength(system, tensor.length(), limit);
      tensor.rewrite();
      system.setTiled(true);
    }
  }
};

} // namespace
} // namespace quatrain
