// Writes rlwe operations as packing asks for them: with no levels, and with a rotation for each use.
#pragma once

#include "dialects/rlwe/rlwe.h"
#include "passes/packing/mapping.h"
#include "passes/packing/packer.h"

#include <llvm/ADT/BitVector.h>
#include <mlir/IR/OwningOpRef.h>

namespace quatrain::he {

using mlir::Value;
using rlwe::Summand;

class ScheduleWriter {
public:
  /// The schedule has no plaintext moduli yet.
  ScheduleWriter(mlir::Location location, const Scalars &scalars, uint32_t degree, unsigned statisticalBits);

  void startLayer(uint32_t stage, mlir::Location where);
  /// Packs the inputs, whose atoms hold those values. With `addsShares`, the server adds its shares of them.
  std::vector<Value> inputs(const Sources &sources, std::span<const uint32_t> atoms, std::span<const Scalar> values,
                            bool addsShares = false);
  Value combine(llvm::ArrayRef<Summand> summands, Value addend = {});
  Value multiply(Value left, Value right);
  Value rotate(Value ciphertext, uint32_t amount);

  /// Returns a layer's ciphertexts to the client, who sums each row's slots over the bits `unfolded`.
  void answer(std::span<const Value> ciphertexts, std::span<const Spot> spots, uint32_t unfolded,
              std::span<const Scalar> results);

  /// The ciphertext times those values, of which only the slots `read` matter, once rotated by `later`. One value for
  /// all needs no packing, if each of those slots has it or is 0 already.
  Summand times(Value ciphertext, const SlotValues &values, std::span<const uint32_t> read, uint32_t later = 0);
  /// Null if all the values are 0.
  Value addend(SlotValues values);

  Packer packer;
  const Slots slots;
  mlir::OwningOpRef<rlwe::ScheduleOp> schedule;
  /// Of the operations that are written from now on.
  mlir::Location location;

private:
  Value encode(Packing packing);
  Value splat(Scalar scalar);
  /// The slots that may not be 0.
  const llvm::BitVector &supportOf(Value ciphertext);

  const Scalars &scalars;
  /// The plaintexts stand ahead of the layers.
  mlir::OpBuilder plaintexts, steps;
  mlir::Type type;
  std::vector<Value> encoded;
  llvm::DenseMap<Scalar, Value> splats;
  llvm::DenseMap<Value, std::unique_ptr<llvm::BitVector>> supports;
};

/// One side of a linear layer: a ciphertext for each of the mapping's, from `ciphertexts`, which are the sources'.
std::vector<Value> writeLinear(ScheduleWriter &writer, const Rows &rows, uint32_t side, const Sources &sources,
                               std::span<const Value> ciphertexts, const Mapping &mapping, bool folds);

/// The polynomial of a table, for one slot.
struct SlotPolynomial {
  uint32_t slot;
  Scalar firstCoefficient;
  uint32_t coefficients;
};

/// Evaluates each slot's polynomial by Paterson and Stockmeyer's method, at the least depth.
Value writePolynomials(ScheduleWriter &writer, Value argument, std::span<const SlotPolynomial> polynomials);

/// Masks each ciphertext down to its results, and adds it, rotated, to the first one that has room. It changes
/// `ciphertexts` and the results' `spots`, and returns true, only if that leaves fewer ciphertexts.
bool gather(ScheduleWriter &writer, std::vector<Value> &ciphertexts, std::vector<Spot> &spots);

/// Calls `visit` with each number whose bits are among those of `mask`.
template <typename Visit> void forEachSubset(uint32_t mask, Visit visit) {
  uint32_t subset = 0;
  do
    visit(subset);
  while ((subset = (subset - mask) & mask) != 0);
}

} // namespace quatrain::he
