#include "model/he/schedule.h"

namespace quatrain::he {
namespace {

using Kind = Step::Kind;

void require(bool holds, std::string_view reason) {
  if (!holds)
    refuseMalformed(reason);
}

/// The greatest offset that a pattern names, or -1.
int64_t verifyPattern(const Pattern &pattern, uint32_t degree) {
  uint64_t end = 0;
  int64_t greatest = -1;
  for (const Run &run : pattern) {
    require(run.slot >= end && run.count >= 1 && (end = uint64_t{run.slot} + run.count) <= degree,
            "a packing's slots are out of order");
    int64_t last = run.offset + int64_t{run.step} * (run.count - 1);
    require(last >= 0, "a packing names no value");
    greatest = std::max({greatest, int64_t{run.offset}, last});
  }
  return greatest;
}

} // namespace

CiphertextShape shapeOf(const Parameters &parameters, const Step &step, std::span<const CiphertextShape> shapes) {
  CiphertextShape shape{{uint32_t(parameters.limbs.size())}};
  for (const Operand &operand : step.operands) {
    require(operand.step < shapes.size() && shapes[operand.step].base == shapes[step.operands[0].step].base,
            "a step's operands come later, or differ in modulus");
    shape = {shapes[operand.step].base, std::max(shape.parts, shapes[operand.step].parts)};
  }
  auto takes = [&](size_t count, bool isFit) {
    require(step.operands.size() == count && isFit, "a step's operands do not suit it");
  };
  bool isExtendable = !shape.base.isExtended && parameters.special;
  switch (step.kind) {
  case Kind::Input: takes(0, true); break;
  case Kind::Combine: break;
  case Kind::Multiply: takes(2, !shape.base.isExtended && shape.parts == 2); return {shape.base, 3};
  case Kind::SwitchKey:
    takes(1, isExtendable && step.argument < parameters.degree && shape.parts == (step.argument ? 2 : 3));
    return {{shape.base.limbs, true}};
  case Kind::Extend: takes(1, isExtendable && shape.parts == 2); return {{shape.base.limbs, true}};
  case Kind::Divide: takes(1, shape.base.size() > 1); return {{shape.base.size() - 1}, shape.parts};
  }
  return shape;
}

std::vector<CiphertextShape> shapesOf(const Parameters &parameters, const Layer &layer) {
  std::vector<CiphertextShape> shapes;
  for (const Step &step : layer.steps)
    shapes.push_back(shapeOf(parameters, step, shapes));
  return shapes;
}

KeySet keysOf(const Schedule &schedule) {
  KeySet keys;
  for (const Layer &layer : schedule.layers) {
    std::vector<CiphertextShape> shapes = shapesOf(schedule.parameters, layer);
    for (size_t index = 0; index < shapes.size(); ++index)
      if (const Step &step = layer.steps[index]; step.kind == Kind::SwitchKey)
        keys[step.argument] = std::max(keys[step.argument], shapes[index].base.limbs);
  }
  return keys;
}

RecipeOrder verify(const Schedule &schedule) {
  const Parameters &parameters = schedule.parameters;
  parameters.verify();
  require(schedule.stageCount >= 1 && schedule.stageCount <= schedule.recipe.steps.size() + 2, "its stages are wrong");
  RecipeOrder order(schedule.recipe, parameters.plain, schedule.stageCount);
  auto valueCount = int64_t(order.stageOfValue.size());
  std::vector<int64_t> reach;
  for (const Pattern &pattern : schedule.patterns)
    reach.push_back(verifyPattern(pattern, parameters.degree));
  auto verifyPacking = [&](Packing packing) {
    require(packing.pattern < reach.size() && packing.base + reach[packing.pattern] < valueCount,
            "a packing names no value");
  };
  std::ranges::for_each(schedule.packings, verifyPacking);
  auto isAbsentOrBelow = [](uint32_t index, uint64_t count) { return index == none || index < count; };

  for (const Layer &layer : schedule.layers) {
    require(layer.stage < schedule.stageCount - 1, "its stages are wrong");
    std::ranges::for_each(layer.inputs, verifyPacking);
    std::vector<CiphertextShape> shapes = shapesOf(parameters, layer);
    uint32_t inputs = 0;
    for (const Step &step : layer.steps) {
      require(step.kind != Kind::Input || step.argument == inputs++, "its inputs are out of order");
      require(step.kind != Kind::Combine || isAbsentOrBelow(step.argument, schedule.packings.size()),
              "an addend is missing");
      for (const Operand &operand : step.operands)
        require(isAbsentOrBelow(operand.packing, schedule.packings.size()) &&
                    isAbsentOrBelow(operand.scalar, valueCount),
                "a multiplier is missing");
    }
    require(inputs == layer.inputs.size(), "an input is not read");
    for (const Answer &answer : layer.answers) {
      verifyPacking(answer.results);
      require(answer.step < shapes.size() && shapes[answer.step].parts == 2 && !shapes[answer.step].base.isExtended &&
                  answer.floodBits < parameters.modulusBits(),
              "an answer is not ready to send");
    }
  }
  return order;
}

} // namespace quatrain::he
