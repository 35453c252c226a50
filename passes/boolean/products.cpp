// A product costs an AND for each partial product, and one for each bit that enters the sum. So the schoolbook takes
// 2n², and Karatsuba's step on halves of h bits takes three half products and 7h.
#include "passes/boolean/column_sum.h"

#include <map>

namespace quatrain::boolean {
using quat::Integer;

namespace {

/// The least widths at which Karatsuba's step pays: for wires, and where partial products are free or come in pairs.
constexpr unsigned leastToSplit = 10, leastToSplitCheap = 12;
constexpr unsigned widestWindow = 6;

void addMultiple(ColumnSum &total, const Word &word, const Integer &factor, bool subtract, unsigned shift) {
  unsigned room = total.width() - shift;
  // A digit of 3 or more needs that multiple of the word first, which is one more sum and is a little wider.
  auto costOf = [&](const std::vector<int> &digits) {
    std::map<int, unsigned> multiples;
    size_t cost = 0;
    for (unsigned place = 0; place < std::min<size_t>(digits.size(), room); ++place)
      if (unsigned size = std::abs(digits[place])) {
        unsigned bits = std::min(word.width() + llvm::Log2_32_Ceil(size), room - place);
        cost += bits;
        if (size > 1 && multiples.try_emplace(size, bits).second)
          cost += bits * (llvm::count_if(signedDigits(size), [](int digit) { return digit != 0; }) - 1);
      }
    return cost;
  };
  std::vector<int> digits = signedDigits(factor);
  for (unsigned window = 3; total.netlist.optimizations.splitsProducts && window <= widestWindow; ++window)
    if (std::vector<int> other = signedDigits(factor, window); costOf(other) < costOf(digits))
      digits = std::move(other);

  std::map<int, Word> multiples = {{1, word}};
  for (unsigned place = 0; place < std::min<size_t>(digits.size(), room); ++place) {
    int size = std::abs(digits[place]);
    if (size == 0)
      continue;
    if (!multiples.contains(size)) {
      ColumnSum multiple(total.netlist, std::min(word.width() + llvm::Log2_32_Ceil(size), room));
      for (auto [position, digit] : llvm::enumerate(signedDigits(size)))
        if (digit != 0)
          multiple.addWord(word, digit < 0, position);
      multiples[size] = std::move(multiple).finish();
      multiples[size].isSigned = word.isSigned;
    }
    total.addWord(multiples[size], subtract != (digits[place] < 0), shift + place);
  }
}

/// |a - b|, and whether a is less.
std::pair<Word, Bit> distance(Netlist &netlist, const Word &a, const Word &b) {
  unsigned width = std::max(a.width(), b.width());
  ColumnSum difference(netlist, width + 1), magnitude(netlist, width);
  difference.addWord(a);
  difference.addWord(b, true);
  Word bits = std::move(difference).finish();
  for (unsigned i = 0; i < width; ++i)
    magnitude.addBit(netlist.makeXor(bits[i], bits[width]), i);
  magnitude.addBit(bits[width], 0);
  return {std::move(magnitude).finish(), bits[width]};
}

/// With B = 2^half, ab = (1 + B)(a0 b0 + B a1 b1) - B (a0 - a1)(b0 - b1).
void addKaratsuba(ColumnSum &total, const Word &a, const Word &b, bool subtract, unsigned shift) {
  Netlist &netlist = total.netlist;
  unsigned half = (std::max(a.width(), b.width()) + 1) / 2, room = total.width() - shift;
  Word a0 = a.slice(0, half), a1 = a.slice(half), b0 = b.slice(0, half), b1 = b.slice(half);
  ColumnSum outer(netlist, std::min(room, half + std::max(half, a1.width() + b1.width()) + 1));
  addProduct(outer, a0, b0);
  addProduct(outer, a1, b1, false, half);
  Word both = std::move(outer).finish();
  total.addWord(both, subtract, shift);
  total.addWord(both, subtract, shift + half);

  auto [aGap, aFlips] = distance(netlist, a0, a1);
  auto [bGap, bFlips] = distance(netlist, b0, b1);
  Bit isNegative = netlist.makeXor(aFlips, bFlips);
  if (isNegative == Bit::constant(false))
    return addProduct(total, aGap, bGap, !subtract, shift + half);
  ColumnSum inner(netlist, std::min(room - half, 2 * half));
  addProduct(inner, aGap, bGap);
  // -x is ~x + 1.
  Word middle = std::move(inner).finish();
  for (Bit &bit : middle.bits)
    bit = netlist.makeXor(bit, isNegative);
  middle.bits.push_back(isNegative);
  middle.isSigned = true;
  total.addWord(middle, !subtract, shift + half);
  total.addBit(isNegative, shift + half, !subtract);
}

bool isWorthSplitting(const Netlist &netlist, const Word &a, const Word &b) {
  auto isDense = [](const Word &word) {
    return 4 * llvm::count_if(word.bits, std::mem_fn(&Bit::isConstant)) < word.width();
  };
  bool isCheap = a.bits == b.bits || netlist.isKnown(a[0]) || netlist.isKnown(b[0]);
  return netlist.optimizations.splitsProducts && isDense(a) && isDense(b) &&
         std::min(a.width(), b.width()) >= (isCheap ? leastToSplitCheap : leastToSplit);
}

} // namespace

std::vector<int> signedDigits(Integer number, unsigned window) {
  std::vector<int> digits;
  for (int modulus = 1 << window; number != 0; number >>= 1) {
    int digit = mpz_odd_p(number.get_mpz_t()) ? mpz_fdiv_ui(number.get_mpz_t(), modulus) : 0;
    // A last 3 is as short as 4 - 1, and narrower.
    digit = window == 2 && number == 3 ? 1 : digit > modulus / 2 ? digit - modulus : digit;
    digits.push_back(digit);
    number -= digit;
  }
  return digits;
}

void addProduct(ColumnSum &total, const Word &first, const Word &second, bool subtract, unsigned shift) {
  if (shift >= total.width())
    return;
  if (auto factor = second.constantValue())
    return addMultiple(total, first.trimmed(), *factor, subtract, shift);
  if (first.constantValue())
    return addProduct(total, second, first, subtract, shift);

  unsigned room = total.width() - shift;
  auto within = [&](const Word &word) {
    return (word.trimmed().width() >= room ? word.slice(0, room) : word).trimmed();
  };
  Word a = within(first), b = within(second);
  if (a.width() < b.width())
    std::swap(a, b);
  for (Word *word : {&a, &b})
    while (word->width() > 1 && word->bits[0] == Bit::constant(false)) {
      word->bits.erase(word->bits.begin());
      ++shift;
    }
  if (room != total.width() - shift)
    return addProduct(total, a, b, subtract, shift);

  if (!isWorthSplitting(total.netlist, a, b)) {
    for (unsigned i = 0; i < b.width(); ++i)
      total.addWord(a, subtract != (b.isSigned && i + 1 == b.width()), shift + i, b[i]);
  } else if (a.isSigned || b.isSigned) {
    // A sign weighs less than nothing, and takes a row of its own.
    Word aRest = a.slice(0, a.width() - a.isSigned), bRest = b.slice(0, b.width() - b.isSigned);
    total.addWord(b, !subtract, shift + aRest.width(), a.sign());
    total.addWord(aRest, !subtract, shift + bRest.width(), b.sign());
    addProduct(total, aRest, bRest, subtract, shift);
  } else if (unsigned half = (room + 1) / 2; 3 * room < 2 * (a.width() + b.width()) && b.width() > half) {
    // Most of the upper half is not read: one whole product of the low halves, and two that are cut short again.
    addProduct(total, a.slice(0, half), b.slice(0, half), subtract, shift);
    addProduct(total, a.slice(half), b.slice(0, half), subtract, shift + half + (a.bits == b.bits));
    if (a.bits != b.bits)
      addProduct(total, a.slice(0, half), b.slice(half), subtract, shift + half);
  } else if (4 * a.width() > 5 * b.width()) {
    for (unsigned low = 0; low < a.width(); low += b.width())
      addProduct(total, a.slice(low, std::min(b.width(), a.width() - low)), b, subtract, shift + low);
  } else {
    addKaratsuba(total, a, b, subtract, shift);
  }
}

} // namespace quatrain::boolean
