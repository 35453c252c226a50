// Reads and writes at secret indices.
#include "passes/constraint/gadgets/gadgets.h"

namespace quatrain::constraints {
namespace {

/// How many of an index's low bits tell apart the elements that it can name.
unsigned usefulBits(const Number *index, uint64_t count) {
  return quat::bitLength(std::clamp(index->range.greatest, Integer(0), Integer(std::max<uint64_t>(count, 1) - 1)));
}

} // namespace

const std::vector<FieldExpr> &Gadgets::decode(Number *index, unsigned width) {
  std::vector<FieldExpr> &decoded = decodings[{index, width}];
  if (!decoded.empty())
    return decoded;
  decoded = {FieldExprs::one};
  for (unsigned position = 0; position < width; ++position) {
    FieldExpr bit = logic.exprOf(numbers.bitsOf(index)[position]);
    for (size_t low = 0; low < size_t{1} << position; ++low) {
      decoded.push_back(exprs.multiply(decoded[low], bit));
      // Kept apart from other products by this bit, since every user of the index needs it again.
      exprs.flatten(decoded.back());
      decoded[low] = exprs.add(decoded[low], decoded.back(), -1);
    }
  }
  return decoded;
}

Bit Gadgets::isAt(Number *index, uint64_t position, uint64_t count) {
  if (!index->range.contains({position, position}) || index->isConstant())
    return Bit::constant(index->range.contains({position, position}));
  FieldExpr expr = decode(index, usefulBits(index, count))[position];
  auto constant = exprs.pool.constantOf(exprs.flatten(expr));
  return constant ? Bit::constant(*constant != 0) : Bit::atom(expr);
}

/// A tree of selections. A block of constants is instead a sum over the decoded low bits, which every block shares.
Number *Gadgets::chooseAmong(Number *index, llvm::ArrayRef<Number *> candidates, unsigned width,
                             unsigned decodedWidth) {
  if (llvm::all_equal(candidates))
    return candidates.front();
  if (width == decodedWidth && llvm::all_of(candidates, [](Number *number) { return number->isConstant(); })) {
    if (Range range = hullOf(candidates); numbers.fitsField(range)) {
      FieldExpr total = FieldExprs::zero;
      for (auto [position, isHere] : llvm::enumerate(decode(index, width)))
        total = exprs.add(total, isHere, candidates[std::min(position, candidates.size() - 1)]->range.least);
      return numbers.fromExpr(total, range);
    }
  }
  size_t half = size_t{1} << (width - 1);
  Number *low = chooseAmong(index, candidates.take_front(half), width - 1, decodedWidth);
  if (candidates.size() <= half)
    return low;
  Number *high = chooseAmong(index, candidates.drop_front(half), width - 1, decodedWidth);
  return numbers.select(numbers.bitsOf(index)[width - 1], high, low);
}

Number *Gadgets::lookUp(Number *index, const std::vector<Number *> &candidates, unsigned width) {
  Range range = hullOf(candidates);
  if (!numbers.fitsField(range))
    return nullptr;
  auto [memory, isNew] = memories.try_emplace(candidates);
  if (isNew)
    memory->second = exprs.table.addMemory(
        llvm::map_to_vector(candidates, [&](Number *cell) { return exprs.flatten(numbers.exprOf(cell)); }));
  llvm::SmallVector<Sum> bits;
  for (unsigned position = 0; position < width; ++position)
    bits.push_back(exprs.flatten(logic.exprOf(numbers.bitsOf(index)[position])));
  return numbers.fromExpr(exprs.variable(exprs.table.lookUp(memory->second, bits)), range);
}

Number *Gadgets::choose(Number *index, llvm::ArrayRef<Number *> candidates) {
  if (candidates.empty())
    return numbers.constant(0);
  auto clamped = [&](const Integer &at) { return std::clamp(at, Integer(0), Integer(candidates.size() - 1)).get_ui(); };
  // Those below the index's range repeat its first, and then cost nothing.
  std::vector<Number *> possible = candidates.take_front(clamped(index->range.greatest) + 1);
  std::fill_n(possible.begin(), clamped(index->range.least), possible[clamped(index->range.least)]);
  unsigned width = usefulBits(index, possible.size());
  Number *found = looksUp && !llvm::all_equal(possible) ? lookUp(index, possible, width) : nullptr;
  return found ? found : chooseAmong(index, possible, width, (width + 1) / 2);
}

} // namespace quatrain::constraints
