// The custom parts of the branching dialect's syntax. branching.td has an example of each.
#pragma once

#include "dialects/quat/numbers.h"
#include "model/branching/rules.h"

namespace quatrain::branching {

using quat::parseRange;
using quat::printRange;
using Numbers = mlir::DenseI64ArrayAttr;

mlir::ParseResult parseNames(mlir::OpAsmParser &parser, Numbers &rows);
void printNames(mlir::OpAsmPrinter &printer, mlir::Operation *, llvm::ArrayRef<int64_t> rows);

mlir::ParseResult parseRules(mlir::OpAsmParser &parser, Numbers &rows, mlir::ArrayAttr &constants,
                             mlir::ArrayAttr &tables, Numbers &resultRows, Numbers &resultBits);
void printRules(mlir::OpAsmPrinter &printer, mlir::Operation *, Numbers rows, mlir::ArrayAttr constants,
                mlir::ArrayAttr tables, Numbers resultRows, Numbers resultBits);

mlir::ParseResult parseCuts(mlir::OpAsmParser &parser, Numbers &widths, mlir::ArrayAttr &states, Numbers &steps);
void printCuts(mlir::OpAsmPrinter &printer, mlir::Operation *, Numbers widths, mlir::ArrayAttr states, Numbers steps);

} // namespace quatrain::branching
