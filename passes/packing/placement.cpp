#include "passes/packing/placement.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>
#include <map>

namespace quatrain::he {
namespace {

using Pixels = std::vector<uint32_t>;

/// Rows at an image's border see only a part of the stencil. Parts are looked for in so many stencils, of such a size.
constexpr size_t mostStencils = 16, largestStencil = 256;

class Stencils {
public:
  explicit Stencils(uint32_t plane) : plane(plane) {}

  /// The larger sets come first.
  Anchor anchorOf(const Pixels &pixels) {
    uint32_t start = pixels.empty() ? 0 : startOf(pixels, plane);
    Pixels offsets;
    for (uint32_t pixel : pixels)
      offsets.push_back((pixel - start) & (plane - 1));
    std::ranges::sort(offsets);
    std::optional<Anchor> anchor = fitWithin(offsets, start);
    if (!anchor) {
      auto [entry, isNew] = numbers.try_emplace(offsets, numbers.size());
      if (isNew && searched.size() < mostStencils && offsets.size() <= largestStencil) {
        searched.push_back(&*entry);
        members.emplace_back(plane);
        for (uint32_t offset : offsets)
          members.back().set(offset);
      }
      anchor = Anchor{entry->second, int32_t(start)};
    }
    taken.insert({anchor->stencil, uint32_t(anchor->pixel) % plane});
    return *anchor;
  }

private:
  /// The stencils, and the pixels of each, from which they cover some offsets. So many stencils have been tried.
  struct Fits {
    std::vector<std::pair<uint32_t, uint32_t>> places;
    size_t tried = 0;
  };

  std::optional<Anchor> fitWithin(const Pixels &offsets, uint32_t start) {
    if (offsets.size() > largestStencil)
      return std::nullopt;
    auto &[places, tried] = fits[offsets];
    for (; tried < searched.size(); ++tried) {
      const auto &[stencil, number] = *searched[tried];
      for (uint32_t first : stencil) {
        auto isCovered = [&](uint32_t offset) { return members[tried].test((first + offset) & (plane - 1)); };
        if (offsets.size() <= stencil.size() && llvm::all_of(llvm::reverse(offsets), isCovered))
          places.emplace_back(number, first);
      }
    }
    for (auto [number, first] : places)
      if (!taken.contains({number, (start - first) & (plane - 1)}))
        return Anchor{number, int32_t(start - first)};
    return std::nullopt;
  }

