#include "passes/packing/writer.h"

#include <numeric>

namespace quatrain::he {

bool gather(ScheduleWriter &writer, std::vector<Value> &ciphertexts, std::vector<Spot> &spots) {
  const Slots slots = writer.slots;
  const uint32_t degree = 2 * slots.columns;
  std::vector<SlotValues> masks(ciphertexts.size());
  for (Spot spot : spots)
    masks[spot.ciphertext].emplace_back(spot.slot, Scalars::one);

  // Where each ciphertext goes, and by how many slots its results move up.
  std::vector<Spot> moves;
  std::vector<llvm::BitVector> taken;
  for (const SlotValues &mask : masks) {
    auto fits = [&](Spot move) {
      return std::ranges::none_of(mask,
                                  [&](auto entry) { return taken[move.ciphertext][slots.add(entry.slot, move.slot)]; });
    };
    Spot move;
    while (move.ciphertext < taken.size() && !fits(move))
      move = move.slot + 1 < degree ? Spot{move.ciphertext, move.slot + 1} : Spot{move.ciphertext + 1, 0};
    if (move.ciphertext == taken.size())
      taken.emplace_back(degree);
    for (SlotValue one : mask)
      taken[move.ciphertext].set(slots.add(one.slot, move.slot));
    moves.push_back(move);
  }
  if (taken.size() == ciphertexts.size())
    return false;

  // By Horner's rule, so that even moves share a key.
  std::vector<uint32_t> everySlot(degree), reached(taken.size());
  std::vector<Value> totals(taken.size());
  std::iota(everySlot.begin(), everySlot.end(), 0);
  for (size_t index = ciphertexts.size(); index-- > 0;) {
    auto [target, distance] = moves[index];
    std::vector<Summand> summands{writer.times(ciphertexts[index], masks[index], everySlot)};
    if (totals[target])
      summands.push_back({writer.rotate(totals[target], slots.subtract(distance, reached[target]))});
    totals[target] = writer.combine(summands);
    reached[target] = distance;
  }
  for (Spot &spot : spots)
    spot = {moves[spot.ciphertext].ciphertext, slots.add(spot.slot, moves[spot.ciphertext].slot)};
  ciphertexts = std::move(totals);
  return true;
}

} // namespace quatrain::he
