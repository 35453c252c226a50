#include "passes/analysis/stage_analysis.h"
#include "passes/boolean/passes.h"
#include "passes/quat/builder.h"

#include <llvm/ADT/TypeSwitch.h>

using namespace mlir;

namespace quatrain {
using namespace quat;

#define GEN_PASS_DEF_LOWERFIELD
#include <passes/boolean/Passes.h.inc>

namespace {

/// The modulus of a field operation, or of a `modular` product's remainder. Nothing for any other operation.
std::optional<Integer> modulusToLower(Operation *op) {
  if (isFieldOp(op))
    return modulusOf(op);
  return isa<ModOp>(op) && op->hasAttr("barrett") ? constantOf(op->getOperand(1)) : std::nullopt;
}

/// Writes the arithmetic of one field operation before it. Operands and results are below the prime.
class FieldBuilder : QuatBuilder {
public:
  FieldBuilder(Operation *op, bool isJoint)
      : QuatBuilder(op), prime(*modulusToLower(op)), modulus(constant(prime)), isJoint(isJoint) {}

  Value reduce(Value number) { return element(make<ModOp>(number, modulus)); }
  Value add(Value a, Value b) { return raise(make<SubOp>(make<AddOp>(a, b), modulus)); }
  Value subtract(Value a, Value b) { return raise(make<SubOp>(a, b)); }
  Value multiply(Value a, Value b) { return reduceProduct(make<MulOp>(a, b)); }
  /// The modulus need not be prime.
  Value reduceProduct(Value product) { return isJoint ? barrett(product) : reduce(product); }

  /// A divisor that someone can invert in the clear leaves only a product for the circuit.
  Value divide(Value dividend, Value divisor, bool isDivisorJoint) {
    if (constantOf(divisor))
      return multiply(dividend, make<InvertOp>(divisor, modulus));
    return isJoint && !isDivisorJoint ? multiply(dividend, euclid(constant(1), divisor)) : euclid(dividend, divisor);
  }

private:
  Value element(Value number) { return narrow(number, {0, prime - 1}); }
  Value onlyIf(Value condition, Value number) { return make<SelectOp>(condition, number, constant(0)); }
  Value halve(Value number) { return make<ShrOp>(number, constant(1)); }

  /// Of a number from minus the prime up.
  Value raise(Value number) { return element(make<AddOp>(number, onlyIf(make<LessOp>(number, constant(0)), modulus))); }

  /// Barrett's reduction of a number below 4^k, for a prime of k bits: two products by constants, which take a third of
  /// the gates of long division. The estimate of the quotient is at most 2 short.
  Value barrett(Value number) {
    unsigned k = bitLength(prime);
    Value scaled = make<MulOp>(make<ShrOp>(number, constant(k - 1)), constant(powerOfTwo(2 * k) / prime));
    Value multiple = make<MulOp>(make<ShrOp>(scaled, constant(k + 1)), modulus);
    Value rest = narrow(make<SubOp>(number, multiple), {0, 3 * prime - 1});
    Value twice = constant(2 * prime), less = make<SubOp>(rest, twice);
    rest = narrow(make<SelectOp>(make<LessOp>(less, constant(0)), rest, less), {0, 2 * prime - 1});
    return raise(make<SubOp>(rest, modulus));
  }

  /// As `quotient` in std/_operations.quat. A divisor of 0 gives 0.
  Value euclid(Value dividend, Value divisor) {
    if (prime == 2)
      return dividend;
    auto trip = [&](Value, ValueRange carried) -> Values {
      Value a = narrow(carried[0], {0, prime}), b = narrow(carried[1], {0, prime});
      Value u = element(carried[2]), v = element(carried[3]);
      Value isOdd = bits(a, 0, 1), swaps = make<AndOp>(isOdd, make<LessOp>(a, b));
      auto swap = [&](Value &x, Value &y) {
        Value first = make<SelectOp>(swaps, y, x);
        y = make<SelectOp>(swaps, x, y);
        x = first;
      };
      swap(a, b);
      swap(u, v);
      a = halve(narrow(make<SubOp>(a, onlyIf(isOdd, b)), {0, prime}));
      u = subtract(u, onlyIf(isOdd, v));
      return {a, b, halve(make<AddOp>(u, onlyIf(bits(u, 0, 1), modulus))), v};
    };
    return element(loop(2 * bitLength(prime) - 1, {divisor, modulus, dividend, constant(0)}, trip).back());
  }

  Integer prime;
  Value modulus;
  bool isJoint;
};

struct LowerField : impl::LowerFieldBase<LowerField> {
  void runOnOperation() override {
    auto ops = collect<Operation *>(getOperation());
    llvm::erase_if(ops, std::not_fn(modulusToLower));
    if (ops.empty())
      return markAllAnalysesPreserved();
    DataFlow flow(getOperation());
    StageAnalysis stages(flow);
    // Users come first, so that no operand is replaced before its stage is asked for.
    for (Operation *op : llvm::reverse(ops)) {
      FieldBuilder field(op, stages.of(op->getResult(0)).isJoint());
      Value a = op->getOperand(0), b = op->getOperands().back();

      Value result = TypeSwitch<Operation *, Value>(op)
                         .Case([&](FieldAddOp) { return field.add(a, b); })
                         .Case([&](FieldSubOp) { return field.subtract(a, b); })
                         .Case([&](FieldMulOp) { return field.multiply(a, b); })
                         .Case([&](ModOp) { return field.reduceProduct(a); })
                         .Case([&](FieldDivOp) { return field.divide(a, b, stages.of(b).isJoint()); })
                         .Default([&](Operation *) { return field.reduce(a); });
      IRRewriter(op).replaceOp(op, result);
    }
  }
};

} // namespace
} // namespace quatrain
