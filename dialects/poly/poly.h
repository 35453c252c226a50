// The poly dialect: polynomials in encrypted numbers, one scalar at a time.
#pragma once

#include "dialects/quat/quat.h"

namespace quatrain::poly {

/// On a module: the number of the party that holds the key.
constexpr llvm::StringLiteral clientAttribute = "poly.client";

inline int32_t clientOf(mlir::ModuleOp module) {
  auto client = module->getAttrOfType<mlir::IntegerAttr>(clientAttribute);
  return client ? int32_t(client.getInt()) : 0;
}

} // namespace quatrain::poly

#include <dialects/poly/poly_dialect.h.inc>
#define GET_TYPEDEF_CLASSES
#include <dialects/poly/poly_types.h.inc>
#define GET_OP_CLASSES
#include <dialects/poly/poly_ops.h.inc>
