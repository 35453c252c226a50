#include "passes/packing/tracer.h"

#include "passes/poly/passes.h"
#include "passes/primitives/passes.h"
#include "passes/quat/builder.h"
#include "passes/quat/passes.h"
#include "passes/run.h"
#include "passes/trace/tracer.h"

#include <llvm/ADT/TypeSwitch.h>

using namespace mlir;

namespace quatrain::he {
using namespace poly;
namespace {

/// An operation's number in the module as it was before its products were factored.
constexpr StringLiteral siteAttribute = "poly.site";

uint32_t siteOf(Operation *op) {
  auto site = op->getAttrOfType<IntegerAttr>(siteAttribute);
  return site ? site.getInt() : 0;
}

/// A table's cell is an `Expression` whose scale is the table's number. A vector's has its number as the node, and for
/// weights their shift as the scale.
class Terms final : public Semantics<Expression> {
public:
  explicit Terms(Trace &trace) : trace(trace), graph(trace.graph), scalars(graph.scalars) {}

  Expression constant(const quat::Integer &value) override {
    return Graph::known(value.fits_slong_p() ? scalars.constant(value.get_si()) : scalars.constant(mpq_class(value)));
  }

  Step stepOf(Operation *op) override {
    using In = Operands<Expression>;
    auto step = [&](auto work) -> Step {
      return [this, work, site = siteOf(op)](In in) {
        graph.site = site;
        return work(in);
      };
    };
    return TypeSwitch<Operation *, Step>(op)
        .Case([&](AddOp) { return step([this](In in) { return graph.add(in[0], in[1]); }); })
        .Case([&](SubOp) { return step([this](In in) { return graph.subtract(in[0], in[1]); }); })
        .Case([&](MulOp) { return step([this](In in) { return graph.multiply(in[0], in[1]); }); })
        .Case([&](HalveOp) {
          return step([this](In in) { return graph.multiply(in[0], Graph::known(scalars.constant(mpq_class(1, 2)))); });
        })
        .Case([&](HeldOp held) { return step([this, held](In) { return hold(held); }); })
        .Case([&](SharedOp) {
          return step([this](In) { return graph.input(trace.shares.emplace_back(scalars.given(1, 0))); });
        })
        .Case([&](EntryOp) { return step([this](In in) { return Graph::known(entries.emplace_back(in[0].scale)); }); })
        .Case([&](TableOp) {
          return step([this](In) { return Graph::known(scalars.table(std::exchange(entries, {}))); });
        })
        .Case([&](LookupOp) { return step([this](In in) { return graph.lookup(in[1], in[0].scale); }); })
        .Case([&](ElementOp) { return step([this](In in) { return addElement(in[0]); }); })
        .Case([&](VectorOp vector) {
          return step(
              [this, isWeights = vector.getIsWeights()](In in) { return isWeights ? endWeights() : endInputs(in[0]); });
        })
        .Case([&](DotOp) { return step([this](In in) { return dot(in[0], in[1], in[2]); }); })
        .Case([&](DemandOp demand) {
          return step([this, bits = demand.getBits()](In in) {
            trace.demands.push_back({in[0], graph.site, bits, uint32_t(trace.shares.size())});
            return in[0];
          });
        });
  }

  /// The sites of the dot products whose vectors turned out to be unfit. The trace is of no use if there is any.
  DenseSet<uint32_t> unfit;

private:
  static constexpr Expression unfitVector{UINT32_MAX};

  Expression addElement(Expression element) {
    if (elements.empty())
      firstNode = graph.size();
    elements.push_back(element);
    return element.node ? element : Expression();
  }

  /// Weights are fit if they are the server's own numbers, and no constants.
  Expression endWeights() {
    std::vector<Scalar> pattern;
    bool isFit = true;
    for (Expression element : elements) {
      isFit &= element.node == 0 && !scalars.isConstant(element.scale);
      pattern.push_back(element.scale);
    }
    elements.clear();
    if (!isFit)
      return unfitVector;
    Scalar shift = pattern.empty() ? 0 : std::ranges::min(pattern);
    for (Scalar &weight : pattern)
      weight -= shift;
    auto [entry, isNew] = patterns.try_emplace(pattern, patterns.size());
    if (isNew)
      graph.weightPatterns.push_back(std::move(pattern));
    return {entry->second, shift};
  }

