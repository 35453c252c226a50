// The passes on primitives, described in Passes.td.
#pragma once

#include "dialects/quat/quat.h"

#include <mlir/Pass/Pass.h>

namespace quatrain {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include <passes/primitives/Passes.h.inc>

/// What `quat-claim-products` takes.
inline llvm::SmallVector<std::string> productPrimitives() { return {"dot", "matvec", "conv2d"}; }
/// What `quat-drop-sorts` and `quat-claim-sorts` take.
inline llvm::SmallVector<std::string> sortPrimitives() { return {"sort", "sort_by_key", "sort_rows", "restore_order"}; }
/// On a loop that sums the products of such a primitive.
constexpr llvm::StringLiteral productAttribute = "quat.product";

} // namespace quatrain
