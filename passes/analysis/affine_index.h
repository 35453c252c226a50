// Indices that are linear in a loop's counter, for the analysis of dependences between its trips.
#pragma once

#include "dialects/quat/quat.h"

namespace quatrain {

/// `stride * trip + offset`.
struct AffineIndex {
  int64_t stride, offset;

  int64_t at(int64_t trip) const { return stride * trip + offset; }
};

/// The count of a loop, if it is a constant of at least 1.
std::optional<int64_t> constantTrips(mlir::scf::ForOp loop);

/// Gives nothing unless the index is below `size`, and not negative, on every trip, and no step towards it wraps or
/// is narrowed to a range that it leaves. The loop has `constantTrips`. With no loop, the index must be a constant.
std::optional<AffineIndex> affineIndex(mlir::Value index, mlir::scf::ForOp loop, int64_t size);

} // namespace quatrain
