#include "passes/packing/layout.h"

#include <llvm/ADT/IntEqClasses.h>

namespace quatrain::he {

std::pair<uint32_t, uint32_t> Footprints::keyOf(const SharedTerms &shared, uint32_t slot) {
  uint32_t origin = sources.spots[shared.terms[0].atom].slot;
  auto [entry, isNew] = known.try_emplace(&shared);
  if (isNew) {
    std::vector<std::array<uint32_t, 3>> footprint;
    footprint.reserve(shared.terms.size());
    for (auto [atom, scale] : shared.terms)
      footprint.push_back(
          {sources.spots[atom].ciphertext, sources.slots.subtract(sources.spots[atom].slot, origin), scale});
    entry->second = numbers.try_emplace(std::move(footprint), numbers.size()).first->second;
  }
  return {entry->second, sources.slots.subtract(origin, slot)};
}

Channels channelsByWeight(std::span<const uint32_t> inputs, std::span<const LinearForm *const> forms,
                          const Scalars &scalars) {
  constexpr uint32_t absent = UINT32_MAX;
  std::vector<uint32_t> ranks(inputs.empty() ? 0 : inputs.back() + 1, absent), firstInputs(scalars.count(), absent);
  for (uint32_t rank = 0; rank < inputs.size(); ++rank)
    ranks[inputs[rank]] = rank;
  llvm::IntEqClasses classes(inputs.size());
  auto meet = [&](uint32_t &first, uint32_t rank) { first = first == absent ? rank : classes.join(first, rank); };
  std::map<Scalar, std::vector<const SharedTerms *>> byShift;
  for (const LinearForm *form : forms) {
    if (form->shared)
      byShift[form->shift].push_back(form->shared);
    for (auto [atom, scale] : form->terms)
      if (atom < ranks.size() && ranks[atom] != absent && !scalars.isConstant(scale))
        meet(firstInputs[scale], ranks[atom]);
  }
  // The filters of a convolution all read the same windows, so the windows are walked once.
  std::map<std::vector<const SharedTerms *>, llvm::DenseMap<Scalar, uint32_t>> walked;
  for (auto &[shift, windows] : byShift) {
    auto [entry, isNew] = walked.try_emplace(std::move(windows));
    for (size_t index = 0; isNew && index < entry->first.size(); ++index)
      for (auto [atom, scale] : entry->first[index]->terms)
        if (atom < ranks.size() && ranks[atom] != absent)
          meet(entry->second.try_emplace(scale, absent).first->second, ranks[atom]);
    for (auto [scale, rank] : entry->second)
      meet(firstInputs[scale + shift], rank);
  }
  classes.compress();
  std::vector<uint32_t> sizes(classes.getNumClasses());
  Channels channels;
  for (uint32_t rank = 0; rank < inputs.size(); ++rank)
    channels.emplace_back(classes[rank], sizes[classes[rank]]++);
  return channels;
}

Channels channelsBySize(std::span<const size_t> arrays, size_t size) {
  Channels channels;
  for (size_t count : arrays) {
    uint32_t first = channels.empty() ? 0 : channels.back().first + 1;
    for (size_t element = 0; element < count; ++element)
      channels.emplace_back(first + element / size, element % size);
  }
  return channels;
}

Sources packInputs(uint32_t degree, std::span<const uint32_t> inputs, const Channels &channels, bool isRepeated) {
  Sources sources(degree);
  std::vector<uint32_t> sizes;
  for (auto [channel, pixel] : channels) {
    sizes.resize(std::max<size_t>(sizes.size(), channel + 1));
    sizes[channel] = std::max(sizes[channel], pixel + 1);
    sources.plane = std::clamp(std::bit_ceil(pixel + 1), sources.plane, degree / 2);
  }
  // A channel that is longer than a row takes several lanes.
  uint32_t plane = sources.plane, lanes = 0;
  std::vector<uint32_t> firstLanes;
  for (uint32_t size : sizes)
    firstLanes.push_back(std::exchange(lanes, lanes + (size + plane - 1) / plane));

  uint32_t perCiphertext = degree / plane;
  uint32_t copies = isRepeated ? std::max(1U, perCiphertext / std::bit_ceil(lanes)) : 1;
  sources.replicas.assign((lanes + perCiphertext - 1) / perCiphertext, (copies - 1) * plane);
  sources.spots.resize(inputs.empty() ? 0 : inputs.back() + 1);
  for (size_t rank = 0; rank < inputs.size(); ++rank) {
    auto [channel, pixel] = channels[rank];
    uint32_t lane = (firstLanes[channel] + pixel / plane) * copies;
    sources.spots[inputs[rank]] = {lane / perCiphertext, lane % perCiphertext * plane + pixel % plane};
  }
  return sources;
}

} // namespace quatrain::he
