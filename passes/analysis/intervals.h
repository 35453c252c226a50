// Interval arithmetic for the quat dialect's operations.
#pragma once

#include "dialects/quat/quat.h"

namespace quatrain {

quat::Range productRange(const quat::Range &a, const quat::Range &b, bool isSquare);
quat::Range quotientRange(const quat::Range &a, const quat::Range &b);
quat::Range remainderRange(const quat::Range &a, const quat::Range &b);
quat::Range conjunctionRange(const quat::Range &a, const quat::Range &b);
/// Every number with no more bits than the wider of two ranges.
quat::Range sameBits(const quat::Range &a, const quat::Range &b);

/// Bounds the exact result of a pure operation with one result, given its operands' ranges in order. Where the result
/// is only "some value", as for a divisor of 0, it need not lie within them.
quat::Range resultRange(mlir::Operation *op, llvm::ArrayRef<const quat::Range *> operands);

} // namespace quatrain
