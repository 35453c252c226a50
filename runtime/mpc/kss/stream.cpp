#include "runtime/mpc/kss/stream.h"

#include "runtime/core/parallel.h"
#include "runtime/crypto/garbling/lane_kernels.h"
#include "runtime/mpc/kss/placement.h"

#include <algorithm>

namespace quatrain::kss {
namespace {

using garbling::groupLanes;

/// A wave is narrowed until it fits, or has one group.
constexpr uint64_t waveMemory = 4ULL << 30;

} // namespace

Stream::Stream(const vm::Program &program, const Layout &layout)
    : program(program), layout(layout),
      device(device::Device::chosenFor(jobOf(program.kernels, layout.kernelRuns, layout.copies))
                 .kernels<garbling::LaneKernels>()
                 .prepare(program.kernels)),
      groupMemory(LaneMachine::memory(program, layout, groupLanes)) {}

void Stream::begin(const Batch::Common &shared, unsigned threads, uint64_t planned) {
  common = &shared;
  plannedCopies = planned;
  doneCopies = 0;
  uint64_t wish = std::min<uint64_t>({uint64_t{threadsFor(threads)} * device->groupsAtOnce(),
                                      (layout.copies + groupLanes - 1) / groupLanes, waveMemory / groupMemory});
  common->link.sendValue(static_cast<uint32_t>(wish));
  common->link.flush();
  size_t groups = std::max<size_t>(1, std::min<uint64_t>(wish, common->link.receiveValue<uint32_t>()));
  waveCopies = groups * groupLanes;
  size_t lanes = std::min<size_t>(groups, device->groupsAtOnce()) * groupLanes;
  if (std::exchange(batchCopies, lanes) != lanes)
    machines.clear();
}

void Stream::run(std::span<const uint32_t> copies, const std::function<void(Batch &, LaneMachine &)> &work) {
  for (size_t first = 0; first < copies.size(); first += waveCopies)
    runWave(copies.subspan(first, std::min(waveCopies, copies.size() - first)), work);
  common->link.flush();
}

void Stream::runWave(std::span<const uint32_t> copies, const std::function<void(Batch &, LaneMachine &)> &work) {
  size_t seats = (copies.size() + batchCopies - 1) / batchCopies;
  while (machines.size() < seats)
    machines.push_back(std::make_unique<LaneMachine>(program, layout, *device, batchCopies));

  // The batches wait for each other at the link, so each needs a real thread, which a pool of tasks does not promise.
  Turns turns(seats);
  std::exception_ptr cause;
  std::once_flag hasFailed;
  auto guarded = [&](auto action) {
    try {
      action();
    } catch (...) {
      std::call_once(hasFailed, [&] { cause = std::current_exception(); });
      turns.abandon();
    }
  };
  auto play = [&](size_t seat) {
    Watch watch([&](uint64_t) { turns.throwIfAbandoned(); });
    machines[seat]->onProgress = [&](uint64_t gates) {
      Watch::report((static_cast<__uint128_t>(doneCopies) * layout.andGates + copies.size() * gates) / plannedCopies);
    };
    std::span<const uint32_t> rest = copies.subspan(seat * batchCopies);
    Batch batch(*common, rest.first(std::min(batchCopies, rest.size())), turns, seat);
    work(batch, *machines[seat]);
  };
  {
    std::vector<std::jthread> others;
    guarded([&] {
      for (size_t seat = 1; seat < seats; ++seat)
        others.emplace_back([&, seat] { guarded([&] { play(seat); }); });
      play(0);
    });
  }
  if (cause)
    std::rethrow_exception(cause);
  doneCopies += copies.size();
}

} // namespace quatrain::kss
