#include "dialects/constraint/table.h"

#include "model/watch.h"

namespace quatrain::constraints {

void Field::reduce(Integer &value) const {
  if (mpz_cmpabs(value.get_mpz_t(), half.get_mpz_t()) <= 0)
    return;
  mpz_mod(value.get_mpz_t(), value.get_mpz_t(), prime.get_mpz_t());
  if (value > half)
    value -= prime;
}

Integer Field::inverse(const Integer &value) const {
  Integer result;
  if (!mpz_invert(result.get_mpz_t(), value.get_mpz_t(), prime.get_mpz_t()))
    return 0;
  reduce(result);
  return result;
}

void Field::normalize(Combination &combination) const {
  if (!std::ranges::is_sorted(combination, {}, &Term::variable))
    llvm::sort(combination, [](const Term &a, const Term &b) { return a.variable < b.variable; });
  size_t length = 0;
  for (size_t next = 0; next < combination.size();) {
    Term &term = combination[length];
    term.variable = combination[next].variable;
    term.coefficient.swap(combination[next++].coefficient);
    while (next < combination.size() && combination[next].variable == term.variable)
      term.coefficient += combination[next++].coefficient;
    reduce(term.coefficient);
    length += term.coefficient != 0;
  }
  combination.resize(length);
}

unsigned ByValue::getHashValue(const Integer *value) {
  uint64_t hash = sgn(*value);
  for (uint64_t word : llvm::ArrayRef(mpz_limbs_read(value->get_mpz_t()), mpz_size(value->get_mpz_t())))
    hash = llvm::DenseMapInfo<uint64_t>::getHashValue(hash * 0x9e3779b97f4a7c15 + word);
  return hash;
}

int32_t SumPool::codeOf(const Integer &coefficient) {
  if (mpz_size(coefficient.get_mpz_t()) <= 1 && mpz_getlimbn(coefficient.get_mpz_t(), 0) < 1 << 30)
    return 2 * int32_t(coefficient.get_si());
  if (auto found = codes.find(&coefficient); found != codes.end())
    return found->second;
  if (large.size() >= 1 << 30)
    throw Unavailable("the constraint system has too many distinct coefficients");
  auto code = int32_t(2 * large.size() + 1);
  return codes[&large.emplace_back(coefficient)] = code;
}

void SumPool::multiply(Integer &result, const Integer &factor, int32_t code) const {
  if (code & 1)
    result = factor * large[code >> 1];
  else
    result = factor * long{code >> 1};
}

std::optional<Integer> SumPool::constantOf(Sum sum) const {
  if (sum.empty())
    return 0;
  return sum.back().variable == 0 ? std::optional(coefficientOf(sum.back().code)) : std::nullopt;
}

Sum SumPool::pack(const Combination &combination) {
  if (combination.empty())
    return {};
  auto *terms = arena.Allocate<PackedTerm>(combination.size());
  for (size_t index = 0; index < combination.size(); ++index)
    terms[index] = {combination[index].variable, codeOf(combination[index].coefficient)};
  return {terms, combination.size()};
}

void SumPool::unpack(Sum sum, Combination &combination) const {
  combination.resize(sum.size());
  for (size_t index = 0; index < sum.size(); ++index) {
    auto [variable, code] = sum[index];
    combination[index].variable = variable;
    if (code & 1)
      combination[index].coefficient = large[code >> 1];
    else
      combination[index].coefficient = code >> 1;
  }
}

void SumPool::addScaled(Combination &total, Sum part, const Integer &weight) const {
  for (auto [variable, code] : part) {
    total.emplace_back().variable = variable;
    multiply(total.back().coefficient, weight, code);
  }
}

uint32_t Table::append(RowKind kind, llvm::ArrayRef<uint64_t> numbers, llvm::ArrayRef<Sum> sums, uint32_t count) {
  uint32_t first = 0;
  if (count > 0)
    first = reused ? *std::exchange(reused, std::nullopt) : std::exchange(variableCount, variableCount + count);
  rows.push_back({kind, {}, site, first, count, pool->keep(numbers), pool->keep(sums)});
  return first;
}

uint32_t Table::addMemory(llvm::ArrayRef<Sum> cells) {
  append(RowKind::Memory, {}, cells, 0);
  return rows.back().first = memoryCount++;
}

uint32_t Table::hint(StepKind kind, llvm::ArrayRef<uint64_t> numbers, llvm::ArrayRef<Sum> operands, uint32_t count) {
  uint32_t first = append(RowKind::Hint, numbers, operands, count);
  rows.back().hint = kind;
  return first;
}

uint32_t Table::define(Sum a, Sum b, Sum rest) {
  uint32_t defined = hint(StepKind::Product, {}, {a, b, rest});
  llvm::SmallVector<PackedTerm, 16> difference;
  for (auto [variable, code] : rest)
    difference.push_back({variable, code & 1 ? pool->codeOf(-pool->coefficientOf(code)) : -code});
  difference.push_back({defined, PackedTerm::one});
  assertZero(a, b, pool->keep<PackedTerm>(difference));
  return defined;
}

void Table::replaceRows(llvm::function_ref<bool(const Row &)> replace) {
  uint32_t countBefore = variableCount;
  for (std::deque<Row> old = std::exchange(rows, {}); !old.empty(); old.pop_front()) {
    site = old.front().site;
    if (!replace(old.front()))
      rows.push_back(old.front());
    if (old.size() % 256 == 0)
      Watch::checkpoint();
  }
  if (variableCount != countBefore)
    renumber();
}

void Table::renumber() {
  std::vector<uint32_t> numberOf(variableCount);
  uint32_t next = 1;
  for (Row &row : rows) {
    for (uint32_t result = 0; result < row.count; ++result)
      numberOf[row.first + result] = next++;
    if (row.count > 0)
      row.first = numberOf[row.first];
  }
  for (Row &row : rows)
    row.sums = pool->keep<Sum>(llvm::map_to_vector<3>(row.sums, [&](Sum sum) {
      llvm::SmallVector<PackedTerm, 16> terms(sum);
      for (PackedTerm &term : terms)
        term.variable = numberOf[term.variable];
      std::ranges::sort(terms, {}, &PackedTerm::variable);
      return pool->keep<PackedTerm>(terms);
    }));
  for (uint32_t &variable : llvm::concat<uint32_t>(outputs, inputs))
    variable = numberOf[variable];
}

} // namespace quatrain::constraints
