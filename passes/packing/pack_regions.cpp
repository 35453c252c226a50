#include "dialects/quat/options.h"
#include "model/he/costs.h"
#include "passes/packing/passes.h"
#include "passes/packing/sharing.h"
#include "passes/packing/tracer.h"
#include "passes/packing/writer.h"
#include "passes/poly/halves.h"
#include "passes/poly/partition.h"
#include "passes/quat/passes.h"
#include "passes/rlwe/passes.h"
#include "passes/run.h"

#include <cmath>
#include <numeric>

using namespace mlir;

namespace quatrain {

#define GEN_PASS_DEF_PACKREGIONS
#include <passes/packing/Passes.h.inc>

namespace {

using namespace he;
using gazelle::RowGroup;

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

/// A group of rows, with the layout that suits it best.
struct PlannedLayer {
  const RowGroup *group;
  Sources sources;
  Mapping mapping;
  double score;
};

Rows rowsOf(const RowGroup &group) {
  Rows rows;
  for (const LinearForm &form : group.forms)
    rows.forms.push_back(&form);
  return rows;
}

std::vector<uint32_t> atomsOf(const RowGroup &group) {
  std::vector<uint32_t> atoms(group.inputs.size());
  std::iota(atoms.begin(), atoms.end(), 0);
  return atoms;
}

class LayerPlanner {
public:
  LayerPlanner(gazelle::Sharing &sharing, const Scalars &scalars, const Goal &goal, uint32_t degree)
      : sharing(sharing), scalars(scalars), goal(goal), degree(degree) {}

  /// A long row is summed by folds, which short rows in the same ciphertext rule out: it then takes a diagonal for each
  /// term. So the two kinds become layers of their own, if that at least halves the score.
  std::vector<PlannedLayer> plan(const RowGroup &group) {
    PlannedLayer whole = layOut(group);
    std::vector<PlannedLayer> layers;
    double score = 0;
    for (RowGroup &part : goal.method == Method::Auto ? sharing.splitByLength(group) : std::vector<RowGroup>())
      for (PlannedLayer &layer : plan(parts.emplace_back(std::move(part))))
        score += layers.emplace_back(std::move(layer)).score;
    if (layers.empty() || 2 * score > whole.score)
      layers = {std::move(whole)};
    return layers;
  }

private:
  PlannedLayer layOut(const RowGroup &group) const {
    Rows rows = rowsOf(group);
    std::vector<uint32_t> atoms = atomsOf(group);
    size_t count = atoms.size();
    std::optional<PlannedLayer> best;
    for (const Channels &channels : channelsToTry(atoms, {&count, 1}, {}, rows.forms, scalars, goal.method)) {
      Sources sources = packInputs(degree, atoms, channels, goal.method != Method::Naive);
      double inputs = scoreOfInputs(sources, goal), bound = best ? best->score : INFINITY;
      if (auto mapping = chooseMapping(rows, sources, scalars, goal, {Purpose::Kind::Shares}, bound - inputs))
        best = {&group, std::move(sources), *mapping, inputs + mapping->score};
    }
    return std::move(best).value();
  }

  gazelle::Sharing &sharing;
  const Scalars &scalars;
  const Goal &goal;
  uint32_t degree;
  std::deque<RowGroup> parts;
};

void writeLayer(ScheduleWriter &writer, const PlannedLayer &layer) {
  const auto &[group, sources, mapping, score] = layer;
  std::vector<Value> inputs = writer.inputs(sources, atomsOf(*group), group->inputs, group->isShared);
  writer.answer(writeLinear(writer, rowsOf(*group), 0, sources, inputs, mapping, false), mapping.results(sources.slots),
                mapping.fold, group->results);
}

/// Packs the terms of one partition, and charges each region's rounds and layers against the seconds that it saves.
class Attempt {
public:
  Attempt(ModuleOp terms, std::vector<double> savings, PartitionRules &rules)
      : terms(terms), savings(std::move(savings)), rules(rules),
        goal(stringOption(terms, "optimize"), stringOption(terms, "method")) {}

