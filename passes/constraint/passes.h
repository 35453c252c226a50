// The passes into and over the constraint dialect, described in Passes.td.
#pragma once

#include "dialects/constraint/constraint.h"

#include <mlir/Pass/Pass.h>

namespace quatrain {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include <passes/constraint/Passes.h.inc>

/// On a module: the type in which the verifier holds each output port. Without it an open statement takes the
/// narrowest.
constexpr llvm::StringLiteral outputTypesAttribute = "constraint.output_types";

/// The passes from the quat dialect to a system whose rows any proof system can lower.
void addTracePasses(mlir::OpPassManager &passes, bool optimize, const TraceConstraintsOptions &options);
/// Those, and then the ones that leave only hints and rank-1 constraints (R1CS).
void addRankOnePasses(mlir::OpPassManager &passes, bool optimize, const TraceConstraintsOptions &options);

} // namespace quatrain
