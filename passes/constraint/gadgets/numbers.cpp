#include "passes/constraint/gadgets/numbers.h"

#include "model/vm/program.h"

namespace quatrain::constraints {
using quat::bitLength;
using quat::powerOfTwo;

namespace {

Bit bitOf(const Integer &value, size_t position) { return Bit::constant(mpz_tstbit(value.get_mpz_t(), position)); }

Bits resized(const Bits &bits, const Range &range) { return bits.slice(0, range.width(), range.isSigned()); }

} // namespace

Bits Bits::slice(size_t first, size_t count, bool asSigned) const {
  Bits part{{}, asSigned};
  for (size_t position = first; position < first + count; ++position)
    part.bits.push_back((*this)[position]);
  return part;
}

Range hullOf(llvm::ArrayRef<Number *> numbers) {
  Range range = numbers.front()->range;
  for (Number *number : numbers)
    range = range.hull(number->range);
  return range;
}

// Limbs of 32 bits leave room in a 254-bit field to carry once for every six.
Numbers::Numbers(const Integer &prime)
    : exprs(prime), limbBits(std::clamp((exprs.field.capacity + 3) / 8, 1U, 32U)), limbRoom(exprs.field.capacity - 4) {}

Number *Numbers::constant(const Integer &value) {
  if (Number *known = constants.lookup(&value))
    return known;
  Number *number =
      make({.range = {value, value}, .zeros = value == 0 ? vm::maxBits : unsigned(mpz_scan1(value.get_mpz_t(), 0))});
  return constants[&number->range.least] = number;
}

Number *Numbers::fromExpr(FieldExpr expr, Range range, unsigned zeros) {
  return range.isSingle() ? constant(range.least) : make({.range = std::move(range), .expr = expr, .zeros = zeros});
}

Number *Numbers::fromBits(Bits bits) {
  // Copies of the sign would loosen the range.
  while (bits.isSigned && bits.bits.size() > 1 && bits.sign() == bits[bits.bits.size() - 2])
    bits.bits.pop_back();
  Range range;
  for (auto [position, bit] : llvm::enumerate(bits.bits)) {
    if (bit == Bit::constant(true))
      mpz_setbit(range.least.get_mpz_t(), position);
    if (bit != Bit::constant(false))
      mpz_setbit(range.greatest.get_mpz_t(), position);
  }
  if (bits.sign() != Bit::constant(false)) {
    Integer top = powerOfTwo(bits.bits.size() - 1);
    range.least = (range.least & (top - 1)) - top;
    range.greatest -= bits.sign().arity() == 0 ? Integer(2 * top) : top;
  }
  unsigned zeros =
      llvm::find_if(bits.bits, [](const Bit &bit) { return bit != Bit::constant(false); }) - bits.bits.begin();
  return range.isSingle() ? constant(range.least)
                          : make({.range = range, .bits = resized(bits, range), .zeros = zeros});
}

Number *Numbers::restrict(Number *number, const Range &range) {
  if (range.contains(number->range))
    return number;
  // Ranges that do not meet belong to a system with no solution, where any number will do.
  const Range &known = number->range;
  Range both{std::clamp(range.least, known.least, known.greatest),
             std::clamp(range.greatest, known.least, known.greatest)};
  if (both.isSingle())
    return constant(both.least);
  bool isCopy = number->source && number->shift == 0;
  return make({.range = both,
               .expr = number->expr,
               .limbs = number->limbs,
               .source = isCopy ? number->source : number,
               .zeros = number->zeros});
}

FieldExpr Numbers::exprOf(Number *number) {
  if (number->expr)
    return *number->expr;
  FieldExpr expr = FieldExprs::zero;
  if (number->isConstant()) {
    expr = exprs.constant(number->range.least);
  } else if (number->source) {
    expr = exprs.add(expr, exprOf(number->source), powerOfTwo(number->shift));
  } else if (!number->limbs.empty()) {
    for (auto [position, limb] : llvm::enumerate(number->limbs))
      expr = exprs.add(expr, exprOf(limb), powerOfTwo(position * limbBits));
  } else {
    for (auto [position, bit] : llvm::enumerate(number->bits.bits)) {
      bool isSign = number->bits.isSigned && position + 1 == number->bits.bits.size();
      expr = exprs.add(expr, logic.exprOf(bit), (isSign ? -1 : 1) * powerOfTwo(position));
    }
  }
  return *(number->expr = expr);
}

const Bits &Numbers::bitsOf(Number *number) {
  if (!number->bits.bits.empty())
    return number->bits;
  Number *source = number->source;
  if (source && (number->shift > 0 || source->hasBits())) {
    Bits shifted = bitsOf(source);
    shifted.bits.insert(shifted.bits.begin(), number->shift, Bit::constant(false));
    return number->bits = resized(shifted, number->range);
  }
  number->bits = resized(split(number), number->range);
  if (source)
    source->bits = resized(number->bits, source->range);
  return number->bits;
}

/// The expression is known to be a number of `count` bits.
Bits Numbers::splitExpr(FieldExpr expr, size_t count) {
  return {logic.bitsFrom(exprs.table.split(exprs.flatten(expr), count), count)};
}

Bits Numbers::split(Number *number) {
  const auto &[least, greatest] = number->range;
  if (!fitsField(number->range))
    return splitLimbs(limbsOf(number));
  // Above its `low` lowest bits the number is one of two neighbours, and one more bit tells which.
  unsigned low = std::max(bitLength(greatest - least), 1U) - 1;
  while ((greatest >> low) - (least >> low) > 1)
    ++low;
  Integer lower = least >> low;
  if (low >= exprs.field.capacity) {
    // So many bits could spell the value plus the prime.
    Bits offset = splitExpr(exprs.add(exprOf(number), FieldExprs::one, -least), bitLength(greatest - least));
    logic.requireAtMost(offset.bits, greatest - least);
    if (least == 0)
      return offset;
    auto sum = [&](Number *a, Number *b) { return add(a, b); };
    return splitLimbs(*zipLimbs(reducedLimbs(fromBits(offset)), reducedLimbs(constant(least)), sum));
  }
  Bits bits;
  Bit isUpper = Bit::constant(false);
  if (!number->isConstant()) {
    FieldExpr offset = exprs.add(exprOf(number), FieldExprs::one, -(lower << low));
    bits = low == 0 ? Bits{{Bit::atom(offset)}} : splitExpr(offset, low + 1);
    isUpper = bits.bits.back();
    bits.bits.pop_back();
  }
  Integer upper = lower + 1;
  for (size_t position = 0; bits.bits.size() < number->range.width(); ++position)
    bits.bits.push_back(logic.apply(Logic::selectTable, {isUpper, bitOf(upper, position), bitOf(lower, position)}));
  return bits;
}

Number *Numbers::add(Number *a, Number *b, bool subtract) {
  if (b->isZero())
    return a;
  if (a->isZero() && !subtract)
    return b;
  Range range = rangeOf(subtract ? vm::Opcode::Sub : vm::Opcode::Add, a->range, b->range);
  if (range.isSingle())
    return constant(range.least);
  if (fitsField(range)) {
    FieldExpr left = exprOf(a), right = exprOf(b);
    return fromExpr(exprs.add(left, right, subtract ? -1 : 1), std::move(range), std::min(a->zeros, b->zeros));
  }
  return onLimbs(a, b, range, [&](const Limbs &left, const Limbs &right) {
    return zipLimbs(left, right, [&](Number *p, Number *q) { return add(p, q, subtract); });
  });
}

Number *Numbers::multiply(Number *a, Number *b) {
  if (a->isConstant())
    std::swap(a, b);
  Range range = productRange(a->range, b->range, a == b);
  if (range.isSingle())
    return constant(range.least);
  if (b->isConstant() && b->range.least > 0 && mpz_popcount(b->range.least.get_mpz_t()) == 1)
    return shiftLeft(a, bitLength(b->range.least) - 1);
  if (!fitsField(range))
    return onLimbs(a, b, range, [&](const Limbs &left, const Limbs &right) { return convolve(left, right); });
  FieldExpr left = exprOf(a);
  return fromExpr(b->isConstant() ? exprs.add(FieldExprs::zero, left, b->range.least) : exprs.multiply(left, exprOf(b)),
                  std::move(range), a->zeros + b->zeros);
}

Number *Numbers::shiftLeft(Number *number, unsigned amount) {
  Range range{number->range.least << amount, number->range.greatest << amount};
  if (amount == 0 || range.isSingle())
    return amount == 0 ? number : constant(range.least);
  return make({.range = range,
               .source = number->source ? number->source : number,
               .shift = number->shift + amount,
               .zeros = number->zeros + amount});
}

Number *Numbers::shiftRight(Number *number, unsigned amount) {
  Range range{number->range.least >> amount, number->range.greatest >> amount};
  if (amount == 0 || range.isSingle())
    return amount == 0 ? number : constant(range.least);
  if (amount <= number->zeros && fitsField(range) && !number->hasBits())
    return fromExpr(exprs.add(FieldExprs::zero, exprOf(number), exprs.field.inverse(powerOfTwo(amount))), range,
                    number->zeros - amount);
  return restrict(fromBits(bitsOf(number).slice(amount, range.width(), range.isSigned())), range);
}

Number *Numbers::select(const Bit &condition, Number *ifTrue, Number *ifFalse) {
  if (condition.arity() == 0 || ifTrue == ifFalse)
    return condition.table ? ifTrue : ifFalse;
  if (ifTrue->range.isBit() && ifFalse->range.isBit())
    return fromBit(logic.apply(Logic::selectTable, {condition, bitsOf(ifTrue)[0], bitsOf(ifFalse)[0]}));
  // A condition and its negation then give products with one factor in common.
  if (condition.table & 1)
    return select(~condition, ifFalse, ifTrue);
  Range range = ifTrue->range.hull(ifFalse->range);
  if (fitsField(range)) {
    FieldExpr chosen = exprOf(ifTrue), otherwise = exprOf(ifFalse), truth = logic.exprOf(condition);
    return fromExpr(exprs.add(otherwise, exprs.multiply(truth, exprs.add(chosen, otherwise, -1))), range,
                    std::min(ifTrue->zeros, ifFalse->zeros));
  }
  return onLimbs(ifTrue, ifFalse, range, [&](const Limbs &left, const Limbs &right) {
    return zipLimbs(left, right, [&](Number *p, Number *q) { return select(condition, p, q); });
  });
}

} // namespace quatrain::constraints
