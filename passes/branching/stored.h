// Between the dialect's flat tables and the structures that the passes work on.
#pragma once

#include "dialects/branching/branching.h"
#include "passes/branching/cuts.h"

#include <mlir/IR/Builders.h>

namespace quatrain::branching {

/// Makes an operation at the module's end.
template <typename Kind, typename... Arguments> void append(mlir::ModuleOp module, Arguments... arguments) {
  auto builder = mlir::OpBuilder::atBlockEnd(module.getBody());
  Kind::create(builder, module.getLoc(), arguments...);
}

inline std::vector<int64_t> widened(const std::vector<uint32_t> &numbers) { return {numbers.begin(), numbers.end()}; }
inline std::vector<uint32_t> narrowed(llvm::ArrayRef<int64_t> numbers) { return {numbers.begin(), numbers.end()}; }
mlir::ArrayAttr listsOf(mlir::MLIRContext *context, const std::vector<std::vector<uint32_t>> &lists);

void appendRules(mlir::ModuleOp module, const Graph &graph, mlir::ArrayAttr sites);
/// Throws `Refused` if the module has no rules or they are not such as `appendRules` writes.
Graph graphOf(mlir::ModuleOp module);
mlir::Location siteOf(mlir::ModuleOp module, uint32_t site);

} // namespace quatrain::branching
