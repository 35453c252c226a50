#include "runtime/crypto/math/buckets.h"

namespace quatrain::math {

double additionsFor(double digits, unsigned windowBits, unsigned bucketSets) {
  // A bucket's first point is free, and summing up takes two additions a bucket. Buckets past the cache cost more.
  return digits + double(bucketSets) * (windowBits > 16 ? 1.5 : 1.2) * double(size_t{1} << (windowBits - 1));
}

TableShape bestTableShape(size_t count, unsigned scalarBits, size_t mostCopies) {
  mostCopies = std::clamp<size_t>(std::min(mostCopies, INT32_MAX / std::max<size_t>(count, 1)), 1, scalarBits);
  TableShape best;
  double least = 0;
  for (unsigned windowBits = 2; windowBits <= widestWindow; ++windowBits) {
    unsigned windows = windowsFor(scalarBits - 1, windowBits), perCopy = (windows + mostCopies - 1) / mostCopies;
    double additions = additionsFor(double(count) * windows, windowBits, perCopy);
    if (best.copies == 0 || additions < least) {
      best = {windowBits, perCopy, (windows + perCopy - 1) / perCopy};
      least = additions;
    }
  }
  return best;
}

} // namespace quatrain::math
