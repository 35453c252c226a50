// A schedule written by hand, with a step of every kind.
#pragma once

#include "model/he/noise.h"
#include "runtime/he/rlwe/roles.h"

namespace quatrain::test {

constexpr uint32_t scheduleDegree = 8192, scheduleRotation = scheduleDegree / 2 + 5;
constexpr uint64_t schedulePlain = 65537;

inline vm::FedBits feed(std::span<const uint64_t> numbers) {
  vm::FedBits fed;
  for (uint64_t number : numbers)
    fed.append(&number, 17);
  return fed;
}

/// With x the client's slots and w the server's, it computes y = w * rotated(x) - 3 * x, and then y * x + w, of which
/// the first row is read.
inline he::Schedule everyStepSchedule() {
  using namespace he;
  using Kind = Step::Kind;
  using Held = RecipeStep::Kind;
  constexpr uint32_t n = scheduleDegree, minusThree = 2 * n;
  Schedule schedule{{n, {}, lattice::primeBelow(uint64_t{1} << 43, primeStep), {schedulePlain}}, {}, 2, {}, {}, {}};
  for (uint64_t prime = schedule.parameters.special; schedule.parameters.limbs.size() < 4;)
    schedule.parameters.limbs.push_back(prime = lattice::primeBelow(prime, primeStep));
  schedule.recipe.steps = {
      {Held::ClientHeld, 17, 0, n}, {Held::ServerHeld, 17, 0, n}, {Held::Constant}, {Held::Given, 1, 0, n / 2}};
  schedule.recipe.constants = {{schedulePlain - 3}};
  schedule.patterns = {{{0, n, 0, 1}}, {{0, n / 2, 0, 1}}};
  schedule.packings = {{0, n}};
  Layer &layer = schedule.layers.emplace_back();
  layer.inputs = {{0, 0}};
  layer.steps = {{Kind::Input, {}, 0},      {Kind::SwitchKey, {{0}}, scheduleRotation},
                 {Kind::Extend, {{0}}},     {Kind::Combine, {{1, 0}, {2, none, minusThree}}},
                 {Kind::Divide, {{3}}},     {Kind::Multiply, {{4}, {0}}},
                 {Kind::Combine, {{5}}, 0}, {Kind::SwitchKey, {{6}}, 0},
                 {Kind::Divide, {{7}}},     {Kind::Divide, {{8}}}};
  NoiseModel model(schedule.parameters);
  std::vector<CiphertextShape> shapes = shapesOf(schedule.parameters, layer);
  std::vector<Noise> noises;
  for (const Step &step : layer.steps)
    noises.push_back(model.after(step, shapes[noises.size()], noises, [](uint32_t) { return 3; }));
  layer.answers = {{9, {1, minusThree + 1}, model.floodBits(noises.back(), 3, 1, 40).value()}};
  return schedule;
}

inline he::Words everyStepResults(const he::Words &x, const he::Words &w) {
  he::Modulus t(schedulePlain);
  he::Words results;
  for (uint32_t slot = 0; slot < scheduleDegree / 2; ++slot) {
    uint64_t rotated = x[scheduleDegree / 2 + (slot + 5) % (scheduleDegree / 2)];
    uint64_t y = t.subtract(t.multiply(w[slot], rotated), t.multiply(x[slot], 3));
    results.push_back(t.add(t.multiply(y, x[slot]), w[slot]));
  }
  return results;
}

} // namespace quatrain::test
