// The constraint dialect: numbers under proof, and systems of constraints.
#pragma once

#include "dialects/constraint/table.h"
#include "dialects/quat/quat.h"

namespace quatrain::constraints {

// What MLIR asks of a property, and of an attribute's parameter.
inline llvm::hash_code hash_value(const Table &table) { return llvm::hash_value(table.rows.size()); }
mlir::Attribute convertToAttribute(mlir::MLIRContext *context, const Table &table);
mlir::LogicalResult convertFromAttribute(Table &table, mlir::Attribute attribute,
                                         llvm::function_ref<mlir::InFlightDiagnostic()> emitError);

/// The table's syntax, in table_syntax.cpp.
mlir::ParseResult parseTable(mlir::AsmParser &parser, Table &table);
void printTable(mlir::AsmPrinter &printer, mlir::Operation *, const Table &table);

} // namespace quatrain::constraints

#include <dialects/constraint/constraint_dialect.h.inc>
#define GET_ATTRDEF_CLASSES
#include <dialects/constraint/constraint_attributes.h.inc>
#define GET_TYPEDEF_CLASSES
#include <dialects/constraint/constraint_types.h.inc>
#define GET_OP_CLASSES
#include <dialects/constraint/constraint_ops.h.inc>
