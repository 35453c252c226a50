#include "dialects/quat/primitive.h"

using namespace mlir;

namespace quatrain::quat {

LogicalResult PrimitiveOp::verify() {
  auto yield = dyn_cast_if_present<YieldOp>(getBody()->empty() ? nullptr : &getBody()->back());
  if (!yield || yield.getNumOperands() != getNumResults())
    return emitOpError("must yield one value for each result");
  return success();
}

void PrimitiveOp::expand() {
  Operation *yield = getBody()->getTerminator();
  IRRewriter rewriter(*this);
  rewriter.inlineBlockBefore(getBody(), *this);
  rewriter.replaceOp(*this, yield->getOperands());
  yield->erase();
}

} // namespace quatrain::quat

#define GET_OP_CLASSES
#include <dialects/quat/primitive_ops.cpp.inc>
