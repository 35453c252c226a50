// Exact integers under proof: how one is held, and its sums and products at any width.
#pragma once

#include "passes/constraint/gadgets/logic.h"

namespace quatrain::constraints {

using quat::Range;

/// Two's complement, lowest bit first.
struct Bits {
  std::vector<Bit> bits;
  bool isSigned = false;

  Bit sign() const { return isSigned ? bits.back() : Bit::constant(false); }
  Bit operator[](size_t position) const { return position < bits.size() ? bits[position] : sign(); }
  Bits slice(size_t first, size_t count, bool asSigned) const;
};

/// An integer has an expression, limbs or bits, and gains the others as they are needed.
struct Number {
  /// Holds in every solution of the constraints so far.
  Range range;
  /// The value modulo the prime. It determines the value if the range spans less than the prime.
  std::optional<FieldExpr> expr = {};
  /// Digits in base 2^`limbBits`, of any sign and not reduced, but small enough that the field holds each exactly.
  std::vector<Number *> limbs = {};
  Bits bits = {};
  /// If set, the value is `source * 2^shift`, and the two share one split into bits.
  Number *source = nullptr;
  unsigned shift = 0;
  /// So many low bits are 0 in every solution, and shifting them out needs no split.
  unsigned zeros = 0;
  /// Whether only its one use refers to it.
  bool isTemporary = false;

  bool isConstant() const { return range.isSingle(); }
  bool isZero() const { return range.least == 0 && range.greatest == 0; }
  bool hasBits() const { return isConstant() || !bits.bits.empty() || (source && source->hasBits()); }
};

/// Of at least one number.
Range hullOf(llvm::ArrayRef<Number *> numbers);

class Numbers {
public:
  explicit Numbers(const Integer &prime);

  Number *constant(const Integer &value);
  /// The range spans less than the prime.
  Number *fromExpr(FieldExpr expr, Range range, unsigned zeros = 0);
  Number *fromBits(Bits bits);
  Number *fromLimbs(std::vector<Number *> limbs, const Range &range);
  Number *fromBit(const Bit &bit) { return fromBits({{bit}}); }
  /// The same number, which the constraints are known to hold within `range` too.
  Number *restrict(Number *number, const Range &range);

  /// Nothing refers to the number any more.
  void recycle(Number *number) { recycled.push_back(number); }

  FieldExpr exprOf(Number *number);
  /// As many as the number's range needs.
  const Bits &bitsOf(Number *number);
  /// Each lies well within half the prime of 0.
  std::vector<Number *> limbsOf(Number *number);

  Number *add(Number *a, Number *b, bool subtract = false);
  Number *multiply(Number *a, Number *b);
  Number *shiftLeft(Number *number, unsigned amount);
  Number *shiftRight(Number *number, unsigned amount);
  Number *select(const Bit &condition, Number *ifTrue, Number *ifFalse);
  void requireZero(Number *number);

  /// Whether numbers in the range differ modulo the prime.
  bool fitsField(const Range &range) const {
    auto isShort = [&](const Integer &end) { return 64 * mpz_size(end.get_mpz_t()) < exprs.field.capacity; };
    return (isShort(range.least) && isShort(range.greatest)) || range.greatest - range.least < exprs.field.prime;
  }
  /// Whether 0 is the only multiple of the prime that the range can hold.
  bool wrapsNever(const Range &range) const { return abs(range.least) < prime() && abs(range.greatest) < prime(); }
  const Integer &prime() const { return exprs.field.prime; }

  FieldExprs exprs;
  Logic logic{exprs};
  const unsigned limbBits;

private:
  using Limbs = std::vector<Number *>;

  Number *make(Number &&number) {
    return recycled.empty() ? &numbers.emplace_back(std::move(number))
                            : &(*recycled.pop_back_val() = std::move(number));
  }
  Bits split(Number *number);
  Bits splitExpr(FieldExpr expr, size_t count);

  // In limbs.cpp.
  Limbs reducedLimbs(Number *number);
  /// `combine` gives nothing if its limbs would be too large, and then gets reduced ones.
  Number *onLimbs(Number *a, Number *b, const Range &range,
                  llvm::function_ref<std::optional<Limbs>(const Limbs &, const Limbs &)> combine);
  std::optional<Limbs> zipLimbs(const Limbs &a, const Limbs &b,
                                llvm::function_ref<Number *(Number *, Number *)> combine);
  std::optional<Limbs> convolve(const Limbs &a, const Limbs &b);
  /// Adds up runs of limbs as long as the field holds, each with the carry that `settle` gave for the one before.
  Number *propagate(const Limbs &limbs, llvm::function_ref<Number *(Number *run, unsigned bits)> settle);
  Bits splitLimbs(const Limbs &limbs);

  /// The most bits in the magnitude of a limb.
  const unsigned limbRoom;
  std::deque<Number> numbers;
  llvm::SmallVector<Number *> recycled;
  /// By their values, which the numbers hold.
  llvm::DenseMap<const Integer *, Number *, ByValue> constants;
};

} // namespace quatrain::constraints
