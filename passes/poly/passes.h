// The passes into the poly dialect, described in Passes.td.
#pragma once

#include "dialects/poly/poly.h"

#include <mlir/Pass/Pass.h>

namespace quatrain {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include <passes/poly/Passes.h.inc>

/// On a comparison that selects an element: it may have as large a table as an index may.
constexpr llvm::StringLiteral selectsAttribute = "poly.selects";
/// On a lowered module: for each output port, its number of elements, and their least and greatest value.
constexpr llvm::StringLiteral outputsAttribute = "poly.outputs";

} // namespace quatrain
