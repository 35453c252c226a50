// The fields of a schedule, which the payloads of `bfv` and `gazelle` hold.
#pragma once

#include "model/fields.h"
#include "model/he/schedule.h"

namespace quatrain::he {

void listFields(auto &io, fields::Is<Parameters> auto &parameters) {
  io("degree", parameters.degree);
  io("limbs", parameters.limbs);
  io("special", parameters.special);
  io("plain", parameters.plain);
}

void listFields(auto &io, fields::Is<RecipeStep> auto &step) {
  io("kind", step.kind, fields::upTo(RecipeStep::Kind::Interpolate));
  io("a", step.a);
  io("b", step.b);
  io("count", step.count);
}

void listFields(auto &io, fields::Is<Recipe> auto &recipe) {
  io("steps", recipe.steps);
  io("constants", recipe.constants);
  io("tables", recipe.tables);
}

void listFields(auto &io, fields::Is<Run> auto &run, Run previous = {}) {
  io("slot", run.slot, fields::from(previous.slot + previous.count));
  io("count", run.count);
  io("offset", run.offset, fields::from(previous.offset, fields::zigzag));
  io("step", run.step);
}

/// The code of a pattern, in which each run is relative to the one before.
constexpr auto relativeRuns = [](auto &io, auto &pattern) {
  Run previous{};
  io.list(pattern, [&](auto &, auto &run) {
    listFields(io, run, previous);
    previous = run;
  });
};

void listFields(auto &io, fields::Is<Packing> auto &packing) {
  io("pattern", packing.pattern);
  io("base", packing.base);
}

void listFields(auto &io, fields::Is<Operand> auto &operand) {
  io("step", operand.step);
  io("packing", operand.packing, fields::orNone);
  io("scalar", operand.scalar, fields::orNone);
}

void listFields(auto &io, fields::Is<Step> auto &step) {
  io("kind", step.kind, fields::upTo(Step::Kind::Divide));
  io("operands", step.operands);
  io("argument", step.argument, fields::orNone);
}

void listFields(auto &io, fields::Is<Answer> auto &answer) {
  io("step", answer.step);
  io("results", answer.results);
  io("flood_bits", answer.floodBits);
}

void listFields(auto &io, fields::Is<Layer> auto &layer) {
  io("stage", layer.stage);
  io("inputs", layer.inputs);
  io("steps", layer.steps);
  io("answers", layer.answers);
}

void listFields(auto &io, fields::Is<Schedule> auto &schedule) {
  io("parameters", schedule.parameters);
  io("recipe", schedule.recipe);
  io("stage_count", schedule.stageCount);
  io("patterns", schedule.patterns, fields::each(relativeRuns));
  io("packings", schedule.packings);
  io("layers", schedule.layers);
}

} // namespace quatrain::he