  /// Inputs are fit if each is 0 or an encrypted number of its own, and none is scaled.
  Expression endInputs(Expression sum) {
    Graph::Inputs inputs{{}, {}, sum, elements.empty() ? graph.size() : firstNode};
    bool isFit = true;
    for (auto [position, element] : llvm::enumerate(elements))
      if (element != Expression()) {
        isFit &= element.node != 0 && element.scale == Scalars::one;
        inputs.elements.emplace_back(element.node, position);
      }
    elements.clear();
    std::ranges::sort(inputs.byNode = inputs.elements);
    if (!isFit ||
        std::ranges::adjacent_find(inputs.byNode, {}, [](auto entry) { return entry.first; }) != inputs.byNode.end())
      return unfitVector;
    graph.inputVectors.push_back(std::move(inputs));
    return {uint32_t(graph.inputVectors.size() - 1)};
  }

  Expression dot(Expression start, Expression weights, Expression inputs) {
    if (weights != unfitVector && inputs != unfitVector)
      return graph.dot(start, {{weights.node, weights.scale}, inputs.node});
    // Any fresh number lets the run go on, and find the others.
    unfit.insert(graph.site);
    return graph.input(Scalars::zero);
  }

  Expression hold(HeldOp held) {
    IntegerType type = held.getNumber();
    Scalar value = scalars.held(held.getByClient() ? Side::Client : Side::Server, {type.getWidth(), type.isSigned()});
    if (!held.getByClient())
      return Graph::known(value);
    if (std::exchange(lastArray, held.getLoc()) != held.getLoc())
      trace.clientArrays.push_back(0);
    ++trace.clientArrays.back();
    return graph.input(value);
  }

  Trace &trace;
  Graph &graph;
  Scalars &scalars;
  std::vector<Scalar> entries;
  std::vector<Expression> elements;
  uint32_t firstNode = 0;
  std::map<std::vector<Scalar>, uint32_t> patterns;
  std::optional<Location> lastArray;
};

} // namespace

Trace trace(ModuleOp terms, std::vector<Location> &sites, uint8_t mostDepth) {
  OwningOpRef<ModuleOp> traced = terms.clone();
  for (HoldOp hold : collect<HoldOp>(*traced))
    IRRewriter(hold).replaceOpWithNewOp<HeldOp>(hold, hold.getType(), hold.getByClient(),
                                                cast<IntegerType>(hold.getValue().getType()));
  (void)runPasses(*traced, [](OpPassManager &passes) { passes.addPass(createRemoveDead()); });
  Tracer tracer(*traced);
  for (uint32_t site = 0; site <= tracer.operations().size(); ++site)
    sites.push_back(tracer.locationOf(site));
  // Most constants and products make no node.
  auto [nodes, busiest] = tracer.estimate([](Operation *op) { return isa<LiftOp, MulOp>(op) ? 0.25 : 1; });
  if (nodes > mostTerms)
    throw Unpackable::tooLarge(llvm::find(sites, busiest) - sites.begin());

  Builder builder(terms);
  for (auto [site, op] : llvm::enumerate(tracer.operations()))
    op->setAttr(siteAttribute, builder.getIndexAttr(int64_t(site)));
  // A dot product takes the number of its loop.
  SmallVector<scf::ForOp> sums = collect<scf::ForOp>(*traced);
  llvm::erase_if(sums, [](scf::ForOp loop) { return !loop->hasAttr(productAttribute); });
  for (auto [number, loop] : llvm::enumerate(sums))
    loop->setAttr(siteAttribute, builder.getIndexAttr(int64_t(number)));
  for (;;) {
    Trace trace;
    trace.graph.mostDepth = mostDepth;
    Terms semantics(trace);
    uint32_t place = 0;
    if (sums.empty()) {
      tracer.run(semantics, place);
      return trace;
    }
    OwningOpRef<ModuleOp> factored = traced->clone();
    (void)runPasses(*factored, [](OpPassManager &passes) { passes.addPass(createFactorProducts()); });
    Tracer(*factored).run(semantics, place);
    if (semantics.unfit.empty())
      return trace;
    for (uint32_t number : semantics.unfit)
      sums[number].walk([](scf::ForOp loop) { loop->removeAttr(productAttribute); });
  }
}

} // namespace quatrain::he
