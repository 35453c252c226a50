// Writes a layer's steps in draft, where a ciphertext has no level, and every rotation and product is complete.
#pragma once

#include "backends/he/mapping.h"
#include "model/he/schedule.h"

#include <llvm/ADT/BitVector.h>

namespace quatrain::he {

struct DraftLayer {
  Layer layer;
  /// For each step, where it comes from in the source.
  std::vector<uint32_t> sites;
};

/// Pairs of a slot and what it holds, each slot once.
using SlotValues = std::vector<std::pair<uint32_t, Scalar>>;

/// Makes each pattern and packing of a schedule once.
class Packer {
public:
  explicit Packer(uint32_t degree) : scratch(degree, none) {}

  Packing pack(const SlotValues &values);
  /// Its number in the schedule.
  uint32_t plaintext(Packing packing);
  uint32_t plaintext(const SlotValues &values) { return plaintext(pack(values)); }
  const Pattern &patternOf(Packing packing) const { return *patternList[packing.pattern]; }
  const Pattern &patternOf(uint32_t plaintext) const { return patternOf(packingList[plaintext]); }
  /// Copies all into the schedule.
  void finish(Schedule &schedule) const;

private:
  std::vector<Scalar> scratch;
  std::map<Pattern, uint32_t> patterns;
  std::map<Packing, uint32_t> packings;
  std::vector<const Pattern *> patternList;
  std::vector<Packing> packingList;
};

/// Makes each step once, so that what rows and layers have in common is shared.
class StepWriter {
public:
  StepWriter(Packer &packer, uint32_t degree) : packer(packer), slots(degree) {}

  /// Packs the inputs, whose atoms hold those values, and gives a step for each ciphertext.
  std::vector<uint32_t> inputs(const Sources &sources, std::span<const uint32_t> atoms, std::span<const Scalar> values);
  uint32_t combine(std::vector<Operand> operands, uint32_t addend = none);
  uint32_t multiply(uint32_t left, uint32_t right);
  uint32_t rotate(uint32_t step, uint32_t rotation);

  /// Returns a layer's ciphertexts to the client, who sums each row's slots over the bits `unfolded`.
  void answer(std::span<const uint32_t> steps, std::span<const Spot> spots, uint32_t unfolded,
              std::span<const Scalar> results);

  /// `step` times those values, of which only the slots `read` matter, once rotated by `later`. One value for all needs
  /// no plaintext, if each of those slots has it or is 0 already.
  Operand times(uint32_t step, const SlotValues &values, std::span<const uint32_t> read, uint32_t later = 0);
  /// `none` if all the values are 0.
  uint32_t addend(SlotValues values);

  Packer &packer;
  const Slots slots;
  DraftLayer draft;
  uint32_t site = 0;

private:
  uint32_t append(Step step);
  llvm::BitVector supportOf(const Step &step) const;

  std::map<Step, uint32_t> known;
  /// For each step, the slots that may not be 0.
  std::vector<llvm::BitVector> supports;
  /// For each step, its rotations so far.
  std::map<uint32_t, std::map<uint32_t, uint32_t>> rotations;
};

/// The steps of one side of a linear layer, one for each of its ciphertexts. `sourceSteps` are those of the sources'.
std::vector<uint32_t> writeLinear(StepWriter &writer, const Rows &rows, uint32_t side, const Sources &sources,
                                  std::span<const uint32_t> sourceSteps, const Mapping &mapping, bool folds);

/// The polynomial of a table, for one slot.
struct SlotPolynomial {
  uint32_t slot;
  Scalar firstCoefficient;
  uint32_t coefficients;
};

/// Evaluates each slot's polynomial by Paterson and Stockmeyer's method, at the least depth.
uint32_t writePolynomials(StepWriter &writer, uint32_t argument, std::span<const SlotPolynomial> polynomials);

/// Calls `visit` with each number whose bits are among those of `mask`.
template <typename Visit> void forEachSubset(uint32_t mask, Visit visit) {
  uint32_t subset = 0;
  do
    visit(subset);
  while ((subset = (subset - mask) & mask) != 0);
}

} // namespace quatrain::he
