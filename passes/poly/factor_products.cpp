#include "passes/analysis/data_flow.h"
#include "passes/poly/passes.h"
#include "passes/primitives/passes.h"
#include "passes/quat/builder.h"

#include <mlir/IR/IRMapping.h>

using namespace mlir;

namespace quatrain {

#define GEN_PASS_DEF_FACTORPRODUCTS
#include <passes/poly/Passes.h.inc>

namespace {

using Values = DenseSet<Value>;

/// The terms that depend on what the client holds or has a share of.
Values encryptedValues(ModuleOp module) {
  DataFlow flow(module);
  BitVector reached = flow.reachedFrom([&](DataFlow::Node node) {
    Value value = flow.values(node).front();
    auto held = value.getDefiningOp<poly::HeldOp>();
    return held ? held.getByClient() : bool(value.getDefiningOp<poly::SharedOp>());
  });
  Values values;
  for (DataFlow::Node node : reached.set_bits())
    values.insert_range(flow.values(node));
  return values;
}

bool isZero(Value term) {
  auto lift = term.getDefiningOp<poly::LiftOp>();
  return lift && quat::constantOf(lift.getValue()) == 0;
}

/// A nest of loops that only adds up products of a weight and an input, in the order in which it makes them.
struct Sum {
  scf::ForOp nest;
  /// The loops, their terminators, the additions and the products.
  SetVector<Operation *> skeleton = {};
  /// Each product, with the number of the operand that is its weight.
  SmallVector<std::pair<poly::MulOp, unsigned>> products = {};

  bool match(scf::ForOp loop, const Values &encrypted) {
    if (loop.getNumResults() != 1 || !loop.getRegionIterArg(0).hasOneUse())
      return false;
    skeleton.insert(loop);
    skeleton.insert(loop.getBody()->getTerminator());
    Operation *last = nullptr;
    return match(loop.getYieldedValues()[0], loop, true, last, encrypted);
  }

private:
  /// The carried total must be the leftmost summand. `last` is the latest product or inner loop so far.
  bool match(Value value, scf::ForOp loop, bool isLeftmost, Operation *&last, const Values &encrypted) {
    if (value == loop.getRegionIterArg(0) || isZero(value))
      return isLeftmost != isZero(value);
    Operation *op = value.getDefiningOp();
    if (!op || op->getBlock() != loop.getBody() || !value.hasOneUse())
      return false;
    skeleton.insert(op);
    if (auto add = dyn_cast<poly::AddOp>(op))
      return match(add.getLhs(), loop, isLeftmost, last, encrypted) &&
             match(add.getRhs(), loop, false, last, encrypted);
    auto inner = dyn_cast<scf::ForOp>(op);
    if (inner && !(match(inner, encrypted) && match(inner.getInitArgs()[0], loop, isLeftmost, last, encrypted)))
      return false;
    if (Operation *before = std::exchange(last, op); before && !before->isBeforeInBlock(op))
      return false;
    auto product = dyn_cast<poly::MulOp>(op);
    if (!product || isLeftmost)
      return bool(inner);
    products.emplace_back(product, encrypted.contains(product.getLhs()));
    return encrypted.contains(product.getLhs()) != encrypted.contains(product.getRhs());
  }
};

/// Whether it only computes indices and moves terms, so that it may run earlier and less often.
bool onlyGathers(Operation *op) {
  if (isa<poly::PolyDialect>(op->getDialect()))
    return op->getNumResults() == 1 && isZero(op->getResult(0));
  return isa<quat::LoadOp, scf::IfOp, scf::YieldOp>(op) || (op->getNumRegions() == 0 && isPure(op));
}

/// One factor of a sum, with all that it takes to gather it ahead of some of the loops around the sum.
class Factor {
public:
  /// Ahead of as many loops as it can be.
  static std::optional<Factor> of(const Sum &sum, bool isWeights) {
    std::optional<Factor> best;
    SmallVector<scf::ForOp> loops{sum.nest};
    for (Factor factor(sum, isWeights, loops); factor.slice(); factor = Factor(sum, isWeights, loops)) {
      best = factor;
      auto outer = dyn_cast<scf::ForOp>(loops.front()->getParentOp());
      if (!outer || quat::constantOf(outer.getUpperBound()).value_or(0) < 1)
        break;
      loops.insert(loops.begin(), outer);
    }
    return best;
  }

  /// Whether one vector serves several sums.
  bool isReused() const {
    return llvm::any_of(around(), [&](scf::ForOp loop) { return !dependsOn(loop) && tripsOf(loop) > 1; });
  }

  /// Writes the loops that gather the vectors, and gives the one for the sum's current trip.
  Value gather() const {
    SmallVector<int64_t> shape;
    SmallVector<Value> counters;
    for (scf::ForOp loop : around())
      if (dependsOn(loop)) {
        shape.push_back(tripsOf(loop));
        counters.push_back(loop.getInductionVar());
      }
    QuatBuilder builder(loops.front());
    Value vectors = builder.alloc(MemRefType::get(shape, builder.getType<poly::VectorType>()));
    IRMapping copies;
    for (auto [loop, inner] : llvm::zip(around(), ArrayRef(loops).drop_front())) {
      scf::ForOp source = loop;
      if (dependsOn(source)) {
        auto bound = [&](int64_t value) { return arith::ConstantIndexOp::create(builder, source.getLoc(), value); };
        auto copy = scf::ForOp::create(builder, source.getLoc(), bound(0), bound(tripsOf(source)), bound(1));
        copies.map(source.getInductionVar(), copy.getInductionVar());
        builder.setInsertionPointToStart(copy.getBody());
      }
      for (Operation &op : llvm::make_range(source.getBody()->begin(), inner->getIterator()))
        if (ops.contains(&op))
          builder.clone(op, copies);
    }
    auto indices = [&](QuatBuilder &at, const IRMapping &mapping) {
      return llvm::map_to_vector(counters, [&](Value counter) -> Value {
        return quat::CastOp::create(at, counter.getLoc(), at.getIntegerType(63, false),
                                    mapping.lookupOrDefault(counter));
      });
    };
    Value vector = copyNest(builder, copies);
    builder.store(vector, vectors, indices(builder, copies));
    QuatBuilder atSum(sum->nest);
    return atSum.load(vectors, indices(atSum, {}));
  }

private:
  Factor(const Sum &sum, bool isWeights, ArrayRef<scf::ForOp> loops) : sum(&sum), isWeights(isWeights), loops(loops) {}

