#include "passes/constraint/gadgets/gate_equation.h"
#include "passes/constraint/system_pass.h"

using llvm::ArrayRef;

namespace quatrain {
using namespace constraints;

#define GEN_PASS_DEF_LOWERLOOKUPS
#include <passes/constraint/Passes.h.inc>

namespace {

class LookupLowering {
public:
  LookupLowering(Table &table, const Field &field) : table(table), pool(*table.pool), field(field) {}

  bool replace(const Row &row) {
    if (row.kind == RowKind::Memory)
      memories.push_back(row.sums);
    if (row.kind != RowKind::Lookup)
      return row.kind == RowKind::Memory;
    ArrayRef<Sum> cells = memories[row.numbers[0]];
    if (auto truths = truthTableOf(cells, row.sums.size()); truths && gateEquation(*truths))
      pinGate(row, *truths);
    else
      (void)choose(cells, 0, row.sums, &row);
    return true;
  }

private:
  static Sum cellAt(ArrayRef<Sum> cells, size_t index) { return cells[std::min(index, cells.size() - 1)]; }

  /// As `gateEquation` takes it, if the memory is a Boolean function of at most three bits.
  std::optional<uint8_t> truthTableOf(ArrayRef<Sum> cells, size_t bits) const {
    if (bits > 3 || field.prime <= 100)
      return std::nullopt;
    uint8_t truths = 0;
    for (unsigned point = 0; point < 8; ++point) {
      Sum cell = cellAt(cells, point % (1U << bits));
      if (!cell.empty() && cell != one)
        return std::nullopt;
      truths |= !cell.empty() << point;
    }
    return truths;
  }

  Sum combine(ArrayRef<Sum> parts, ArrayRef<long> weights) {
    total.clear();
    for (auto [part, weight] : llvm::zip_equal(parts, weights))
      if (weight != 0 && !part.empty())
        pool.addScaled(total, part, scale = weight);
    field.normalize(total);
    return pool.pack(total);
  }

  void pinGate(const Row &row, uint8_t truths) {
    PackedTerm output{row.first, PackedTerm::one};
    std::array<Sum, 5> parts = {one, {}, {}, {}, output};
    llvm::copy(row.sums, parts.begin() + 1);
    table.reuseResults(row);
    table.hint(StepKind::Lookup, {truths}, {combine(parts, {0, 1, 2, 4, 0})});
    const auto &[a, b, c] = *gateEquation(truths);
    table.assertZero(combine(parts, a), combine(parts, b), combine(parts, c));
  }

  /// A tree of selections among the cells from `first` on. Its root has the result of `root`, which is null below that.
  Sum choose(ArrayRef<Sum> cells, size_t first, ArrayRef<Sum> bits, const Row *root) {
    Sum low = cellAt(cells, first), bit, step;
    if (!bits.empty() && first + 1 < cells.size()) {
      bit = bits.back();
      low = choose(cells, first, bits.drop_back(), nullptr);
      step =
          combine({choose(cells, first + (size_t{1} << (bits.size() - 1)), bits.drop_back(), nullptr), low}, {1, -1});
    }
    if (auto constant = pool.constantOf(step); constant && !root) {
      pool.unpack(low, total);
      pool.addScaled(total, bit, *constant);
      field.normalize(total);
      return pool.pack(total);
    }
    if (root)
      table.reuseResults(*root);
    return pool.single(table.define(bit, step, low));
  }

  Table &table;
  SumPool &pool;
  const Field &field;
  const Sum one = pool.single(0);
  std::vector<ArrayRef<Sum>> memories;
  Combination total;
  Integer scale;
};

struct LowerLookups : SystemPass<impl::LowerLookupsBase<LowerLookups>> {
  void runOn(constraint::SystemOp, Table &table, const Field &field) override {
    LookupLowering lowering(table, field);
    table.replaceRows([&](const Row &row) { return lowering.replace(row); });
    table.memoryCount = 0;
  }
};

} // namespace
} // namespace quatrain
