// What the passes on sorts read from a primitive.
#pragma once

#include "dialects/quat/primitive.h"

namespace quatrain {

/// The buffers whose rows a primitive moves, and those that it moves them to. Both are empty if it names none.
inline std::pair<mlir::OperandRange, mlir::OperandRange> movesOf(quat::PrimitiveOp primitive) {
  auto moved = primitive->getAttrOfType<mlir::IntegerAttr>("moved");
  size_t count = moved ? moved.getValue().getLimitedValue() : 0;
  mlir::OperandRange operands = primitive.getInputs();
  count = count <= operands.size() / 2 && primitive.getNumResults() == 0 ? count : 0;
  mlir::OperandRange sources = operands.drop_back(count).take_back(count), results = operands.take_back(count);
  auto hasRows = [](mlir::Value value) { return quat::isBuffer(value) && quat::bufferType(value).getRank() > 0; };
  if (!llvm::equal(sources.getTypes(), results.getTypes()) || !llvm::all_of(results, hasRows))
    return {operands.take_back(0), operands.take_back(0)};
  return {sources, results};
}

} // namespace quatrain
