// Who calls whom.
#pragma once

#include "dialects/quat/quat.h"

namespace quatrain {

class CallGraph {
public:
  explicit CallGraph(mlir::ModuleOp module);

  mlir::func::FuncOp callee(mlir::func::CallOp call) const;
  llvm::ArrayRef<mlir::func::CallOp> callsOf(mlir::func::FuncOp function) const;
  /// Every function after all that it calls. One that is recursive, or calls one that is, is left out.
  llvm::ArrayRef<mlir::func::FuncOp> calleesFirst() const { return order; }
  /// The functions that hold such an operation, themselves or in what they call.
  llvm::DenseSet<mlir::Operation *> functionsWith(llvm::function_ref<bool(mlir::Operation *)> isWanted) const;
  llvm::DenseSet<mlir::Operation *> functionsThatCheck() const { return functionsWith(llvm::IsaPred<quat::CheckOp>); }

private:
  mlir::SymbolTable symbols;
  llvm::DenseMap<mlir::Operation *, llvm::SmallVector<mlir::func::CallOp>> calls;
  llvm::SmallVector<mlir::func::FuncOp> order;
};

/// Adds a last parameter to a function. Its calls are the caller's to update.
mlir::Value appendParameter(mlir::func::FuncOp function, mlir::Type type);

/// Makes each function's type that of its parameters and returned values again.
void updateSignatures(mlir::ModuleOp module);

} // namespace quatrain
