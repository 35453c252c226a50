#include "passes/constraint/system_pass.h"

namespace quatrain {
using namespace constraints;

#define GEN_PASS_DEF_LOWERRANGES
#include <passes/constraint/Passes.h.inc>

namespace {

struct LowerRanges : SystemPass<impl::LowerRangesBase<LowerRanges>> {
  void runOn(constraint::SystemOp, Table &table, const Field &field) override {
    // The codes of -1, -2, -4 and so on.
    std::vector<int32_t> weights;
    auto requireBit = [&](Sum bit) { table.assertZero(bit, bit, bit); };
    auto split = [&](Sum sum, uint32_t count) {
      while (weights.size() < count) {
        Integer weight = -quat::powerOfTwo(weights.size());
        field.reduce(weight);
        weights.push_back(table.pool->codeOf(weight));
      }
      uint32_t first = table.hint(StepKind::Bits, {count}, {sum}, count);
      llvm::SmallVector<PackedTerm, 64> difference(sum);
      for (uint32_t position = 0; position < count; ++position) {
        requireBit(table.pool->single(first + position));
        difference.push_back({first + position, weights[position]});
      }
      table.assertZero({}, {}, table.pool->keep<PackedTerm>(difference));
    };
    table.replaceRows([&](const Row &row) {
      if (row.kind != RowKind::Range)
        return false;
      if (row.count > 0)
        table.reuseResults(row);
      for (Sum sum : row.sums)
        if (row.numbers[0] == 1 && row.count == 0)
          requireBit(sum);
        else
          split(sum, row.numbers[0]);
      return true;
    });
  }
};

} // namespace
} // namespace quatrain
