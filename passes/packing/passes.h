// The passes from the poly dialect to the rlwe dialect, described in Passes.td.
#pragma once

#include "dialects/boolean/boolean.h"
#include "dialects/poly/poly.h"
#include "dialects/rlwe/rlwe.h"

#include <mlir/Pass/Pass.h>

namespace quatrain {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include <passes/packing/Passes.h.inc>

/// Takes out the schedule, or the circuit, that packing has put into a module. Null if there is none.
template <typename Op> mlir::OwningOpRef<Op> takeChild(mlir::ModuleOp module) {
  auto children = module.getOps<Op>();
  Op child = children.empty() ? Op() : *children.begin();
  if (child)
    child->remove();
  return child;
}

/// A site's location with its rank in the trace. A `.qc` lists the costs of its rotations in that order.
inline mlir::Location rankedLocation(llvm::ArrayRef<mlir::Location> sites, uint32_t site) {
  mlir::Builder builder(sites[site].getContext());
  return builder.getFusedLoc(sites[site], builder.getIndexAttr(site));
}
inline int64_t rankOf(mlir::Location ranked) {
  return llvm::cast<mlir::IntegerAttr>(llvm::cast<mlir::FusedLoc>(ranked).getMetadata()).getInt();
}

} // namespace quatrain
