#include "runtime/device/cuda/copier.h"

#include "runtime/core/secrets.h"
#include "runtime/crypto/math/arrays.h"

#include <cstring>

namespace quatrain::cuda {
namespace {

/// One core copies more slowly than the bus does.
void copyOnHost(std::byte *to, const std::byte *from, size_t bytes, const ParallelFor &parallelFor) {
  math::inPieces(parallelFor, bytes, 1 << 18,
                 [&](size_t first, size_t count) { std::memcpy(to + first, from + first, count); });
}

} // namespace

void serially(size_t count, const std::function<void(size_t)> &task) {
  for (size_t index = 0; index < count; ++index)
    task(index);
}

Copier::Copier(Queue &queue, size_t pieceBytes) : queue(queue), pieceBytes(pieceBytes), stream(queue.makeStream()) {
  Queue::Turn turn(queue);
  void *memory = nullptr;
  queue.driver.check(queue.driver.cuMemAllocHost(&memory, 2 * pieceBytes), "pin memory");
  pinned.reset(static_cast<std::byte *>(memory), [&queue](std::byte *unused) {
    queue.releasing([&queue, unused] { queue.driver.cuMemFreeHost(unused); });
  });
}

void Copier::waitFor(size_t index) {
  queue.driver.check(queue.driver.cuEventSynchronize(copied[index % 2].get()), "finish its work");
}

void Copier::inPieces(size_t bytes, const Mark &after, const std::function<void(size_t)> &take) {
  if (bytes == 0)
    return;
  Queue::Turn turn(queue);
  const Driver &driver = queue.driver;
  auto settle = [&] {
    CUresult status = driver.cuStreamSynchronize(stream.get());
    wipe(pinned.get(), std::min(bytes, 2 * pieceBytes));
    return status;
  };
  driver.check(driver.cuStreamWaitEvent(stream.get(), (after ? after : queue.mark()).get(), 0), "order a copy");
  try {
    for (size_t index = 0; index <= (bytes + pieceBytes - 1) / pieceBytes; ++index)
      take(index);
  } catch (...) {
    settle();
    throw;
  }
  driver.check(settle(), "finish its work");
}

void Copier::upload(void *onCard, const void *onHost, size_t bytes, const ParallelFor &parallelFor, const Mark &after) {
  inPieces(bytes, after, [&](size_t index) {
    size_t first = index * pieceBytes;
    if (first >= bytes)
      return;
    size_t count = std::min(pieceBytes, bytes - first);
    if (index >= 2)
      waitFor(index - 2);
    copyOnHost(staging(index), static_cast<const std::byte *>(onHost) + first, count, parallelFor);
    queue.driver.check(queue.driver.cuMemcpyHtoDAsync(addressOf(onCard) + first, staging(index), count, stream.get()),
                       "take a copy");
    copied[index % 2] = queue.markOn(stream);
  });
}

void Copier::download(void *onHost, const void *onCard, size_t bytes, const ParallelFor &parallelFor,
                      const Mark &after) {
  inPieces(bytes, after, [&](size_t index) {
    if (size_t first = index * pieceBytes; first < bytes) {
      queue.driver.check(queue.driver.cuMemcpyDtoHAsync(staging(index), addressOf(onCard) + first,
                                                        std::min(pieceBytes, bytes - first), stream.get()),
                         "give a copy");
      copied[index % 2] = queue.markOn(stream);
    }
    if (index == 0)
      return;
    size_t first = (index - 1) * pieceBytes;
    waitFor(index - 1);
    copyOnHost(static_cast<std::byte *>(onHost) + first, staging(index - 1), std::min(pieceBytes, bytes - first),
               parallelFor);
  });
}

} // namespace quatrain::cuda
