// Integers of any size and closed ranges of them, and their passage into and out of MLIR.
#pragma once

#include <gmpxx.h>
#include <mlir/IR/BuiltinAttributes.h>
#include <mlir/IR/BuiltinTypes.h>
#include <mlir/IR/Value.h>

#include <optional>

namespace quatrain::quat {

using Integer = mpz_class;

Integer powerOfTwo(unsigned exponent);
/// The bits of a non-negative number; for a negative one, those of its complement.
unsigned bitLength(const Integer &value);
/// Rounds down. A divisor of 0 gives 0.
Integer floorDiv(const Integer &dividend, const Integer &divisor);
/// A shift amount as folders and ranges take it: no valid one lies outside the bounds to which it is clamped.
unsigned shiftAmount(const Integer &amount);
Integer wrapTo(mlir::IntegerType type, const Integer &value);

Integer toInteger(const llvm::APInt &value, bool isSigned);
Integer toInteger(mlir::IntegerAttr attribute);
/// Each integer has one attribute, of the narrowest signed type, so that equal constants compare equal.
mlir::IntegerAttr toAttribute(mlir::MLIRContext *context, const Integer &value);
std::optional<Integer> constantOf(mlir::Value value);

struct Range {
  Integer least, greatest;

  static Range of(mlir::IntegerType type);
  bool contains(const Range &other) const { return least <= other.least && other.greatest <= greatest; }
  bool isSingle() const { return least == greatest; }
  bool isSigned() const { return least < 0; }
  Range hull(const Range &other) const;
  /// The bits of `type`.
  unsigned width() const;
  /// The narrowest type that holds the range, unsigned if it can be.
  mlir::IntegerType type(mlir::MLIRContext *context) const;
};

} // namespace quatrain::quat