  uint32_t plane;
  std::map<Pixels, uint32_t> numbers;
  std::vector<const std::pair<const Pixels, uint32_t> *> searched;
  std::vector<llvm::BitVector> members;
  std::map<Pixels, Fits> fits;
  llvm::DenseSet<std::pair<uint32_t, uint32_t>> taken;
};

std::optional<Spot> firstSpot(std::span<const LinearForm *const> row, const Sources &sources) {
  for (const LinearForm *form : row)
    if (form->size() > 0)
      return sources.spots[form->unshifted()[0].atom];
  return std::nullopt;
}

} // namespace

std::vector<Anchor> anchorsOf(const Rows &rows, const Sources &sources, uint32_t plane) {
  std::vector<Anchor> anchors(rows.size());
  if (plane == 1)
    return anchors;
  std::map<Pixels, std::vector<uint32_t>> readers;
  std::vector<size_t> lastReader(plane, SIZE_MAX);
  Pixels pixels;
  llvm::DenseMap<const SharedTerms *, std::vector<uint32_t> *> sharers;
  for (size_t row = 0; row < rows.size(); ++row) {
    const SharedTerms *shared = rows[row][0]->shared;
    if (std::vector<uint32_t> *known = shared ? sharers.lookup(shared) : nullptr) {
      known->push_back(row);
      continue;
    }
    pixels.clear();
    for (const LinearForm *form : rows[row])
      for (const Term &term : form->unshifted()) {
        Spot spot = sources.spots[term.atom];
        bool isEverywhere = (~sources.replicas[spot.ciphertext] & (plane - 1)) == 0;
        if (!isEverywhere && std::exchange(lastReader[spot.slot & (plane - 1)], row) != row)
          pixels.push_back(spot.slot & (plane - 1));
      }
    std::ranges::sort(pixels);
    (sharers[shared] = &readers[pixels])->push_back(row);
  }
  std::vector<const decltype(readers)::value_type *> sets;
  for (const auto &entry : readers)
    sets.push_back(&entry);
  std::ranges::sort(sets, {}, [](const auto *entry) { return std::pair(-std::ssize(entry->first), entry->second[0]); });
  Stencils stencils(plane);
  for (const auto *entry : sets) {
    Anchor anchor = stencils.anchorOf(entry->first);
    for (uint32_t row : entry->second)
      anchors[row] = anchor;
  }
  return anchors;
}

uint32_t startOf(std::span<const uint32_t> places, uint32_t cycle) {
  uint32_t start = places.front(), widest = places.front() + cycle - places.back();
  for (size_t index = 1; index < places.size(); ++index)
    if (places[index] - places[index - 1] > widest)
      std::tie(start, widest) = std::pair(places[index], places[index] - places[index - 1]);
  return start;
}

std::optional<Placement> placeByStencil(const Rows &rows, const Sources &sources, std::span<const Anchor> anchors,
                                        uint32_t plane, bool isApart) {
  // At each pixel, rows take lanes in the order of the lanes that they read.
  llvm::MapVector<std::tuple<uint32_t, uint32_t, uint32_t>, llvm::SmallVector<uint32_t, 2>> readers;
  for (uint32_t row = 0; row < rows.size(); ++row) {
    Spot first = firstSpot(rows[row], sources).value_or(Spot());
    readers[{anchors[row].stencil, first.ciphertext, first.slot / plane}].push_back(row);
  }
  auto byLane = readers.takeVector();
  llvm::sort(byLane, llvm::less_first());
  std::vector<uint32_t> order;
  for (const auto &members : llvm::make_second_range(byLane))
    llvm::append_range(order, members);

  const uint32_t degree = 2 * sources.slots.columns, perCiphertext = degree / plane;
  const size_t mostCiphertexts = 8 * (rows.size() / degree + 2);
  Placement placement{std::vector<Spot>(rows.size())};
  std::vector<uint32_t> nextLanes(plane);
  std::vector<bool> isTaken(mostCiphertexts * degree);
  uint32_t lanes = 0, firstLane = 0, current = 0;
  for (uint32_t row : order) {
    if (isApart && std::exchange(current, anchors[row].stencil) != anchors[row].stencil)
      firstLane = lanes;
    uint32_t &lane = nextLanes[uint32_t(anchors[row].pixel) % plane];
    Spot &spot = placement.spots[row];
    for (lane = std::max(lane, firstLane);; ++lane) {
      spot = {lane / perCiphertext,
              sources.slots.add(lane % perCiphertext * plane, uint32_t(anchors[row].pixel) % sources.slots.columns)};
      if (spot.ciphertext >= mostCiphertexts)
        return std::nullopt;
      if (!isTaken[size_t{spot.ciphertext} * degree + spot.slot])
        break;
    }
    isTaken[size_t{spot.ciphertext} * degree + spot.slot] = true;
    lanes = std::max(lanes, ++lane);
  }
  placement.stencils = anchors[order.back()].stencil + 1;
  placement.ciphertexts = (lanes + perCiphertext - 1) / perCiphertext;
  return placement;
}

std::optional<Placement> placeAlike(const Rows &rows, const Sources &sources, const Scalars &scalars, uint32_t most) {
  const uint32_t columns = sources.slots.columns;
  std::vector<Anchor> anchors = anchorsOf(rows, sources, columns);
  std::map<std::vector<std::tuple<uint32_t, uint32_t, uint32_t, Scalar>>, std::vector<uint32_t>> kinds;
  Placement placement{std::vector<Spot>(rows.size())};
  for (uint32_t row = 0; row < rows.size(); ++row) {
    uint32_t half = firstSpot(rows[row], sources).value_or(Spot()).slot & columns;
    uint32_t slot = placement.spots[row].slot = half | uint32_t(anchors[row].pixel) % columns;
    decltype(kinds)::key_type signature{{rows.sides, rows.tags.empty() ? 0 : rows.tags[row], 0, 0}};
    for (uint32_t side = 0; side < rows.sides; ++side)
      for (auto [atom, scale] : rows[row][side]->all())
        signature.emplace_back(side, sources.spots[atom].ciphertext, sources.offsetTo(sources.spots[atom], slot),
                               scalars.isConstant(scale) ? scale : Scalars::zero);
    std::ranges::sort(signature);
    kinds[signature].push_back(row);
    if (kinds.size() > most)
      return std::nullopt;
  }
  for (const auto &[signature, members] : kinds) {
    llvm::DenseMap<uint32_t, uint32_t> counts;
    uint32_t first = placement.ciphertexts;
    for (uint32_t row : members) {
      // Lone numbers all go to the first slot, where they meet with no further rotation.
      Spot &spot = placement.spots[row];
      spot = {first + counts[spot.slot]++, members.size() == 1 ? 0 : spot.slot};
      placement.ciphertexts = std::max(placement.ciphertexts, spot.ciphertext + 1);
    }
  }
  return placement.ciphertexts <= most ? std::optional(placement) : std::nullopt;
}

Placement placeAlone(const Rows &rows) {
  Placement placement{{}, uint32_t(rows.size())};
  for (uint32_t row = 0; row < rows.size(); ++row)
    placement.spots.push_back({row, 0});
  return placement;
}

} // namespace quatrain::he
