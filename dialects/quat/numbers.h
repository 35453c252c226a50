// Integers of any size and closed ranges of them, and their passage into and out of MLIR.
#pragma once

#include "model/vm/intervals.h"

#include <mlir/IR/BuiltinAttributes.h>
#include <mlir/IR/BuiltinTypes.h>
#include <mlir/IR/OpImplementation.h>

#include <optional>

namespace quatrain::quat {

using exact::bitLength;
using exact::Integer;
using exact::powerOfTwo;
using exact::shiftAmount;

Integer wrapTo(mlir::IntegerType type, const Integer &value);

Integer toInteger(const llvm::APInt &value, bool isSigned);
Integer toInteger(mlir::IntegerAttr attribute);
/// Each integer has one attribute, of the narrowest signed type, so that equal constants compare equal.
mlir::IntegerAttr toAttribute(mlir::MLIRContext *context, const Integer &value);
std::optional<Integer> constantOf(mlir::Value value);

struct Range : exact::Interval<Integer> {
  using Interval::Interval;
  Range(Interval interval) : Interval(std::move(interval)) {}

  static Range of(mlir::IntegerType type);
  Range hull(const Range &other) const { return Interval::hull(other); }
  /// The narrowest type that holds the range, unsigned if it can be.
  mlir::IntegerType type(mlir::MLIRContext *context) const;
};

/// `[least, greatest]`, as `custom<Range>` of an assembly format.
mlir::ParseResult parseRange(mlir::OpAsmParser &parser, mlir::IntegerAttr &least, mlir::IntegerAttr &greatest);
void printRange(mlir::OpAsmPrinter &printer, mlir::Operation *, mlir::IntegerAttr least, mlir::IntegerAttr greatest);

} // namespace quatrain::quat
