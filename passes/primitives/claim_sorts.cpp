#include "passes/primitives/moves.h"
#include "passes/primitives/passes.h"
#include "passes/quat/builder.h"

using namespace mlir;

namespace quatrain {
using namespace quat;

#define GEN_PASS_DEF_CLAIMSORTS
#include <passes/primitives/Passes.h.inc>

namespace {

/// Writes a stable merge sort before an operation, as `merge_sort` in std/_networks.quat is for keys of any type.
class MergeSort : QuatBuilder {
public:
  /// `keys` is absent if they are all equal.
  MergeSort(Operation *op, Value keys, long rows) : QuatBuilder(op), rows(rows), order(alloc({rows})) {
    forEachElement({rows}, [&](ValueRange at) { store(at[0], order, at); });
    if (!keys || rows < 2)
      return;
    // The keys move with their rows' numbers, so that each merge reads memory in order.
    Value moved = mapBuffer(keys, [](Value key) { return key; }), nextKeys = alloc({rows}), nextOrder = alloc({rows});
    forEachElement({llvm::Log2_64_Ceil(rows)}, [&](ValueRange level) {
      mergeRuns(level[0], moved, nextKeys, nextOrder);
      forEachElement({rows}, [&](ValueRange at) {
        store(load(nextKeys, at), moved, at);
        store(load(nextOrder, at), order, at);
      });
    });
  }

  void gather(Value source, Value result) {
    forEachElement(bufferType(source).getShape(), [&](ValueRange at) {
      Values from = at;
      from[0] = rowAt(at[0]);
      store(load(source, from), result, at);
    });
  }

private:
  Value rowAt(Value place) { return narrow(load(order, place), {0, rows - 1}); }
  /// A run that is used up may end at the last row. What is read for it then does not count.
  Value headAt(Value place) { return make<MinOp>(narrow(place, {0, rows}), constant(rows - 1)); }

  /// Merges each two neighbouring runs of 2^`level` rows. The carried value is the place of the first run's head.
  void mergeRuns(Value level, Value keys, Value nextKeys, Value nextOrder) {
    Value run = make<ShlOp>(constant(1), level), above = make<AddOp>(level, constant(1));
    auto runFrom = [&](Value start) { return make<MinOp>(make<AddOp>(start, run), constant(rows)); };
    loop(rows, constant(0), [&](Value place, ValueRange carried) -> Values {
      Value start = make<ShlOp>(make<ShrOp>(place, above), above), middle = runFrom(start), end = runFrom(middle);
      Value isStart = make<EqualOp>(place, start),
            first = make<SelectOp>(isStart, place, narrow(carried[0], {0, rows}));
      Value second = make<SubOp>(make<AddOp>(middle, place), first);
      Value a = headAt(first), b = headAt(second), keyOfA = load(keys, a), keyOfB = load(keys, b);
      Value isLess = make<LessOp>(keyOfB, keyOfA), isAhead = make<AndOp>(make<LessOp>(second, end), isLess);
      Value takesSecond = make<OrOp>(make<EqualOp>(first, middle), isAhead);
      store(make<SelectOp>(takesSecond, keyOfB, keyOfA), nextKeys, place);
      store(rowAt(make<SelectOp>(takesSecond, b, a)), nextOrder, place);
      return {make<AddOp>(first, negate(takesSecond))};
    });
  }

  long rows;
  /// The row that each place takes.
  Value order;
};

struct ClaimSorts : impl::ClaimSortsBase<ClaimSorts> {
  void runOnOperation() override {
    for (PrimitiveOp sort : collect<PrimitiveOp>(getOperation())) {
      auto [sources, results] = movesOf(sort);
      if (sources.empty() || (sort.getKind() != "sort" && sort.getKind() != "sort_by_key"))
        continue;
      // A column that is one constant is no operand.
      bool hasKeys = sort.getKind() == "sort" || sort.getNumOperands() > 2 * sources.size();
      Value keys = hasKeys ? sort.getOperand(0) : Value();
      int64_t rows = bufferType(sources.front()).getDimSize(0);
      if (keys && (!isBuffer(keys) || bufferType(keys).getShape() != ArrayRef(rows)))
        continue;
      MergeSort merged(sort, keys, rows);
      for (auto [source, result] : llvm::zip_equal(sources, results))
        merged.gather(source, result);
      sort.erase();
    }
  }
};

} // namespace
} // namespace quatrain
