// Finds the loops that a `break`, a `return` or a `while` condition can leave early.
#pragma once

#include "dialects/quat/quat.h"

namespace quatrain {

/// A carried flag such that, once it is 0, every further trip does nothing. Null if there is none.
mlir::Value runningFlagOf(mlir::scf::ForOp loop);

} // namespace quatrain
