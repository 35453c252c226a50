#include "runtime/crypto/garbling/runner.h"

#include "runtime/vm/bits.h"

#include <cstring>

namespace quatrain::garbling {
namespace {

/// Progress is reported each time so many more AND gates are done.
constexpr uint64_t reportSpacing = 1 << 14;

/// The lanes of a larger kernel take turns, since their slots would leave the cache.
bool isInterleaved(const vm::Kernel &kernel) { return kernel.slotCount <= 1 << 10 && kernel.gates.size() <= 1 << 15; }

/// The lanes share the constants, and each has the kernel's other slots to itself.
uint32_t slotIn(const vm::Kernel &kernel, uint32_t lane, uint32_t slot) {
  return slot < vm::firstInputSlot ? slot : slot + lane * (kernel.slotCount - vm::firstInputSlot);
}

Circuit interleave(const vm::Kernel &kernel) {
  vm::Kernel wide;
  for (vm::GateRun run : kernel.runs)
    wide.runs.push_back({run.kind, run.count * interleavedLanes});
  for (auto [left, right, out] : kernel.gates)
    for (uint32_t lane = 0; lane < interleavedLanes; ++lane)
      wide.gates.push_back({slotIn(kernel, lane, left), slotIn(kernel, lane, right), slotIn(kernel, lane, out)});
  return Circuit(wide);
}

uint32_t slotsFor(std::span<const vm::Kernel> kernels) {
  uint32_t most = mostSlots(kernels);
  for (const vm::Kernel &kernel : kernels)
    if (isInterleaved(kernel))
      most = std::max(most, kernel.slotCount * interleavedLanes);
  return most;
}

} // namespace

Block *loadOperand(vm::Value operand, Block *slot, size_t copies) {
  if (operand.storage == vm::Storage::Wired)
    std::memcpy(slot, operand.data, operand.bits * copies * sizeof(Block));
  else
    for (uint32_t bit = 0; bit < operand.bits; ++bit)
      std::fill_n(slot + bit * copies, copies, spread(vm::bitAt(static_cast<const uint64_t *>(operand.data), bit)));
  return slot + operand.bits * copies;
}

uint64_t Runner::memory(std::span<const vm::Kernel> kernels) {
  uint64_t bytes = slotsFor(kernels) * sizeof(Block);
  for (const vm::Kernel &kernel : kernels)
    bytes += (2 + (isInterleaved(kernel) ? interleavedLanes : 0)) * kernel.gates.size() * sizeof(vm::Gate);
  return bytes;
}

Runner::Runner(std::span<const vm::Kernel> kernels)
    : engine(chosenEngine()), slots(slotsFor(kernels)), kernels(kernels), circuits(kernels.begin(), kernels.end()),
      interleaved(kernels.size()) {
  slots[vm::knownOneSlot] = ~Block{};
}

void Runner::startRun(const Block &hashSeed) {
  keys = {hashSeed};
  gatesDone = 0;
}

inline void Runner::run(const Circuit &circuit) {
  for (const Piece &piece : circuit.pieces()) {
    runPiece(piece);
    gatesDone += piece.andCount;
    if (gatesDone % reportSpacing < piece.andCount)
      Watch::report(gatesDone);
  }
}

void Runner::apply(uint32_t kernel, std::span<const vm::Value> operands, std::span<const vm::Value> results) {
  Block *slot = slots.data() + vm::firstInputSlot;
  for (vm::Value operand : operands)
    slot = loadOperand(operand, slot);
  run(circuits[kernel]);
  const uint32_t *source = kernels[kernel].outputs.data();
  for (vm::Value result : results)
    for (Block &label : std::span(static_cast<Block *>(result.data), result.bits))
      label = slots[*source++];
}

void Runner::applyToLanes(uint32_t index, size_t lanes, std::span<const vm::Vector> operands,
                          std::span<const vm::Vector> results) {
  const vm::Kernel &kernel = kernels[index];
  if (!isInterleaved(kernel) || lanes % interleavedLanes != 0)
    return Domain::applyToLanes(index, lanes, operands, results);
  if (!interleaved[index])
    interleaved[index].emplace(interleave(kernel));
  for (size_t first = 0; first < lanes; first += interleavedLanes) {
    for (uint32_t lane = 0; lane < interleavedLanes; ++lane) {
      Block *slot = slots.data() + slotIn(kernel, lane, vm::firstInputSlot);
      for (const vm::Vector &operand : operands)
        slot = loadOperand(operand[first + lane], slot);
    }
    run(*interleaved[index]);
    for (uint32_t lane = 0; lane < interleavedLanes; ++lane) {
      const uint32_t *source = kernel.outputs.data();
      for (const vm::Vector &result : results)
        for (Block &label : std::span(static_cast<Block *>(result[first + lane].data), result.first.bits))
          label = slots[slotIn(kernel, lane, *source++)];
    }
  }
  Watch::checkpoint();
}

} // namespace quatrain::garbling
