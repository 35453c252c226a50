// How a table prints and parses: a line for each row, as in the example in constraint.td.
#include "dialects/constraint/constraint.h"

using namespace mlir;

namespace quatrain::constraints {
namespace {

// In the order of `RowKind`, and of `StepKind`.
constexpr std::array<StringRef, 6> kindNames = {"assert_zero", "range", "memory", "lookup", "hint", "block"};
constexpr std::array<StringRef, 8> hintNames = {"input", "product", "convolve", "inverse",
                                                "bits",  "bit_of",  "divide",   "input_limb"};

class TableParser {
public:
  TableParser(AsmParser &parser, Table &table) : parser(parser), table(table) {}

  ParseResult parse() {
    if (parseVariables("outputs", table.outputs) || parseVariables("inputs", table.inputs) || parser.parseLBrace())
      return failure();
    while (failed(parser.parseOptionalRBrace()))
      if (succeeded(parser.parseOptionalKeyword("site")) ? parser.parseInteger(table.site) : parseRow())
        return failure();
    return success();
  }

private:
  ParseResult fail(const Twine &message) { return parser.emitError(place, message); }
  ParseResult parseWord(StringRef &word) {
    place = parser.getCurrentLocation();
    return parser.parseKeyword(&word);
  }
  /// `v12` or `m3`.
  ParseResult numberIn(StringRef word, StringRef letter, uint32_t &number) {
    if (word.consume_front(letter) && !word.getAsInteger(10, number))
      return success();
    return fail("expected `" + letter + "` and a number");
  }
  ParseResult parseName(StringRef letter, uint32_t &number) {
    StringRef word;
    return failure(parseWord(word) || numberIn(word, letter, number));
  }

  ParseResult parseVariables(StringRef keyword, std::vector<uint32_t> &variables) {
    if (failed(parser.parseOptionalKeyword(keyword)))
      return success();
    return parser.parseCommaSeparatedList(AsmParser::Delimiter::Square,
                                          [&] { return parseName("v", variables.emplace_back()); });
  }

  /// After its opening parenthesis: `-3 + v1 - 2 v4)`.
  ParseResult parseSum() {
    Combination terms;
    for (bool isNegative = succeeded(parser.parseOptionalMinus());;) {
      APInt digits(2, 1);
      OptionalParseResult hasDigits = parser.parseOptionalDecimalInteger(digits);
      Term term{0, quat::toInteger(digits, true) * (isNegative ? -1 : 1)};
      place = parser.getCurrentLocation();
      StringRef word;
      if (hasDigits.has_value() ? failed(*hasDigits) : failed(parser.parseKeyword(&word)))
        return failure();
      if ((!word.empty() || succeeded(parser.parseOptionalKeyword(&word))) && numberIn(word, "v", term.variable))
        return failure();
      if (term.coefficient != 0)
        terms.push_back(std::move(term));
      isNegative = succeeded(parser.parseOptionalMinus());
      if (!isNegative && failed(parser.parseOptionalPlus()))
        break;
    }
    llvm::sort(terms, [](const Term &a, const Term &b) { return a.variable < b.variable; });
    sums.push_back(table.pool->pack(terms));
    return parser.parseRParen();
  }

  /// `v3`, `v3..v10` or `m0`, which must be the next.
  ParseResult readResults(StringRef word, uint32_t &count) {
    bool isMemory = word.starts_with("m");
    auto [from, to] = word.split("..");
    uint32_t first = 0, last = 0, next = isMemory ? table.memoryCount : table.variableCount;
    if (numberIn(from, isMemory ? "m" : "v", first) || (!to.empty() && numberIn(to, "v", last)))
      return failure();
    if (first != next || (!to.empty() && (last < first || last == UINT32_MAX)))
      return fail("expected the results to start at " + Twine(next));
    count = isMemory ? 0 : std::max(first, last) - first + 1;
    return parser.parseEqual();
  }

  ParseResult parseNumbers(RowKind kind) {
    if (kind == RowKind::Range)
      return failure(parser.parseInteger(numbers.emplace_back()) || parser.parseKeyword("bits"));
    if (uint32_t memory = 0; kind == RowKind::Lookup) {
      ParseResult result = parseName("m", memory);
      numbers.push_back(memory);
      return failure(result || parser.parseKeyword("at"));
    }
    return parser.parseCommaSeparatedList(AsmParser::Delimiter::OptionalSquare,
                                          [&] { return parser.parseInteger(numbers.emplace_back()); });
  }

