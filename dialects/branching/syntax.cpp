// The branching dialect's syntax. branching.td has an example of each custom part.

#include "dialects/branching/branching.h"
#include "dialects/quat/numbers.h"
#include "model/branching/rules.h"

using namespace mlir;

namespace quatrain::branching {
namespace {

using quat::parseRange;
using quat::printRange;
using Numbers = DenseI64ArrayAttr;

/// In the order of `Op`.
constexpr std::array<StringRef, 20> opNames = {"constant", "hidden", "bit",  "lookup", "popcount", "add",   "mul",
                                               "div",      "mod",    "shl",  "shr",    "and",      "or",    "xor",
                                               "min",      "max",    "less", "equal",  "add_mod",  "select"};

bool hasFactor(Op op, unsigned operand) { return (op == Op::Add || op == Op::AddMod) && operand < 2; }

/// `r12` or `t3`.
ParseResult parseName(OpAsmParser &parser, StringRef letter, int64_t &number) {
  SMLoc place = parser.getCurrentLocation();
  StringRef word;
  uint32_t digits = 0;
  if (failed(parser.parseOptionalKeyword(&word)) || !word.consume_front(letter) || word.getAsInteger(10, digits))
    return parser.emitError(place) << "expected `" << letter << "` and a number";
  number = digits;
  return success();
}

/// `input 1[5]`.
ParseResult parseElement(OpAsmParser &parser, int64_t &port, int64_t &element) {
  return failure(parser.parseKeyword("input") || parser.parseInteger(port) || parser.parseLSquare() ||
                 parser.parseInteger(element) || parser.parseRSquare());
}

/// What follows `rN =`. `row` is as `RulesOp` holds it.
ParseResult parseRule(OpAsmParser &parser, MutableArrayRef<int64_t> row, SmallVectorImpl<Attribute> &constants) {
  StringRef name;
  if (failed(parser.parseOptionalKeyword(&name, opNames)))
    return parser.emitError(parser.getCurrentLocation(), "expected an operation of a branching program");
  auto op = Op(row[0] = llvm::find(opNames, name) - opNames.begin());
  int64_t &x = row[4], &y = row[5];
  if (APInt value; op == Op::Constant) {
    if (parser.parseInteger(value))
      return failure();
    x = std::ssize(constants);
    constants.push_back(quat::toAttribute(parser.getContext(), quat::toInteger(value, true)));
  }
  if (uint32_t place = 0; op == Op::Bit) {
    if (parser.parseInteger(place) || parser.parseKeyword("of") || parseElement(parser, x, y))
      return failure();
    y = int64_t(uint64_t(y) * bitsPerElement + place);
  }
  for (unsigned operand = 0; operand < operandCount(op); ++operand)
    if ((operand > 0 && parser.parseComma()) || (hasFactor(op, operand) && parser.parseInteger(row[4 + operand])) ||
        parseName(parser, "r", row[1 + operand]))
      return failure();
  if (op == Op::Lookup)
    return failure(parser.parseKeyword("in") || parseName(parser, "t", x));
  return op == Op::Hidden ? parseElement(parser, x, y) : ParseResult(success());
}

void printRule(raw_ostream &out, ArrayRef<int64_t> row, ArrayAttr constants) {
  auto op = Op(row[0]);
  int64_t x = row[4], y = row[5];
  out << opNames[row[0]];
  for (unsigned operand = 0; operand < operandCount(op); ++operand) {
    out << (operand > 0 ? ", " : " ");
    if (hasFactor(op, operand))
      out << row[4 + operand] << " ";
    out << "r" << row[1 + operand];
  }
  if (op == Op::Constant)
    out << " " << quat::toInteger(cast<IntegerAttr>(constants[x])).get_str();
  else if (op == Op::Hidden)
    out << " input " << x << "[" << y << "]";
  else if (op == Op::Bit)
    out << " " << y % bitsPerElement << " of input " << x << "[" << y / bitsPerElement << "]";
  else if (op == Op::Lookup)
    out << " in t" << x;
}

raw_ostream &newLine(OpAsmPrinter &printer) {
  printer.printNewline();
  return printer.getStream() << "  ";
}

ParseResult parseNames(OpAsmParser &parser, Numbers &rows) {
  SmallVector<int64_t> list;
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::Square,
                                     [&] { return parseName(parser, "r", list.emplace_back()); }))
    return failure();
  rows = Numbers::get(parser.getContext(), list);
  return success();
}

void printNames(OpAsmPrinter &printer, Operation *, ArrayRef<int64_t> rows) {
  llvm::interleaveComma(rows, printer << "[", [&](int64_t row) { printer << "r" << row; });
  printer << "]";
}

