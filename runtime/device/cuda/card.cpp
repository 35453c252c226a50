#include "runtime/device/cuda/card.h"

#include <algorithm>

namespace quatrain::cuda {

size_t Card::chunkFor(size_t count, size_t bytesEach) {
  size_t chunk = limits.chunk;
  for (uint64_t room = pool.availableBytes() / 2; chunk > 1 && chunk * bytesEach > room;)
    chunk /= 2;
  return std::clamp<size_t>(count, 1, chunk);
}

Feed::Feed(Card &card, size_t bytes) : card(card), buffers{card.pool.allocate(bytes), card.pool.allocate(bytes)} {
  free[1] = card.queue.mark();
}

void Feed::turn() {
  free[0] = card.queue.mark();
  std::swap(buffers[0], buffers[1]);
  std::swap(free[0], free[1]);
}

const std::byte *Feed::put(size_t offset, const void *onHost, size_t bytes, const ParallelFor &parallelFor) {
  card.copier.upload(current() + offset, onHost, bytes, parallelFor, free[0]);
  return current() + offset;
}

ChunkReader::ChunkReader(const Resident &resident, size_t longest)
    : resident(resident), whole(resident.card.pool.keptFor(resident.owner)) {
  Card &card = resident.card;
  size_t bytesEach = resident.copies * resident.itemBytes;
  if (whole) {
    loaded = resident.count;
  } else if (resident.count * bytesEach <= std::min(card.pool.spareBytes(), card.limits.keptBytes)) {
    whole = card.pool.allocate(resident.count * bytesEach);
    allocated = card.queue.mark();
  } else {
    feed = std::make_unique<Feed>(card, longest * bytesEach);
  }
}

ChunkReader::Chunk ChunkReader::read(size_t first, size_t count, const ParallelFor &parallelFor) {
  size_t itemBytes = resident.itemBytes;
  auto forEachCopy = [&](auto upload) {
    for (size_t copy = 0; copy < resident.copies; ++copy) {
      std::string_view part = resident.source.bytes.substr(
          (copy * resident.sourceStride + resident.first + first) * itemBytes, count * itemBytes);
      upload(copy, part);
      resident.source.release(part);
    }
  };
  if (feed) {
    feed->turn();
    forEachCopy([&](size_t copy, std::string_view part) {
      feed->put(copy * part.size(), part.data(), part.size(), parallelFor);
    });
    return {feed->current(), count};
  }
  std::byte *items = whole.get() + first * itemBytes;
  if (first == loaded) {
    forEachCopy([&](size_t copy, std::string_view part) {
      resident.card.copier.upload(items + copy * resident.count * itemBytes, part.data(), part.size(), parallelFor,
                                  allocated);
    });
    loaded += count;
    if (loaded == resident.count)
      resident.card.pool.keep(resident.owner, whole);
  }
  return {items, resident.count};
}

} // namespace quatrain::cuda
