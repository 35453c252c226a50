// Many garbled copies of one circuit, side by side. Each is a *lane*, with its own labels, offset and hash keys.
#pragma once

#include "runtime/crypto/garbling/engine.h"

#include <memory>
#include <span>

namespace quatrain::garbling {

/// Where the tables of a run go, or come from.
class TableStream {
public:
  struct Window {
    std::byte *tables;
    /// From one group's tables to the next group's, in bytes.
    size_t groupStride;
  };

  virtual ~TableStream() = default;
  /// The tables of the next `andCount` gates, at most `maxPieceAnds`: to fill or to read before the next call.
  virtual Window next(uint32_t andCount) = 0;
};

/// One run of some lanes, on one thread.
class Lanes {
public:
  virtual ~Lanes() = default;
  /// Runs a kernel. Slot `s` of lane `l` is `slots[s * lanes + l]`. The constants and the inputs are set on entry,
  /// and the slots of the kernel's outputs on return. In each lane, the run's AND gate `g` hashes under the keys
  /// `seed ^ 2g` and `seed ^ (2g + 1)`, so a lane's tables are those that `Engine::garble` gives.
  virtual void apply(uint32_t kernel, Block *slots, TableStream &tables) = 0;
  /// Under `Audit`: zeros if all of the lane's tables so far are those that it would have garbled.
  virtual Block faults(size_t lane) = 0;
};

/// The kernels of one program, ready for a CPU or a GPU. Threads may share it.
class LaneDevice {
public:
  virtual ~LaneDevice() = default;
  /// How many groups one `Lanes` should have to keep its part of the device busy.
  virtual uint32_t groupsAtOnce() const = 0;
  /// `seeds` has the public seed of each lane's hash. Their number is a multiple of `groupLanes`.
  virtual std::unique_ptr<Lanes> start(LaneTask task, std::span<const Block> seeds) const = 0;
};

/// The kernels have passed the verifier.
std::unique_ptr<LaneDevice> cpuLanes(std::span<const vm::Kernel> kernels, const Engine &engine = chosenEngine());

} // namespace quatrain::garbling
