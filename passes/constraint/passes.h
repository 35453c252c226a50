// The passes into the constraint dialect, described in Passes.td.
#pragma once

#include "dialects/constraint/constraint.h"

#include <mlir/Pass/Pass.h>

namespace quatrain {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include <passes/constraint/Passes.h.inc>

} // namespace quatrain
