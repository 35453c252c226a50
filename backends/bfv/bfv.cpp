#include "backends/bfv/bfv.h"

#include "backends/bfv/planner.h"
#include "backends/he/tracer.h"
#include "dialects/quat/options.h"
#include "model/payloads/bfv.h"
#include "passes/bytecode/bytecode.h"
#include "passes/he/passes.h"
#include "passes/quat/builder.h"
#include "passes/quat/passes.h"

#include <set>

using namespace mlir;

namespace quatrain {
namespace {

/// Twice what the largest ring holds. A trace stops here, and need not run to its end.
constexpr uint8_t hopelessDepth = 40;

/// The sizes of the last dimensions of the client's inputs, taken together.
std::vector<size_t> shapeHintsOf(ModuleOp module) {
  std::set<size_t> sizes;
  module.walk([&](quat::InputOp input) {
    size_t size = 1;
    for (int64_t dimension : llvm::reverse(quat::bufferType(input).getShape()))
      if ((size *= dimension) > 1 && input.getParty() == he::clientOf(module))
        sizes.insert(size);
  });
  constexpr size_t mostHints = 6;
  return {sizes.rbegin(), std::next(sizes.rbegin(), ptrdiff_t(std::min(sizes.size(), mostHints)))};
}

class Bfv : public Backend {
  StringRef name() const override { return "bfv"; }

  Refusals admit(ModuleOp module) const override {
    Refusals refusals = he::admitParties(module, name());
    module.walk([&](quat::OutputOp output) {
      if (refusals.empty() && output.getParty() == 1 - he::clientOf(module))
        refusals.push_back(refusalAt(output.getLoc(), Refusal::Kind::Unsupported,
                                     "under `bfv` one party gets every output; `gazelle` gives outputs to both"));
    });
    return refusals;
  }

  void addPasses(OpPassManager &passes, bool optimize) const override {
    passes.addPass(createRemoveDead());
    passes.addPass(createEncryptInputs());
    if (optimize)
      passes.addPass(createInlineCalls());
    passes.addPass(createSimplify());
    if (optimize) {
      // Only so that one table can span the trips of a short loop.
      passes.addPass(createUnrollLoops({.loopOps = 256, .totalOps = 4096}));
      passes.addPass(createSimplify());
      passes.addPass(createForwardStores());
      passes.addPass(createRemoveDead());
      passes.addPass(createBalanceExtremes());
    }
    // What an arm that is not taken computes is multiplied by 0, whatever it is.
    passes.addPass(createFlattenConditions({.guardNarrowings = false}));
    passes.addPass(createSpreadAccesses());
    passes.addPass(createGatherFailure());
    passes.addPass(createSimplify());
    if (optimize)
      passes.addPass(createHoistInvariants());
    passes.addPass(createRemoveDead());
    passes.addPass(createTabulate());
    passes.addPass(createRemoveDead());
    passes.addPass(createLowerToEncrypted());
    passes.addPass(createRemoveDead());
    passes.addPass(createNarrowWidths());
  }

  Refusals generate(ModuleOp module, const Compilation &compilation, vm::Program &program) const override {
    for (quat::OutputOp output : collect<quat::OutputOp>(module))
      program.outputs.push_back(
          {output.getParty(), {}, uint64_t(quat::bufferType(output.getBuffer()).getNumElements())});
    bfv::Request request{{stringOption(module, "optimize"), stringOption(module, "method")},
                         unsigned(integerOption(module, "statistical_security", 40)),
                         2,
                         shapeHintsOf(module),
                         0};
    compilation.lower(module, *this);

    bfv::Payload payload{uint32_t(he::clientOf(module))};
    auto bounds = module->getAttrOfType<ArrayAttr>(outputBoundsAttribute).getAsRange<IntegerAttr>().begin();
    uint64_t outputCount = 0;
    for (vm::Port &port : program.outputs) {
      quat::Range range{quat::toInteger(*bounds++), quat::toInteger(*bounds++)};
      port.type = {range.width(), range.isSigned()};
      payload.ranges.push_back({range.least, range.greatest});
      request.outputSpan = std::max<quat::Integer>(request.outputSpan, range.greatest - range.least + 1);
      outputCount += port.count;
    }
    he::emitHolders(module, compilation, program);

    std::vector<Location> sites;
    std::optional<bfv::Planned> planned;
    try {
      he::Trace trace = he::trace(module, compilation, sites, hopelessDepth);
      payload.hasVerdict = trace.demands.size() > outputCount;
      if (!trace.demands.empty())
        request.outputSite = trace.graph.siteOf(trace.demands.back().value.node);
      bfv::Circuit circuit(trace);
      planned = bfv::plan(circuit, request);
    } catch (const he::Unpackable &failure) {
      return {refusalAt(sites[failure.site], Refusal::Kind::Unsupported,
                        failure.reason + ", which is too much for `bfv`; `gazelle` takes any size and depth")};
    }
    payload.firstResult = planned->firstResult;
    payload.schedule = std::move(planned->finished.schedule);
    program.payload = bfv::encode(payload);
    program.estimatedGates = payload.schedule.layers[0].steps.size() * payload.schedule.parameters.plain.size();
    SiteTable table(program);
    for (auto [site, rotations] : planned->finished.rotationsBySite) {
      uint32_t index = table.indexOf(sites[site]);
      program.payloadCosts.resize(program.sites.size());
      program.payloadCosts[index] += rotations;
    }
    return {};
  }
};

} // namespace

const Backend &bfvBackend() {
  static const Bfv backend;
  return backend;
}

} // namespace quatrain