ParseResult parseRules(OpAsmParser &parser, Numbers &rowsOut, ArrayAttr &constantsOut, ArrayAttr &tablesOut,
                       Numbers &resultRowsOut, Numbers &resultBitsOut) {
  SmallVector<int64_t> rows, resultRows, resultBits;
  SmallVector<Attribute> constants, tables;
  int64_t site = 0;
  auto parseLine = [&]() -> ParseResult {
    if (succeeded(parser.parseOptionalKeyword("site")))
      return parser.parseInteger(site);
    if (succeeded(parser.parseOptionalKeyword("result")))
      return failure(parseName(parser, "r", resultRows.emplace_back()) || parser.parseKeyword("bits") ||
                     parser.parseInteger(resultBits.emplace_back()));
    if (Numbers entries; succeeded(parser.parseOptionalKeyword("t" + std::to_string(tables.size())))) {
      ParseResult result = failure(parser.parseEqual() || parseNames(parser, entries));
      tables.push_back(entries);
      return result;
    }
    if (parser.parseKeyword("r" + std::to_string(rows.size() / RulesOp::columns)) || parser.parseEqual())
      return failure();
    rows.append({0, 0, 0, 0, 0, 0, site});
    return parseRule(parser, MutableArrayRef(rows).take_back(RulesOp::columns), constants);
  };
  if (parser.parseLBrace())
    return failure();
  while (failed(parser.parseOptionalRBrace()))
    if (parseLine())
      return failure();
  Builder &builder = parser.getBuilder();
  rowsOut = builder.getDenseI64ArrayAttr(rows);
  constantsOut = builder.getArrayAttr(constants);
  tablesOut = builder.getArrayAttr(tables);
  resultRowsOut = builder.getDenseI64ArrayAttr(resultRows);
  resultBitsOut = builder.getDenseI64ArrayAttr(resultBits);
  return success();
}

void printRules(OpAsmPrinter &printer, Operation *op, Numbers rows, ArrayAttr constants, ArrayAttr tables,
                Numbers resultRows, Numbers resultBits) {
  printer << "{";
  int64_t site = 0, number = 0;
  size_t table = 0;
  auto printTables = [&](size_t end) {
    for (; table < end; ++table) {
      newLine(printer) << "t" << table << " = ";
      printNames(printer, op, cast<Numbers>(tables[table]));
    }
  };
  for (ArrayRef<int64_t> row = rows; !row.empty(); row = row.drop_front(RulesOp::columns)) {
    if (std::exchange(site, row[6]) != row[6])
      newLine(printer) << "site " << site;
    printTables(Op(row[0]) == Op::Lookup ? row[4] + 1 : 0);
    printRule(newLine(printer) << "r" << number++ << " = ", row, constants);
  }
  printTables(tables.size());
  for (auto [row, bits] : llvm::zip_equal(resultRows.asArrayRef(), resultBits.asArrayRef()))
    newLine(printer) << "result r" << row << " bits " << bits;
  printer.printNewline();
  printer << "}";
}

ParseResult parseCuts(OpAsmParser &parser, Numbers &widthsOut, ArrayAttr &statesOut, Numbers &stepsOut) {
  SMLoc start = parser.getCurrentLocation();
  SmallVector<Numbers> computed(1);
  SmallVector<int64_t> widths;
  SmallVector<Attribute> states;
  if (parser.parseKeyword("ahead") || parseNames(parser, computed[0]) || parser.parseLBrace())
    return failure();
  size_t rowCount = computed[0].size();
  for (Numbers state; succeeded(parser.parseOptionalKeyword("step")); states.push_back(state)) {
    if (parseNames(parser, computed.emplace_back()) || parser.parseKeyword("keeps") || parseNames(parser, state) ||
        parser.parseKeyword("width") || parser.parseInteger(widths.emplace_back()))
      return failure();
    rowCount += computed.back().size();
  }
  SmallVector<int64_t> steps(rowCount, -1);
  for (auto [step, rows] : llvm::enumerate(computed))
    for (int64_t row : rows.asArrayRef())
      if (size_t(row) >= rowCount || std::exchange(steps[row], step) >= 0)
        return parser.emitError(start, "must compute each rule once");
  widthsOut = Numbers::get(parser.getContext(), widths);
  statesOut = ArrayAttr::get(parser.getContext(), states);
  stepsOut = Numbers::get(parser.getContext(), steps);
  return parser.parseRBrace();
}

void printCuts(OpAsmPrinter &printer, Operation *op, Numbers widths, ArrayAttr states, Numbers steps) {
  std::vector<SmallVector<int64_t>> computed(widths.size() + 1);
  for (auto [row, step] : llvm::enumerate(steps.asArrayRef()))
    computed[step].push_back(row);
  printNames(printer << "ahead ", op, computed[0]);
  printer << " {";
  for (auto [step, width] : llvm::enumerate(widths.asArrayRef())) {
    newLine(printer) << "step ";
    printNames(printer, op, computed[step + 1]);
    printNames(printer << " keeps ", op, cast<Numbers>(states[step]));
    printer << " width " << width;
  }
  printer.printNewline();
  printer << "}";
}

} // namespace
} // namespace quatrain::branching

#define GET_OP_CLASSES
#include <dialects/branching/branching_ops.cpp.inc>
