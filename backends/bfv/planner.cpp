#include "backends/bfv/planner.h"

#include "backends/bfv/gather.h"
#include "model/he/costs.h"

#include <cmath>
#include <numeric>
#include <set>

namespace quatrain::bfv {
namespace {

using namespace he;
using Kind = Atom::Kind;
using Moduli = std::vector<uint64_t>;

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

class Planner {
public:
  Planner(Circuit &circuit, const Request &request) : circuit(circuit), request(request), goal(request.goal) {
    for (const Form &form : circuit.outputs)
      outputs.forms.push_back(&form);
    std::vector<const Form *> forms = outputs.forms;
    for (const Batch &batch : circuit.batches)
      forms.insert(forms.end(), batch.rows.forms.begin(), batch.rows.forms.end());

    channelings =
        channelsToTry(circuit.inputs, circuit.arrays, request.shapeHints, forms, circuit.scalars, goal.method);
    firstResult = circuit.scalars.given(outputs.size(), 1);
  }

  Planned run() {
    uint32_t depth = circuit.deepest ? circuit.deepest->depth : 0;
    size_t fewestModuli = std::ranges::min(plainModuliFor(request.outputSpan), {}, &Moduli::size).size();
    for (uint32_t degree = leastDegree; degree <= greatestDegree; degree *= 2) {
      // What flooding and the smallest plaintext modulus take, and the least that a product does.
      if (100 + depth * (std::log2(degree) + 18) > secureModulusBits(degree))
        continue;
      for (bool avoidsMasks : {false, true})
        if (!avoidsMasks || !circuit.batches.empty())
          consider(chooseLayouts(degree, avoidsMasks));
      // A larger ring pays only where it allows fewer moduli, or fewer rows to cross.
      if (best && degree > leastDegree && best->finished.schedule.parameters.plain.size() == fewestModuli)
        break;
    }
    if (!best)
      throw Unpackable{circuit.deepest ? circuit.deepest->site : request.outputSite,
                       "this takes " + std::to_string(depth) +
                           " products in a row, and more noise than ring degree 32,768 holds"};
    return std::move(*best);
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
    TimeModel time{double(degree)};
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

  void writeBatch(StepWriter &writer, const Batch &batch, const Sources &sources, const Mapping &mapping,
                  std::vector<uint32_t> &steps) const {
    writer.site = circuit.atoms[batch.atoms[0]].site;
    std::vector<uint32_t> results = writeLinear(writer, batch.rows, 0, sources, steps, mapping, true);
    if (batch.kind == Kind::Product) {
      std::vector<uint32_t> others = writeLinear(writer, batch.rows, 1, sources, steps, mapping, true);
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
    steps.insert(steps.end(), results.begin(), results.end());
  }

  /// With `gathers`, nothing unless that leaves fewer answers.
  std::optional<DraftLayer> write(const Layouts &layouts, Packer &packer, bool gathers) const {
    Sources sources = layouts.inputs;
    StepWriter writer(packer, 2 * sources.slots.columns);
    std::vector<Scalar> values;
    for (uint32_t atom : circuit.inputs)
      values.push_back(circuit.atoms[atom].detail);
    std::vector<uint32_t> steps = writer.inputs(sources, circuit.inputs, values);
    for (size_t index = 0; index < circuit.batches.size(); ++index) {
      writeBatch(writer, circuit.batches[index], sources, layouts.mappings[index], steps);
      addResults(sources, circuit.batches[index], layouts.mappings[index]);
    }
    if (outputs.size() == 0)
      return std::move(writer.draft);

    const Mapping &mapping = layouts.mappings.back();
    writer.site = request.outputSite;
    std::vector<Scalar> results(outputs.size());
    std::iota(results.begin(), results.end(), firstResult);
    steps = writeLinear(writer, outputs, 0, sources, steps, mapping, true);
    std::vector<Spot> spots = mapping.results(sources.slots);
    if (gathers && !gather(writer, steps, spots))
      return std::nullopt;
    writer.answer(steps, spots, 0, results);
    return std::move(writer.draft);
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
    Packer packer(degree);
    std::optional<DraftLayer> draft = write(layouts, packer, gathers);
    bool fits = false;
    for (const Moduli &plain : draft ? plainModuliFor(request.outputSpan) : std::set<Moduli>()) {
      std::optional<Finished> finished =
          finishLayers({&*draft, 1}, circuit.scalars, degree, plain, request.statisticalBits);
      if (!finished)
        continue;
      fits = true;
      Schedule &schedule = finished->schedule;
      Counts counts = countsOf(schedule);
      double once = counts.encodingSeconds;
      for (auto [rotation, limbs] : keysOf(schedule))
        once += TimeModel{double(degree)}.key(limbs);
      double score = goal.score(double(counts.rotations), double(counts.inputs + counts.answers),
                                counts.seconds + TimeModel::onceShare * once);
      if (score < bestScore) {
        packer.finish(schedule);
        schedule.stageCount = 2;
        std::tie(best, bestScore) = std::pair(Planned{std::move(*finished), firstResult}, score);
      }
    }
    return fits;
  }

  Circuit &circuit;
  const Request &request;
  const Goal &goal;
  Rows outputs;
  std::vector<Channels> channelings;
  Scalar firstResult;
  std::optional<Planned> best;
  double bestScore = INFINITY;
};

} // namespace

Planned plan(Circuit &circuit, const Request &request) { return Planner(circuit, request).run(); }

} // namespace quatrain::bfv
