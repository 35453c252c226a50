// The rlwe dialect: packed BFV ciphertexts, and the server's operations on them.
#pragma once

#include <mlir/Bytecode/BytecodeOpInterface.h>
#include <mlir/IR/OpImplementation.h>
#include <mlir/IR/PatternMatch.h>
#include <mlir/Interfaces/SideEffectInterfaces.h>

namespace quatrain::rlwe {

/// A ciphertext times a plaintext, or alone if `factor` is null.
struct Summand {
  mlir::Value ciphertext, factor = {};
};

} // namespace quatrain::rlwe

#include <dialects/rlwe/rlwe_dialect.h.inc>
#define GET_TYPEDEF_CLASSES
#include <dialects/rlwe/rlwe_types.h.inc>
#define GET_OP_CLASSES
#include <dialects/rlwe/rlwe_ops.h.inc>

namespace quatrain::rlwe {

inline CiphertextType typeOf(mlir::Value ciphertext) { return llvm::cast<CiphertextType>(ciphertext.getType()); }
inline bool isCiphertext(mlir::Value value) { return llvm::isa<CiphertextType>(value.getType()); }

/// A ciphertext of two parts that has no level yet. Packing gives every ciphertext this type.
inline CiphertextType unlevelledType(mlir::MLIRContext *context) { return CiphertextType::get(context, 0, false, 2); }

std::string_view payloadOf(ScheduleOp schedule);
void setPayload(ScheduleOp schedule, std::string_view bytes);

} // namespace quatrain::rlwe
