#include "passes/poly/tracer.h"

#include "dialects/poly/poly.h"
#include "passes/quat/builder.h"
#include "passes/quat/passes.h"
#include "passes/run.h"
#include "passes/trace/tracer.h"

#include <llvm/ADT/TypeSwitch.h>

using namespace mlir;

namespace quatrain::he {
using namespace poly;
namespace {

/// A table's cell is an `Expression` whose scale is the table's number.
class Terms final : public Semantics<Expression> {
public:
  explicit Terms(Trace &trace) : trace(trace), graph(trace.graph), scalars(graph.scalars) {}

  Expression constant(const quat::Integer &value) override {
    return Graph::known(value.fits_slong_p() ? scalars.constant(value.get_si()) : scalars.constant(mpq_class(value)));
  }

  Step stepOf(Operation *op) override {
    using In = Operands<Expression>;
    return TypeSwitch<Operation *, Step>(op)
        .Case([&](AddOp) { return [this](In in) { return graph.add(in[0], in[1]); }; })
        .Case([&](SubOp) { return [this](In in) { return graph.subtract(in[0], in[1]); }; })
        .Case([&](MulOp) { return [this](In in) { return graph.multiply(in[0], in[1]); }; })
        .Case([&](HalveOp) {
          return [this](In in) { return graph.multiply(in[0], Graph::known(scalars.constant(mpq_class(1, 2)))); };
        })
        .Case([&](HeldOp held) { return [this, held](In) { return hold(held); }; })
        .Case([&](SharedOp) {
          return [this](In) { return graph.input(trace.shares.emplace_back(scalars.given(1, 0))); };
        })
        .Case([&](EntryOp) { return [this](In in) { return Graph::known(entries.emplace_back(in[0].scale)); }; })
        .Case([&](TableOp) { return [this](In) { return Graph::known(scalars.table(std::exchange(entries, {}))); }; })
        .Case([&](LookupOp) { return [this](In in) { return graph.lookup(in[1], in[0].scale); }; })
        .Case([&](DemandOp demand) {
          return [this, bits = demand.getBits()](In in) {
            trace.demands.push_back({in[0], graph.site, bits, uint32_t(trace.shares.size())});
            return in[0];
          };
        });
  }

private:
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
  Trace trace;
  trace.graph.mostDepth = mostDepth;
  Terms semantics(trace);
  tracer.run(semantics, trace.graph.site);
  return trace;
}

} // namespace quatrain::he
