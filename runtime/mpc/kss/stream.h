// Takes one rank's copies through the circuit, in waves of as many as the threads of both sides can run at once.
#pragma once

#include "runtime/mpc/kss/lane_machine.h"

namespace quatrain::kss {

class Stream {
public:
  /// Agrees the width of a wave with the peer. `plannedCopies` is how many this run will take, for progress reports.
  void begin(const Batch::Common &common, unsigned threads, uint64_t plannedCopies);

  /// Calls `work` for each batch of the copies, those of one wave on a thread each.
  void run(std::span<const uint32_t> copies, const std::function<void(Batch &, LaneMachine &)> &work);

  Stream(const vm::Program &program, const Layout &layout);

  /// The bytes that `begin` exchanges.
  static constexpr uint64_t traffic = 2 * sizeof(uint32_t);

private:
  void runWave(std::span<const uint32_t> copies, const std::function<void(Batch &, LaneMachine &)> &work);

  const vm::Program &program;
  const Layout &layout;
  std::unique_ptr<garbling::LaneDevice> device;
  uint64_t groupMemory;
  /// One for each thread.
  std::vector<std::unique_ptr<LaneMachine>> machines;
  const Batch::Common *common = nullptr;
  size_t waveCopies = 0, batchCopies = 0;
  uint64_t plannedCopies = 0, doneCopies = 0;
};

} // namespace quatrain::kss
