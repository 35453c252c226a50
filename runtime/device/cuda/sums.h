// Sums of multiples on one card, for any group: Pippenger's method with signed digits and sorted buckets.
#pragma once

#include "runtime/crypto/math/msm.h"
#include "runtime/device/cuda/card.h"

namespace quatrain::cuda {

/// All that the host needs to know of a group.
struct GroupFacts {
  const char *image;
  size_t affineBytes, scalarBytes;
  unsigned scalarBits;

  size_t pointBytes() const { return 2 * affineBytes; }
};

struct ScalarSource {
  const std::byte *bytes;
  /// Null for the host.
  Card *card;
};

/// One card's range of a list of bases.
class Share {
public:
  /// A table that the card cannot hold is slower than its first copy alone, which is then taken.
  Share(Card &card, const GroupFacts &group, const device::Mapped &points, math::TableShape table, size_t first,
        size_t count);

  /// Each source has scalars for the whole list. For each in turn, gives the sums of its `shape.windowsPerCopy`
  /// windows, lowest first, as `math::Point`s.
  std::vector<std::byte> windowSums(std::span<const ScalarSource> batch, const ParallelFor &parallelFor) const;

  const math::TableShape shape;

private:
  GroupFacts group;
  Resident bases;
};

} // namespace quatrain::cuda
