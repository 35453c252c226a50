// What a run takes besides the inputs that are given: coins, and the computed inputs.
#include "runtime/c/handles.h"
#include "runtime/core/secrets.h"

#include <algorithm>

namespace quatrain::c {
namespace {

/// Uniform, since the port's greatest value is one less than a power of two.
vm::Words drawn(const vm::Port &port) {
  vm::Words words(port.count * port.type.words());
  fillRandom(std::as_writable_bytes(std::span(words)));
  for (size_t at = 0; at < words.size(); ++at)
    words[at] &= port.greatest[at % port.greatest.size()];
  return words;
}

/// A slot's values in one program, as the inputs of a slot of the same type in another.
void transfer(const Slot &from, const std::vector<vm::Port> &ports, const vm::PortValues &values, const Slot &to,
              quatrain_inputs &inputs) {
  if (from.type.leaves.size() != to.type.leaves.size() || from.copies != 1 || to.copies != 1)
    throw Refused("the program's code for a computed input is damaged");
  for (size_t leaf = 0; leaf < to.type.leaves.size(); ++leaf) {
    size_t source = from.firstPort + leaf, target = to.firstPort + leaf;
    if (!values[source])
      throw Refused("the input `" + from.name + "` is missing");
    const vm::Port &port = inputs.described->executable->program.inputs[target];
    vm::Words &words = inputs.values[target].emplace();
    words.reserve(ports[source].count * port.type.words());
    for (uint64_t at = 0; at < ports[source].count; ++at)
      if (!append(words, port, numberAt(*values[source], ports[source].type, at)))
        throw Refused("the program's code for a computed input is damaged");
  }
}

void compute(const Slot &slot, quatrain_inputs &inputs) {
  const std::vector<Slot> &parameters = inputs.described->interface.parameters;
  auto helper = std::make_shared<const Described>(slot.computation);
  const auto &executable = helper->executable;
  if (executable->program.backend != "plain" || helper->interface.results.size() != 1)
    throw Refused("the program's code for a computed input is damaged");
  quatrain_inputs given{helper, vm::PortValues(executable->program.inputs.size())};
  for (const Slot &wanted : helper->interface.parameters)
    if (auto own = std::ranges::find(parameters, wanted.name, &Slot::name); own != parameters.end())
      transfer(*own, inputs.described->executable->program.inputs, inputs.values, wanted, given);
  try {
    // Held as inputs, which are wiped.
    quatrain_inputs result{helper, executable->protocol.runLocally(executable)->run(given.values)};
    transfer(helper->interface.results[0], executable->program.outputs, result.values, slot, inputs);
  } catch (const RunFailed &) {
    throw Refused("`" + slot.name + "` is not given, and cannot be computed: a check failed");
  }
}

} // namespace

Complete::Complete(const quatrain_inputs &given, const std::function<bool(const vm::Port &)> &isWanted,
                   const char *otherwise)
    : given(given) {
  const Described &described = *given.described;
  const std::vector<vm::Port> &ports = described.executable->program.inputs;
  auto own = [&]() -> quatrain_inputs & {
    if (!added)
      added.reset(new quatrain_inputs{given.described, given.values, given.id});
    return *added;
  };
  for (const Slot &slot : described.interface.parameters) {
    size_t first = slot.firstPort, end = slot.portOf(slot.copies);
    for (size_t port = first; slot.isRandom && port < end; ++port)
      if (isWanted(ports[port])) {
        own().values[port] = drawn(ports[port]);
        own().id = {};
      }
    bool isLeftOut = std::all_of(given.values.begin() + first, given.values.begin() + end, std::logical_not());
    if (!slot.computation.empty() && first < end && isLeftOut && isWanted(ports[first]))
      compute(slot, own());
  }
  for (size_t port = 0; port < ports.size(); ++port)
    if (bool isGiven = values()[port].has_value(); isGiven != isWanted(ports[port]))
      throw Refused("the input `" + std::string(described.inputs[port].name) + "` " +
                    (isGiven ? otherwise : "is missing"));
}

Complete::Complete(const quatrain_inputs &given, int32_t party)
    : Complete(given, [&](const vm::Port &port) { return vm::isVisible(port, party); }, "belongs to the other party") {}

} // namespace quatrain::c
