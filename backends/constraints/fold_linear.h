// Removes linear constraints, each with one private variable that it determines.
#pragma once

#include "backends/constraints/forms.h"

namespace quatrain::constraints {

/// The solutions, seen on the variables that remain, stay the same. Variable 0 and the `kept` ones all remain.
void foldLinear(std::deque<Row> &rows, const Field &field, uint32_t variableCount, llvm::ArrayRef<uint32_t> kept);

} // namespace quatrain::constraints
