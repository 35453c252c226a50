// The rows of a `constraint.system`, held compactly: a term takes eight bytes, and rows share their sums.
#pragma once

#include "dialects/quat/numbers.h"
#include "model/constraints/system.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/Support/Allocator.h>

#include <deque>

namespace quatrain::constraints {

using quat::Integer;

/// Arithmetic on coefficients, each held as the representative nearest to 0.
class Field {
public:
  explicit Field(const Integer &prime) : prime(prime), capacity(quat::bitLength(prime) - 1), half(prime / 2) {}

  void reduce(Integer &value) const;
  Integer inverse(const Integer &value) const;
  /// Sorts by variable, adds like terms and drops zeros.
  void normalize(Combination &combination) const;

  const Integer prime;
  /// Every number of this many bits is below the prime.
  const unsigned capacity;

private:
  Integer half;
};

/// For a `DenseMap` whose keys are integers that lie elsewhere.
struct ByValue : llvm::DenseMapInfo<const Integer *> {
  static unsigned getHashValue(const Integer *value);
  static bool isEqual(const Integer *a, const Integer *b) {
    auto isValue = [](const Integer *key) { return key != getEmptyKey() && key != getTombstoneKey(); };
    return a == b || (isValue(a) && isValue(b) && *a == *b);
  }
};

struct PackedTerm {
  uint32_t variable;
  /// Twice a small coefficient, or else one more than twice its place in the pool. Equal coefficients have one code.
  int32_t code;

  static constexpr int32_t one = 2;
  bool isUnit() const { return code == one || code == -one; }
  bool operator==(const PackedTerm &) const = default;
};

/// A linear combination, in order of its distinct variables and with no coefficient 0. Variable 0 is the constant 1.
using Sum = llvm::ArrayRef<PackedTerm>;

/// Owns sums and coefficients. What it has given out never changes or moves.
class SumPool {
public:
  int32_t codeOf(const Integer &coefficient);
  /// `result = factor * coefficient`. The result may be the factor.
  void multiply(Integer &result, const Integer &factor, int32_t code) const;
  Integer coefficientOf(int32_t code) const { return code & 1 ? large[code >> 1] : Integer(code >> 1); }
  /// The value of a sum that names no variable but 1.
  std::optional<Integer> constantOf(Sum sum) const;

  template <typename T> llvm::ArrayRef<T> keep(llvm::ArrayRef<T> items) {
    return items.empty() ? llvm::ArrayRef<T>() : items.copy(arena);
  }
  Sum single(uint32_t variable) { return keep<PackedTerm>({{variable, PackedTerm::one}}); }
  Sum pack(const Combination &combination);
  /// Reuses the memory that `combination` has.
  void unpack(Sum sum, Combination &combination) const;
  /// Appends the terms of `weight * part`, and leaves `total` to be normalized.
  void addScaled(Combination &total, Sum part, const Integer &weight) const;

private:
  llvm::BumpPtrAllocator arena;
  std::deque<Integer> large;
  llvm::DenseMap<const Integer *, int32_t, ByValue> codes;
};

/// Below, `s` are a row's sums and `n` its numbers.
enum class RowKind : uint8_t {
  /// `s[0] * s[1] - s[2]` is 0.
  AssertZero,
  /// Each sum equals a number of `n[0]` bits. A row of one sum may have those bits as its results, lowest first.
  Range,
  /// The sums are the cells of a read-only memory. If all are constants, it is a fixed table.
  Memory,
  /// The result is a cell of memory `n[0]`. The sums are the index's bits, lowest first, and other rows hold each to 0
  /// or 1. An index past the end reads the last cell.
  Lookup,
  /// The prover computes the results by a step of the recipe. Constraining them is up to other rows.
  Hint,
  /// The results are the entries of one of Ginger's blocks. Its left side is the first `n[0]` sums, its right side the
  /// rest, and each is one variable.
  Block,
};

struct Row {
  RowKind kind;
  StepKind hint;
  uint32_t site;
  /// The results are `count` variables from `first` on. A memory has none, and `first` is its number.
  uint32_t first, count;
  llvm::ArrayRef<uint64_t> numbers;
  llvm::ArrayRef<Sum> sums;

  bool operator==(const Row &) const = default;
};

/// Variables and memories are numbered in the order of the rows that define them. Only `assert_zero` may name a
/// variable of a later row. A copy shares the pool, and is otherwise independent.
struct Table {
  std::shared_ptr<SumPool> pool = std::make_shared<SumPool>();
  std::deque<Row> rows;
  /// The statement.
  std::vector<uint32_t> outputs, inputs;
  uint32_t variableCount = 1, memoryCount = 0;
  /// The site that new rows get.
  uint32_t site = 0;

  // Each of these appends, and gives the first of the new variables, if there are any. Sums must lie in the pool.
  uint32_t append(RowKind kind, llvm::ArrayRef<uint64_t> numbers, llvm::ArrayRef<Sum> sums, uint32_t count);
  void assertZero(Sum a, Sum b, Sum c) { append(RowKind::AssertZero, {}, {a, b, c}, 0); }
  void requireRange(llvm::ArrayRef<Sum> sums, unsigned bits) { append(RowKind::Range, {bits}, sums, 0); }
  uint32_t split(Sum sum, unsigned bits) { return append(RowKind::Range, {bits}, {sum}, bits); }
  /// Gives the memory's number.
  uint32_t addMemory(llvm::ArrayRef<Sum> cells);
  uint32_t lookUp(uint32_t memory, llvm::ArrayRef<Sum> bits) { return append(RowKind::Lookup, {memory}, bits, 1); }
  uint32_t hint(StepKind kind, llvm::ArrayRef<uint64_t> numbers, llvm::ArrayRef<Sum> operands, uint32_t count = 1);
  /// A variable that is constrained to equal `a * b + rest`. The last row is that constraint.
  uint32_t define(Sum a, Sum b, Sum rest);

  /// Gives each row to `replace`, which appends what takes its place, or gives false to keep it. Afterwards variables
  /// are numbered in order again. Throws whatever a `Watch` throws.
  void replaceRows(llvm::function_ref<bool(const Row &)> replace);
  /// Under `replaceRows`: the next variables that are appended are the results of the row that is being replaced.
  void reuseResults(const Row &row) { reused = row.first; }

  bool operator==(const Table &) const = default;

private:
  void renumber();

  std::optional<uint32_t> reused;
};

} // namespace quatrain::constraints
