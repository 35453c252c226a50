// The arithmetic opcodes as LLVM instructions, where those beat a call to GMP.
#pragma once

#include "model/vm/program.h"

#include <llvm/IR/IRBuilder.h>

namespace quatrain::native {

/// A wider number stays in memory: LLVM would unroll each operation on it word by word.
constexpr uint32_t widestInlineBits = 512;

/// `value` has exactly `type.bits` bits.
struct Number {
  llvm::Value *value;
  vm::IntType type;
};

/// Extends or wraps a number to a width.
llvm::Value *resize(llvm::IRBuilder<> &builder, Number number, uint32_t bits);

/// The result in `bits` bits, or null, with nothing built, if the operation is better left to GMP.
llvm::Value *buildArithmetic(llvm::IRBuilder<> &builder, vm::Opcode opcode, uint32_t bits,
                             llvm::ArrayRef<Number> operands);

} // namespace quatrain::native
