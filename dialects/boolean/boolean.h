// The boolean dialect: words of wires, and kernels of gates applied to them.
#pragma once

#include "dialects/quat/quat.h"

#include <dialects/boolean/boolean_dialect.h.inc>
#define GET_TYPEDEF_CLASSES
#include <dialects/boolean/boolean_types.h.inc>
#define GET_OP_CLASSES
#include <dialects/boolean/boolean_ops.h.inc>

namespace quatrain::boolean {

/// On a `quat.div` or `quat.mod`: the quotient has at most so many bits, wherever the result matters.
constexpr llvm::StringLiteral quotientBitsAttribute = "boolean.quotient_bits";

/// On a function that one party runs alone, ahead of the circuit: that party's number.
constexpr llvm::StringLiteral localAttribute = "boolean.local";

/// `Mask` is an AND with a bit that both parties know, which is free.
enum class GateKind : int32_t { Xor, Mask, And };

/// How `KernelOp::getGates` is laid out.
struct Gate {
  GateKind kind;
  int32_t left, right, out;
};

/// The wire 0 and the known bit 0; the wire 1; the known bit 1.
constexpr int32_t zeroSlot = 0, oneSlot = 1, knownOneSlot = 2, firstInputSlot = 3;

llvm::ArrayRef<Gate> gatesOf(mlir::DenseI32ArrayAttr gates);
mlir::DenseI32ArrayAttr gatesAttribute(mlir::MLIRContext *context, llvm::ArrayRef<Gate> gates);

/// The integer type of a word or of a sized number.
mlir::IntegerType numberType(mlir::Type type);

/// The location of an `apply` or a `map` fuses those of the operations that it replaces, each with the AND gates that
/// it causes in one lane.
using GateCosts = llvm::SmallVector<std::pair<mlir::Location, int32_t>>;
mlir::Location costLocation(mlir::MLIRContext *context, const GateCosts &costs);
GateCosts costsOf(mlir::Operation *apply);

} // namespace quatrain::boolean
