#include "passes/native/inline_arithmetic.h"

using namespace llvm;

namespace quatrain::native {
using vm::Opcode;

namespace {

/// A type that holds both.
vm::IntType commonType(vm::IntType a, vm::IntType b) {
  bool isSigned = a.isSigned || b.isSigned;
  return {std::max(a.bits + (isSigned && !a.isSigned), b.bits + (isSigned && !b.isSigned)), isSigned};
}

class Arithmetic {
public:
  Arithmetic(IRBuilder<> &builder, uint32_t bits) : builder(builder), bits(bits) {}

  Value *result(Number number) { return resize(builder, number, bits); }

  /// The low bits of these results depend only on the low bits of the operands.
  Value *ring(Instruction::BinaryOps operation, Number a, Number b) {
    Value *left = result(a), *right = result(b);
    return builder.CreateBinOp(operation, left, right);
  }

  Value *compare(Number a, Number b, bool wantsLess) {
    vm::IntType type = commonType(a.type, b.type);
    Value *left = resize(builder, a, type.bits), *right = resize(builder, b, type.bits);
    auto less = type.isSigned ? CmpInst::ICMP_SLT : CmpInst::ICMP_ULT;
    return builder.CreateICmp(wantsLess ? less : CmpInst::ICMP_EQ, left, right);
  }

  Value *truth(Value *condition) { return result({condition, {1, false}}); }

  Value *select(Value *condition, Number a, Number b) {
    Value *ifTrue = result(a), *ifFalse = result(b);
    return builder.CreateSelect(condition, ifTrue, ifFalse);
  }

  Value *divide(Number a, Number b, bool wantsQuotient) {
    vm::IntType type = commonType(a.type, b.type);
    // The spare bit of a signed division holds the least number over -1.
    type.bits += type.isSigned;
    if (type.bits > 64)
      return nullptr;
    Value *dividend = resize(builder, a, type.bits), *given = resize(builder, b, type.bits);
    Value *zero = Constant::getNullValue(given->getType()), *isUndefined = builder.CreateIsNull(given);
    Value *divisor = builder.CreateSelect(isUndefined, builder.getIntN(type.bits, 1), given);
    Value *quotient = builder.CreateBinOp(type.isSigned ? Instruction::SDiv : Instruction::UDiv, dividend, divisor);
    if (type.isSigned) {
      Value *remainder = builder.CreateSRem(dividend, divisor);
      Value *signsDiffer = builder.CreateIsNeg(builder.CreateXor(remainder, divisor));
      Value *roundedUp = builder.CreateAnd(builder.CreateIsNotNull(remainder), signsDiffer);
      quotient = builder.CreateSub(quotient, builder.CreateZExt(roundedUp, quotient->getType()));
    }
    Value *wanted = wantsQuotient ? quotient : builder.CreateSub(dividend, builder.CreateMul(quotient, divisor));
    return result({builder.CreateSelect(isUndefined, zero, wanted), type});
  }

  Value *shift(Number a, Number amount, bool isLeft) {
    uint32_t span = isLeft ? bits : a.type.bits;
    uint32_t counterBits = std::max(amount.type.bits, 32U) + 1;
    Value *count = resize(builder, amount, counterBits);
    count = builder.CreateBinaryIntrinsic(Intrinsic::smax, count, builder.getIntN(counterBits, 0));
    Value *isTooFar = builder.CreateICmpUGE(count, builder.getIntN(counterBits, span));
    Value *clamped = builder.CreateSelect(isTooFar, builder.getIntN(counterBits, span - 1), count);
    auto operation = isLeft ? Instruction::Shl : a.type.isSigned ? Instruction::AShr : Instruction::LShr;
    Value *operand = resize(builder, a, span);
    Value *shifted = builder.CreateBinOp(operation, operand, builder.CreateZExtOrTrunc(clamped, operand->getType()));
    if (operation != Instruction::AShr)
      shifted = builder.CreateSelect(isTooFar, builder.getIntN(span, 0), shifted);
    return result({shifted, {span, a.type.isSigned}});
  }

private:
  IRBuilder<> &builder;
  uint32_t bits;
};

} // namespace

Value *resize(IRBuilder<> &builder, Number number, uint32_t bits) {
  return builder.CreateIntCast(number.value, builder.getIntNTy(bits), number.type.isSigned);
}

Value *buildArithmetic(IRBuilder<> &builder, Opcode opcode, uint32_t bits, ArrayRef<Number> operands) {
  Arithmetic build(builder, bits);
  Number a = operands.front(), b = operands.back();
  switch (opcode) {
  case Opcode::Add: return build.ring(Instruction::Add, a, b);
  case Opcode::Sub: return build.ring(Instruction::Sub, a, b);
  case Opcode::Mul: return build.ring(Instruction::Mul, a, b);
  case Opcode::And: return build.ring(Instruction::And, a, b);
  case Opcode::Or: return build.ring(Instruction::Or, a, b);
  case Opcode::Xor: return build.ring(Instruction::Xor, a, b);
  case Opcode::Div:
  case Opcode::Mod: return build.divide(a, b, opcode == Opcode::Div);
  case Opcode::Shl:
  case Opcode::Shr: return build.shift(a, b, opcode == Opcode::Shl);
  case Opcode::Less:
  case Opcode::Equal: return build.truth(build.compare(a, b, opcode == Opcode::Less));
  case Opcode::Min: return build.select(build.compare(a, b, true), a, b);
  case Opcode::Max: return build.select(build.compare(a, b, true), b, a);
  case Opcode::Select: return build.select(builder.CreateIsNotNull(a.value), operands[1], operands[2]);
  case Opcode::Popcount: return build.result({builder.CreateUnaryIntrinsic(Intrinsic::ctpop, a.value), {a.type.bits}});
  case Opcode::Move: return build.result(a);
  default: return nullptr;
  }
}

} // namespace quatrain::native
