#include "model/he/recipe.h"
#include "passes/analysis/analysed_pass.h"
#include "passes/poly/passes.h"
#include "passes/poly/polynomials.h"
#include "passes/quat/builder.h"
#include "passes/refusal.h"

#include <cmath>
#include <mlir/IR/IRMapping.h>

using namespace mlir;

namespace quatrain {
using namespace quat;

#define GEN_PASS_DEF_TABULATE
#include <passes/poly/Passes.h.inc>

namespace {

/// For an operation. An index may take `he::maxTable` values.
constexpr double mostValues = 512;

/// Joint values that, with clear ones, decide another.
struct Support {
  SmallVector<std::pair<Value, Range>, 2> roots;
  /// How many values the roots take together, and the depth of the deepest.
  double size = 1, depth = 0;

  double tableDepth() const { return depth + std::ceil(std::log2(size)); }
  void include(const Support &other) {
    for (const auto &[root, range] : other.roots)
      if (!llvm::is_contained(llvm::make_first_range(roots), root)) {
        roots.emplace_back(root, range);
        size *= Integer(range.greatest - range.least + 1).get_d();
      }
    depth = std::max(depth, other.depth);
  }
};

struct Table {
  Operation *op;
  /// With no roots, the table is over the difference of the two operands.
  Support support;
  std::optional<Range> difference = std::nullopt;
};

/// The nodes that a narrowing reaches. In an arm that is not taken, or after a check has failed, these may be outside
/// their ranges, and a table at such a value gives any number at all.
BitVector conditionalNodes(const DataFlow &flow, const StageAnalysis &stages) {
  return flow.reachedFrom(
      [&](DataFlow::Node node) { return isa_and_present<NarrowOp>(flow.values(node).front().getDefiningOp()); },
      [&](const DataFlow::Edge &edge) {
        return edge.flow != DataFlow::Flow::Steer || !stages.of(edge.from).isStatic();
      });
}

class Planner : Analyses {
public:
  explicit Planner(Analyses analyses) : Analyses(analyses), isConditional(conditionalNodes(flow, stages)) {}

  LogicalResult visit(Operation *op) {
    if (op->getNumResults() != 1 || !isa<QuatDialect>(op->getDialect()) || !stages.of(op->getResult(0)).isJoint())
      return success();
    auto load = dyn_cast<LoadOp>(op);
    if (load ? stages.of(load.getBuffer()).isJoint() : isa<ShareOp>(op))
      return success();
    SmallVector<Support> supports = supportsOf(op);
    double limit = load || op->hasAttr(selectsAttribute) ? he::maxTable : mostValues, deepest = supports[0].depth;
    double direct = supports[0].size;
    llvm::erase_if(supports, [&](const Support &support) { return support.size > limit; });

    std::optional<unsigned> products = load ? std::nullopt : polynomialDepth(op, ranges, stages);
    // These may discard an operand that is out of range, which their products do and a table would not.
    auto isUncertain = [&](const Support &support) {
      return llvm::any_of(support.roots, [&](const auto &root) { return isConditional[flow.node(root.first)]; });
    };
    if (products && isa<SelectOp, AndOp, OrOp, MulOp>(op))
      llvm::erase_if(supports, isUncertain);
    std::optional<Table> table;
    double cost = products ? deepest + *products : INFINITY, &depth = depths[op->getResult(0)] = cost;
    // A table that changes from one use to the next must be made, interpolated and encoded each time.
    constexpr double smallTable = 32, priceOfChange = 1.5;
    bool changes = llvm::any_of(op->getOperands(), [&](Value value) { return !isJoint(value) && !constantOf(value); });
    llvm::sort(supports, [](const Support &a, const Support &b) { return a.size < b.size; });
    for (const Support &support : supports)
      if (double price = support.tableDepth() + (changes && support.size > smallTable ? priceOfChange : 0);
          price < cost)
        std::tie(table, cost, depth) = std::tuple(Table{op, support}, price, support.tableDepth());
    if (isa<LessOp, EqualOp, MinOp, MaxOp>(op)) {
      const Range &a = ranges.of(op->getOperand(0)), &b = ranges.of(op->getOperand(1));
      Range difference{a.least - b.greatest, a.greatest - b.least};
      Support support{{}, Integer(difference.greatest - difference.least + 1).get_d(), deepest};
      direct = std::min(direct, support.size);
      if (support.size <= limit && support.tableDepth() < cost)
        std::tie(table, depth) = std::pair(Table{op, support, difference}, support.tableDepth());
    }
    if (!products && !table) {
      depth = 0;
      return refuse(op, direct, limit);
    }
    if (table)
      tables.push_back(*table);
    // What follows may build on the shallowest support, or on the shallowest that is always in range.
    while (!supports.empty() && !load) {
      bool isLast = !isUncertain(
          wider[op->getResult(0)].emplace_back(*std::ranges::min_element(supports, {}, &Support::tableDepth)));
      llvm::erase_if(supports, [&](const Support &support) { return isLast || isUncertain(support); });
    }
    return success();
  }

  std::vector<Table> tables;

private:
  bool isJoint(Value value) const { return stages.of(value).isJoint(); }

