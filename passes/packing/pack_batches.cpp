#include "dialects/quat/options.h"
#include "model/he/costs.h"
#include "model/payloads/bfv.h"
#include "passes/packing/batches.h"
#include "passes/packing/passes.h"
#include "passes/packing/tracer.h"
#include "passes/packing/writer.h"
#include "passes/poly/passes.h"
#include "passes/refusal.h"
#include "passes/rlwe/passes.h"

#include <cmath>
#include <numeric>
#include <set>

using namespace mlir;

namespace quatrain {

#define GEN_PASS_DEF_PACKBATCHES
#include <passes/packing/Passes.h.inc>

namespace {

using namespace he;
using Kind = Atom::Kind;
using Moduli = std::vector<uint64_t>;

/// Twice what the largest ring holds. A trace stops here, and need not run to its end.
constexpr uint8_t hopelessDepth = 40;

/// The sizes of the last dimensions of the client's inputs, taken together.
std::vector<size_t> shapeHintsOf(ModuleOp module) {
  std::set<size_t> sizes;
  module.walk([&](quat::InputOp input) {
    size_t size = 1;
    for (int64_t dimension : llvm::reverse(quat::bufferType(input).getShape()))
      if ((size *= dimension) > 1 && input.getParty() == poly::clientOf(module))
        sizes.insert(size);
  });
  constexpr size_t mostHints = 6;
  return {sizes.rbegin(), std::next(sizes.rbegin(), ptrdiff_t(std::min(sizes.size(), mostHints)))};
}

/// Primes from `floor` up, until they hold `span` values.
Moduli primesFrom(uint64_t floor, const mpz_class &span) {
  Moduli primes;
  for (mpz_class product = 1; primes.empty() || product < span; product *= primes.back())
    primes.push_back(floor = lattice::primeAbove(floor, primeStep));
  return primes;
}

/// The fewest moduli suit a shallow program, and the smallest a deep one.
std::set<Moduli> plainModuliFor(const mpz_class &span) {
  constexpr unsigned mostBits = maxPlainBits - 1;
  unsigned count = (mpz_sizeinbase(span.get_mpz_t(), 2) + mostBits - 1) / mostBits;
  mpz_class root;
  mpz_root(root.get_mpz_t(), span.get_mpz_t(), count);
  return {primesFrom(root.get_ui(), span), primesFrom(1, span)};
}

struct Layouts {
  Sources inputs;
  /// One for each batch, and then for the outputs if there are any.
  std::vector<Mapping> mappings;
  double score;
};

/// Chooses the ring, the layouts and the plaintext moduli.
class Planner {
public:
  Planner(ModuleOp module, Circuit &circuit, ArrayRef<Location> sites, uint32_t outputSite, bfv::Payload &payload)
      : module(module), circuit(circuit), sites(sites), outputSite(outputSite), payload(payload),
        goal(stringOption(module, "optimize"), stringOption(module, "method")) {
    mpz_class span = 2;
    for (const auto &[least, greatest] : payload.ranges)
      span = std::max<mpz_class>(span, greatest - least + 1);
    plainModuli = plainModuliFor(span);
    for (const LinearForm &form : circuit.outputs)
      outputs.forms.push_back(&form);
    std::vector<const LinearForm *> forms = outputs.forms;
    for (const Batch &batch : circuit.batches)
      forms.insert(forms.end(), batch.rows.forms.begin(), batch.rows.forms.end());

    channelings =
        channelsToTry(circuit.inputs, circuit.arrays, shapeHintsOf(module), forms, circuit.scalars, goal.method);
    payload.firstResult = circuit.scalars.given(outputs.size(), 1);
  }

  /// Completes the payload, but for its parameters and layers. Throws `Unpackable` if no ring holds the noise.
  OwningOpRef<rlwe::ScheduleOp> run() && {
    uint32_t depth = circuit.deepest ? circuit.deepest->depth : 0;
    size_t fewestModuli = std::ranges::min(plainModuli, {}, &Moduli::size).size();
    for (uint32_t degree = leastDegree; degree <= greatestDegree; degree *= 2) {
      // What flooding and the smallest plaintext modulus take, and the least that a product does.
      if (100 + depth * (std::log2(degree) + 18) > secureModulusBits(degree))
        continue;
      for (bool avoidsMasks : {false, true})
        if (!avoidsMasks || !circuit.batches.empty())
          consider(chooseLayouts(degree, avoidsMasks));
      // A larger ring pays only where it allows fewer moduli, or fewer rows to cross.
      if (best && degree > leastDegree && bestPlain.size() == fewestModuli)
        break;
    }
    if (!best)
      throw Unpackable{circuit.deepest ? circuit.deepest->site : outputSite,
                       "this takes " + std::to_string(depth) +
                           " products in a row, and more noise than ring degree 32,768 holds"};
    std::move(best->packer).finish(payload.schedule);
    payload.schedule.recipe = circuit.scalars.finish(bestPlain);
    payload.schedule.stageCount = 2;
    best->schedule->setPlain(llvm::to_vector_of<int64_t>(bestPlain));
    return std::move(best->schedule);
  }

private:
  static void addResults(Sources &sources, const Batch &batch, const Mapping &mapping) {
    for (size_t row = 0; row < batch.atoms.size(); ++row) {
      Spot spot = mapping.resultOf(row, sources.slots);
      sources.spots[batch.atoms[row]] = {uint32_t(sources.replicas.size()) + spot.ciphertext,
                                         spot.slot & ~mapping.replicas};
    }
    sources.replicas.insert(sources.replicas.end(), mapping.placement.ciphertexts, mapping.replicas);
  }

