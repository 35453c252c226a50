// Lists of points that a card computes one by one, for any group.
#pragma once

#include "runtime/device/cuda/sums.h"

namespace quatrain::cuda {

/// A `math::Multiples::FixedBase` on a card.
struct FixedTable {
  Buffer points;
  unsigned windowBits, windows;
};

/// The scalars are in Montgomery form.
void multiplyFixed(Card &card, const GroupFacts &group, const FixedTable &table, void *affine, const void *scalars,
                   size_t count, const ParallelFor &parallelFor);

void doubleAll(Card &card, const GroupFacts &group, void *affine, size_t count, unsigned doublings,
               const ParallelFor &parallelFor);

} // namespace quatrain::cuda
