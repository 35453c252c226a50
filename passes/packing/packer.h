// Which of the recipe's values each slot of a plaintext holds.
#pragma once

#include "model/he/schedule.h"
#include "passes/packing/scalars.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/UniqueVector.h>

namespace quatrain::he {

/// `count` slots from `slot` on, within one row, that all hold one value.
struct SlotValue {
  uint32_t slot;
  Scalar value;
  uint32_t count = 1;
};
/// Each slot is named at most once.
using SlotValues = std::vector<SlotValue>;

/// Moves the values from `first` on up by `amount` slots. One that then passes the end of its row is split.
void moveUp(SlotValues &values, size_t first, uint32_t amount, Slots slots);

/// Makes each pattern and packing of a schedule once.
class Packer {
public:
  explicit Packer(uint32_t degree) : starts(degree), bySlot(degree) {}

  Packing pack(const SlotValues &values);
  /// Its number in the schedule.
  uint32_t plaintext(Packing packing) { return packings.insert(packing) - 1; }
  const Pattern &pattern(uint32_t number) const { return *patternList[number]; }
  const Pattern &patternOf(uint32_t plaintext) const { return pattern(packings[plaintext + 1].pattern); }
  /// Moves all into the schedule.
  void finish(Schedule &schedule) &&;

private:
  /// While packing: the slots at which a value starts, those values, and their pattern.
  llvm::BitVector starts;
  std::vector<const SlotValue *> bySlot;
  Pattern draft;
  std::map<Pattern, uint32_t> patterns;

  std::vector<const Pattern *> patternList;
  /// It counts from 1.
  llvm::UniqueVector<Packing> packings;
};

} // namespace quatrain::he
