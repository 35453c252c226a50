#include "backends/he/levels.h"

#include "model/he/costs.h"
#include "model/he/noise.h"
#include "model/watch.h"

namespace quatrain::he {
namespace {

using Kind = Step::Kind;

class Leveller {
public:
  Leveller(const Parameters &parameters, std::span<const double> sizes, const DraftLayer &draft)
      : parameters(parameters), model(parameters), time{double(parameters.degree)}, sizes(sizes), draft(draft),
        uses(draft.layer.steps.size()), layer{draft.layer.stage, draft.layer.inputs, {}, draft.layer.answers} {
    for (const Answer &answer : layer.answers)
      ++uses[answer.step];
    for (size_t index = uses.size(); index-- > 0;)
      for (const Operand &operand : draft.layer.steps[index].operands)
        uses[operand.step] += uses[index] > 0;
  }

  std::optional<Layer> run(uint64_t answerCount, unsigned statisticalBits, std::map<uint32_t, uint64_t> &rotations) && {
    for (const Step &step : draft.layer.steps) {
      size_t index = made.size();
      bool isLive = uses[index] > 0 || step.kind == Kind::Input;
      made.push_back(isLive ? complete(step) : none);
      if (isLive && step.kind == Kind::SwitchKey)
        rotations[draft.sites[index]] += parameters.plain.size();
    }
    for (Answer &answer : layer.answers) {
      answer.step = ready(made[answer.step]);
      auto bits = model.floodBits(noises[answer.step], limbsOf(answer.step), answerCount, statisticalBits);
      if (!bits)
        return std::nullopt;
      answer.floodBits = *bits;
    }
    return std::move(layer);
  }

private:
  uint32_t limbsOf(uint32_t step) const { return shapes[step].base.limbs; }

  uint32_t append(Step step) {
    shapes.push_back(shapeOf(parameters, step, shapes));
    noises.push_back(model.after(step, shapes.back(), noises, [&](uint32_t value) { return sizes[value]; }));
    layer.steps.push_back(std::move(step));
    return shapes.size() - 1;
  }

  uint32_t converted(Kind kind, uint32_t step) {
    auto [entry, isNew] = conversions.try_emplace({uint32_t(kind), step});
    return isNew ? entry->second = append({kind, {{step}}, kind == Kind::SwitchKey ? 0 : none}) : entry->second;
  }

  uint32_t relinearised(uint32_t step) { return shapes[step].parts == 3 ? converted(Kind::SwitchKey, step) : step; }

  uint32_t atLimbs(uint32_t step, uint32_t limbs) {
    while (shapes[step].base.size() > limbs)
      step = converted(Kind::Divide, step);
    return step;
  }

  /// The fewest limbs at which switching, of moduli or of keys, adds little to the noise that is there.
  uint32_t fewestLimbs(uint32_t step) const {
    uint32_t limbs = limbsOf(step);
    for (; limbs > 1; --limbs)
      if (Noise added = model.ofKeySwitch(limbs - 1) * 4;
          added.peak > noises[step].peak || added.deviation > noises[step].deviation)
        break;
    return limbs;
  }

  /// In two parts, and as small as it can be.
  uint32_t ready(uint32_t step) { return atLimbs(relinearised(step), fewestLimbs(step)); }

  bool isWorthDeferring(const Step &draftStep, const Step &step, uint32_t limbs) const {
    double saved = -time.division(limbs + 1) - time.terms(double(step.operands.size()));
    for (size_t index = 0; index < step.operands.size(); ++index) {
      uint32_t operand = step.operands[index].step, sharing = uses[draftStep.operands[index].step];
      if (shapes[operand].parts == 3)
        return false;
      bool isDivided = conversions.contains({uint32_t(Kind::Divide), operand});
      if (shapes[operand].base == Base{limbs, true})
        saved += isDivided ? 0 : time.division(limbs + 1) / sharing;
      else
        saved -= time.terms(limbs + 1) / sharing;
    }
    return saved > 0;
  }

  uint32_t combine(const Step &draftStep, Step step) {
    auto limbs = uint32_t(parameters.limbs.size());
    for (const Operand &operand : step.operands)
      limbs = std::min(limbs, limbsOf(operand.step));
    for (size_t index = 0; index < step.operands.size(); ++index)
      if (uint32_t &operand = step.operands[index].step; uses[draftStep.operands[index].step] > 1)
        operand = relinearised(operand);
    bool defers = isWorthDeferring(draftStep, step, limbs);
    for (Operand &operand : step.operands)
      if (!defers)
        operand.step = atLimbs(operand.step, limbs);
      else if (shapes[operand.step].base != Base{limbs, true})
        operand.step = converted(Kind::Extend, atLimbs(operand.step, limbs));
    return append(std::move(step));
  }

