// Decides which joint values of a two-party program are additive shares, and which are wires.
#pragma once

#include "model/prices.h"

#include <llvm/ADT/DenseSet.h>
#include <mlir/IR/BuiltinOps.h>

namespace quatrain {

struct PartitionRules {
  /// Ignores what a layer costs whatever its size, so that even a small one is homomorphic.
  bool isEager = false;
  /// Regions that stay garbled, by their numbers.
  llvm::DenseSet<unsigned> garbled = {};
  Prices prices = {};
};

/// Takes a module with static control flow, no secret index and no public input. Lowers its regions of sums and
/// products to terms where that is estimated to cost less, and gives the seconds that each region's gates would have
/// taken, less those of its conversions. A region that stays garbled has 0.
std::vector<double> partition(mlir::ModuleOp module, const PartitionRules &options);

/// Of an operation on terms.
std::optional<unsigned> regionOf(mlir::Location location);

} // namespace quatrain
