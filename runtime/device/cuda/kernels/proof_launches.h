// The arguments of each kernel for proofs. Pointers are into the card's memory, and a kernel has one thread for each
// of `count` items unless its comment says otherwise. Untyped ones are to the points or elements of the image's curve.
#pragma once

#include "runtime/device/cuda/kernels/launch.h"

namespace quatrain::cuda {

/// In place of a digit that is 0, or of a bucket.
constexpr uint32_t nothing = UINT32_MAX;

/// A point's number, and in the lowest bit whether it is subtracted.
struct alignas(8) Entry {
  uint32_t bucket, point;
};

/// Writes a row of `count` digits for each window. A digit is its bucket, and in the lowest bit its sign.
struct CutDigits {
  QUATRAIN_LAUNCH(CutDigits, 256);
  const void *scalars, *bases;
  uint32_t *digits;
  uint32_t count, windowBits, windows, windowsPerCopy, firstBucket;
};

struct CountDigits {
  QUATRAIN_LAUNCH(CountDigits, 256);
  const uint32_t *digits;
  uint32_t *sizes;
  uint32_t count;
};

/// Replaces each bucket's size by the start of a range of its own, in no particular order, and adds it to `total`.
struct PlaceBuckets {
  QUATRAIN_LAUNCH(PlaceBuckets, 256);
  uint32_t *sizes, *total;
  uint32_t count;
};

/// Rows of `rowLength` digits become entries in their buckets' ranges. Copies of a table are `copyStride` apart.
struct SortDigits {
  QUATRAIN_LAUNCH(SortDigits, 256);
  const uint32_t *digits;
  uint32_t *starts;
  Entry *entries;
  uint32_t count, rowLength, windows, windowsPerCopy, copyStride;
};

/// A thread adds `stretch` of the `*total` entries into their buckets, so that all have the same work whatever the
/// scalars are. A bucket belongs to the thread in whose stretch it starts; any other sets its part aside.
struct FillBuckets {
  QUATRAIN_LAUNCH(FillBuckets, 128);
  const Entry *entries;
  const uint32_t *total;
  const void *bases;
  void *buckets, *parts;
  uint32_t *partBuckets;
  uint32_t count, stretch;
};

/// The same for `total` parts that were set aside.
struct MergeParts {
  QUATRAIN_LAUNCH(MergeParts, 64);
  const void *addends;
  const uint32_t *addendBuckets;
  void *buckets, *parts;
  uint32_t *partBuckets;
  uint32_t count, stretch, total;
};

/// Item `j` of a set stands for `weighted[j] + j * plain[j]`, and a thread joins 2^joinLog of them into one such item.
/// Buckets are items with no `weighted`, which is then taken to be `plain`.
struct WeighBuckets {
  QUATRAIN_LAUNCH(WeighBuckets, 64);
  const void *plain, *weighted;
  void *joinedPlain, *joinedWeighted;
  uint32_t count, joinLog;
};

/// The table is that of `math::Multiples::FixedBase`.
struct MultiplyFixed {
  QUATRAIN_LAUNCH(MultiplyFixed, 128);
  const void *scalars, *table;
  void *points;
  uint32_t count, windowBits, windows;
};

struct DoublePoints {
  QUATRAIN_LAUNCH(DoublePoints, 128);
  const void *affine;
  void *points;
  uint32_t count, doublings;
};

/// A thread takes every `count`th of `total` points, for one inversion.
struct MakeAffine {
  QUATRAIN_LAUNCH(MakeAffine, 64);
  const void *points;
  void *affine;
  uint32_t count, total;
};

/// An element of any of the scalar fields, padded with zeros.
struct AnyElement {
  uint64_t words[12];
};

/// `table[count + i] = table[i] * factor`.
struct ExtendPowers {
  QUATRAIN_LAUNCH(ExtendPowers, 256);
  void *table;
  uint64_t count;
  AnyElement factor;
};

/// A block takes the levels from `low` to `low + levels` of a tile of 2^tileLog elements, in its shared memory. Block
/// `b` of a level has the twiddle root^reverse(b). If there are `factors`, values are first multiplied by them.
struct TransformTile {
  QUATRAIN_LAUNCH(TransformTile, 256);
  void *values;
  const void *twiddles, *factors;
  uint32_t logSize, tileLog, low, levels;
  bool isToReversed;
};

/// Adds each entry's product with its wire to its row, in which each 32-bit word has a 64-bit sum to itself.
struct AddTerms {
  QUATRAIN_LAUNCH(AddTerms, 256);
  const uint32_t *entries;
  const void *wires;
  unsigned long long *sums;
  uint32_t *isMalformed;
  uint32_t count, wireCount, domain;
};

struct ReduceSums {
  QUATRAIN_LAUNCH(ReduceSums, 256);
  const unsigned long long *sums;
  void *values;
  uint64_t count;
};

struct MultiplyRows {
  QUATRAIN_LAUNCH(MultiplyRows, 256);
  const void *a, *b;
  void *c;
  uint64_t count;
};

/// `a = a * b * scale^2 - c * scale`, as an integer.
struct FinishQuotient {
  QUATRAIN_LAUNCH(FinishQuotient, 256);
  void *a;
  const void *b, *c;
  uint64_t count;
  AnyElement scale, scaleAsInteger;
};

} // namespace quatrain::cuda
