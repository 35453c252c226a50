// Interval arithmetic for the quat dialect's operations.
#pragma once

#include "dialects/quat/quat.h"

namespace quatrain {

/// Bounds the exact result of a pure operation with one result, given its operands' ranges in order. Where the result
/// is only "some value", as for a divisor of 0, it need not lie within them.
quat::Range resultRange(mlir::Operation *op, llvm::ArrayRef<const quat::Range *> operands);

} // namespace quatrain
