// A card's memory.
#pragma once

#include "runtime/device/cuda/queue.h"

#include <atomic>

namespace quatrain::cuda {

/// Once its last owner goes, and the work queued by then is done, it is wiped and may be given out again.
using Buffer = std::shared_ptr<std::byte>;

template <typename T> T *itemsOf(const Buffer &buffer) { return reinterpret_cast<T *>(buffer.get()); }

/// Freed buffers are recycled by size, since the driver takes milliseconds over a large one. Threads may share it.
class Pool {
public:
  explicit Pool(Queue &queue) : queue(queue) {}
  ~Pool();

  /// Its content is arbitrary. Evicts what is kept if it must, and throws `Unavailable` if that is not enough.
  Buffer allocate(size_t bytes);
  /// What can be allocated with no eviction, less a margin for the driver.
  uint64_t spareBytes();
  /// The same with eviction.
  uint64_t availableBytes();

  uint64_t newOwner() { return ++owners; }
  /// Holds a buffer that its owner could fill again. It is not evicted while anyone else holds it.
  void keep(uint64_t owner, Buffer buffer);
  /// Null if there is none.
  Buffer keptFor(uint64_t owner);
  void forget(uint64_t owner);

  /// The most that was allocated at once since the last call.
  uint64_t takePeak();

private:
  std::byte *fromDriver(size_t bytes);
  void freeIdle();

  Queue &queue;
  std::atomic<uint64_t> owners = 0;
  std::multimap<size_t, std::byte *> idle;
  std::map<const std::byte *, size_t> sizes;
  std::map<uint64_t, Buffer> kept;
  uint64_t idleBytes = 0, usedBytes = 0, peakBytes = 0;
};

} // namespace quatrain::cuda
