// The constraint dialect's verifiers.
#include "dialects/constraint/constraint.h"

#include <llvm/ADT/TypeSwitch.h>
#include <mlir/IR/DialectImplementation.h>

using namespace mlir;

namespace quatrain::constraint {
namespace {

size_t arityOf(Gadget gadget) {
  switch (gadget) {
  case Gadget::popcount:
  case Gadget::to_field: return 1;
  case Gadget::select:
  case Gadget::is_at: return 3;
  case Gadget::narrow: return 4;
  default: return 2;
  }
}

} // namespace

LogicalResult LiftOp::verify() {
  Type type = getValue().getType();
  bool isNumber = isa<quat::IntType>(type) || type.isSignedInteger() || type.isUnsignedInteger();
  return isNumber ? success() : emitOpError("takes a clear number");
}

LogicalResult GadgetOp::verify() {
  size_t arity = arityOf(getGadget());
  return getTerms().size() == arity ? success() : emitOpError() << "takes " << arity << " terms";
}

} // namespace quatrain::constraint

#include <dialects/constraint/constraint_dialect.cpp.inc>
#include <dialects/constraint/constraint_enums.cpp.inc>
#define GET_TYPEDEF_CLASSES
#include <dialects/constraint/constraint_types.cpp.inc>
#define GET_OP_CLASSES
#include <dialects/constraint/constraint_ops.cpp.inc>

void quatrain::constraint::ConstraintDialect::initialize() {
  addTypes<TermType>();
  addOperations<
#define GET_OP_LIST
#include <dialects/constraint/constraint_ops.cpp.inc>
      >();
}
