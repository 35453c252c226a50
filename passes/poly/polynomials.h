// Which operations on protected numbers are sums and products.
#pragma once

#include "passes/analysis/analysed_pass.h"

namespace quatrain {

/// The products of two joint values that the operation takes, 0 or 1, or nothing if it is no polynomial. Logic on bits
/// is one. Loads, stores and control flow are not operations in this sense.
std::optional<unsigned> polynomialDepth(mlir::Operation *op, const RangeAnalysis &ranges, const StageAnalysis &stages);

/// Makes a term of each node in `isTerm`, all of whose operations are polynomials, loads at an index that is a term
/// from a buffer that is not, or moves. A value that enters is lifted, held or taken from wires, and one that leaves
/// for a joint operation is put on wires. Outputs and checks are left as they are.
void lowerToTerms(mlir::ModuleOp module, Analyses analyses, llvm::BitVector isTerm);

} // namespace quatrain
