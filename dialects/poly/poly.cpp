#include "dialects/poly/poly.h"

#include <llvm/ADT/TypeSwitch.h>
#include <mlir/IR/DialectImplementation.h>

#include <dialects/poly/poly_dialect.cpp.inc>
#define GET_TYPEDEF_CLASSES
#include <dialects/poly/poly_types.cpp.inc>
#define GET_OP_CLASSES
#include <dialects/poly/poly_ops.cpp.inc>

void quatrain::poly::PolyDialect::initialize() {
  addTypes<TermType, TableType, VectorType>();
  addOperations<
#define GET_OP_LIST
#include <dialects/poly/poly_ops.cpp.inc>
      >();
}
