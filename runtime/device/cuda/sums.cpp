#include "runtime/device/cuda/sums.h"

#include "runtime/crypto/math/buckets.h"
#include "runtime/device/cuda/kernels/proof_launches.h"

namespace quatrain::cuda {
namespace {

/// Fills the largest cards a few times over.
constexpr size_t wantedThreads = 1 << 18;
constexpr uint32_t shortestStretch = 8, longestStretch = 128, mergedStretch = 8, mostJoinLog = 3;
/// A digit has 31 bits for its bucket.
constexpr size_t mostBuckets = size_t{1} << 30;

size_t piecesOf(size_t total, size_t piece) { return (total + piece - 1) / piece; }
size_t bucketsOf(math::TableShape shape) { return size_t{shape.windowsPerCopy} << (shape.windowBits - 1); }

math::TableShape chooseShape(Card &card, const GroupFacts &group, math::TableShape table, size_t count) {
  uint64_t room = card.pool.availableBytes();
  auto fits = [&](math::TableShape shape) {
    return bucketsOf(shape) <= mostBuckets && bucketsOf(shape) * group.pointBytes() <= room / 8;
  };
  if (table.copies > 0 && fits(table) && count * table.copies * group.affineBytes <= room / 2)
    return table;
  math::TableShape best;
  double least = 0;
  for (unsigned windowBits = 2; windowBits <= math::widestWindow; ++windowBits) {
    math::TableShape shape{windowBits, math::windowsFor(group.scalarBits - 1, windowBits), 1};
    // Weighing a bucket takes the products of about four mixed additions.
    double additions = double(count) * shape.windowsPerCopy + 4.0 * double(bucketsOf(shape));
    if (best.copies == 0 || (additions < least && fits(shape))) {
      best = shape;
      least = additions;
    }
  }
  return best;
}

/// The buckets of `items` sums, and the room to add `chunk` points to each at a time.
class Buckets {
public:
  Buckets(Card &card, const GroupFacts &group, math::TableShape shape, size_t items, size_t chunk)
      : queue(card.queue), group(group), shape(shape), windows(windowsOf(group, shape)) {
    size_t digitCount = items * chunk * windows, bucketCount = items * bucketsOf(shape);
    stretch = std::clamp<size_t>(digitCount / wantedThreads, shortestStretch, longestStretch);
    digits = card.pool.allocate(digitCount * sizeof(uint32_t));
    entries = card.pool.allocate(digitCount * sizeof(Entry));
    counters = card.pool.allocate((bucketCount + 1) * sizeof(uint32_t));
    buckets = card.pool.allocate(bucketCount * group.pointBytes());
    // These hold parts that were set aside, and later the joined buckets. Each round has fewer than the last.
    size_t partCount = piecesOf(digitCount, stretch), joined = bucketCount >> joinLog(shape.windowBits - 1);
    for (int turn = 0; turn < 2; ++turn, partCount = piecesOf(partCount, mergedStretch), joined /= 2) {
      points[turn] = card.pool.allocate(std::max(partCount, 2 * joined) * group.pointBytes());
      partBuckets[turn] = card.pool.allocate(partCount * sizeof(uint32_t));
    }
  }

  static unsigned windowsOf(const GroupFacts &group, math::TableShape shape) {
    return math::windowsFor(group.scalarBits - 1, shape.windowBits);
  }

  void clear(size_t items) { queue.clear(buckets.get(), items * bucketsOf(shape) * group.pointBytes()); }

  void cut(size_t item, const void *scalars, const void *bases, uint32_t count) {
    queue.launch(group.image, count,
                 CutDigits{scalars, bases, itemsOf<uint32_t>(digits) + item * windows * count, count, shape.windowBits,
                           windows, shape.windowsPerCopy, uint32_t(item * bucketsOf(shape))});
  }

  /// Adds in the digits that were cut.
  void fill(size_t items, ChunkReader::Chunk bases, uint32_t count) {
    uint32_t digitCount = items * windows * count, bucketCount = items * bucketsOf(shape);
    uint32_t *sizes = itemsOf<uint32_t>(counters), *total = sizes + bucketCount;
    queue.clear(sizes, (bucketCount + size_t{1}) * sizeof(uint32_t));
    queue.launch("sort", digitCount, CountDigits{itemsOf<uint32_t>(digits), sizes, digitCount});
    queue.launch("sort", bucketCount, PlaceBuckets{sizes, total, bucketCount},
                 PlaceBuckets::threads * sizeof(uint32_t));
    queue.launch("sort", digitCount,
                 SortDigits{itemsOf<uint32_t>(digits), sizes, itemsOf<Entry>(entries), digitCount, count, windows,
                            shape.windowsPerCopy, uint32_t(bases.stride)});

    uint32_t parts = piecesOf(digitCount, stretch);
    queue.launch(group.image, parts,
                 FillBuckets{itemsOf<Entry>(entries), total, bases.items, buckets.get(), points[0].get(),
                             itemsOf<uint32_t>(partBuckets[0]), parts, stretch});
    // The first thread sets nothing aside.
    for (int from = 0; parts > 1; from ^= 1) {
      uint32_t addends = std::exchange(parts, piecesOf(parts, mergedStretch));
      queue.launch(group.image, parts,
                   MergeParts{points[from].get(), itemsOf<uint32_t>(partBuckets[from]), buckets.get(),
                              points[from ^ 1].get(), itemsOf<uint32_t>(partBuckets[from ^ 1]), parts, mergedStretch,
                              addends});
    }
  }