  /// Gives nothing if a region turns out dearer than its gates, and then adds at least one to the rules' `garbled`.
  /// Throws `Unpackable`.
  OwningOpRef<rlwe::ScheduleOp> run(uint64_t plain) && {
    Trace trace = he::trace(terms, sites);
    gazelle::Sharing sharing(trace);
    const Scalars &scalars = trace.graph.scalars;

    // A recurrence shows itself by its many rounds and layers, which it would take long to pack only to find that out.
    std::vector<double> left = savings;
    for (uint32_t site : sharing.roundSites)
      charge(savings, site, Prices::round);
    for (const RowGroup &group : sharing.groups)
      charge(left, group.sites[0], goal.prices.leastLayer());
    if (dropsRegions(left) || dropsRegions(savings))
      return {};

    // No smaller ring holds a product by a plaintext, with its flooding.
    for (uint32_t degree = 2 * leastDegree; degree <= greatestDegree; degree *= 2) {
      ScheduleWriter writer(terms.getLoc(), scalars, degree, integerOption(terms, "statistical_security", 40));
      writer.schedule->setPlain(int64_t(plain));
      LayerPlanner planner(sharing, scalars, goal, degree);
      std::vector<uint32_t> layerSites;
      for (auto [index, group] : llvm::enumerate(sharing.groups)) {
        for (const PlannedLayer &layer : planner.plan(group)) {
          writer.startLayer(group.stage, sites[layerSites.emplace_back(layer.group->sites[0])]);
          writeLayer(writer, layer);
        }
        // A ring that cannot hold the first few layers is given up early.
        if (std::has_single_bit(index) && rlwe::needsKeys(*writer.schedule) && !rlwe::tryLowering(*writer.schedule))
          break;
      }
      std::optional<Schedule> lowered = rlwe::tryLowering(*writer.schedule);
      if (!lowered)
        continue;
      for (auto [site, layer] : llvm::zip_equal(layerSites, lowered->layers)) {
        Counts counts = countsOf(lowered->parameters, layer, goal.prices);
        charge(savings, site, counts.seconds + Prices::onceShare * counts.encodingSeconds);
      }
      if (dropsRegions(savings))
        return {};

      Schedule tables{{}, scalars.finish({&plain, 1}), sharing.stageCount, {}, {}, {}};
      std::move(writer.packer).finish(tables);
      vm::Program carrier;
      gazelle::store({uint32_t(poly::clientOf(terms)),
                      {{std::move(tables), {}, std::move(trace.shares), std::move(sharing.rounds), {}}}},
                     carrier);
      rlwe::setPayload(*writer.schedule, carrier.payload);
      return std::move(writer.schedule);
    }
    throw Unpackable{0, "no ring holds the noise"};
  }

private:
  void charge(std::vector<double> &accounts, uint32_t site, double seconds) const {
    if (auto region = regionOf(sites[site]))
      accounts[*region] -= seconds;
  }

  bool dropsRegions(std::span<const double> accounts) const {
    size_t before = rules.garbled.size();
    for (unsigned region = 0; region < accounts.size(); ++region)
      if (accounts[region] < 0 && !rules.isEager)
        rules.garbled.insert(region);
    return rules.garbled.size() > before;
  }

  ModuleOp terms;
  std::vector<double> savings;
  PartitionRules &rules;
  const Goal goal;
  std::vector<Location> sites;
};

struct PackRegions : ThrowingPass<impl::PackRegionsBase<PackRegions>> {
  using ThrowingPass::ThrowingPass;

  void runOrThrow() override {
    ModuleOp module = getOperation();
    module.walk([&](quat::InputOp input) {
      if (input.getParty() == quat::everyone)
        input.setParty(1 - poly::clientOf(module));
    });
    OwningOpRef<ModuleOp> prepared = module.clone();
    if (failed(runPasses(*prepared, [&](OpPassManager &passes) { addPreparation(passes, optimize); })))
      return signalPassFailure();

    PartitionRules rules{stringOption(module, "method", "auto") != "auto"};
    OwningOpRef<rlwe::ScheduleOp> schedule;
    OwningOpRef<ModuleOp> circuit, terms;
    while (!schedule) {
      circuit = prepared->clone();
      std::vector<double> savings = partition(*circuit, rules);
      (void)runPasses(*circuit, [](OpPassManager &passes) { passes.addPass(createRemoveDead()); });
      uint64_t plain = gazelle::plainModulusOf(*circuit);
      if (plain == 0)
        break;
      gazelle::keepTerms(*(terms = circuit->clone()));
      if (failed(runPasses(*terms, [](OpPassManager &passes) {
            passes.addPass(createRemoveDead());
            passes.addPass(createNarrowWidths());
          })))
        return signalPassFailure();
      try {
        schedule = Attempt(*terms, std::move(savings), rules).run(plain);
      } catch (const Unpackable &) {
        // A circuit stays rolled, whatever its size.
        break;
      }
      if (schedule)
        gazelle::keepCircuit(*circuit, plain);
    }

    if (schedule) {
      module.getBodyRegion().takeBody(terms->getBodyRegion());
      module.push_back(schedule.release());
    } else {
      circuit = module.clone();
      module.getBody()->clear();
    }
    circuit->setName("circuit");
    module.push_back(circuit.release());
  }
};

} // namespace
} // namespace quatrain
