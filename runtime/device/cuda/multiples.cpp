#include "runtime/device/cuda/multiples.h"

#include "runtime/device/cuda/kernels/proof_launches.h"

namespace quatrain::cuda {
namespace {

constexpr size_t pointsPerInversion = 16;

/// `compute(inputs, points, count)` queues the kernel for a chunk. While it runs, the chunk before it comes back and
/// the one after it goes out.
template <typename Compute>
void computePoints(Card &card, const GroupFacts &group, void *affine, const void *inputs, size_t inputBytes,
                   size_t total, const ParallelFor &parallelFor, Compute compute) {
  Queue::Turn turn(card.queue);
  // Shorter chunks than a sum's, so that a call of a million points has several to overlap.
  size_t chunk = std::min(card.chunkFor(total, 2 * (inputBytes + group.pointBytes())), card.limits.chunk / 16 + 1);
  Feed feed(card, chunk * inputBytes);
  Buffer points = card.pool.allocate(chunk * group.pointBytes());
  Buffer results[2] = {card.pool.allocate(chunk * group.affineBytes), card.pool.allocate(chunk * group.affineBytes)};
  for (size_t first = 0; first < total + chunk; first += chunk, std::swap(results[0], results[1])) {
    Mark lastDone = card.queue.mark();
    if (first < total) {
      uint32_t count = std::min(chunk, total - first), threads = (count + pointsPerInversion - 1) / pointsPerInversion;
      feed.turn();
      compute(feed.put(0, static_cast<const std::byte *>(inputs) + first * inputBytes, count * inputBytes, parallelFor),
              points.get(), count);
      card.queue.launch(group.image, threads, MakeAffine{points.get(), results[0].get(), threads, count});
    }
    if (size_t last = first - chunk; first > 0)
      card.copier.download(static_cast<std::byte *>(affine) + last * group.affineBytes, results[1].get(),
                           std::min(chunk, total - last) * group.affineBytes, parallelFor, lastDone);
  }
}

} // namespace

void multiplyFixed(Card &card, const GroupFacts &group, const FixedTable &table, void *affine, const void *scalars,
                   size_t total, const ParallelFor &parallelFor) {
  computePoints(card, group, affine, scalars, group.scalarBytes, total, parallelFor,
                [&](const void *inputs, void *points, uint32_t count) {
                  card.queue.launch(
                      group.image, count,
                      MultiplyFixed{inputs, table.points.get(), points, count, table.windowBits, table.windows});
                });
  // They may be a trapdoor's, so the wiping of their buffers is not left in the queue.
  card.queue.finish();
}

void doubleAll(Card &card, const GroupFacts &group, void *affine, size_t total, unsigned doublings,
               const ParallelFor &parallelFor) {
  computePoints(card, group, affine, affine, group.affineBytes, total, parallelFor,
                [&](const void *inputs, void *points, uint32_t count) {
                  card.queue.launch(group.image, count, DoublePoints{inputs, points, count, doublings});
                });
}

} // namespace quatrain::cuda
