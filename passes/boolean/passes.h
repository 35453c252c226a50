// The passes into the boolean dialect, described in Passes.td.
#pragma once

#include "dialects/boolean/boolean.h"

#include <mlir/Pass/Pass.h>

namespace quatrain {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include <passes/boolean/Passes.h.inc>

} // namespace quatrain
