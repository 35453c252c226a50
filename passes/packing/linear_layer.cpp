// The rotations and sums of a linear layer.
#include "model/watch.h"
#include "passes/packing/writer.h"

namespace quatrain::he {
namespace {

/// By offset, and then by source ciphertext.
using Key = std::pair<uint32_t, uint32_t>;
/// A weight in one of a ciphertext's sets of slots, moved up by `amount`. Many diagonals name each set.
struct Weight {
  uint32_t set;
  Scalar value;
  uint32_t amount;
};
using Diagonals = std::map<Key, std::vector<Weight>>;
/// A set of slots. The values are not used.
using Stretches = llvm::SmallVector<SlotValue, 1>;
using UniformDiagonals = std::map<Key, Scalar>;

/// The half of the diagonals that, with its rotation by `distance`, makes up the whole, if there is one.
std::optional<UniformDiagonals> halve(UniformDiagonals rest, uint32_t distance, Slots slots) {
  UniformDiagonals half;
  while (!rest.empty()) {
    auto [key, scale] = *half.insert(rest.extract(rest.begin())).position;
    auto twin = rest.find({slots.add(key.first, distance), key.second});
    if (twin == rest.end() || twin->second != scale)
      return std::nullopt;
    rest.erase(twin);
  }
  return half;
}

class TargetWriter {
public:
  TargetWriter(ScheduleWriter &writer, std::span<const Value> sources, Split split, std::span<const uint32_t> read,
               std::span<const Stretches> sets)
      : writer(writer), slots(writer.slots), sources(sources), split(split), read(read), sets(sets) {}

  Value write(const Diagonals &diagonals, Value addend) {
    if (Value window = writeWindow(diagonals))
      return writer.combine({{window}}, addend);
    std::map<uint32_t, std::vector<Summand>, std::greater<>> byGiant{{0, {}}};
    for (const auto &[key, weights] : diagonals) {
      Watch::checkpoint();
      spell(weights);
      uint32_t baby = split.baby(key.first, slots.columns), giant = slots.subtract(key.first, baby);
      moveUp(values, 0, giant, slots);
      byGiant[giant].push_back(writer.times(writer.rotate(sources[key.second], baby), values, read, giant));
    }
    // As in Horner's rule, each giant step goes only as far as the next, so that even ones share a key.
    Value total;
    uint32_t reached = 0;
    for (auto &[giant, summands] : byGiant) {
      if (total)
        summands.push_back({writer.rotate(total, slots.subtract(reached, giant))});
      total = writer.combine(summands, giant == 0 ? addend : Value());
      reached = giant;
    }
    return total;
  }

private:
  /// Sets `values`. Only one diagonal at a time is spelled out, which keeps it in the cache.
  void spell(std::span<const Weight> weights) {
    values.clear();
    for (auto [set, value, amount] : weights) {
      for (SlotValue stretch : sets[set])
        values.emplace_back(stretch.slot, value, stretch.count);
      if (amount != 0)
        moveUp(values, values.size() - sets[set].size(), amount, slots);
    }
  }

  /// Sums over a window of equal weights by doubling. Unlike a fold, it serves windows that overlap. Null if
  /// the diagonals are no such window.
  Value writeWindow(const Diagonals &diagonals) {
    constexpr size_t mostLeft = 3, mostTries = 8;
    UniformDiagonals rest;
    for (const auto &[key, weights] : diagonals) {
      spell(weights);
      size_t alike = 0;
      for (SlotValue entry : values)
        alike += entry.value == values[0].value ? entry.count : 0;
      if (alike != read.size())
        return {};
      rest[key] = values[0].value;
    }
    std::vector<uint32_t> distances;
    for (size_t other = 1; other < std::min(rest.size(), mostTries) && rest.size() % 2 == 0; ++other) {
      uint32_t distance =
          slots.subtract(std::next(rest.begin(), ptrdiff_t(other))->first.first, rest.begin()->first.first);
      if (auto half = halve(rest, distance, slots)) {
        distances.push_back(distance);
        rest = std::move(*half);
        other = 0;
      }
    }
    if (distances.empty() || rest.size() > mostLeft)
      return {};
    std::vector<Summand> summands;
    for (auto [key, scale] : rest)
      summands.push_back(
          writer.times(writer.rotate(sources[key.second], key.first), {{read[0], scale}}, read.first(1)));
    Value total = writer.combine(summands);
    for (uint32_t distance : distances)
      total = writer.combine({{total}, {writer.rotate(total, distance)}});
    return total;
  }

  ScheduleWriter &writer;
  const Slots slots;
  std::span<const Value> sources;
  Split split;
  std::span<const uint32_t> read;
  std::span<const Stretches> sets;
  SlotValues values;
};

} // namespace

std::vector<Value> writeLinear(ScheduleWriter &writer, const Rows &rows, uint32_t side, const Sources &sources,
                               std::span<const Value> ciphertexts, const Mapping &mapping, bool folds) {
  const Slots slots = sources.slots;
  std::vector<std::vector<uint32_t>> rowsOf(mapping.placement.ciphertexts);
  for (uint32_t row = 0; row < rows.size(); ++row)
    rowsOf[mapping.placement.spots[row].ciphertext].push_back(row);

  std::vector<Value> results;
  Footprints footprints(sources);
  for (const std::vector<uint32_t> &members : rowsOf) {
    llvm::DenseMap<Key, std::vector<Weight>> gathered;
    std::vector<Stretches> sets;
    SlotValues constants;
    std::vector<uint32_t> read;
    // Adds a row's terms, for each of the slots whose rows have the same ones at the same offsets.
    auto gather = [&](uint32_t row, Stretches alike) {
      for (auto [atom, scale] : rows[row][side]->all()) {
        Spot source = sources.spots[atom];
        uint32_t offset = slots.subtract(sources.offsetTo(source, mapping.placement.spots[row].slot), mapping.shift);
        gathered[{offset & ~mapping.fold, source.ciphertext}].emplace_back(sets.size(), scale, offset & mapping.fold);
      }
      sets.push_back(std::move(alike));
    };
    // By footprint and shift: the first such row, and the slots of all.
    std::map<std::pair<Key, Scalar>, std::pair<uint32_t, Stretches>> kinds;
    for (uint32_t row : members) {
      const LinearForm &form = *rows[row][side];
      uint32_t slot = mapping.resultOf(row, slots).slot;
      forEachSubset(mapping.fold, [&](uint32_t part) { read.push_back(slots.add(slot, part)); });
      constants.emplace_back(slot, form.constant);
      SlotValue own{slot, Scalars::zero};
      if (!form.shared) {
        gather(row, {own});
        continue;
      }
      Stretches &alike =
          kinds.try_emplace({footprints.keyOf(*form.shared, slot), form.shift}, row, Stretches()).first->second.second;
      if (!alike.empty() && alike.back().slot + alike.back().count == slot && slot != slots.columns)
        ++alike.back().count;
      else
        alike.push_back(own);
    }
    for (const auto &[first, alike] : llvm::make_second_range(kinds))
      gather(first, alike);
    Diagonals diagonals;
    for (auto &[key, weights] : gathered)
      diagonals[key] = std::move(weights);
    Value total = TargetWriter(writer, ciphertexts, mapping.split, read, sets)
                      .write(diagonals, writer.addend(std::move(constants)));
    for (uint32_t bits = folds ? mapping.fold : 0; bits != 0; bits &= bits - 1)
      total = writer.combine({{total}, {writer.rotate(total, bits & -bits)}});
    results.push_back(total);
  }
  return results;
}

} // namespace quatrain::he
