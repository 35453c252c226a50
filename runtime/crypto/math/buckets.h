// The core of Pippenger's method: points sorted into buckets by a signed digit, and added up in affine batches.
#pragma once

#include "runtime/crypto/math/msm.h"

#include <cmath>
#include <numeric>

namespace quatrain::math {

constexpr unsigned widestWindow = 22;

/// The signed digits that a number of so many bits needs.
constexpr unsigned windowsFor(unsigned bits, unsigned windowBits) { return bits / windowBits + 1; }

/// Booth's digit, of magnitude at most 2^(windowBits - 1). It needs no carry from the windows below.
template <size_t N> constexpr int32_t signedDigit(const Limbs<N> &scalar, unsigned window, unsigned windowBits) {
  uint64_t bits = window == 0 ? bitsAt(scalar, 0, windowBits) << 1
                              : bitsAt(scalar, size_t{window} * windowBits - 1, windowBits + 1);
  return int32_t((bits + 1) >> 1) - int32_t(bits >> windowBits << windowBits);
}

/// About the additions that so many non-zero digits take.
double additionsFor(double digits, unsigned windowBits, unsigned bucketSets);

/// How many additions ahead their points are fetched.
constexpr size_t prefetchDistance = 12;

template <typename G> void prefetch(const Affine<G> &point) {
  const auto *bytes = reinterpret_cast<const char *>(&point);
  for (size_t byte = 0; byte < sizeof(point); byte += 64)
    __builtin_prefetch(bytes + byte);
  __builtin_prefetch(bytes + sizeof(point) - 1);
}

/// A point's number, and in the lowest bit whether it is subtracted.
struct BucketEntry {
  uint32_t bucket, point;
};

/// The sum of `(first + 1 + b) * buckets[b]`. Lanes take a stretch of buckets each, so that running sums batch.
template <typename G> Point<G> weighBuckets(std::span<const Affine<G>> buckets, size_t first) {
  // An inversion costs about as much as closing ten lanes.
  size_t stretch = std::max(std::bit_ceil(size_t(std::sqrt(double(buckets.size())) / 4)), size_t{1});
  if (buckets.size() < 256)
    stretch = 1;
  size_t lanes = (buckets.size() + stretch - 1) / stretch;
  std::vector<Affine<G>> running(lanes), weighted(lanes);
  AdditionBatch<G> batch(2 * lanes);
  // `weighted` lags a step behind `running`, so that the two share an inversion.
  for (size_t offset = stretch; offset-- > 0;) {
    for (size_t lane = 0; lane < lanes; ++lane) {
      batch.add(weighted[lane], running[lane]);
      if (size_t bucket = lane * stretch + offset; bucket < buckets.size())
        batch.add(running[lane], buckets[bucket]);
    }
    batch.flush();
  }
  Point<G> all, byLane, total;
  for (size_t lane = lanes; lane-- > 0;) {
    byLane += all;
    all += running[lane];
    total += weighted[lane];
  }
  return total + byLane * Limbs<1>{stretch} + all * Limbs<1>{first + 1};
}

/// Adds entries, sorted by bucket, into their buckets. Each lane takes an equal stretch of entries, so that a batch is
/// full however uneven the buckets are, as they are for a witness of zeros and ones.
template <typename G, typename PointAt>
void fillBuckets(std::span<Affine<G>> buckets, std::span<const BucketEntry> entries, PointAt pointAt) {
  // An odd stretch keeps the lanes out of each other's cache sets.
  size_t wanted = std::clamp<size_t>(entries.size() / 16, 1, batchSize<G>), stretch = (entries.size() / wanted + 1) | 1;
  size_t lanes = (entries.size() + stretch - 1) / stretch;
  // A lane that starts inside a bucket keeps its part of it aside.
  std::vector<Affine<G>> parts(lanes);
  std::vector<uint32_t> sharedBuckets(lanes, UINT32_MAX);
  for (size_t lane = 1; lane < lanes; ++lane)
    if (entries[lane * stretch - 1].bucket == entries[lane * stretch].bucket)
      sharedBuckets[lane] = entries[lane * stretch].bucket;

  AdditionBatch<G> batch(lanes);
  std::vector<BucketEntry> row(lanes + prefetchDistance);
  for (size_t step = 0; step < stretch; ++step) {
    size_t busy = 0;
    for (size_t at = step; at < entries.size(); at += stretch)
      row[busy++] = entries[at];
    for (size_t lane = 0; lane < busy; ++lane) {
      prefetch(pointAt(row[lane + prefetchDistance].point >> 1));
      prefetch(buckets[row[lane + prefetchDistance].bucket]);
      auto [bucket, point] = row[lane];
      batch.add(bucket == sharedBuckets[lane] ? parts[lane] : buckets[bucket], pointAt(point >> 1), point & 1);
    }
    batch.flush();
  }

  // Parts of one bucket are neighbours. They are merged pairwise, and the first of each goes into the bucket.
  std::vector<size_t> live, survivors;
  for (size_t lane = 0; lane < lanes; ++lane)
    if (sharedBuckets[lane] != UINT32_MAX)
      live.push_back(lane);
  for (; !live.empty(); live = std::exchange(survivors, {})) {
    for (size_t i = 0; i < live.size(); ++i) {
      size_t lane = live[i];
      if (i == 0 || sharedBuckets[live[i - 1]] != sharedBuckets[lane]) {
        batch.add(buckets[sharedBuckets[lane]], parts[lane]);
        continue;
      }
      survivors.push_back(lane);
      if (i + 1 < live.size() && sharedBuckets[live[i + 1]] == sharedBuckets[lane])
        batch.add(parts[lane], parts[live[++i]]);
    }
    batch.flush();
  }
}

/// The buckets of the digits whose magnitudes lie in `first + 1` to `first + count`.
template <typename G> class BucketRange {
public:
  BucketRange(uint32_t first, uint32_t count) : first(first), count(count) {}

  /// Adds `digitOf(i)` times point `i`, for each of `points` whose digit is in the range.
  template <typename DigitOf, typename PointAt> void add(uint32_t points, DigitOf digitOf, PointAt pointAt) {
    // A digit outside the range is written too, but not kept, which takes no branch.
    found.resize(points + 1);
    size_t size = 0;
    for (uint32_t point = 0; point < points; ++point) {
      int32_t digit = digitOf(point);
      found[size] = {uint32_t(std::abs(digit)) - 1 - first, point << 1 | (digit < 0)};
      size += found[size].bucket < count;
    }
    if (size == 0)
      return;
    std::vector<uint32_t> starts(count + 1);
    for (const BucketEntry &entry : std::span(found).first(size))
      ++starts[entry.bucket + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    sorted.resize(size);
    for (const BucketEntry &entry : std::span(found).first(size))
      sorted[starts[entry.bucket]++] = entry;
    buckets.resize(std::max<size_t>(buckets.size(), sorted.back().bucket + 1));
    fillBuckets<G>(buckets, sorted, pointAt);
  }

  Point<G> sum() const { return buckets.empty() ? Point<G>() : weighBuckets<G>(buckets, first); }

private:
  uint32_t first, count;
  std::vector<BucketEntry> found, sorted;
  std::vector<Affine<G>> buckets;
};

} // namespace quatrain::math