  ParseResult parseRow() {
    StringRef word, hint;
    uint32_t count = 0;
    if (parseWord(word) || (!llvm::is_contained(kindNames, word) && (readResults(word, count) || parseWord(word))))
      return failure();
    if (!llvm::is_contained(kindNames, word))
      return fail("expected a kind of row");
    auto kind = RowKind(llvm::find(kindNames, word) - kindNames.begin());
    if (kind == RowKind::Hint && failed(parser.parseOptionalKeyword(&hint, hintNames)))
      return fail("expected a kind of hint");
    numbers.clear();
    sums.clear();
    if (parseNumbers(kind))
      return failure();
    if (kind == RowKind::AssertZero && (parser.parseLParen() || parseSum() || parser.parseStar() ||
                                        parser.parseLParen() || parseSum() || parser.parseMinus()))
      return failure();
    while (succeeded(parser.parseOptionalLParen()))
      if (parseSum())
        return failure();
    if (kind == RowKind::Hint)
      table.hint(StepKind(llvm::find(hintNames, hint) - hintNames.begin()), numbers, sums, count);
    else if (kind == RowKind::Memory && count == 0)
      table.addMemory(sums);
    else
      table.append(kind, numbers, sums, count);
    return success();
  }

  AsmParser &parser;
  Table &table;
  SMLoc place;
  SmallVector<uint64_t> numbers;
  SmallVector<Sum> sums;
};

void printSum(raw_ostream &out, const SumPool &pool, Sum sum) {
  out << (sum.empty() ? " (0" : " (");
  for (const PackedTerm &term : sum) {
    Integer coefficient = pool.coefficientOf(term.code);
    bool isFirst = &term == sum.begin();
    out << (coefficient < 0 ? (isFirst ? "-" : " - ") : (isFirst ? "" : " + "));
    if (term.variable == 0 || !term.isUnit())
      out << Integer(abs(coefficient)).get_str() << (term.variable == 0 ? "" : " ");
    if (term.variable != 0)
      out << "v" << term.variable;
  }
  out << ")";
}

void printRow(raw_ostream &out, const SumPool &pool, const Row &row) {
  if (row.count > 1)
    out << "v" << row.first << "..v" << row.first + row.count - 1 << " = ";
  else if (row.count == 1 || row.kind == RowKind::Memory)
    out << (row.count ? "v" : "m") << row.first << " = ";
  out << kindNames[size_t(row.kind)];
  if (row.kind == RowKind::Hint)
    out << " " << hintNames[size_t(row.hint)];
  if (row.kind == RowKind::Range) {
    out << " " << row.numbers[0] << " bits";
  } else if (row.kind == RowKind::Lookup) {
    out << " m" << row.numbers[0] << " at";
  } else if (!row.numbers.empty()) {
    llvm::interleaveComma(row.numbers, out << " [");
    out << "]";
  }
  for (auto [position, sum] : llvm::enumerate(row.sums)) {
    if (row.kind == RowKind::AssertZero && position > 0)
      out << (position == 1 ? " *" : " -");
    printSum(out, pool, sum);
  }
}

} // namespace

ParseResult parseTable(AsmParser &parser, Table &table) { return TableParser(parser, table).parse(); }

void printTable(AsmPrinter &printer, Operation *, const Table &table) {
  raw_ostream &out = printer.getStream();
  for (auto [name, variables] : {std::pair("outputs", &table.outputs), std::pair("inputs", &table.inputs)})
    if (!variables->empty()) {
      llvm::interleaveComma(*variables, out << name << " [", [&](uint32_t variable) { out << "v" << variable; });
      out << "] ";
    }
  out << "{";
  uint32_t site = 0;
  for (const Row &row : table.rows) {
    if (std::exchange(site, row.site) != row.site)
      out << "\n    site " << site;
    printRow(out << "\n    ", *table.pool, row);
  }
  out << "\n  }";
}

} // namespace quatrain::constraints
