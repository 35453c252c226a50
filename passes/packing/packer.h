// Which of the recipe's values each slot of a plaintext holds.
#pragma once

#include "model/he/schedule.h"
#include "passes/poly/scalars.h"

namespace quatrain::he {

/// Pairs of a slot and what it holds, each slot once.
using SlotValues = std::vector<std::pair<uint32_t, Scalar>>;

/// Makes each pattern and packing of a schedule once.
class Packer {
public:
  explicit Packer(uint32_t degree) : scratch(degree, none) {}

  Packing pack(const SlotValues &values);
  /// Its number in the schedule.
  uint32_t plaintext(Packing packing);
  const Pattern &pattern(uint32_t number) const { return *patternList[number]; }
  const Pattern &patternOf(uint32_t plaintext) const { return pattern(packingList[plaintext].pattern); }
  /// Copies all into the schedule.
  void finish(Schedule &schedule) const;

private:
  std::vector<Scalar> scratch;
  std::map<Pattern, uint32_t> patterns;
  std::map<Packing, uint32_t> packings;
  std::vector<const Pattern *> patternList;
  std::vector<Packing> packingList;
};

} // namespace quatrain::he