  /// Writes the sum of each set of buckets.
  void weigh(size_t items, std::byte *sums) {
    const std::byte *plain = buckets.get(), *weighted = nullptr;
    uint32_t count = items * bucketsOf(shape);
    for (unsigned left = shape.windowBits - 1, to = 0; left > 0; to ^= 1) {
      unsigned join = joinLog(left);
      left -= join;
      count >>= join;
      std::byte *joinedPlain = points[to].get();
      std::byte *joinedWeighted = left == 0 ? sums : joinedPlain + count * group.pointBytes();
      queue.launch(group.image, count, WeighBuckets{plain, weighted, joinedPlain, joinedWeighted, count, join});
      plain = joinedPlain;
      weighted = joinedWeighted;
    }
  }

private:
  static unsigned joinLog(unsigned left) { return std::min(left, mostJoinLog); }

  Queue &queue;
  const GroupFacts &group;
  math::TableShape shape;
  uint32_t windows, stretch;
  Buffer digits, entries, counters, buckets, points[2], partBuckets[2];
};

} // namespace

Share::Share(Card &card, const GroupFacts &group, const device::Mapped &points, math::TableShape table, size_t first,
             size_t count)
    : shape(chooseShape(card, group, table, count)), group(group),
      bases{card,  points, group.affineBytes, points.bytes.size() / group.affineBytes / std::max(table.copies, 1U),
            first, count,  shape.copies} {}

std::vector<std::byte> Share::windowSums(std::span<const ScalarSource> batch, const ParallelFor &parallelFor) const {
  Card &card = bases.card;
  Queue::Turn turn(card.queue);
  // A chunk has at most 2^22 points and a scalar at most 377 windows, so 31 bits number the digits.
  size_t digitBytes = sizeof(uint32_t) + sizeof(Entry) + group.pointBytes() / shortestStretch;
  size_t bytesEach =
      Buckets::windowsOf(group, shape) * digitBytes + 2 * (group.scalarBytes + shape.copies * group.affineBytes);
  size_t most = card.chunkFor(bases.count * batch.size(), bytesEach), chunk = std::min(most, bases.count);
  // Short sums go side by side, since one alone would leave the card idle.
  size_t bucketRoom = std::min<size_t>(card.pool.availableBytes() / 8 / group.pointBytes(), mostBuckets);
  size_t together = std::clamp<size_t>(bucketRoom / bucketsOf(shape), 1, most / chunk);

  size_t sumsBytes = shape.windowsPerCopy * group.pointBytes();
  Buffer sums = card.pool.allocate(batch.size() * sumsBytes);
  Buckets buckets(card, group, shape, together, chunk);
  bool areAllHere = std::ranges::all_of(batch, [&](ScalarSource source) { return source.card == &card; });
  Feed scalars(card, areAllHere ? 0 : together * chunk * group.scalarBytes);
  ChunkReader reader(bases, chunk);

  for (size_t done = 0; done < batch.size(); done += together) {
    size_t items = std::min(together, batch.size() - done);
    buckets.clear(items);
    for (size_t first = 0; first < bases.count; first += chunk) {
      size_t count = std::min(chunk, bases.count - first), bytes = count * group.scalarBytes;
      ChunkReader::Chunk points = reader.read(first, count, parallelFor);
      scalars.turn();
      for (size_t item = 0; item < items; ++item) {
        auto [source, owner] = batch[done + item];
        source += (bases.first + first) * group.scalarBytes;
        if (!owner) {
          source = scalars.put(item * bytes, source, bytes, parallelFor);
        } else if (owner != &card) {
          std::byte *copy = scalars.current() + item * bytes;
          card.queue.copyFrom(owner->queue, copy, std::exchange(source, copy), bytes);
        }
        buckets.cut(item, source, points.items, count);
      }
      buckets.fill(items, points, count);
    }
    buckets.weigh(items, sums.get() + done * sumsBytes);
  }
  std::vector<std::byte> result(batch.size() * sumsBytes);
  card.copier.download(result.data(), sums.get(), result.size(), parallelFor);
  return result;
}

} // namespace quatrain::cuda
