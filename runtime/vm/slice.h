// The part of a program that decides how often some of its instructions run.
#pragma once

#include "model/vm/program.h"

#include <functional>
#include <unordered_set>

namespace quatrain::vm {

/// Whether the instruction of `function` hands work to the domain.
bool reachesDomain(const Function &function, const Instruction &instruction);

/// Picks the instructions to count. No condition or count of trips may depend on what they compute.
using Counted = std::function<bool(const Function &function, const Instruction &instruction)>;

/// The addresses of some of a program's functions, registers, buffers and instructions.
using Slice = std::unordered_set<const void *>;

/// Each instruction under `entry` that is counted; the loops, branches and calls around those; and all that
/// the counts and conditions of these may depend on.
Slice controlSlice(const Program &program, uint32_t entry, const Counted &isCounted);

} // namespace quatrain::vm