  uint32_t complete(const Step &draftStep) {
    Step step = draftStep;
    for (Operand &operand : step.operands)
      operand.step = made[operand.step];
    if (step.kind == Kind::Combine)
      return combine(draftStep, std::move(step));
    auto limbs = uint32_t(parameters.limbs.size());
    for (Operand &operand : step.operands)
      limbs = std::min(limbs, limbsOf(operand.step = ready(operand.step)));
    for (Operand &operand : step.operands)
      operand.step = atLimbs(operand.step, limbs);
    return append(std::move(step));
  }

  const Parameters &parameters;
  const NoiseModel model;
  const TimeModel time;
  std::span<const double> sizes;
  const DraftLayer &draft;
  /// These two are by the draft's steps, and what follows by the layer's.
  std::vector<uint32_t> uses, made;
  Layer layer;
  std::vector<Shape> shapes;
  std::vector<Noise> noises;
  llvm::DenseMap<std::pair<uint32_t, uint32_t>, uint32_t> conversions;
};

class ModulusSearch {
public:
  ModulusSearch(std::span<const DraftLayer> drafts, Recipe recipe, uint32_t degree, const std::vector<uint64_t> &plain,
                unsigned statisticalBits)
      : drafts(drafts), recipe(std::move(recipe)), sizes(sizesOf(this->recipe, plain)), degree(degree), plain(plain),
        statisticalBits(statisticalBits) {
    for (const DraftLayer &draft : drafts) {
      answerCount += draft.layer.answers.size() * plain.size();
      for (const Step &step : draft.layer.steps)
        hasKeys |= step.kind == Kind::Multiply || step.kind == Kind::SwitchKey;
    }
  }

  /// The fewest limbs cost the least time, and then the shortest primes the least traffic.
  std::optional<Finished> run() && {
    constexpr unsigned leastBits = 30;
    const unsigned shortest = std::max(leastBits, firstBits() - limbHeadroom + 1), budget = secureModulusBits(degree);
    for (unsigned limbs = 1, primes = 1 + hasKeys; (primes - 1) * shortest + firstBits() <= budget; ++limbs, ++primes) {
      unsigned longest =
          std::min({lattice::maxPrimeBits, budget / primes, (budget - firstBits()) / std::max(primes - 1, 1U)});
      std::optional<Finished> best = attempt(limbs, longest);
      for (unsigned low = shortest; best && low < longest;) {
        unsigned middle = (low + longest) / 2;
        if (std::optional<Finished> shorter = attempt(limbs, middle))
          std::tie(best, longest) = std::pair(std::move(shorter), middle);
        else
          low = middle + 1;
      }
      if (best)
        best->schedule.recipe = std::move(recipe);
      if (best || longest < lattice::maxPrimeBits)
        return best;
    }
    return std::nullopt;
  }

private:
  /// What the first limb needs, which is all that is left of an answer's modulus.
  unsigned firstBits() const { return std::bit_width(std::ranges::max(plain)) + limbHeadroom; }

  std::optional<Finished> attempt(unsigned limbs, unsigned bits) const {
    Watch::checkpoint();
    Finished finished;
    Parameters &parameters = finished.schedule.parameters = {degree, {}, 0, plain};
    uint64_t prime = uint64_t{1} << bits;
    if (hasKeys)
      parameters.special = prime = lattice::primeBelow(prime, primeStep);
    if (bits < firstBits())
      parameters.limbs.push_back(lattice::primeBelow(uint64_t{1} << firstBits(), primeStep));
    while (parameters.limbs.size() < limbs)
      parameters.limbs.push_back(prime = lattice::primeBelow(prime, primeStep));
    for (const DraftLayer &draft : drafts) {
      auto layer = Leveller(parameters, sizes, draft).run(answerCount, statisticalBits, finished.rotationsBySite);
      if (!layer)
        return std::nullopt;
      finished.schedule.layers.push_back(std::move(*layer));
    }
    return finished;
  }

  std::span<const DraftLayer> drafts;
  Recipe recipe;
  std::vector<double> sizes;
  uint32_t degree;
  const std::vector<uint64_t> &plain;
  unsigned statisticalBits;
  uint64_t answerCount = 0;
  bool hasKeys = false;
};

} // namespace

std::optional<Finished> finishLayers(std::span<const DraftLayer> drafts, const Scalars &scalars, uint32_t degree,
                                     const std::vector<uint64_t> &plain, unsigned statisticalBits) {
  return ModulusSearch(drafts, scalars.finish(plain), degree, plain, statisticalBits).run();
}

} // namespace quatrain::he