  /// Each operand stands for itself, or for what decides it. The first has the operands themselves.
  SmallVector<Support> supportsOf(Operation *op) const {
    SmallVector<Support> supports(1);
    for (auto [position, operand] : llvm::enumerate(op->getOperands())) {
      if (!isJoint(operand))
        continue;
      Range range = isa<LoadOp>(op)
                        ? indicesWithin(ranges.of(operand), bufferType(op->getOperand(0)).getDimSize(position - 1))
                        : ranges.of(operand);
      Support itself{{{operand, range}}, 0, depths.lookup(operand)};
      for (size_t index = 0, count = supports.size(); index < count; ++index) {
        for (const Support &deciding : wider.lookup(operand)) {
          supports.push_back(Support(supports[index]));
          supports.back().include(deciding);
        }
        supports[index].include(itself);
      }
    }
    return supports;
  }

  static LogicalResult refuse(Operation *op, double size, double limit) {
    std::string count = size < 1e9 ? std::to_string(uint64_t(size)) : "over a billion";
    return emitRefusal(op->getLoc())
           << (isa<LoadOp>(op) || op->hasAttr(selectsAttribute)
                   ? "under `bfv` an encrypted index, or its distance from an element, takes"
                   : "this is no sum or product, and under `bfv` its encrypted operands (for a "
                     "comparison, their difference) may take")
           << " at most " << uint64_t(limit) << " values, not " << count << "; `gazelle` takes it at any size";
  }

  const BitVector isConditional;
  DenseMap<Value, double> depths;
  DenseMap<Value, std::vector<Support>> wider;
};

/// Copies what leads from the roots to an operation, in the clear.
class Copier {
public:
  Copier(const Table &table, const DenseSet<Value> &joint) : joint(joint) {
    for (Value root : llvm::make_first_range(table.support.roots))
      seen.insert(root);
    gather(table.op);
  }

  Value copy(QuatBuilder &builder, IRMapping &copies) const {
    for (Operation *op : ops)
      builder.clone(*op, copies);
    return copies.lookup(ops.back()->getResult(0));
  }

  /// Whether the table is the same wherever it is made.
  bool isFixed = true;

private:
  void gather(Operation *op) {
    for (Value operand : op->getOperands()) {
      if (!seen.insert(operand).second)
        continue;
      if (joint.contains(operand) || isa_and_present<ConstantOp, quat::TableOp>(operand.getDefiningOp()))
        gather(operand.getDefiningOp());
      else
        isFixed = false;
    }
    ops.push_back(op);
  }

  const DenseSet<Value> &joint;
  DenseSet<Value> seen;
  SmallVector<Operation *> ops;
};

Value fill(Operation *op, bool isFixed, double size, function_ref<Value(QuatBuilder &, Value)> entry) {
  QuatBuilder builder(op);
  if (isFixed)
    builder.setInsertionPointToStart(&op->getParentOfType<func::FuncOp>().front());
  Value buffer = builder.alloc(ArrayRef<int64_t>{int64_t(size)});
  builder.forEachElement(int64_t(size), [&](ValueRange at) { builder.store(entry(builder, at[0]), buffer, at); });
  return buffer;
}

Value lookUpDifference(const Table &table) {
  Operation *op = table.op;
  Value buffer = fill(op, true, table.support.size, [&](QuatBuilder &builder, Value index) {
    Operation *copy = builder.clone(*op);
    builder.setInsertionPoint(copy);
    copy->setOperands({builder.make<AddOp>(index, builder.constant(table.difference->least)), builder.constant(0)});
    builder.setInsertionPointAfter(copy);
    return copy->getResult(0);
  });
  QuatBuilder builder(op);
  Value difference = builder.make<SubOp>(op->getOperand(0), op->getOperand(1));
  Value entry = builder.load(buffer, builder.make<SubOp>(difference, builder.constant(table.difference->least)));
  return isa<MinOp, MaxOp>(op) ? builder.make<AddOp>(entry, op->getOperand(1)) : entry;
}

Value lookUpRoots(const Table &table, const DenseSet<Value> &joint) {
  Copier copier(table, joint);
  Value buffer = fill(table.op, copier.isFixed, table.support.size, [&](QuatBuilder &builder, Value index) {
    IRMapping copies;
    for (const auto &[root, range] : llvm::reverse(table.support.roots)) {
      Value count = builder.constant(range.greatest - range.least + 1);
      copies.map(root, builder.make<AddOp>(builder.make<ModOp>(index, count), builder.constant(range.least)));
      index = builder.make<DivOp>(index, count);
    }
    return copier.copy(builder, copies);
  });
  QuatBuilder builder(table.op);
  Value index = builder.constant(0);
  for (const auto &[root, range] : table.support.roots)
    index = builder.make<AddOp>(builder.make<MulOp>(index, builder.constant(range.greatest - range.least + 1)),
                                builder.make<SubOp>(root, builder.constant(range.least)));
  return builder.load(buffer, index);
}

struct Tabulate : AnalysedPass<impl::TabulateBase<Tabulate>> {
  void runWith(Analyses analyses) override {
    auto [flow, ranges, stages] = analyses;
    Planner planner(analyses);
    DenseSet<Value> joint;
    auto visited = getOperation().walk([&](Operation *op) -> WalkResult {
      joint.insert_range(
          llvm::make_filter_range(op->getResults(), [&](Value value) { return stages.of(value).isJoint(); }));
      return planner.visit(op);
    });
    if (visited.wasInterrupted())
      return signalPassFailure();
    // From the last, so that each table copies operations that are still as they were.
    for (const Table &table : llvm::reverse(planner.tables)) {
      Value entry = table.difference ? lookUpDifference(table) : lookUpRoots(table, joint);
      table.op->getResult(0).replaceAllUsesWith(QuatBuilder(table.op).narrow(entry, ranges.of(table.op->getResult(0))));
    }
  }
};

} // namespace
} // namespace quatrain
