// Copies between the host and a card, on a stream of their own, so that they overlap with kernels.
#pragma once

#include "runtime/core/parallel.h"
#include "runtime/device/cuda/queue.h"

namespace quatrain::cuda {

/// A `ParallelFor` on the calling thread.
void serially(size_t count, const std::function<void(size_t)> &task);

/// Data passes through two pinned buffers in turn, which are wiped afterwards. A copy starts once the card has reached
/// `after`, or else all that is queued, and is complete on return. Threads may share it.
class Copier {
public:
  Copier(Queue &queue, size_t pieceBytes);

  void upload(void *onCard, const void *onHost, size_t bytes, const ParallelFor &parallelFor = serially,
              const Mark &after = nullptr);
  void download(void *onHost, const void *onCard, size_t bytes, const ParallelFor &parallelFor = serially,
                const Mark &after = nullptr);

private:
  /// Calls `take(index)` for each piece and then once more, with the stream waiting for `after`.
  void inPieces(size_t bytes, const Mark &after, const std::function<void(size_t index)> &take);
  std::byte *staging(size_t index) const { return pinned.get() + index % 2 * pieceBytes; }
  void waitFor(size_t index);

  Queue &queue;
  size_t pieceBytes;
  Stream stream;
  std::shared_ptr<std::byte> pinned;
  Mark copied[2];
};

} // namespace quatrain::cuda
