// The passes into the branching dialect, described in Passes.td.
#pragma once

#include "dialects/branching/branching.h"
#include "dialects/quat/quat.h"

#include <mlir/Pass/Pass.h>

namespace quatrain {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include <passes/branching/Passes.h.inc>

} // namespace quatrain