  ArrayRef<scf::ForOp> around() const { return ArrayRef(loops).drop_back(); }
  bool dependsOn(scf::ForOp loop) const { return needed.contains(loop.getInductionVar()); }
  static int64_t tripsOf(scf::ForOp loop) { return quat::constantOf(loop.getUpperBound())->get_si(); }

  /// Finds `ops`. False if the factor needs something that changes within the outermost loop, other than counters.
  bool slice() {
    scf::ForOp root = loops.front();
    Values written = buffersWrittenBy(root);
    ops.insert_range(sum->skeleton);
    for (auto [product, weight] : sum->products)
      needed.insert(product->getOperand(isWeights ? weight : 1 - weight));
    for (Operation *op : sum->skeleton)
      if (!isa<poly::MulOp>(op))
        needed.insert_range(op->getOperands().drop_back(op == sum->nest));
    for (size_t next = 0; next < needed.size(); ++next) {
      Value value = needed[next];
      Operation *op = value.getDefiningOp();
      if (written.contains(value))
        return false;
      if (root.isDefinedOutsideOfLoop(value) || ops.contains(op))
        continue;
      if (!op) {
        if (cast<BlockArgument>(value).getArgNumber() > 0 && !ops.contains(value.getParentBlock()->getParentOp()))
          return false;
        continue;
      }
      auto include = [&](Operation *nested) {
        ops.insert(nested);
        needed.insert_range(nested->getOperands());
        return onlyGathers(nested) ? WalkResult::advance() : WalkResult::interrupt();
      };
      if (op->walk(include).wasInterrupted())
        return false;
    }
    return true;
  }

  /// The copy adds up the factor's elements as the nest does its products. It starts from 1 in place of any start
  /// but 0.
  Value copyNest(QuatBuilder &builder, IRMapping &copies) const {
    scf::ForOp nest = sum->nest;
    Location location = nest.getLoc();
    Type term = nest.getType(0);
    auto copy = cast<scf::ForOp>(builder.clone(*nest, copies));
    OpBuilder inner(copy);
    Value start = quat::ConstantOp::create(inner, location, inner.getIntegerType(1, false),
                                           quat::toAttribute(inner.getContext(), int(!isZero(nest.getInitArgs()[0]))));
    copy.getInitArgsMutable()[0].set(poly::LiftOp::create(inner, location, term, start));
    for (auto [product, weight] : sum->products) {
      Operation *own = copies.lookup(product.getOperation());
      auto element = poly::ElementOp::create(inner = OpBuilder(own), location, term,
                                             own->getOperand(isWeights ? weight : 1 - weight));
      IRRewriter(own).replaceOp(own, element);
    }
    nest.walk([&](Operation *op) {
      if (!ops.contains(op)) {
        copies.lookup(op)->dropAllUses();
        copies.lookup(op)->erase();
      }
    });
    return poly::VectorOp::create(builder, location, builder.getType<poly::VectorType>(), isWeights, copy.getResult(0));
  }

  const Sum *sum;
  bool isWeights;
  /// From the outermost to the nest.
  SmallVector<scf::ForOp> loops;
  DenseSet<Operation *> ops;
  SetVector<Value> needed;
};

bool factor(scf::ForOp nest, Values &encrypted) {
  Sum sum{nest};
  auto check = [&](Operation *op) {
    return sum.skeleton.contains(op) || onlyGathers(op) ? WalkResult::advance() : WalkResult::interrupt();
  };
  if (!sum.match(nest, encrypted) || sum.products.empty() || encrypted.contains(nest.getInitArgs()[0]) ||
      nest.walk(check).wasInterrupted())
    return false;
  std::optional<Factor> weights = Factor::of(sum, true), inputs = Factor::of(sum, false);
  if (!weights || !inputs || !inputs->isReused())
    return false;
  Value row = weights->gather(), column = inputs->gather();
  IRRewriter rewriter(nest);
  auto dot = poly::DotOp::create(rewriter, nest.getLoc(), nest.getType(0), nest.getInitArgs()[0], row, column);
  dot->setDiscardableAttrs(nest->getDiscardableAttrDictionary());
  dot->removeAttr(productAttribute);
  encrypted.insert(dot);
  rewriter.replaceOp(nest, dot);
  return true;
}

struct FactorProducts : impl::FactorProductsBase<FactorProducts> {
  void runOnOperation() override {
    Values encrypted = encryptedValues(getOperation());
    getOperation().walk<WalkOrder::PreOrder>([&](scf::ForOp loop) {
      bool isFactored = loop->hasAttr(productAttribute) && factor(loop, encrypted);
      return isFactored ? WalkResult::skip() : WalkResult::advance();
    });
  }
};

} // namespace
} // namespace quatrain
