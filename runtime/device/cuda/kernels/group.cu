// The kernels of one group, which QUATRAIN_SUBJECT names.
#include "runtime/crypto/math/buckets.h"
#include "runtime/device/cuda/kernels/on_card.h"
#include "runtime/device/cuda/kernels/proof_launches.h"

namespace quatrain::cuda {
namespace {

using Subject = math::QUATRAIN_SUBJECT;
using Group = CardGroup<Subject>;
using Field = Group::Field;
using Scalar = Group::Scalar;
using Affine = math::Affine<Group>;
using Point = math::Point<Group>;

/// For the loops of mixed additions, where nearly all the time goes. Those of an extension would outgrow the cache.
using HotGroup = CardGroup<Subject, sizeof(Field) <= 48 ? Products::Inlined : Products::Called>;
using HotPoint = math::Point<HotGroup>;
constexpr int hotBlocks = sizeof(Field) == 32 ? 4 : sizeof(Field) == 48 ? 3 : 2;

__device__ __forceinline__ void addBase(HotPoint &sum, const void *bases, size_t index, bool isNegated) {
  auto base = load<math::Affine<HotGroup>>(bases, index);
  if (isNegated)
    base.y = -base.y;
  sum += base;
}

[[gnu::noinline]] __device__ void addPoint(Point &sum, const Point &addend) { sum += addend; }

/// What `FillBuckets` and `MergeParts` share. Addends of one bucket are neighbours.
template <typename Sum, typename Launch, typename BucketOf, typename Add>
__device__ __forceinline__ void addStretch(const Launch &job, uint32_t total, BucketOf bucketOf, Add add) {
  size_t thread = threadNumber(), first = thread * job.stretch;
  if (thread >= job.count)
    return;
  uint32_t bucket = first < total ? bucketOf(first) : nothing;
  bool isAside = bucket != nothing && first > 0 && bucketOf(first - 1) == bucket;
  job.partBuckets[thread] = isAside ? bucket : nothing;
  if (first >= total)
    return;

  Sum sum;
  Sum *home = isAside ? static_cast<Sum *>(job.parts) + thread : nullptr;
  uint32_t end = total - first < job.stretch ? total : first + job.stretch;
#pragma unroll 1
  for (uint32_t at = first; at < end; ++at) {
    uint32_t next = bucketOf(at);
    if (next == nothing)
      continue;
    if (!home || next != bucket) {
      if (home)
        store(home, 0, sum);
      bucket = next;
      home = static_cast<Sum *>(job.buckets) + bucket;
      sum = load<Sum>(home, 0);
    }
    add(sum, at);
  }
  if (home)
    store(home, 0, sum);
}

} // namespace

QUATRAIN_KERNEL(CutDigits, 2) {
  size_t index = threadNumber();
  if (index >= job.count)
    return;
  Scalar value = load<Affine>(job.bases, index).isInfinity() ? Scalar::zero() : load<Scalar>(job.scalars, index);
  // A small negative number has few digits once it is negated.
  Scalar negated = -value;
  auto difference = sameBits<Words<2 * Scalar::words>>(negated);
  bool isNegative = subtractFrom(difference, sameBits<Words<2 * Scalar::words>>(value));
  Scalar::Integer magnitude = isNegative ? negated.montgomery : value.montgomery;
  for (uint32_t window = 0; window < job.windows; ++window) {
    int32_t digit = math::signedDigit(magnitude, window, job.windowBits);
    uint32_t set = job.firstBucket + (window % job.windowsPerCopy << (job.windowBits - 1));
    uint32_t bucket = set + (digit < 0 ? -digit : digit) - 1;
    job.digits[size_t{window} * job.count + index] = digit == 0 ? nothing : bucket << 1 | ((digit < 0) != isNegative);
  }
}

QUATRAIN_KERNEL(FillBuckets, hotBlocks) {
  addStretch<HotPoint>(
      job, *job.total, [&](size_t at) { return job.entries[at].bucket; },
      [&](HotPoint &sum, size_t at) {
        uint32_t point = job.entries[at].point;
        addBase(sum, job.bases, point >> 1, point & 1);
      });
}

QUATRAIN_KERNEL(MergeParts, 1) {
  addStretch<Point>(
      job, job.total, [&](size_t at) { return job.addendBuckets[at]; },
      [&](Point &sum, size_t at) { addPoint(sum, load<Point>(job.addends, at)); });
}

QUATRAIN_KERNEL(WeighBuckets, 1) {
  size_t thread = threadNumber(), first = thread << job.joinLog;
  if (thread >= job.count)
    return;
  Point plain, weighted;
#pragma unroll 1
  for (uint32_t item = 1U << job.joinLog; item-- > 0;) {
    addPoint(plain, load<Point>(job.plain, first + item));
    if (item > 0 || !job.weighted)
      addPoint(weighted, plain);
    if (job.weighted)
      addPoint(weighted, load<Point>(job.weighted, first + item));
  }
#pragma unroll 1
  for (uint32_t bit = 0; bit < job.joinLog && !plain.isInfinity(); ++bit)
    plain = plain.doubled();
  store(job.joinedPlain, thread, plain);
  store(job.joinedWeighted, thread, weighted);
}

QUATRAIN_KERNEL(MultiplyFixed, hotBlocks) {
  size_t index = threadNumber();
  if (index >= job.count)
    return;
  Scalar::Integer scalar = load<Scalar>(job.scalars, index).toInteger();
  HotPoint sum;
#pragma unroll 1
  for (uint32_t window = 0; window < job.windows; ++window)
    if (int32_t digit = math::signedDigit(scalar, window, job.windowBits))
      addBase(sum, job.table, (size_t{window} << (job.windowBits - 1)) + (digit < 0 ? -digit : digit) - 1, digit < 0);
  store(job.points, index, sum);
}

QUATRAIN_KERNEL(DoublePoints, 2) {
  size_t index = threadNumber();
  if (index >= job.count)
    return;
  Point point = load<Affine>(job.affine, index);
#pragma unroll 1
  for (uint32_t bit = 0; bit < job.doublings; ++bit)
    point = point.doubled();
  store(job.points, index, point);
}

QUATRAIN_KERNEL(MakeAffine, 1) {
  size_t thread = threadNumber(), index = thread;
  if (thread >= job.count)
    return;
  // Until a result is known, the place of its x holds the product of the denominators before it.
  Field product = Field::one();
#pragma unroll 1
  for (; index < job.total; index += job.count) {
    store(job.affine, 2 * index, product);
    if (Point point = load<Point>(job.points, index); !point.isInfinity())
      product *= point.zzz;
  }
  Field inverse = product.inverse();
#pragma unroll 1
  while (index != thread) {
    index -= job.count;
    Affine result{};
    if (Point point = load<Point>(job.points, index); !point.isInfinity()) {
      result = point.toAffine(inverse * load<Field>(job.affine, 2 * index));
      inverse *= point.zzz;
    }
    store(job.affine, index, result);
  }
}

} // namespace quatrain::cuda
