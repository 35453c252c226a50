#include "passes/rlwe/export.h"

#include <llvm/ADT/TypeSwitch.h>

using namespace mlir;

namespace quatrain::rlwe {
namespace {

using Kind = he::Step::Kind;

he::Layer exportLayer(LayerOp source) {
  he::Layer layer{source.getStage(), {}, {}, {}};
  DenseMap<Value, uint32_t> numbers;
  // A `.qc` has no step for a decomposition: the runtime makes one for all the key switches of an operand.
  auto numberOf = [&](Value value) { return numbers.at(value); };
  for (Operation &op : *source.getBody()) {
    if (auto answer = dyn_cast<AnswerOp>(op)) {
      layer.answers.push_back(
          {numberOf(answer.getInput()), {answer.getPattern(), answer.getBase()}, answer.getFlood().value()});
    } else if (auto decompose = dyn_cast<DecomposeOp>(op)) {
      numbers.try_emplace(decompose, numberOf(decompose.getInput()));
    } else {
      numbers[op.getResult(0)] = layer.steps.size();
      layer.steps.push_back(stepOf(&op, numberOf));
    }
    if (auto input = dyn_cast<InputOp>(op)) {
      layer.steps.back().argument = layer.inputs.size();
      layer.inputs.push_back({input.getPattern(), input.getBase()});
    }
  }
  return layer;
}

he::Step stepOfSum(CombineOp sum, function_ref<uint32_t(Value)> numberOf) {
  he::Step step{Kind::Combine};
  step.operands.reserve(sum.getInputs().size());
  he::Operand next{};
  for (Value input : sum.getInputs())
    if (auto encode = input.getDefiningOp<EncodeOp>()) {
      next.packing = encode.getPacking();
    } else if (auto splat = input.getDefiningOp<SplatOp>()) {
      next.scalar = splat.getScalar();
    } else {
      next.step = numberOf(input);
      step.operands.push_back(std::exchange(next, {}));
    }
  step.argument = next.packing;
  return step;
}

} // namespace

he::Parameters parametersOf(ScheduleOp schedule) {
  ArrayRef<int64_t> limbs = schedule.getLimbs().value_or(ArrayRef<int64_t>()), plain = schedule.getPlain();
  return {schedule.getDegree(),
          {limbs.begin(), limbs.end()},
          schedule.getSpecial().value_or(0),
          {plain.begin(), plain.end()}};
}

he::Step stepOf(Operation *op, function_ref<uint32_t(Value)> numberOf) {
  if (auto sum = dyn_cast<CombineOp>(op))
    return stepOfSum(sum, numberOf);
  he::Step step = TypeSwitch<Operation *, he::Step>(op)
                      .Case([](InputOp) { return he::Step{Kind::Input}; })
                      .Case([](MultiplyOp) { return he::Step{Kind::Multiply}; })
                      .Case([](RotateOp rotate) { return he::Step{Kind::SwitchKey, {}, rotate.getAmount()}; })
                      .Case([](RelinearizeOp) { return he::Step{Kind::SwitchKey, {}, 0}; })
                      .Case([](ExtendOp) { return he::Step{Kind::Extend}; })
                      .Case([](ModSwitchOp) { return he::Step{Kind::Divide}; });
  for (Value operand : op->getOperands())
    step.operands.push_back({numberOf(operand)});
  return step;
}

void exportSchedule(ScheduleOp lowered, he::Schedule &schedule) {
  schedule.parameters = parametersOf(lowered);
  for (auto layer : lowered.getOps<LayerOp>())
    schedule.layers.push_back(exportLayer(layer));
}

} // namespace quatrain::rlwe
