#include "passes/boolean/column_sum.h"

namespace quatrain::boolean {
using quat::Integer;
using quat::powerOfTwo;

namespace {

std::optional<Integer> constantValue(const Word &word) {
  if (!llvm::all_of(word.bits, [](Bit bit) { return bit.isConstant(); }))
    return std::nullopt;
  Integer value = word.sign().isComplement() ? -1 : 0;
  for (Bit bit : llvm::reverse(word.bits))
    value = 2 * value + int(bit.isComplement());
  return value;
}

/// Drops the copies of its sign, or the zeros, with which a word was extended.
Word trimmed(Word word) {
  word.isSigned &= word.sign() != Bit::constant(false);
  while (word.width() > 1 && word.bits.back() == (word.isSigned ? word[word.width() - 2] : Bit::constant(false)))
    word.bits.pop_back();
  return word;
}

} // namespace

void ColumnSum::addBit(Bit bit, unsigned position, bool subtract) {
  if (position >= columns.size() || bit == Bit::constant(false))
    return;
  // -x is ~x - 1.
  if (subtract) {
    offset -= powerOfTwo(position);
    return addBit(~bit, position);
  }
  if (bit.isConstant())
    offset += powerOfTwo(position);
  else
    columns[position].push_back(bit);
}

void ColumnSum::addWord(const Word &word, bool subtract, unsigned shift, Bit factor) {
  for (unsigned i = 0; i < word.width() && i + shift < columns.size(); ++i)
    addBit(netlist.makeAnd(word[i], factor), i + shift, subtract != (word.isSigned && i + 1 == word.width()));
}

/// By the non-adjacent form of the factor, which has the fewest digits.
void ColumnSum::addMultiple(const Word &word, Integer factor) {
  for (unsigned shift = 0; factor != 0 && shift < columns.size(); ++shift, factor >>= 1)
    if (mpz_odd_p(factor.get_mpz_t())) {
      bool subtract = mpz_tstbit(factor.get_mpz_t(), 1) && factor != 3;
      addWord(word, subtract, shift);
      factor += subtract ? 1 : -1;
    }
}

void ColumnSum::addProduct(const Word &a, const Word &b) {
  Word rows = trimmed(a), factors = trimmed(b);
  if (constantValue(rows))
    std::swap(rows, factors);
  if (auto factor = constantValue(factors))
    return addMultiple(rows, *factor);
  for (unsigned i = 0; i < factors.width(); ++i)
    addWord(rows, factors.isSigned && i + 1 == factors.width(), i, factors[i]);
}

/// x + x is x one place up, and x + ~x is 1. This halves the cost of a square.
void ColumnSum::mergeEqualBits(unsigned position) {
  auto &column = columns[position];
  llvm::SmallDenseMap<uint32_t, size_t> seen;
  for (auto [index, bit] : llvm::enumerate(column)) {
    auto [twin, isFirst] = seen.try_emplace(bit.node(), index);
    if (isFirst || bit.isConstant())
      continue;
    if (column[twin->second] == bit)
      addBit(bit, position + 1);
    else
      offset += powerOfTwo(position);
    column[twin->second] = bit = Bit::constant(false);
    seen.erase(twin);
  }
  offset += powerOfTwo(position) * long(llvm::count(column, Bit::constant(true)));
  llvm::erase_if(column, [](Bit bit) { return bit.isConstant(); });
}

Word ColumnSum::finish() && {
  Word sum;
  for (unsigned position = 0; position < columns.size(); ++position) {
    mergeEqualBits(position);
    auto &column = columns[position];
    bool isTop = position + 1 == columns.size();
    Bit constant = Bit::constant(mpz_tstbit(offset.get_mpz_t(), position));
    // Sums queue up behind the other bits, which makes a tree. The constant goes last, where adding it is free.
    size_t next = 0;
    auto take = [&] { return next < column.size() ? column[next++] : std::exchange(constant, Bit::constant(false)); };
    while (column.size() - next + constant.isComplement() > 1) {
      Bit a = take(), b = take(), c = take();
      if (!isTop)
        columns[position + 1].push_back(netlist.majority(a, b, c));
      column.push_back(netlist.makeXor(a, netlist.makeXor(b, c)));
    }
    sum.bits.push_back(take());
  }
  return sum;
}

} // namespace quatrain::boolean
