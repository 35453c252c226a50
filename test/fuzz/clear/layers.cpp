// A branching program, followed one layer at a time.
#include "runtime/vm/branching/diagram.h"
#include "runtime/vm/branching/transitions.h"
#include "test/fuzz/clear/lowered.h"

namespace quatrain::clear {
namespace {

using namespace branching;

uint32_t followDiagram(const LayeredProgram &layered, const Diagram &diagram, std::span<const uint8_t> bits) {
  uint32_t state = 0;
  for (size_t first = 0; uint32_t count : layered.symbolBits) {
    uint32_t symbol = 0;
    for (uint32_t bit = 0; bit < count; ++bit)
      symbol |= uint32_t{bits[first + bit]} << bit;
    state = diagram.follow(first, count, state, symbol);
    first += count;
  }
  return diagram.results[state];
}

uint32_t followPart(const Part &part, Transitions &transitions, std::span<const uint8_t> bits) {
  if (bits.empty())
    return transitions.resultCode(part);
  for (uint32_t step = 0, state = 0;; ++step) {
    const Layer &layer = part.layers[step];
    uint32_t code = transitions.codes(part, step).at(state)[bits[step]];
    if (step + 1 == bits.size())
      return code;
    std::span<const Successor> successors = layer.of(layer.states[state].moves[bits[step]]);
    auto found = std::ranges::find(successors, code, &Successor::code);
    if (found == successors.end())
      throw std::logic_error("the hidden inputs lead to a state that the plan does not allow for");
    state = found->state;
  }
}

} // namespace

Evaluation ofLayers(const vm::Program &program) {
  auto layered = std::make_shared<const LayeredProgram>(layeredProgramOf(program));
  auto plan = hasServerSecrets(*layered, program) ? std::make_shared<const Plan>(*layered, program) : nullptr;
  return [&program, layered, plan](const vm::PortValues &inputs) {
    SecretVector<uint8_t> bits = fedBits(*layered, program, inputs);
    if (!plan)
      return Outcome{outputsOf(program, followDiagram(*layered, tabulate(*layered, program, inputs), bits))};
    Transitions transitions(*plan, program, inputs);
    uint32_t result = 0;
    for (const Part &part : plan->parts)
      result |= followPart(part, transitions, bits);
    return Outcome{outputsOf(program, result)};
  };
}

} // namespace quatrain::clear
