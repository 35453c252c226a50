#include "passes/packing/packer.h"

namespace quatrain::he {

void moveUp(SlotValues &values, size_t first, uint32_t amount, Slots slots) {
  for (size_t index = first, end = amount ? values.size() : 0; index < end; ++index) {
    auto &[slot, value, count] = values[index];
    slot = slots.add(slot, amount);
    if (uint32_t room = slots.columns - (slot & (slots.columns - 1)); count > room)
      values.push_back({slot & slots.columns, value, std::exchange(count, room) - room});
  }
}

Packing Packer::pack(const SlotValues &values) {
  uint32_t base = values.empty() ? 0 : none;
  starts.reset();
  for (const SlotValue &entry : values) {
    starts.set(entry.slot);
    bySlot[entry.slot] = &entry;
    base = std::min(base, entry.value);
  }
  Pattern &pattern = draft;
  pattern.clear();
  for (uint32_t slot : starts.set_bits()) {
    const SlotValue &next = *bySlot[slot];
    for (uint32_t offset = next.value - base, last = slot + next.count; slot < last;) {
      Run *run = pattern.empty() || pattern.back().slot + pattern.back().count != slot ? nullptr : &pattern.back();
      if (run && run->count == 1)
        run->step = int32_t(offset - run->offset);
      if (run && run->offset + run->count * uint32_t(run->step) == offset)
        run->count += run->step == 0 ? last - slot : 1;
      else
        pattern.emplace_back(slot, 1, offset, 0);
      slot = pattern.back().slot + pattern.back().count;
    }
  }
  auto [entry, isNew] = patterns.try_emplace(pattern, patterns.size());
  if (isNew)
    patternList.push_back(&entry->first);
  return {entry->second, base};
}

void Packer::finish(Schedule &schedule) && {
  schedule.patterns.resize(patterns.size());
  while (!patterns.empty()) {
    auto entry = patterns.extract(patterns.begin());
    schedule.patterns[entry.mapped()] = std::move(entry.key());
  }
  schedule.packings.assign(packings.begin(), packings.end());
}

} // namespace quatrain::he