  std::optional<Layouts> layOut(Sources sources, bool avoidsMasks, double bound) const {
    uint32_t degree = 2 * sources.slots.columns;
    Prices::Ring time = goal.prices.ring(degree);
    double limbs = nominalLimbs(degree), product = time.product(limbs) + time.decomposition(limbs);
    sources.spots.resize(circuit.atoms.size());
    Layouts layouts{sources, {}, scoreOfInputs(sources, goal)};
    auto map = [&](const Rows &rows, Purpose purpose) {
      auto mapping = chooseMapping(rows, sources, circuit.scalars, goal, purpose, bound - layouts.score);
      if (mapping)
        layouts.score += layouts.mappings.emplace_back(std::move(*mapping)).score;
      return mapping.has_value();
    };
    for (const Batch &batch : circuit.batches) {
      bool isSum = batch.kind == Kind::Sum;
      if (!map(batch.rows,
               {isSum ? Purpose::Kind::Broadcast : Purpose::Kind::Operands, batch.products * product, avoidsMasks}))
        return std::nullopt;
      addResults(sources, batch, layouts.mappings.back());
    }
    if (outputs.size() > 0 && !map(outputs, {Purpose::Kind::Answers}))
      return std::nullopt;
    return layouts;
  }

  Layouts chooseLayouts(uint32_t degree, bool avoidsMasks) const {
    std::optional<Layouts> chosen;
    for (const Channels &channels : channelings)
      for (bool isRepeated : {true, false}) {
        if (isRepeated ? goal.method == Method::Naive : goal.method != Method::Auto && goal.method != Method::Naive)
          continue;
        Sources sources = packInputs(degree, circuit.inputs, channels, isRepeated);
        bool hasCopies = !sources.replicas.empty() && sources.replicas[0] != 0;
        if (auto layouts = layOut(std::move(sources), avoidsMasks, chosen ? chosen->score : INFINITY))
          chosen = std::move(layouts);
        if (!hasCopies)
          break;
      }
    return std::move(chosen).value();
  }

  void writeBatch(ScheduleWriter &writer, const Batch &batch, const Sources &sources, const Mapping &mapping,
                  std::vector<Value> &ciphertexts) const {
    writer.location = rankedLocation(sites, circuit.atoms[batch.atoms[0]].site);
    std::vector<Value> results = writeLinear(writer, batch.rows, 0, sources, ciphertexts, mapping, true);
    if (batch.kind == Kind::Product) {
      std::vector<Value> others = writeLinear(writer, batch.rows, 1, sources, ciphertexts, mapping, true);
      for (size_t index = 0; index < results.size(); ++index)
        results[index] = writer.multiply(results[index], others[index]);
    } else if (batch.kind == Kind::Lookup) {
      std::vector<std::vector<SlotPolynomial>> polynomials(results.size());
      for (size_t row = 0; row < batch.atoms.size(); ++row) {
        Spot spot = mapping.resultOf(row, sources.slots);
        uint32_t table = circuit.atoms[batch.atoms[row]].detail;
        polynomials[spot.ciphertext].push_back(
            {spot.slot, circuit.scalars.interpolate(table), uint32_t(circuit.scalars.entriesOf(table).size())});
      }
      for (size_t index = 0; index < results.size(); ++index)
        results[index] = writePolynomials(writer, results[index], polynomials[index]);
    }
    ciphertexts.insert(ciphertexts.end(), results.begin(), results.end());
  }

