#include "passes/packing/packer.h"

namespace quatrain::he {

Packing Packer::pack(const SlotValues &values) {
  uint32_t first = scratch.size(), end = 0, base = values.empty() ? 0 : none;
  for (auto [slot, value] : values) {
    scratch[slot] = value;
    std::tie(first, end, base) = std::tuple(std::min(first, slot), std::max(end, slot + 1), std::min(base, value));
  }
  Pattern pattern;
  for (uint32_t slot = first; slot < end; ++slot) {
    Scalar value = std::exchange(scratch[slot], none);
    if (value == none)
      continue;
    Run *run = pattern.empty() || pattern.back().slot + pattern.back().count != slot ? nullptr : &pattern.back();
    if (run && run->count == 1)
      run->step = int32_t(value - base - run->offset);
    if (run && run->offset + run->count * uint32_t(run->step) == value - base)
      ++run->count;
    else
      pattern.push_back({slot, 1, value - base, 0});
  }
  auto [entry, isNew] = patterns.try_emplace(std::move(pattern), patterns.size());
  if (isNew)
    patternList.push_back(&entry->first);
  return {entry->second, base};
}

uint32_t Packer::plaintext(Packing packing) {
  auto [entry, isNew] = packings.try_emplace(packing, packings.size());
  if (isNew)
    packingList.push_back(packing);
  return entry->second;
}

void Packer::finish(Schedule &schedule) const {
  for (const Pattern *pattern : patternList)
    schedule.patterns.push_back(*pattern);
  schedule.packings = packingList;
}

} // namespace quatrain::he
