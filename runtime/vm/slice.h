// The part of a program that decides how often its wired instructions run.
#pragma once

#include "runtime/vm/program.h"

#include <unordered_set>

namespace quatrain::vm {

/// Whether the instruction of `function` hands work to the domain.
bool reachesDomain(const Function &function, const Instruction &instruction);

/// The addresses of some of a program's functions, registers, buffers and instructions.
using Slice = std::unordered_set<const void *>;

/// Each instruction under `main` that reaches the domain; the loops, branches and calls around those; and all that
/// the counts and conditions of these may depend on.
Slice controlSlice(const Program &program);

} // namespace quatrain::vm
