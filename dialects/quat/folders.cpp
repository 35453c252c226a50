// Constant folding and algebraic identities. What needs a range is in `quat-simplify`.
#include "dialects/quat/quat.h"
#include "model/vm/program.h"

#include <llvm/ADT/TypeSwitch.h>

using namespace mlir;

namespace quatrain::quat {
using vm::Opcode;

std::optional<Opcode> opcodeOf(Operation *op) {
  using Switch = TypeSwitch<Operation *, std::optional<Opcode>>;
  return Switch(op)
      .Case([](AddOp) { return Opcode::Add; })
      .Case([](SubOp) { return Opcode::Sub; })
      .Case([](MulOp) { return Opcode::Mul; })
      .Case([](DivOp) { return Opcode::Div; })
      .Case([](ModOp) { return Opcode::Mod; })
      .Case([](ShlOp) { return Opcode::Shl; })
      .Case([](ShrOp) { return Opcode::Shr; })
      .Case([](AndOp) { return Opcode::And; })
      .Case([](OrOp) { return Opcode::Or; })
      .Case([](XorOp) { return Opcode::Xor; })
      .Case([](LessOp) { return Opcode::Less; })
      .Case([](EqualOp) { return Opcode::Equal; })
      .Case([](MinOp) { return Opcode::Min; })
      .Case([](MaxOp) { return Opcode::Max; })
      .Case([](SelectOp) { return Opcode::Select; })
      .Case([](PopcountOp) { return Opcode::Popcount; })
      .Case([](InvertOp) { return Opcode::Invert; })
      .Case([](CastOp) { return Opcode::Move; })
      .Default(std::nullopt);
}

namespace {

std::optional<Integer> known(Attribute attribute) {
  if (auto integer = dyn_cast_if_present<IntegerAttr>(attribute))
    return toInteger(integer);
  return std::nullopt;
}

/// A constant result, wrapped to the operation's type.
OpFoldResult give(Operation *op, const Integer &value) {
  Type type = op->getResult(0).getType();
  if (type.isIndex())
    return IntegerAttr::get(type, value.get_si());
  if (type.isSignlessInteger(1))
    return BoolAttr::get(op->getContext(), mpz_odd_p(value.get_mpz_t()));
  auto sized = dyn_cast<IntegerType>(type);
  return toAttribute(op->getContext(), sized ? wrapTo(sized, value) : value);
}

/// An existing value as the result, if it needs no wrapping.
OpFoldResult forward(Operation *op, Value value) {
  return value.getType() == op->getResult(0).getType() ? value : OpFoldResult();
}

/// The identities of a binary operation. Constants stand on the right of the commutative ones.
struct Identities {
  /// `x op neutral` is `x`.
  std::optional<int> neutral = {};
  /// `x op absorbing` is `absorbing`.
  std::optional<int> absorbing = {};
  /// `x op x` is this constant.
  std::optional<int> ofEquals = {};
  /// `x op x` is `x`.
  bool idempotent = false;
};

OpFoldResult foldBinary(Operation *op, ArrayRef<Attribute> operands, Identities identities) {
  auto lhs = known(operands[0]), rhs = known(operands[1]);
  if (lhs && rhs)
    return give(op, exact::resultOf(*opcodeOf(op), *lhs, *rhs));
  if (rhs && identities.neutral && *rhs == *identities.neutral)
    return forward(op, op->getOperand(0));
  if (rhs && identities.absorbing && *rhs == *identities.absorbing)
    return give(op, *rhs);
  if (op->getOperand(0) != op->getOperand(1))
    return {};
  if (identities.ofEquals)
    return give(op, *identities.ofEquals);
  return identities.idempotent ? forward(op, op->getOperand(0)) : OpFoldResult();
}

} // namespace

#define FOLD_BINARY(Op, ...)                                                                                           \
  OpFoldResult Op::fold(FoldAdaptor adaptor) { return foldBinary(*this, adaptor.getOperands(), {__VA_ARGS__}); }

FOLD_BINARY(AddOp, .neutral = 0)
FOLD_BINARY(SubOp, .neutral = 0, .ofEquals = 0)
FOLD_BINARY(MulOp, .neutral = 1, .absorbing = 0)
FOLD_BINARY(DivOp, .neutral = 1)
FOLD_BINARY(ModOp, .ofEquals = 0)
FOLD_BINARY(ShlOp, .neutral = 0)
FOLD_BINARY(ShrOp, .neutral = 0)
FOLD_BINARY(AndOp, .neutral = -1, .absorbing = 0, .idempotent = true)
FOLD_BINARY(OrOp, .neutral = 0, .absorbing = -1, .idempotent = true)
FOLD_BINARY(XorOp, .neutral = 0, .ofEquals = 0)
FOLD_BINARY(MinOp, .idempotent = true)
FOLD_BINARY(MaxOp, .idempotent = true)
FOLD_BINARY(LessOp, .ofEquals = 0)
FOLD_BINARY(EqualOp, .ofEquals = 1)
FOLD_BINARY(InvertOp, .idempotent = false)

OpFoldResult ConstantOp::fold(FoldAdaptor) { return getValue(); }

OpFoldResult PopcountOp::fold(FoldAdaptor adaptor) {
  auto value = known(adaptor.getValue());
  return value ? give(*this, exact::resultOf(Opcode::Popcount, *value, *value)) : OpFoldResult();
}

OpFoldResult SelectOp::fold(FoldAdaptor adaptor) {
  if (auto condition = known(adaptor.getCondition()))
    return forward(*this, *condition != 0 ? getIfTrue() : getIfFalse());
  if (getIfTrue() == getIfFalse())
    return forward(*this, getIfTrue());
  if (!isa<IntType>(getType()))
    return {};
  if (auto negation = getCondition().getDefiningOp<XorOp>(); negation && constantOf(negation.getRhs()) == 1) {
    (*this)->setOperands({negation.getLhs(), getIfFalse(), getIfTrue()});
    return getResult();
  }
  // Both arms of a flattened conditional write one element: the later selection makes the earlier one needless.
  for (unsigned arm : {1, 2}) {
    auto inner = getOperand(arm).getDefiningOp<SelectOp>();
    if (inner && inner.getCondition() == getCondition()) {
      setOperand(arm, inner.getOperand(arm));
      return getResult();
    }
  }
  return {};
}

OpFoldResult WrapOp::fold(FoldAdaptor adaptor) {
  auto value = known(adaptor.getValue());
  return value ? give(*this, wrapTo(getTarget(), *value)) : OpFoldResult();
}

OpFoldResult NarrowOp::fold(FoldAdaptor adaptor) {
  Range range = statedRange(*this);
  if (auto value = known(adaptor.getValue()))
    return give(*this, std::clamp(*value, range.least, range.greatest));
  if (auto inner = getValue().getDefiningOp<NarrowOp>(); inner && range.contains(statedRange(inner)))
    return getValue();
  return range.isSingle() ? give(*this, range.least) : OpFoldResult();
}

OpFoldResult CastOp::fold(FoldAdaptor adaptor) {
  auto value = known(adaptor.getValue());
  // A count or a condition fits the type that a loop or a conditional wants it in.
  if (auto inner = getValue().getDefiningOp<CastOp>();
      inner && isa<IntType>(getType()) && inner.getValue().getType() == getType())
    return inner.getValue();
  return value ? give(*this, *value) : forward(*this, getValue());
}

OpFoldResult LoadOp::fold(FoldAdaptor adaptor) {
  auto table = getBuffer().getDefiningOp<TableOp>();
  if (!table)
    return {};
  int64_t position = 0;
  for (auto [operand, size] : llvm::zip_equal(adaptor.getIndices(), bufferType(getBuffer()).getShape())) {
    auto index = known(operand);
    if (!index || *index < 0 || *index >= size)
      return {};
    position = position * size + index->get_si();
  }
  return give(*this, toInteger(table.getElements().getValues<APInt>()[position], true));
}

} // namespace quatrain::quat
