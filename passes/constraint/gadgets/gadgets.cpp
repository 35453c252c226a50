#include "passes/constraint/gadgets/gadgets.h"

#include "model/vm/program.h"

namespace quatrain::constraints {
using quat::bitLength;
using quat::powerOfTwo;
using vm::Opcode;

namespace {

/// `compute` may add to the map, so nothing in it is held meanwhile.
template <typename Map, typename Compute> auto remembered(Map &map, Number *a, Number *b, Compute compute) {
  if (auto found = map.find({a, b}); found != map.end())
    return found->second;
  auto result = compute();
  return map[{a, b}] = result;
}

} // namespace

Number *Gadgets::input(uint32_t port, uint64_t element, const Range &range) {
  Integer spread = range.greatest - range.least;
  if (spread == 0)
    return numbers.constant(range.least);
  if (spread + 1 == numbers.prime()) {
    FieldExpr offset = exprs.variable(exprs.table.hint(StepKind::Input, {port, element, 0}, {}));
    return numbers.fromExpr(exprs.add(offset, FieldExprs::one, range.least), range);
  }
  unsigned width = bitLength(spread);
  Bits bits{logic.constrainBits(exprs.table.hint(StepKind::Input, {port, element, width}, {}, width), width)};
  logic.requireAtMost(bits.bits, spread);
  // Two's complement is the offset from the least number, with the top bit flipped.
  if (range.least == -powerOfTwo(width - 1)) {
    bits.bits.back() = ~bits.bits.back();
    bits.isSigned = true;
    return numbers.restrict(numbers.fromBits(bits), range);
  }
  return numbers.add(numbers.restrict(numbers.fromBits(bits), {0, spread}), numbers.constant(range.least));
}

/// From the lowest bit up, the last that differs decides. Against a constant, the bits that cannot are free.
Bit Gadgets::lessByBits(Number *a, Number *b) {
  Range both = a->range.hull(b->range);
  const Bits &left = numbers.bitsOf(a), &right = numbers.bitsOf(b);
  constexpr uint8_t borrowTable = 0xd4;
  Bit isLess = Bit::constant(false);
  for (unsigned i = 0; i < both.width(); ++i) {
    bool isSign = both.isSigned() && i + 1 == both.width();
    isLess = logic.apply(borrowTable, {isSign ? right[i] : left[i], isSign ? left[i] : right[i], isLess});
  }
  return isLess;
}

Bit Gadgets::less(Number *a, Number *b) {
  if (a == b || a->range.least >= b->range.greatest || a->range.greatest < b->range.least)
    return Bit::constant(a->range.greatest < b->range.least);
  return remembered(orders, a, b, [&] {
    if ((a->isConstant() || b->isConstant()) && a->hasBits() && b->hasBits())
      return lessByBits(a, b);
    return numbers.bitsOf(numbers.add(a, b, true)).sign();
  });
}

Bit Gadgets::isZero(Number *number) {
  if (numbers.wrapsNever(number->range))
    return logic.isZero(numbers.exprOf(number));
  return isZero(popcount(numbers.fromBits({numbers.bitsOf(number).bits})));
}

Bit Gadgets::equal(Number *a, Number *b) {
  Range difference = rangeOf(Opcode::Sub, a->range, b->range);
  if (a == b || difference.least > 0 || difference.greatest < 0)
    return Bit::constant(a == b);
  return remembered(equalities, std::min(a, b), std::max(a, b), [&] {
    Range both = a->range.hull(b->range);
    bool hasBits = a->hasBits() && b->hasBits();
    bool isShort = both.width() == 1 || (hasBits && both.width() <= 3 && (a->isConstant() || b->isConstant()));
    if (!isShort && numbers.wrapsNever(difference)) {
      FieldExpr left = numbers.exprOf(a), right = numbers.exprOf(b);
      return logic.isZero(exprs.add(left, right, -1));
    }
    if (!isShort && !a->hasBits() && !b->hasBits())
      return isZero(numbers.add(a, b, true));
    // A bit at a time if there are few, and else as many as the field tells apart.
    unsigned step = isShort ? 1 : exprs.field.capacity;
    const Bits &left = numbers.bitsOf(a), &right = numbers.bitsOf(b);
    Bit isSame = Bit::constant(true);
    for (unsigned first = 0; first < both.width(); first += step) {
      auto part = [&](const Bits &bits) { return numbers.fromBits(bits.slice(first, step, false)); };
      Number *x = part(left), *y = part(right);
      Bit agrees = isShort ? ~logic.apply(Logic::xorTable, {left[first], right[first]}) : equal(x, y);
      isSame = logic.apply(Logic::andTable, {isSame, agrees});
    }
    return isSame;
  });
}

Number *Gadgets::extreme(Number *a, Number *b, bool isGreatest) {
  return numbers.restrict(numbers.select(less(a, b), isGreatest ? b : a, isGreatest ? a : b),
                          rangeOf(isGreatest ? Opcode::Max : Opcode::Min, a->range, b->range));
}

/// The prover gives q and r, and the constraints hold a = q * b + r and 0 <= r < b over the integers.
std::pair<Number *, Number *> Gadgets::divideByPositive(Number *a, Number *b) {
  Range quotients = rangeOf(Opcode::Div, a->range, b->range), remainders = rangeOf(Opcode::Mod, a->range, b->range);
  if (quotients.isSingle()) {
    Number *quotient = numbers.constant(quotients.least);
    return {quotient, numbers.restrict(numbers.add(a, numbers.multiply(b, quotient), true), remainders)};
  }
  if (b->isConstant() && mpz_popcount(b->range.least.get_mpz_t()) == 1)
    return {numbers.shiftRight(a, bitLength(b->range.least) - 1),
            bitwise(Logic::andTable, a, numbers.constant(b->range.least - 1))};

  Number *lowest = numbers.constant(std::min(quotients.least, Integer(0)));
  Number *dividend = numbers.add(a, numbers.multiply(b, lowest), true);
  std::vector<Number *> digits = numbers.limbsOf(dividend);
  size_t dividendDigits = digits.size();
  llvm::append_range(digits, numbers.limbsOf(b));
  std::vector<Sum> operands;
  for (Number *digit : digits)
    operands.push_back(exprs.flatten(numbers.exprOf(digit)));
  unsigned quotientBits = bitLength(quotients.greatest - lowest->range.least), remainderBits = remainders.width();
  uint32_t first = exprs.table.hint(StepKind::Divide, {dividendDigits, numbers.limbBits, quotientBits, remainderBits},
                                    operands, quotientBits + remainderBits);
  Number *quotient = numbers.fromBits({logic.constrainBits(first, quotientBits)});
  Number *remainder = numbers.fromBits({logic.constrainBits(first + quotientBits, remainderBits)});
  Number *product = numbers.multiply(quotient, b);
  numbers.requireZero(numbers.add(numbers.add(dividend, product, true), remainder, true));
  logic.require(less(remainder, b));
  return {numbers.restrict(numbers.add(quotient, lowest), quotients), numbers.restrict(remainder, remainders)};
}

std::pair<Number *, Number *> Gadgets::divide(Number *a, Number *b) {
  return remembered(divisions, a, b, [&] {
    Number *zero = numbers.constant(0);
    Bit isNegative = less(b, zero);
    auto withSign = [&](Number *x) {
      return isNegative == Bit::constant(false) ? x : numbers.select(isNegative, numbers.add(zero, x, true), x);
    };
    // In an arm that is not taken the divisor may be 0. It then counts as 1.
    Number *nonZero = numbers.add(withSign(b), numbers.fromBit(equal(b, zero)));
    Range magnitudes{std::max({b->range.least, Integer(-b->range.greatest), Integer(1)}),
                     std::max({b->range.greatest, Integer(-b->range.least), Integer(1)})};
    auto [quotient, remainder] = divideByPositive(withSign(a), numbers.restrict(nonZero, magnitudes));
    return Pair{quotient, withSign(remainder)};
  });
}

Number *Gadgets::shiftLeft(Number *number, Number *amount) {
  if (amount->isConstant())
    return numbers.shiftLeft(number, quat::shiftAmount(amount->range.least));
  // No valid amount has more bits.
  unsigned width = std::min(bitLength(std::max(amount->range.greatest, Integer(0))), 15U);
  const Bits &bits = numbers.bitsOf(amount);
  Number *shifted = number;
  for (unsigned i = 0; i < width; ++i)
    shifted = numbers.select(bits[i], numbers.shiftLeft(shifted, 1U << i), shifted);
  if (amount->range.isSigned() || bitLength(amount->range.greatest) > width)
    return shifted;
  Range powers{powerOfTwo(amount->range.least.get_ui()), powerOfTwo(amount->range.greatest.get_ui())};
  return numbers.restrict(shifted, productRange(number->range, powers, false));
}

/// To the left by the amount's complement, and then to the right by a constant: one split instead of one a row.
Number *Gadgets::shiftRight(Number *number, Number *amount) {
  if (amount->isConstant())
    return numbers.shiftRight(number, quat::shiftAmount(amount->range.least));
  const Bits &bits = numbers.bitsOf(amount);
  unsigned width = bits.bits.size() - bits.isSigned, useful = std::min(width, bitLength(number->range.width() - 1));
  Number *raised = number;
  Bit isTooFar = Bit::constant(false);
  for (unsigned i = 0; i < width; ++i)
    if (i < useful)
      raised = numbers.select(bits[i], raised, numbers.shiftLeft(raised, 1U << i));
    else
      isTooFar = logic.apply(Logic::orTable, {isTooFar, bits[i]});
  Number *shifted = numbers.shiftRight(raised, (1U << useful) - 1);
  return numbers.select(isTooFar, numbers.shiftRight(shifted, shifted->range.width()), shifted);
}

Number *Gadgets::bitwise(uint8_t table, Number *a, Number *b) {
  if (a->isConstant())
    std::swap(a, b);
  bool isAnd = table == Logic::andTable;
  if (b->isConstant() && !a->isConstant()) {
    // Bits that the constant leaves as they are, or flips all of, need no split.
    const Integer &mask = b->range.least;
    bool coversAll = mask == -1 || (!a->range.isSigned() && mpz_scan0(mask.get_mpz_t(), 0) >= a->range.width());
    if (isAnd ? coversAll : mask == 0)
      return a;
    if (table == Logic::xorTable && mask == -1 && !a->hasBits())
      return numbers.add(b, a, true);
  }
  Range range = rangeOf(isAnd ? Opcode::And : Opcode::Xor, a->range, b->range);
  if (range.isSingle())
    return numbers.constant(range.least);
  const Bits &left = numbers.bitsOf(a), &right = numbers.bitsOf(b);
  Bits result{{}, range.isSigned()};
  for (unsigned i = 0; i < range.width(); ++i)
    result.bits.push_back(logic.apply(table, {left[i], right[i]}));
  return numbers.restrict(numbers.fromBits(std::move(result)), range);
}

Number *Gadgets::popcount(Number *number) {
  Number *total = numbers.constant(0);
  for (const Bit &bit : numbers.bitsOf(number).bits)
    total = numbers.add(total, numbers.fromBit(bit));
  return total;
}

Number *Gadgets::wrap(Number *number, unsigned width, bool isSigned) {
  Integer least = isSigned ? Integer(-powerOfTwo(width - 1)) : Integer(0);
  if (Range{least, least + powerOfTwo(width) - 1}.contains(number->range))
    return number;
  return numbers.fromBits(numbers.bitsOf(number).slice(0, width, isSigned));
}

Number *Gadgets::narrow(Number *number, const Range &range, const Bit &guard) {
  if (guard == Bit::constant(true))
    return numbers.restrict(number, range);
  // Gadgets are total, so a fact that would save no bit is not worth a constraint.
  if (number->range.hull(range).width() == range.width())
    return number;
  return numbers.restrict(numbers.select(guard, number, numbers.constant(range.least)), range);
}

/// x * x * inverse = x. It leaves the inverse of 0 free, which only an arm that is not taken asks for.
FieldExpr Gadgets::fieldInverse(FieldExpr expr) {
  Sum value = exprs.flatten(expr);
  if (auto constant = exprs.pool.constantOf(value))
    return exprs.constant(exprs.field.inverse(*constant));
  uint32_t inverse = exprs.table.hint(StepKind::Inverse, {}, {value});
  uint32_t isNonZero = exprs.table.define(value, exprs.pool.single(inverse), {});
  exprs.table.assertZero(value, exprs.pool.single(isNonZero), value);
  return exprs.variable(inverse);
}

} // namespace quatrain::constraints
