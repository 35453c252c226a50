#include "passes/poly/partition.h"

#include "model/he/parameters.h"
#include "passes/analysis/min_cut.h"
#include "passes/analysis/work.h"
#include "passes/poly/passes.h"
#include "passes/poly/polynomials.h"

#include <llvm/ADT/IntEqClasses.h>

using namespace mlir;

namespace quatrain {
using namespace quat;

#define GEN_PASS_DEF_PARTITION
#include <passes/poly/Passes.h.inc>

namespace {

using Node = DataFlow::Node;

/// The modulus must be over twice a value that goes to wires.
constexpr unsigned widestShare = he::maxPlainBits - 2;

/// In seconds, for a whole run.
class Costs : Analyses {
public:
  Costs(ModuleOp module, Analyses analyses, const Prices &prices)
      : Analyses(analyses), prices(prices), runs(module, ranges) {}

  double asWires(Node node) const {
    Operation *op = operationOf(node);
    return op ? runs.of(op) * prices.gate() * estimateGates(op, [&](Value value) { return ranges.of(value).width(); })
              : 0;
  }

  double asShares(Node node) const {
    for (Value value : flow.values(node))
      if (llvm::any_of(value.getUsers(), llvm::IsaPred<OutputOp, CheckOp>))
        return MinCut::never;
    Operation *op = operationOf(node);
    if (!op)
      return 0;
    bool isShift = isa<ShlOp>(op) && stages.of(op->getOperand(1)).isStatic();
    if (!isShift && !isa<AddOp, SubOp, MulOp, NarrowOp>(op))
      return MinCut::never;
    auto isServers = [&](Value operand) {
      Stage stage = stages.of(operand);
      return stage.isStatic() || (stage.isLocal() && stage.party() != poly::clientOf(op->getParentOfType<ModuleOp>()));
    };
    bool isOfShares = isa<MulOp>(op) && llvm::none_of(op->getOperands(), isServers);
    return isa<NarrowOp>(op) ? 0 : runs.of(op) * (isOfShares ? 3 * prices.slot() : Prices::term / 2);
  }

  /// The client's bits are transferred, and the circuit adds the two shares.
  double toWires(const DataFlow::Edge &edge) const {
    const Range &range = ranges.of(edge.from);
    unsigned bits = bitLength(range.greatest - range.least);
    return bits > widestShare ? MinCut::never : crossing(edge, (2.5 * bits + 2) * prices.gate() + prices.slot());
  }
  double toShares(const DataFlow::Edge &edge) const {
    return crossing(edge, ranges.of(edge.from).width() * prices.releasedBit() + prices.slot());
  }

private:
  /// Null for a value that is only moved.
  Operation *operationOf(Node node) const {
    Operation *op = flow.values(node).front().getDefiningOp();
    return op && isa<QuatDialect>(op->getDialect()) && !isa<LoadOp>(op) ? op : nullptr;
  }

  /// A value is converted where it is made. A load has the type of its buffer.
  double crossing(const DataFlow::Edge &edge, double each) const {
    Value value = edge.use->get();
    return isBuffer(value) ? MinCut::never : each * runs.of(&value.getParentBlock()->front());
  }

  const Prices &prices;
  Frequencies runs;
};

struct Partition : impl::PartitionBase<Partition> {
  using PartitionBase::PartitionBase;
  void runOnOperation() override { partition(getOperation(), {isEager}); }
};

} // namespace

std::vector<double> partition(ModuleOp module, const PartitionRules &options) {
  module.getContext()->loadDialect<poly::PolyDialect>();
  DataFlow flow(module);
  auto ranges = RangeAnalysis::compute(flow);
  if (!ranges)
    return {};
  StageAnalysis stages(flow);
  Costs costs(module, {flow, *ranges, stages}, options.prices);
  auto forEachJoint = [&](auto visitNode, auto visitEdge) {
    for (Node node = 0; node < flow.size(); ++node)
      if (stages.of(node).isJoint()) {
        visitNode(node);
        for (const DataFlow::Edge &edge : flow.incoming(node))
          if (stages.of(edge.from).isJoint())
            visitEdge(edge);
      }
  };

  MinCut cut(flow.size());
  forEachJoint(
      [&](Node node) { cut.price(node, costs.asShares(node), costs.asWires(node)); },
      [&](const DataFlow::Edge &edge) { cut.link(edge.from, edge.to, costs.toWires(edge), costs.toShares(edge)); });
  BitVector isShared = std::move(cut).solve();

  llvm::IntEqClasses regions(flow.size());
  forEachJoint([](Node) {},
               [&](const DataFlow::Edge &edge) {
                 if (isShared[edge.from] && isShared[edge.to])
                   regions.join(edge.from, edge.to);
               });
  regions.compress();
  std::vector<double> savings(regions.getNumClasses());
  forEachJoint([&](Node node) { savings[regions[node]] += isShared[node] ? costs.asWires(node) : 0; },
               [&](const DataFlow::Edge &edge) {
                 if (isShared[edge.from] && !isShared[edge.to])
                   savings[regions[edge.from]] -= costs.toWires(edge);
                 if (isShared[edge.to] && !isShared[edge.from])
                   savings[regions[edge.to]] -= costs.toShares(edge);
               });
  for (auto [region, saving] : llvm::enumerate(savings))
    if (options.garbled.contains(region) || saving <= (options.isEager ? 0 : options.prices.layerWithKeys()))
      saving = 0;

  Builder builder(module);
  for (Node node = 0; node < flow.size(); ++node) {
    isShared[node] = savings[regions[node]] > 0;
    if (Operation *op = flow.values(node).front().getDefiningOp(); op && isShared[node])
      op->setLoc(FusedLoc::get({op->getLoc()}, builder.getI32IntegerAttr(int32_t(regions[node])), module.getContext()));
  }
  lowerToTerms(module, {flow, *ranges, stages}, std::move(isShared));
  return savings;
}

std::optional<unsigned> regionOf(Location location) {
  auto fused = dyn_cast<FusedLoc>(location);
  auto number = fused ? dyn_cast_if_present<IntegerAttr>(fused.getMetadata()) : IntegerAttr();
  return number ? std::optional(unsigned(number.getInt())) : std::nullopt;
}

} // namespace quatrain
