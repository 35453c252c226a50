#include "runtime/mpc/kss/lane_machine.h"

#include "model/encoding.h"
#include "runtime/crypto/garbling/runner.h"

#include <algorithm>
#include <cstring>

namespace quatrain::kss {
namespace {

using garbling::groupLanes;
using garbling::groupTableSize;
using garbling::LaneTask;
using garbling::tableSize;

constexpr size_t partGates = partBlocks * sizeof(Block) / tableSize;
static_assert(partGates >= garbling::maxPieceAnds);
constexpr size_t groupStride = 2 * partGates * groupTableSize;
constexpr size_t cacheLine = 64;

Block *firstOnCacheLine(Blocks &blocks) {
  return &*std::ranges::find_if(blocks,
                                [](Block &block) { return reinterpret_cast<uintptr_t>(&block) % cacheLine == 0; });
}

[[noreturn]] void refuseUncounted() { refuseMalformed("the size of the circuit depends on an input"); }

} // namespace

LaneMachine::LaneMachine(const vm::Program &program, const Layout &layout, const garbling::LaneDevice &device,
                         size_t lanes)
    : program(program), layout(layout), device(device), lanes(lanes),
      machine(program, program.main, lanes * sizeof(Block)),
      slotStorage(garbling::mostSlots(program.kernels) * lanes + cacheLine / sizeof(Block)),
      slots(firstOnCacheLine(slotStorage)), window(lanes / groupLanes * groupStride) {}

uint64_t LaneMachine::memory(const vm::Program &program, const Layout &layout, size_t lanes) {
  // The evaluator holds two of each message: the one that it is sent, and the one that it expects.
  uint64_t messages = layout.offerBlocks() + layout.openingBlocks() + layout.headerBlocks() + layout.trailerBlocks();
  uint64_t blocks = garbling::mostSlots(program.kernels) + 3 * partBlocks + 2 * messages + layout.outputBits;
  return vm::Machine::memory(program, program.main, lanes * sizeof(Block)) + lanes * blocks * sizeof(Block);
}

std::vector<Blocks> LaneMachine::run(Batch &given, const Job &work) {
  batch = &given;
  job = &work;
  size_t count = batch->copies.size();
  // The lanes past the last copy run on zeros, and nobody reads them.
  std::vector<Block> seeds(lanes);
  std::fill_n(slots, vm::firstInputSlot * lanes, Block{});
  std::fill_n(slots + vm::knownOneSlot * lanes, lanes, ~Block{});
  for (size_t lane = 0; lane < count; ++lane) {
    seeds[lane] = batch->copies[lane].salt;
    slots[vm::oneSlot * lanes + lane] = job->labels[lane].offset.value;
  }
  running = device.start(job->task, seeds);
  outputs.assign(count, Blocks(layout.outputBits));
  parts.resize(count);
  received[0] = received[1] = gatesDone = gatesCarried = start = end = 0;

  machine.run({job->inputs, job->clearOutputs, nullptr, this});
  if (gatesDone != layout.andGates)
    refuseUncounted();
  while (gatesCarried < gatesDone)
    sendPart();

  for (size_t lane = 0; lane < count; ++lane)
    for (size_t pad = 0; pad < layout.paddedBits.size(); ++pad)
      outputs[lane][layout.paddedBits[pad]] ^= job->labels[lane].generator[layout.fedBits[generatorParty] + pad];
  return std::move(outputs);
}

void LaneMachine::receive(uint32_t party, vm::Value result) {
  uint64_t first = std::exchange(received[party], received[party] + result.bits);
  if (received[party] > layout.fedBits[party])
    refuseUncounted();
  auto *cells = static_cast<Block *>(result.data);
  std::fill_n(cells, result.bits * lanes, Block{});
  for (size_t lane = 0; lane < job->labels.size(); ++lane) {
    const Blocks &labels = party == generatorParty ? job->labels[lane].generator : job->labels[lane].evaluator;
    for (size_t bit = 0; bit < result.bits; ++bit)
      cells[bit * lanes + lane] = labels[first + bit];
  }
}

void LaneMachine::apply(uint32_t kernel, std::span<const vm::Value> operands, std::span<const vm::Value> results) {
  Block *slot = slots + vm::firstInputSlot * lanes;
  for (vm::Value operand : operands)
    slot = garbling::loadOperand(operand, slot, lanes);

  running->apply(kernel, slots, *this);

  const uint32_t *source = program.kernels[kernel].outputs.data();
  for (vm::Value result : results)
    for (size_t bit = 0; bit < result.bits; ++bit, ++source)
      for (size_t lane = 0; lane < lanes; lane += groupLanes)
        std::memcpy(static_cast<Block *>(result.data) + bit * lanes + lane, slots + *source * lanes + lane,
                    groupLanes * sizeof(Block));
}

void LaneMachine::output(uint32_t port, const void *cells) {
  const std::optional<Layout::Output> &place = layout.outputs[port];
  if (!place)
    refuseUncounted();
  for (size_t lane = 0; lane < outputs.size(); ++lane)
    for (size_t bit = 0; bit < place->count; ++bit)
      outputs[lane][place->first + bit] = static_cast<const Block *>(cells)[bit * lanes + lane];
}

LaneMachine::Window LaneMachine::next(uint32_t andCount) {
  if ((gatesDone += andCount) > layout.andGates)
    refuseUncounted();
  if (job->task == LaneTask::Garble) {
    if (end >= partGates)
      sendPart();
    return {tableAt(0, std::exchange(end, end + andCount)), groupStride};
  }
  if (end - start < andCount)
    receivePart();
  return {tableAt(0, std::exchange(start, start + andCount)), groupStride};
}

std::byte *LaneMachine::tableAt(size_t lane, size_t gate) {
  return window.data() + lane / groupLanes * groupStride + gate * groupTableSize + lane % groupLanes * tableSize;
}

void LaneMachine::slide(size_t first) {
  for (size_t lane = 0; lane < lanes; lane += groupLanes)
    std::memmove(tableAt(lane, 0), tableAt(lane, first), (end - first) * groupTableSize);
  end -= first;
  start = 0;
}

void LaneMachine::sendPart() {
  size_t count = std::min(end, partGates);
  for (size_t lane = 0; lane < parts.size(); ++lane) {
    parts[lane].resize(2 * count);
    const std::byte *table = tableAt(lane, 0);
    for (Block *to = parts[lane].data(), *last = to + 2 * count; to != last; to += 2, table += groupTableSize)
      std::memcpy(to, table, tableSize);
  }
  batch->carry(job->tables, Point::Tables, parts);
  slide(count);
  onProgress(gatesCarried += count);
}

void LaneMachine::receivePart() {
  slide(start);
  size_t count = std::min<uint64_t>(layout.andGates - gatesCarried, partGates);
  for (Blocks &part : parts)
    part.resize(2 * count);
  batch->carry(Route::In, Point::Tables, parts);
  for (size_t lane = 0; lane < parts.size(); ++lane) {
    std::byte *table = tableAt(lane, end);
    for (const Block *from = parts[lane].data(), *last = from + 2 * count; from != last;
         from += 2, table += groupTableSize)
      std::memcpy(table, from, tableSize);
  }
  end += count;
  onProgress(gatesCarried += count);
}

} // namespace quatrain::kss
