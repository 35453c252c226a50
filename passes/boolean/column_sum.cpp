#include "passes/boolean/column_sum.h"

namespace quatrain::boolean {
using quat::powerOfTwo;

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

/// Wallace's tree: each level of full adders takes a third of the bits out of every column.
void ColumnSum::reduceToTwoRows() {
  for (unsigned position = 0; position < columns.size(); ++position) {
    mergeEqualBits(position);
    if (mpz_tstbit(offset.get_mpz_t(), position))
      columns[position].push_back(Bit::constant(true));
  }
  while (llvm::any_of(columns, [](const auto &column) { return column.size() > 2; })) {
    decltype(columns) next(columns.size() + 1);
    for (auto [position, column] : llvm::enumerate(columns)) {
      llvm::ArrayRef<Bit> rest = column;
      // A half adder makes room for a carry from below, which would else ripple.
      for (; rest.size() >= 2; rest = rest.drop_front(std::min<size_t>(3, rest.size()))) {
        if (rest.size() == 2 && next[position].empty())
          break;
        Bit third = rest.size() > 2 ? rest[2] : Bit::constant(false);
        next[position + 1].push_back(netlist.majority(rest[0], rest[1], third));
        next[position].push_back(netlist.makeXor(rest[0], netlist.makeXor(rest[1], third)));
      }
      llvm::append_range(next[position], rest);
    }
    next.pop_back();
    columns = std::move(next);
  }
}

/// Sklansky's parallel-prefix adder. After the level for `span`, each place knows whether its aligned block of twice
/// that many places, up to itself, generates a carry or propagates one.
Word ColumnSum::addTwoRows() {
  Word sum;
  llvm::SmallVector<Bit> generates, propagates;
  for (auto &column : columns) {
    column.resize(2, Bit::constant(false));
    generates.push_back(netlist.makeAnd(column[0], column[1]));
    sum.bits.push_back(propagates.emplace_back(netlist.makeXor(column[0], column[1])));
  }
  for (unsigned span = 1; span < width(); span *= 2)
    for (unsigned place = 0; place < width(); ++place)
      if (unsigned below = (place & -span) - 1; place & span) {
        generates[place] = netlist.makeXor(generates[place], netlist.makeAnd(propagates[place], generates[below]));
        propagates[place] = netlist.makeAnd(propagates[place], propagates[below]);
      }
  for (unsigned place = 1; place < width(); ++place)
    sum.bits[place] = netlist.makeXor(sum.bits[place], generates[place - 1]);
  return sum;
}

Word ColumnSum::finish() && {
  if (netlist.optimizations.favoursDepth) {
    reduceToTwoRows();
    return addTwoRows();
  }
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
