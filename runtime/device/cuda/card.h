// One card, and the ways in which long arrays pass through it.
#pragma once

#include "runtime/device/cuda/copier.h"
#include "runtime/device/cuda/pool.h"
#include "runtime/device/memory.h"

#include <bit>

namespace quatrain::cuda {

/// How work is cut up. Tests lower these, so that small inputs take the paths of large ones.
struct Limits {
  /// The most items in a chunk of a long array.
  size_t chunk = 1 << 22;
  size_t pinnedBytes = 4 << 20;
  /// The fewest points that are worth a card of their own.
  size_t share = 1 << 20;
  /// The most of one array that a card keeps between jobs.
  uint64_t keptBytes = UINT64_MAX;
  /// A transform's tile has at most 2^tileLog elements.
  unsigned tileLog = 10;
  /// The most pieces of a circuit that one launch garbles.
  unsigned segmentPieces = 8;
};

struct Card {
  Card(const Driver &driver, CUdevice device, const Limits &limits)
      : limits(limits), queue(driver, device), pool(queue), copier(queue, limits.pinnedBytes) {}

  /// A chunk's length, for `count` items that each need so many bytes while they are worked on.
  size_t chunkFor(size_t count, size_t bytesEach);

  /// A copy on the card of what is no secret.
  template <typename Items> Buffer holding(const Items &items) {
    size_t bytes = items.size() * sizeof(items[0]);
    // Sizes are rounded up, so that the pool has few to recycle.
    Buffer buffer = pool.allocate(std::bit_ceil(bytes));
    queue.send(buffer.get(), items.data(), bytes);
    return buffer;
  }

  const Limits limits;
  Queue queue;
  Pool pool;
  Copier copier;
};

/// Two buffers, of which the host fills one while kernels read the other.
class Feed {
public:
  Feed(Card &card, size_t bytes);

  /// Moves on to the other buffer. Every kernel that reads this one has been queued.
  void turn();
  /// Gives where the bytes are.
  const std::byte *put(size_t offset, const void *onHost, size_t bytes, const ParallelFor &parallelFor);
  std::byte *current() const { return buffers[0].get(); }

private:
  Card &card;
  Buffer buffers[2];
  /// When each was last read.
  Mark free[2];
};

/// Part of a key: a range of each of the `copies` equal rows of a source. A card keeps it while it has the room.
struct Resident {
  ~Resident() { card.pool.forget(owner); }

  Card &card;
  device::Mapped source;
  size_t itemBytes, sourceStride, first, count, copies;
  const uint64_t owner = card.pool.newOwner();
};

/// Gives a `Resident` in chunks, in order, any number of times over. It takes what room is left, so it is made last.
class ChunkReader {
public:
  struct Chunk {
    const std::byte *items;
    /// From one copy to the next, in items.
    size_t stride;
  };

  ChunkReader(const Resident &resident, size_t longest);
  Chunk read(size_t first, size_t count, const ParallelFor &parallelFor);

private:
  const Resident &resident;
  Buffer whole;
  size_t loaded = 0;
  Mark allocated;
  std::unique_ptr<Feed> feed;
};

} // namespace quatrain::cuda
