

#include "passes/boolean/column_sum.h"

#include <llvm/ADT/TypeSwitch.h>

using namespace mlir;

namespace quatrain::boolean {
using namespace quat;
namespace {

constexpr Bit zero{0};

Word eachBit(unsigned width, function_ref<Bit(unsigned)> bit) {
  Word word;
  for (unsigned i = 0; i < width; ++i)
    word.bits.push_back(bit(i));
  return word;
}

/// The width of the narrowest type that holds both words.
unsigned commonWidth(const Word &a, const Word &b) {
  bool isSigned = a.isSigned || b.isSigned;
  return std::max(a.width() + (isSigned && !a.isSigned), b.width() + (isSigned && !b.isSigned));
}

class Gadgets {
public:
  Gadgets(Netlist &netlist, unsigned width) : netlist(netlist), width(width) {}

  Word bitwise(const Word &a, const Word &b, Bit (Netlist::*gate)(Bit, Bit)) {
    return eachBit(width, [&](unsigned i) { return (netlist.*gate)(a[i], b[i]); });
  }

  Word select(Bit condition, const Word &a, const Word &b) {
    return eachBit(width, [&](unsigned i) { return netlist.select(condition, a[i], b[i]); });
  }

  /// From the lowest bit up, the last one that differs decides. This form needs no complements.
  Bit less(const Word &a, const Word &b) {
    if (netlist.optimizations.favoursDepth)
      return compare(a, b, 0, commonWidth(a, b)).isLess;
    Bit isLess = zero;
    for (unsigned i = 0, count = commonWidth(a, b); i < count; ++i) {
      bool isSign = (a.isSigned || b.isSigned) && i + 1 == count;
      isLess = netlist.select(netlist.makeXor(a[i], b[i]), isSign ? a[i] : b[i], isLess);
    }
    return isLess;
  }

  Bit equal(const Word &a, const Word &b) {
    return every(eachBit(commonWidth(a, b), [&](unsigned i) { return ~netlist.makeXor(a[i], b[i]); }).bits);
  }

  /// One row of selections for each bit of the amount, the longest shifts first so that unread bits cost nothing.
  Word shiftRight(Word word, const Word &amount) {
    for (unsigned bit = amount.width(); bit-- > 0;) {
      Word moved = eachBit(word.width(),
                           [&](unsigned i) { return netlist.select(amount[bit], word[i + stride(bit)], word[i]); });
      word.bits = moved.bits;
    }
    return word;
  }

  Word shiftLeft(Word word, const Word &amount) {
    for (unsigned bit = 0; bit < amount.width(); ++bit)
      word = eachBit(width, [&](unsigned i) {
        return netlist.select(amount[bit], i < stride(bit) ? zero : word[i - stride(bit)], word[i]);
      });
    return word;
  }

private:
  /// Any shift this long clears a word.
  static size_t stride(unsigned bit) { return size_t(1) << std::min(bit, 32U); }

  struct Comparison {
    Bit isLess, isEqual;
  };

  /// Of the bits from `first` up to `end`, by halves. The high half decides, unless it is equal.
  Comparison compare(const Word &a, const Word &b, unsigned first, unsigned end) {
    if (end - first == 1) {
      bool isSign = (a.isSigned || b.isSigned) && end == commonWidth(a, b);
      Bit differs = netlist.makeXor(a[first], b[first]);
      return {netlist.makeAnd(differs, isSign ? a[first] : b[first]), ~differs};
    }
    Comparison low = compare(a, b, first, (first + end) / 2), high = compare(a, b, (first + end) / 2, end);
    Bit isLess = netlist.makeXor(high.isLess, netlist.makeAnd(high.isEqual, low.isLess));
    return {isLess, netlist.makeAnd(high.isEqual, low.isEqual)};
  }

  Bit every(ArrayRef<Bit> bits) {
    if (bits.size() == 1)
      return bits[0];
    Bit low = every(bits.take_front(bits.size() / 2)), high = every(bits.drop_front(bits.size() / 2));
    return netlist.makeAnd(low, high);
  }

  Netlist &netlist;
  unsigned width;
};

} // namespace

Word Word::constant(const Integer &value, unsigned width, bool isSigned) {
  return {eachBit(width, [&](unsigned i) { return Bit::constant(mpz_tstbit(value.get_mpz_t(), i)); }).bits, isSigned};
}

Word Word::slice(unsigned first, unsigned count) const {
  return eachBit(count, [&](unsigned i) { return (*this)[first + i]; });
}

Word Word::trimmed() const {
  Word word = *this;
  word.isSigned &= sign() != zero;
  while (word.width() > 1 && word.bits.back() == (word.isSigned ? word[word.width() - 2] : zero))
    word.bits.pop_back();
  return word;
}

std::optional<Integer> Word::constantValue() const {
  if (!llvm::all_of(bits, [](Bit bit) { return bit.isConstant(); }))
    return std::nullopt;
  Integer value = sign().isComplement() ? -1 : 0;
  for (Bit bit : llvm::reverse(bits))
    value = 2 * value + int(bit.isComplement());
  return value;
}

std::optional<Word> lowerOperation(Netlist &netlist, Operation *op, ArrayRef<Word> operands) {
  IntegerType type = numberType(op->getResult(0).getType());
  Gadgets build(netlist, type.getWidth());
  const Word &a = operands.front(), &b = operands.back();
  auto result = TypeSwitch<Operation *, std::optional<Word>>(op)
                    .Case<CastOp, ShareOp>([&](auto) { return a; })
                    .Case<DivOp, ModOp>([&](auto) -> std::optional<Word> {
                      if (a.isSigned || b.isSigned)
                        return std::nullopt;
                      auto known = op->getAttrOfType<IntegerAttr>(quotientBitsAttribute);
                      Division both = divide(netlist, a, b, known ? known.getInt() : a.width());
                      return isa<DivOp>(op) ? both.quotient : both.remainder;
                    })
                    .Case([&](ShlOp) { return build.shiftLeft(a, b); })
                    .Case([&](ShrOp) { return build.shiftRight(a, b); })
                    .Case([&](AndOp) { return build.bitwise(a, b, &Netlist::makeAnd); })
                    .Case([&](OrOp) { return build.bitwise(a, b, &Netlist::makeOr); })
                    .Case([&](XorOp) { return build.bitwise(a, b, &Netlist::makeXor); })
                    .Case([&](LessOp) { return Word{{build.less(a, b)}}; })
                    .Case([&](EqualOp) { return Word{{build.equal(a, b)}}; })
                    .Case([&](MinOp) { return build.select(build.less(a, b), a, b); })
                    .Case([&](MaxOp) { return build.select(build.less(a, b), b, a); })
                    .Case([&](SelectOp) { return build.select(a[0], operands[1], operands[2]); })
                    .Default(std::nullopt);
  if (!result) {
    op->emitOpError("has no circuit for these operands");
    return std::nullopt;
  }
  return Word{result->slice(0, type.getWidth()).bits, type.isSigned()};
}

} // namespace quatrain::boolean
