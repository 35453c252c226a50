// The quat dialect: exact integers and total operations on buffers.
#pragma once

#include "dialects/quat/numbers.h"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/Interfaces/InferTypeOpInterface.h>

#include <dialects/quat/quat_dialect.h.inc>
#define GET_TYPEDEF_CLASSES
#include <dialects/quat/quat_types.h.inc>
#define GET_OP_CLASSES
#include <dialects/quat/quat_ops.h.inc>

namespace quatrain::quat {

/// The owner of a public input, or of an output to all.
constexpr int32_t everyone = -1;

constexpr llvm::StringLiteral partiesAttribute = "quat.parties";

llvm::SmallVector<std::string> partiesOf(mlir::ModuleOp module);
/// The prime of the module around `op`, if it states one.
std::optional<Integer> modulusOf(mlir::Operation *op);
bool isFieldOp(mlir::Operation *op);
/// The VM's arithmetic opcode with the same meaning, if there is one.
std::optional<vm::Opcode> opcodeOf(mlir::Operation *op);

inline mlir::MemRefType bufferType(mlir::Value buffer) { return llvm::cast<mlir::MemRefType>(buffer.getType()); }
inline bool isBuffer(mlir::Value value) { return llvm::isa<mlir::MemRefType>(value.getType()); }

/// The closed range that a `narrow` or an `input` states.
template <typename Op> Range statedRange(Op op) { return {toInteger(op.getLeast()), toInteger(op.getGreatest())}; }

} // namespace quatrain::quat
