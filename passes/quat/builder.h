// A builder of quat operations that folds as it goes.
#pragma once

#include "dialects/quat/quat.h"

namespace quatrain {

class QuatBuilder : public mlir::OpBuilder {
public:
  using Values = llvm::SmallVector<mlir::Value>;

  /// Inserts before `op`, with its location.
  explicit QuatBuilder(mlir::Operation *op) : OpBuilder(op), location(op->getLoc()) {}

  template <typename Op, typename... Operands> mlir::Value make(Operands... operands) {
    return createOrFold<Op>(location, getType<quat::IntType>(), operands...);
  }
  mlir::Value constant(const quat::Integer &value) { return make<quat::ConstantOp>(attribute(value)); }
  mlir::Value negate(mlir::Value truth) { return make<quat::XorOp>(truth, constant(1)); }
  /// Both conditions, of which the first may be absent.
  mlir::Value both(mlir::Value first, mlir::Value second) { return first ? make<quat::AndOp>(first, second) : second; }
  mlir::Value narrow(mlir::Value value, const quat::Range &range);
  /// `count` bits of a number, from bit `first` up.
  mlir::Value bits(mlir::Value value, unsigned first, unsigned count);
  /// The same number under the protocol, in the same type.
  mlir::Value share(mlir::Value value) { return quat::ShareOp::create(*this, location, value.getType(), value); }

  mlir::Value alloc(mlir::MemRefType type) { return mlir::memref::AllocOp::create(*this, location, type); }
  mlir::Value alloc(llvm::ArrayRef<int64_t> shape) {
    return alloc(mlir::MemRefType::get(shape, getType<quat::IntType>()));
  }
  mlir::Value load(mlir::Value buffer, mlir::ValueRange indices = {});
  void store(mlir::Value value, mlir::Value buffer, mlir::ValueRange indices = {});
  /// A fresh buffer that holds `change` of each element of another.
  mlir::Value mapBuffer(mlir::Value source, llvm::function_ref<mlir::Value(mlir::Value)> change);
  /// Moves to just after an input or a table, and puts such a buffer in its place.
  void replaceWhole(mlir::Value buffer, llvm::function_ref<mlir::Value(mlir::Value)> change);
  void shareWhole(mlir::Value buffer) {
    replaceWhole(buffer, [&](mlir::Value element) { return share(element); });
  }

  /// Calls `visit` with the indices of each element of a shape, in row-major order.
  void forEachElement(llvm::ArrayRef<int64_t> shape, llvm::function_ref<void(mlir::ValueRange)> visit,
                      const Values &outer = {});
  /// A loop that carries nothing. `body` takes the counter.
  void repeat(int64_t trips, llvm::function_ref<void(mlir::Value)> body);
  /// `body` takes the counter and the carried values, and gives their next ones.
  Values loop(int64_t trips, mlir::ValueRange initial, llvm::function_ref<Values(mlir::Value, mlir::ValueRange)> body);

  /// Counters have this type: `!quat.int`, unless widths are already narrowed.
  mlir::Type counterType = getType<quat::IntType>();

private:
  mlir::IntegerAttr attribute(const quat::Integer &value) { return quat::toAttribute(getContext(), value); }

  mlir::Location location;
};

/// The operations nested in `op`, and itself.
size_t countOps(mlir::Operation *op);

/// Every operation of one kind under `root`, for a pass that changes them as it goes.
template <typename Op> llvm::SmallVector<Op> collect(mlir::Operation *root) {
  llvm::SmallVector<Op> found;
  root->walk([&](Op op) { found.push_back(op); });
  return found;
}

/// Copies a block's operations to the builder's place, with `arguments` for its own. Gives what it yields or returns.
llvm::SmallVector<mlir::Value> cloneBody(mlir::OpBuilder &builder, mlir::Block &block, mlir::ValueRange arguments);

/// The buffers that `op`, or an operation nested in it, may store to. A call may store to any that it is given.
llvm::DenseSet<mlir::Value> buffersWrittenBy(mlir::Operation *op);

/// What a value is narrowed from.
mlir::Value withoutNarrowing(mlir::Value value);

/// The elements of a dimension that an index in this range may name.
quat::Range indicesWithin(const quat::Range &range, int64_t size);

struct SameComputation : llvm::DenseMapInfo<mlir::Operation *> {
  static unsigned getHashValue(mlir::Operation *op) {
    return mlir::OperationEquivalence::computeHash(op, mlir::OperationEquivalence::directHashValue,
                                                   mlir::OperationEquivalence::ignoreHashValue,
                                                   mlir::OperationEquivalence::IgnoreLocations);
  }
  static bool isEqual(mlir::Operation *a, mlir::Operation *b) {
    auto isReal = [](mlir::Operation *op) { return op != getEmptyKey() && op != getTombstoneKey(); };
    return a == b || (isReal(a) && isReal(b) &&
                      mlir::OperationEquivalence::isEquivalentTo(a, b, mlir::OperationEquivalence::IgnoreLocations));
  }
};

/// Holds one of each set of equal operations.
using Computations = llvm::DenseSet<mlir::Operation *, SameComputation>;

} // namespace quatrain
