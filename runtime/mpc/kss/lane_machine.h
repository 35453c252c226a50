// The VM over lanes of labels: runs the program once for all the copies of a batch.
#pragma once

#include "runtime/crypto/garbling/lanes.h"
#include "runtime/mpc/kss/batch.h"
#include "runtime/vm/machine.h"

namespace quatrain::kss {

class LaneMachine final : private vm::Domain, private garbling::TableStream {
public:
  /// `lanes` is a multiple of `garbling::groupLanes`.
  LaneMachine(const vm::Program &program, const Layout &layout, const garbling::LaneDevice &device, size_t lanes);

  struct Job {
    garbling::LaneTask task;
    Route tables;
    /// For each copy. The evaluator's wires are decoded already.
    std::span<const Copy::Labels> labels;
    const vm::PortValues &inputs;
    /// Takes the outputs that the program computes in the clear.
    vm::PortValues &clearOutputs;
  };

  /// For each copy, the labels of its outputs, padded.
  std::vector<Blocks> run(Batch &batch, const Job &job);
  /// After an audit: whether the copy's tables were those that its labels give.
  uint8_t passedAudit(size_t lane) { return areEqual(running->faults(lane), Block{}); }

  /// Called now and then with the AND gates done in each copy.
  std::function<void(uint64_t)> onProgress;

  static uint64_t memory(const vm::Program &program, const Layout &layout, size_t lanes);

private:
  void receive(uint32_t party, vm::Value result) override;
  void apply(uint32_t kernel, std::span<const vm::Value> operands, std::span<const vm::Value> results) override;
  void output(uint32_t port, const void *cells) override;
  void verdict(const void *cell) override { output(program.outputs.size(), cell); }
  Window next(uint32_t andCount) override;

  /// The place of one gate's table in `window`.
  std::byte *tableAt(size_t lane, size_t gate);
  /// Moves the tables from gate `first` up to `end` to the front of the window.
  void slide(size_t first);
  void sendPart();
  void receivePart();

  const vm::Program &program;
  const Layout &layout;
  const garbling::LaneDevice &device;
  const size_t lanes;
  vm::Machine machine;
  Blocks slotStorage;
  Block *slots;
  /// For each group, room for two parts of tables, since a piece of a kernel may straddle them.
  std::vector<std::byte> window;
  std::vector<Blocks> parts;

  // Of the run in hand.
  Batch *batch = nullptr;
  const Job *job = nullptr;
  std::unique_ptr<garbling::Lanes> running;
  std::vector<Blocks> outputs;
  uint64_t received[2] = {}, gatesDone = 0, gatesCarried = 0;
  /// In the window: the first gate that is not yet read, and the end of those that are there.
  size_t start = 0, end = 0;
};

} // namespace quatrain::kss
