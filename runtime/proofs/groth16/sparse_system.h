// Gaussian elimination on sparse linear equations over a field.
#pragma once

#include "model/watch.h"
#include "runtime/crypto/math/arrays.h"

#include <queue>

namespace quatrain::groth16 {

/// It always eliminates the unknown that the fewest equations have. So a triangular system, which most of a circuit is,
/// gains no entries.
template <typename F> class SparseSystem {
public:
  struct Entry {
    size_t unknown;
    F value;
  };

  explicit SparseSystem(size_t unknowns) : rowsWith(unknowns), counts(unknowns) {}

  /// The entries are not zero, and are in order of their distinct unknowns.
  void add(std::vector<Entry> entries, const F &target) {
    for (const Entry &entry : entries) {
      rowsWith[entry.unknown].push_back(rows.size());
      ++counts[entry.unknown];
    }
    workLeft += workPerEntry * int64_t(entries.size());
    roomLeft += fillPerEntry * int64_t(entries.size());
    rows.push_back({std::move(entries), target});
  }

  /// A solution, which is a linear function of the targets. Nothing if there is none, or the equations grow too dense.
  std::optional<std::vector<F>> solve() && {
    for (size_t unknown = 0; unknown < counts.size(); ++unknown)
      enqueue(unknown);
    while (!queue.empty() && isWithinLimits()) {
      auto [count, unknown] = queue.top();
      queue.pop();
      if (count == counts[unknown])
        eliminate(unknown);
    }
    auto isMet = [](const Row &row) { return row.isPivot || row.target.isZero(); };
    if (!isWithinLimits() || !std::ranges::all_of(rows, isMet))
      return std::nullopt;
    return substitute();
  }

private:
  struct Row {
    std::vector<Entry> entries;
    F target;
    bool isPivot = false;

    const F *find(size_t unknown) const {
      auto found = std::ranges::lower_bound(entries, unknown, {}, &Entry::unknown);
      return found != entries.end() && found->unknown == unknown ? &found->value : nullptr;
    }
  };

  bool isWithinLimits() const { return workLeft >= 0 && roomLeft >= 0; }

  void enqueue(size_t unknown) {
    if (counts[unknown] > 0)
      queue.emplace(counts[unknown], unknown);
  }

  void eliminate(size_t unknown) {
    std::vector<uint32_t> holders = std::move(rowsWith[unknown]);
    std::erase_if(holders, [&](uint32_t row) { return rows[row].isPivot || !rows[row].find(unknown); });
    uint32_t shortest = std::ranges::min(holders, {}, [&](uint32_t row) { return rows[row].entries.size(); });
    Row &pivot = rows[shortest];
    pivot.isPivot = true;
    pivots.emplace_back(shortest, unknown);
    for (uint32_t row : holders)
      if (isWithinLimits() && row != shortest && rows[row].find(unknown))
        cancel(row, pivot, unknown);
    for (const Entry &entry : pivot.entries) {
      --counts[entry.unknown];
      enqueue(entry.unknown);
    }
    if (holders.size() > 16 || pivots.size() % 256 == 0)
      Watch::checkpoint();
  }

  /// Takes the unknown out of a row. Both rows are scaled, which needs no inversion.
  void cancel(uint32_t index, const Row &pivot, size_t unknown) {
    Row &row = rows[index];
    F ownFactor = *pivot.find(unknown), pivotFactor = -*row.find(unknown);
    std::vector<Entry> merged;
    auto own = row.entries.begin();
    auto keepBefore = [&](size_t end) {
      for (; own != row.entries.end() && own->unknown < end; ++own)
        merged.push_back({own->unknown, own->value * ownFactor});
    };
    for (const Entry &entry : pivot.entries) {
      keepBefore(entry.unknown);
      F value = entry.value * pivotFactor;
      if (own != row.entries.end() && own->unknown == entry.unknown) {
        value += (own++)->value * ownFactor;
        counts[entry.unknown] -= value.isZero();
      } else {
        rowsWith[entry.unknown].push_back(index);
        ++counts[entry.unknown];
        --roomLeft;
      }
      if (!value.isZero())
        merged.push_back({entry.unknown, value});
    }
    keepBefore(SIZE_MAX);
    workLeft -= int64_t(row.entries.size() + pivot.entries.size());
    row = {std::move(merged), row.target * ownFactor + pivot.target * pivotFactor};
  }

  std::vector<F> substitute() const {
    std::vector<F> values(counts.size()), inverses, scratch(pivots.size());
    for (auto [row, unknown] : pivots)
      inverses.push_back(*rows[row].find(unknown));
    if (!pivots.empty())
      invertAll(inverses.data(), scratch.data(), inverses.size());
    for (size_t step = pivots.size(); step-- > 0;) {
      auto [row, unknown] = pivots[step];
      F rest = rows[row].target;
      for (const Entry &entry : rows[row].entries)
        rest -= entry.value * values[entry.unknown];
      values[unknown] = rest * inverses[step];
    }
    return values;
  }

  /// For each entry given, elimination may touch and may add so many. A dense block of k rows, as in a product of long
  /// numbers, is touched about k times. A small system may be dense throughout.
  static constexpr int64_t workPerEntry = 1024, fillPerEntry = 3;
  int64_t workLeft = 1 << 24, roomLeft = 1 << 20;

  std::vector<Row> rows;
  /// For each unknown: the rows that have had it, and how many have it now and are not pivots.
  std::vector<std::vector<uint32_t>> rowsWith;
  std::vector<uint32_t> counts;
  /// Counts and their unknowns. One whose count has changed since is passed over.
  std::priority_queue<std::pair<uint32_t, size_t>, std::vector<std::pair<uint32_t, size_t>>, std::greater<>> queue;
  /// Rows and their unknowns, in the order of elimination.
  std::vector<std::pair<uint32_t, size_t>> pivots;
};

} // namespace quatrain::groth16
