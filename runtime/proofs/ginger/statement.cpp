#include "runtime/proofs/ginger/statement.h"

#include "model/vm/arithmetic.h"

namespace quatrain::ginger {
namespace {

constexpr Fr::Integer halfPrime = math::shiftedRight(Fr::modulus, 1);

/// Of a number in two's complement. Nothing unless it is the representative that `readWhole` takes.
std::optional<PublicWire> residueOf(std::span<const uint64_t> words, bool isSigned) {
  bool isNegative = isSigned && words.back() >> 63;
  uint64_t extension = -uint64_t{isNegative};
  Fr::Integer value;
  for (size_t word = 0; word < std::max(words.size(), Fr::words); ++word) {
    if (word < Fr::words)
      value[word] = (word < words.size() ? words[word] : extension) ^ extension;
    else if (words[word] != extension)
      return std::nullopt;
  }
  if (math::addTo(value, {isNegative}) || (isSigned ? math::isLess(halfPrime, value) : !Fr{value}.isReduced()))
    return std::nullopt;
  return PublicWire{value, static_cast<uint8_t>((math::bitLength(value) + 63) / 64), isNegative};
}

void readWhole(const Fr &wire, bool isSigned, std::span<uint64_t> words) {
  Fr::Integer value = wire.toInteger();
  bool isNegative = isSigned && math::isLess(halfPrime, value);
  if (isNegative)
    math::subtractFrom(value, Fr::modulus);
  for (size_t word = 0; word < words.size(); ++word)
    words[word] = word < Fr::words ? value[word] : -uint64_t{isNegative};
}

bool appendElement(std::vector<PublicWire> &wires, const vm::Port &port, bool hasLimbs,
                   std::span<const uint64_t> words) {
  if (!vm::isCanonical(port.type, words.data()))
    return false;
  if (!hasLimbs) {
    auto residue = residueOf(words, port.type.isSigned);
    wires.push_back(residue.value_or(PublicWire{}));
    return residue.has_value();
  }
  for (uint32_t limb = 0, count = wiresPerElement(port, true); limb < count; ++limb) {
    bool isSigned = port.type.isSigned && limb + 1 == count;
    uint64_t word = vm::TopWord({limbBits, isSigned}).wrap(words[limb / 2] >> limb % 2 * limbBits);
    wires.push_back(*residueOf({&word, 1}, isSigned));
  }
  return true;
}

} // namespace

std::optional<std::vector<PublicWire>> statementOf(const Plan &plan, const vm::PortValues &inputs,
                                                   const vm::PortValues &outputs) {
  std::vector<PublicWire> wires = {{{1}, 1, false}};
  wires.reserve(plan.publicWires);
  size_t next = 0;
  for (auto [ports, values] : {std::tie(plan.program.outputs, outputs), std::tie(plan.program.inputs, inputs)})
    for (size_t index = 0; index < ports.size(); ++index, ++next)
      for (size_t element = 0, words = ports[index].type.words(); element < ports[index].count; ++element)
        if (!appendElement(wires, ports[index], plan.hasLimbs[next],
                           std::span(*values[index]).subspan(element * words, words)))
          return std::nullopt;
  return wires;
}

vm::PortValues outputsOf(const Plan &plan, std::span<const Fr> wires) {
  vm::PortValues outputs = vm::blankOutputs(plan.program, vm::everyone);
  const Fr *next = wires.data() + 1;
  for (size_t index = 0; index < outputs.size(); ++index) {
    const vm::Port &port = plan.program.outputs[index];
    for (size_t element = 0, size = port.type.words(); element < port.count; ++element) {
      std::span words = std::span(*outputs[index]).subspan(element * size, size);
      if (!plan.hasLimbs[index])
        readWhole(*next++, port.type.isSigned, words);
      for (uint32_t limb = 0; plan.hasLimbs[index] && limb < wiresPerElement(port, true); ++limb) {
        uint64_t word = 0;
        readWhole(*next++, true, {&word, 1});
        words[limb / 2] |= word << limb % 2 * limbBits;
      }
    }
  }
  return outputs;
}

} // namespace quatrain::ginger
