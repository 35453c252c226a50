#include "runtime/crypto/garbling/circuit.h"

#include <algorithm>

namespace quatrain::garbling {
namespace {

/// Adds a run to the last stretch if the order of its kinds allows, and else to a new one.
void append(std::vector<Stretch> &stretches, vm::GateRun run) {
  bool isXor = run.kind == vm::GateKind::Xor;
  if (stretches.empty() || stretches.back().ands > 0 || (isXor && stretches.back().masks > 0))
    stretches.emplace_back();
  Stretch &last = stretches.back();
  (isXor ? last.xors : run.kind == vm::GateKind::Mask ? last.masks : last.ands) += run.count;
}

/// The kernel's runs as stretches, none of which spans two pieces.
std::vector<Stretch> stretchesOf(const vm::Kernel &kernel) {
  std::vector<Stretch> stretches;
  uint64_t ands = 0;
  for (auto [kind, left] : kernel.runs)
    while (left > 0) {
      uint32_t count = left;
      if (kind == vm::GateKind::And) {
        count = std::min<uint32_t>(left, maxPieceAnds - ands % maxPieceAnds);
        ands += count;
      }
      append(stretches, {kind, count});
      left -= count;
    }
  return stretches;
}

} // namespace

Circuit::Circuit(const vm::Kernel &kernel) : stretches(stretchesOf(kernel)) {
  constexpr uint32_t slotSize = sizeof(Block);
  gates.reserve(kernel.gates.size());
  for (const vm::Gate &gate : kernel.gates)
    gates.push_back({gate.left * slotSize, gate.right * slotSize, gate.out * slotSize});

  const vm::Gate *next = gates.data();
  for (const Stretch &stretch : stretches) {
    if (cut.empty() || cut.back().andCount == maxPieceAnds)
      cut.push_back({next, &stretch, &stretch, 0});
    ++cut.back().stretchesEnd;
    cut.back().andCount += stretch.ands;
    next += stretch.xors + stretch.masks + stretch.ands;
  }
}

uint32_t mostSlots(std::span<const vm::Kernel> kernels) {
  uint32_t most = vm::firstInputSlot;
  for (const vm::Kernel &kernel : kernels)
    most = std::max(most, kernel.slotCount);
  return most;
}

uint64_t countGates(const vm::Kernel &kernel, vm::GateKind kind) {
  uint64_t count = 0;
  for (vm::GateRun run : kernel.runs)
    count += run.kind == kind ? run.count : 0;
  return count;
}

} // namespace quatrain::garbling