  /// With `gathers`, false unless that leaves fewer answers.
  bool write(ScheduleWriter &writer, const Layouts &layouts, bool gathers) const {
    Sources sources = layouts.inputs;
    writer.startLayer(0, module->getLoc());
    std::vector<Scalar> values;
    for (uint32_t atom : circuit.inputs)
      values.push_back(circuit.atoms[atom].detail);
    std::vector<Value> ciphertexts = writer.inputs(sources, circuit.inputs, values);
    for (size_t index = 0; index < circuit.batches.size(); ++index) {
      writeBatch(writer, circuit.batches[index], sources, layouts.mappings[index], ciphertexts);
      addResults(sources, circuit.batches[index], layouts.mappings[index]);
    }
    if (outputs.size() == 0)
      return true;

    const Mapping &mapping = layouts.mappings.back();
    writer.location = rankedLocation(sites, outputSite);
    std::vector<Scalar> results(outputs.size());
    std::iota(results.begin(), results.end(), payload.firstResult);
    ciphertexts = writeLinear(writer, outputs, 0, sources, ciphertexts, mapping, true);
    std::vector<Spot> spots = mapping.results(sources.slots);
    if (gathers && !gather(writer, ciphertexts, spots))
      return false;
    writer.answer(ciphertexts, spots, 0, results);
    return true;
  }

  void consider(const Layouts &layouts) {
    uint32_t degree = 2 * layouts.inputs.slots.columns;
    bool isSparse =
        outputs.size() > 0 && (layouts.mappings.back().placement.ciphertexts - 1) * size_t{degree} >= outputs.size();
    // Gathering takes another mask. It is done wherever this ring can bear that.
    if (!isSparse || goal.method != Method::Auto || !consider(layouts, true))
      consider(layouts, false);
  }

  /// Whether any moduli hold it.
  bool consider(const Layouts &layouts, bool gathers) {
    uint32_t degree = 2 * layouts.inputs.slots.columns;
    auto writer = std::make_shared<ScheduleWriter>(module.getLoc(), circuit.scalars, degree,
                                                   integerOption(module, "statistical_security", 40));
    if (!write(*writer, layouts, gathers))
      return false;
    bool fits = false;
    for (const Moduli &plain : plainModuli) {
      writer->schedule->setPlain(llvm::to_vector_of<int64_t>(plain));
      std::optional<Schedule> lowered = rlwe::tryLowering(*writer->schedule);
      fits |= lowered.has_value();
      if (double score = lowered ? scoreOf(*lowered) : INFINITY; score < bestScore)
        std::tie(best, bestPlain, bestScore) = std::tuple(writer, plain, score);
    }
    return fits;
  }

  double scoreOf(const Schedule &lowered) const {
    Counts counts = countsOf(lowered, goal.prices);
    double once = counts.encodingSeconds;
    for (auto [rotation, limbs] : keysOf(lowered))
      once += goal.prices.ring(lowered.parameters.degree).key(limbs);
    return goal.score(double(counts.rotations), double(counts.inputs + counts.answers),
                      counts.seconds + Prices::onceShare * once);
  }

  ModuleOp module;
  Circuit &circuit;
  ArrayRef<Location> sites;
  uint32_t outputSite;
  bfv::Payload &payload;
  const Goal goal;
  std::set<Moduli> plainModuli;
  Rows outputs;
  std::vector<Channels> channelings;
  std::shared_ptr<ScheduleWriter> best;
  Moduli bestPlain;
  double bestScore = INFINITY;
};

struct PackBatches : ThrowingPass<impl::PackBatchesBase<PackBatches>> {
  void runOrThrow() override {
    ModuleOp module = getOperation();
    auto ports = module->getAttrOfType<ArrayAttr>(outputsAttribute);
    if (!ports)
      throw Refused("`pack-batches` needs a module that `poly-lower` has lowered");
    bfv::Payload payload{uint32_t(poly::clientOf(module))};
    uint64_t outputCount = 0;
    for (auto port : ports.getAsRange<ArrayAttr>()) {
      auto field = [&](size_t index) { return quat::toInteger(cast<IntegerAttr>(port[index])); };
      outputCount += field(0).get_ui();
      payload.ranges.emplace_back(field(1), field(2));
    }

    std::vector<Location> sites;
    try {
      Trace trace = he::trace(module, sites, hopelessDepth);
      payload.hasVerdict = trace.demands.size() > outputCount;
      uint32_t outputSite = trace.demands.empty() ? 0 : trace.graph.siteOf(trace.demands.back().value.node);
      Circuit circuit(trace);
      OwningOpRef<rlwe::ScheduleOp> schedule = Planner(module, circuit, sites, outputSite, payload).run();
      rlwe::setPayload(*schedule, bfv::encode(payload));
      module.push_back(schedule.release());
    } catch (const Unpackable &failure) {
      throw ThrownRefusal{sites[failure.site],
                          failure.reason + ", which is too much for `bfv`; `gazelle` takes any size and depth"};
    }
  }
};

} // namespace
} // namespace quatrain
