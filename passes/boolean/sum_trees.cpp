#include "passes/boolean/sum_trees.h"

#include "passes/boolean/column_sum.h"

#include <llvm/Support/SaveAndRestore.h>

using namespace mlir;

namespace quatrain::boolean {
using namespace quat;
namespace {

IntegerType typeOf(Value value) { return numberType(value.getType()); }

bool passesTermsOn(Operation *op) { return isa<AddOp, SubOp, CastOp>(op); }

/// What an operation gives before it is wrapped to its type.
Range exactRange(Operation *op, const Range &a, const Range &b) {

  if (isa<PopcountOp>(op))
    return {0, typeOf(op->getOperand(0)).getWidth()};
  return isa<CastOp>(op) ? a : Range(exact::rangeOf(*opcodeOf(op), a, b));
}

} // namespace

SumTrees::SumTrees(const Stretch &stretch, bool fuses) {
  if (!fuses)
    return;
  // The results that never wrap, with their ranges.
  DenseMap<Value, Range> exact;
  auto rangeOf = [&](Value value) {
    if (auto constant = constantOf(value))
      return Range{*constant, *constant};
    auto found = exact.find(value);
    return found != exact.end() ? found->second : Range::of(typeOf(value));
  };
  for (Operation *op : stretch.ops)
    if (isSum(op) || isa<CastOp>(op)) {
      Range range = exactRange(op, rangeOf(op->getOperands().front()), rangeOf(op->getOperands().back()));
      if (Range::of(typeOf(op->getResult(0))).contains(range))
        exact[op->getResult(0)] = range;
    }

  // From each root down. A term may join a sum modulo 2^width if it never wraps, or only at that width or above.
  DenseMap<Operation *, unsigned> widths;
  for (uint32_t place = stretch.ops.size(); place-- > 0;) {
    Operation *op = stretch.ops[place];
    Value result = op->getResult(0);
    unsigned width = typeOf(result).getWidth();
    auto user = result.hasOneUse() ? widths.find(*result.user_begin()) : widths.end();
    if ((isSum(op) || isa<CastOp>(op)) && user != widths.end() && (exact.contains(result) || width >= user->second)) {
      inner[op] = place;
      width = user->second;
    }
    if (passesTermsOn(op) && (isSum(op) || isInner(op)))
      widths[op] = width;
  }
}

Word SumTrees::lower(Netlist &netlist, Operation *root, function_ref<Word(Value)> wordOf) const {
  ColumnSum total(netlist, typeOf(root->getResult(0)).getWidth());
  for (SmallVector<std::pair<Value, bool>> terms = {{root->getResult(0), false}}; !terms.empty();) {
    auto [term, subtract] = terms.pop_back_val();
    Operation *op = term.getDefiningOp();
    if (op != root && !isInner(op)) {
      total.addWord(wordOf(term), subtract);
    } else if (isa<MulOp>(op)) {
      llvm::SaveAndRestore ownOrigin(netlist.origin, op == root ? netlist.origin : inner.at(op));
      addProduct(total, wordOf(op->getOperand(0)), wordOf(op->getOperand(1)), subtract);
    } else if (isa<PopcountOp>(op)) {
      for (Bit bit : wordOf(op->getOperand(0)).bits)
        total.addBit(bit, 0, subtract);
    } else {
      for (OpOperand &operand : llvm::reverse(op->getOpOperands()))
        terms.emplace_back(operand.get(), subtract != (isa<SubOp>(op) && operand.getOperandNumber() == 1));
    }
  }
  Word sum = std::move(total).finish();
  sum.isSigned = typeOf(root->getResult(0)).isSigned();
  return sum;
}

} // namespace quatrain::boolean
