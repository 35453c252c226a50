
#include "passes/boolean/column_sum.h"

namespace quatrain::boolean {
using quat::bitLength;
using quat::Integer;
using quat::powerOfTwo;

namespace {

Word sumOf(Netlist &netlist, const Word &a, const Word &b, unsigned width, Bit factor = Bit::constant(true)) {
  ColumnSum total(netlist, width);
  total.addWord(a);
  total.addWord(b, false, 0, factor);
  return std::move(total).finish();
}

/// Non-restoring division: a row that has taken too much leaves it to the next, which adds where it would subtract.
///
/// While only i bits of the dividend have come down, a row meets just the divisor's i low bits. If it has higher ones,
/// the row's sign is known without them, and its value is still right modulo 2^(i + 1), which is all that the next
/// needs.
Division divideByRows(Netlist &netlist, const Word &a, const Word &b, unsigned rows) {
  llvm::SmallVector<Bit> isBelow(b.width() + 1, Bit::constant(true)); // whether b < 2^i
  for (unsigned i = b.width(); i-- > 0;)
    isBelow[i] = netlist.makeAnd(isBelow[i + 1], ~b[i]);
  Word quotient = a.slice(0, rows), rest = a.slice(rows, std::min(a.width() - rows, b.width()) + 1);
  Bit fits = Bit::constant(true);
  for (unsigned position = rows; position-- > 0;) {
    unsigned width = std::min(a.width() - position, b.width());
    rest.bits.insert(rest.bits.begin(), a[position]);
    // x - b is ~(~x + b).
    auto flip = [&] {
      for (Bit &bit : rest.bits)
        bit = netlist.makeXor(bit, fits);
    };
    flip();
    rest = sumOf(netlist, rest, b, width + 1);
    flip();
    quotient.bits[position] = fits = netlist.makeAnd(~rest[width], isBelow[width]);
  }
  return {quotient, sumOf(netlist, rest, b, std::min(a.width(), b.width()), ~fits)};
}

Word numberOf(const Integer &value) { return Word::constant(value, std::max(1U, bitLength(value))); }

/// For an odd divisor 2^k - c with a short c: h 2^k + l is h times the divisor, and hc + l.
Division divideByOddConstant(Netlist &netlist, Word a, const Integer &divisor, unsigned quotientBits) {
  unsigned width = bitLength(divisor);
  Integer gap = powerOfTwo(width) - divisor, greatest = powerOfTwo(a.width()) - 1;
  ColumnSum quotient(netlist, a.width());
  unsigned rows = std::min(quotientBits, bitLength(greatest / divisor));
  size_t gapDigits = llvm::count_if(signedDigits(gap), [](int digit) { return digit != 0; });
  auto rowsCost = [&](unsigned count) { return size_t(count) * width; };
  while (a.width() > width + 1) {
    Integer next = (greatest >> width) * gap + powerOfTwo(width) - 1;
    unsigned nextRows = bitLength(next / divisor);
    if ((gapDigits + 1) * (a.width() - width) + 2 * a.width() + rowsCost(nextRows) >= rowsCost(rows))
      break;
    ColumnSum folded(netlist, bitLength(next));
    folded.addWord(a.slice(0, width));
    addProduct(folded, a.slice(width), numberOf(gap));
    quotient.addWord(a.slice(width));
    a = std::move(folded).finish();
    greatest = next;
    rows = nextRows;
  }
  Division last = divideByRows(netlist, a, numberOf(divisor), rows);
  quotient.addWord(last.quotient);
  return {std::move(quotient).finish(), last.remainder};
}

} // namespace

Division divide(Netlist &netlist, const Word &dividend, const Word &divisor, unsigned quotientBits) {
  Word a = dividend.trimmed(), b = divisor.trimmed();
  if (!netlist.optimizations.shortensQuotients)
    return divideByRows(netlist, a, b, a.width());
  std::optional<Integer> constant = b.constantValue();
  if (!constant || *constant == 0)
    return divideByRows(netlist, a, b, std::min(quotientBits, a.width()));
  unsigned zeros = mpz_scan1(constant->get_mpz_t(), 0);
  Division result = divideByOddConstant(netlist, a.slice(zeros), *constant >> zeros, quotientBits);
  Word low = a.slice(0, zeros);
  result.remainder.bits.insert(result.remainder.bits.begin(), low.bits.begin(), low.bits.end());
  return result;
}

} // namespace quatrain::boolean
