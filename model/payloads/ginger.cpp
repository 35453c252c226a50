// On a link, counts and flags have 8 bytes, ports are their words, and field elements and points are in Montgomery
// form, as a `.zkey` has them. `runtime/proofs/ginger/remote.cpp` gives their order.
#include "model/payloads/ginger.h"

#include "model/payloads/fields.h"

#include <algorithm>
#include <bit>

namespace quatrain::ginger {
namespace {

/// A repetition lets a false claim through with a chance of 0.166, or of 0.177: so many thousandths of a bit.
uint32_t millibitsPerRepetition(Encoding encoding) { return encoding == Encoding::Quadratic ? 2'590 : 2'498; }

} // namespace

/// A part that passes its tests is within some distance d of a linear function, and then each query of a later test is
/// answered wrongly with a chance of d. Eight tests for each query make d small enough that their sum stays the same.
std::array<uint32_t, 2> linearityTests(Encoding encoding, uint64_t privateSides) {
  if (encoding == Encoding::Linear)
    return {20, 20};
  return {static_cast<uint32_t>(8 * std::max<uint64_t>(privateSides + 1, 2) - 1), 15};
}

std::string Layout::withSystem(std::string_view system) const { return fields::written(std::pair(*this, system)); }

std::string_view Plan::readLayout(std::string_view payload) {
  auto [layout, system] = fields::read<std::pair<Layout, std::string_view>>(payload);
  Layout::operator=(std::move(layout));
  return system;
}

Plan::Plan(const vm::Program &program)
    : program(program), system(readLayout(program.payload)),
      publicWires(1 + system.header.publicOutputs + system.header.publicInputs) {
  if (system.header.prime != mpz_class(primeDigits, 16) || soundnessBits == 0)
    refuseMalformed("its field or its soundness is not one that `ginger` has");
  checkStatement();
  measure();
}

void Plan::checkStatement() const {
  if (hasLimbs.size() != program.outputs.size() + program.inputs.size())
    refuseMalformed("its statement does not have its ports");
  size_t next = 0;
  auto wiresOf = [&](const std::vector<vm::Port> &ports) {
    uint64_t wires = 0;
    for (const vm::Port &port : ports) {
      if (port.party != vm::everyone || port.count > longestVector)
        refuseMalformed("a port of a `ginger` program is private, or too large");
      wires += port.count * wiresPerElement(port, hasLimbs[next++]);
    }
    return wires;
  };
  if (wiresOf(program.outputs) != system.header.publicOutputs || wiresOf(program.inputs) != system.header.publicInputs)
    refuseMalformed("its statement does not have its ports");
}

bool Plan::isPrivate(const std::vector<uint32_t> &side) const {
  return std::ranges::any_of(side, [&](uint32_t wire) { return wire >= publicWires; });
}

void Plan::measure() {
  bool isLinear = encoding == Encoding::Linear;
  lengths = {system.header.wires - publicWires, isLinear ? std::bit_ceil(uint64_t{system.header.constraints}) : 0};
  uint64_t privateSides = 0;
  for (const Block &block : blocks) {
    for (const std::vector<uint32_t> *side : {&block.left, &block.right}) {
      if (std::ranges::any_of(*side, [&](uint32_t wire) { return wire >= system.header.wires; }))
        refuseMalformed("a block names a wire that does not exist");
      privateSides += isPrivate(*side);
    }
    lengths[1] += std::min(block.size(), longestVector + 1);
    if (isLinear || block.left.empty())
      refuseMalformed("it has a block that it cannot use");
  }
  if (proofLength() > longestVector || privateSides > mostPrivateSides)
    refuseMalformed("its proof vector is too long");
  tests = linearityTests(encoding, privateSides);
  probes = isLinear ? std::array{3U, 1U} : std::array{static_cast<uint32_t>(privateSides) + 1, 2U};
  for (size_t part = 0; part < 2; ++part)
    if (lengths[part] == 0)
      tests[part] = probes[part] = 0;
  repetitions = (1000 * soundnessBits - 1) / millibitsPerRepetition(encoding) + 1;
}

uint32_t Plan::achievedBits() const { return repetitions * millibitsPerRepetition(encoding) / 1000; }

} // namespace quatrain::ginger
