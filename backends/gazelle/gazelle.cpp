#include "backends/gazelle/gazelle.h"

#include "backends/gazelle/halves.h"
#include "backends/gazelle/layers.h"
#include "backends/he/tracer.h"
#include "backends/yao/yao.h"
#include "dialects/quat/options.h"
#include "model/he/costs.h"
#include "passes/bytecode/bytecode.h"
#include "passes/he/partition.h"
#include "passes/he/passes.h"
#include "passes/quat/builder.h"
#include "passes/quat/passes.h"
#include "runtime/vm/file.h"

using namespace mlir;

namespace quatrain {
namespace {

void addPreparation(OpPassManager &passes, bool optimize) {
  passes.addPass(createRemoveDead());
  if (optimize)
    passes.addPass(createInlineCalls());
  passes.addPass(createSimplify());
  if (optimize)
    passes.addPass(createForwardStores());
  passes.addPass(createFlattenConditions({.guardNarrowings = false}));
  passes.addPass(createExpandAccesses());
  passes.addPass(createSimplify());
  if (optimize)
    passes.addPass(createHoistInvariants());
  passes.addPass(createRemoveDead());
}

/// Tries to make the homomorphic half of a partitioned module.
class Attempt {
public:
  Attempt(ModuleOp partitioned, const Compilation &compilation, std::vector<double> savings, bool isEager)
      : terms(partitioned.clone()), compilation(compilation), savings(std::move(savings)), isEager(isEager) {}

  /// Gives nothing if a region turns out dearer than its gates, and then adds at least one to `garbled`.
  std::optional<gazelle::Homomorphic> run(uint64_t plain, DenseSet<unsigned> &garbled) {
    gazelle::keepTerms(*terms);
    compilation.run(*terms, [](OpPassManager &passes) {
      passes.addPass(createRemoveDead());
      passes.addPass(createNarrowWidths());
    });
    he::Trace trace = he::trace(*terms, compilation, sites);
    gazelle::Sharing sharing(trace);

    // A recurrence shows itself by its many rounds and layers, which it would take long to pack only to find that out.
    constexpr double roundSeconds = 0.5e-3, leastLayerSeconds = 2e-3;
    std::vector<double> left = savings;
    for (uint32_t site : sharing.roundSites)
      charge(savings, site, roundSeconds);
    for (const gazelle::RowGroup &group : sharing.groups)
      charge(left, group.site, leastLayerSeconds);
    if (dropsRegions(left, garbled) || dropsRegions(savings, garbled))
      return std::nullopt;

    auto schedule = gazelle::schedule(sharing, trace.graph.scalars,
                                      {stringOption(*terms, "optimize"), stringOption(*terms, "method")}, plain,
                                      integerOption(*terms, "statistical_security", 40));
    if (!schedule)
      throw he::Unpackable{0, "no ring holds the noise"};
    for (auto [group, layer] : llvm::zip_equal(sharing.groups, schedule->layers)) {
      he::Counts counts = he::countsOf(schedule->parameters, layer);
      charge(savings, group.site, counts.seconds + he::TimeModel::onceShare * counts.encodingSeconds);
      layerSites.push_back(sites[group.site]);
    }
    if (dropsRegions(savings, garbled))
      return std::nullopt;
    return gazelle::Homomorphic{std::move(*schedule), {}, std::move(trace.shares), std::move(sharing.rounds), {}};
  }

  OwningOpRef<ModuleOp> terms;
  std::vector<Location> layerSites;

private:
  void charge(std::vector<double> &accounts, uint32_t site, double seconds) const {
    if (auto region = regionOf(sites[site]))
      accounts[*region] -= seconds;
  }

  bool dropsRegions(std::span<const double> accounts, DenseSet<unsigned> &garbled) const {
    size_t before = garbled.size();
    for (unsigned region = 0; region < accounts.size(); ++region)
      if (accounts[region] < 0 && !isEager)
        garbled.insert(region);
    return garbled.size() > before;
  }

  const Compilation &compilation;
  std::vector<double> savings;
  bool isEager;
  std::vector<Location> sites;
};

class Gazelle : public GarbledCircuits {
  StringRef name() const override { return "gazelle"; }

  Refusals admit(ModuleOp module) const override { return he::admitParties(module, name()); }

  /// Only up to the first partition: what follows needs a trace.
  void addPasses(OpPassManager &passes, bool optimize) const override {
    addPreparation(passes, optimize);
    passes.addPass(createPartition());
    passes.addPass(createRemoveDead());
  }

  Refusals generate(ModuleOp module, const Compilation &compilation, vm::Program &program) const override {
    // The circuit is garbled before any input is known, so a public one is fed by the server.
    gazelle::Payload payload{uint32_t(he::clientOf(module))};
    std::vector<int32_t> owners;
    module.walk([&](quat::InputOp input) {
      if (owners.emplace_back(input.getParty()) == quat::everyone)
        input.setParty(1 - he::clientOf(module));
    });
    auto restoreOwners = [&](vm::Program &part) {
      for (auto [port, owner] : llvm::zip_equal(part.inputs, owners))
        port.party = owner;
    };

    OwningOpRef<ModuleOp> prepared = module.clone(), circuit;
    compilation.run(*prepared, [&](OpPassManager &passes) { addPreparation(passes, compilation.optimizes()); });
    PartitionRules options{stringOption(module, "method", "auto") != "auto"};
    std::vector<Location> layerSites;
    while (!payload.homomorphic) {
      circuit = prepared->clone();
      std::vector<double> savings = partition(*circuit, options);
      compilation.run(*circuit, [](OpPassManager &passes) { passes.addPass(createRemoveDead()); });
      uint64_t plain = gazelle::plainModulusOf(*circuit);
      if (plain == 0)
        break;
      Attempt attempt(*circuit, compilation, std::move(savings), options.isEager);
      try {
        payload.homomorphic = attempt.run(plain, options.garbled);
      } catch (const he::Unpackable &) {
        // A circuit stays rolled, whatever its size.
        break;
      }
      if (!payload.homomorphic)
        continue;
      vm::Program holders;
      he::emitHolders(*attempt.terms, compilation, holders);
      restoreOwners(holders);
      payload.homomorphic->holders = vm::serialize(holders);
      layerSites = std::move(attempt.layerSites);
      gazelle::keepCircuit(*circuit, plain);
    }

    ModuleOp garbled = payload.homomorphic ? *circuit : module;
    compilation.lower(garbled, yaoBackend());
    if (Refusals refusals = emit(garbled, compilation.limits(), program); !refusals.empty())
      return refusals;
    restoreOwners(program);
    SiteTable table(program);
    for (auto [layer, site] : llvm::enumerate(layerSites))
      payload.homomorphic->sites[layer] = table.indexOf(site, "layer " + std::to_string(layer));
    gazelle::store(payload, program);
    return {};
  }
};

} // namespace

const Backend &gazelleBackend() {
  static const Gazelle backend;
  return backend;
}

} // namespace quatrain
