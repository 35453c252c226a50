// Chooses how one linear layer is computed: its rows' slots, and the rotations that bring each term there.
//
// A term whose atom lies d slots from its row belongs to the diagonal d. The offset is split three ways: a baby step,
// which rotates the input and is hoisted; a giant step, which rotates a sum of products; and a fold, which adds a
// ciphertext to its own rotation once for each bit, and works for the bits in which the rows' slots do not differ.
#pragma once

#include "model/prices.h"
#include "passes/packing/placement.h"

#include <string_view>

namespace quatrain::he {

enum class Method { Auto, Naive, Diagonal, Hybrid, InputRotation, OutputRotation };

/// What `--optimize` and `--method` ask for.
struct Goal {
  /// Unknown names count as the defaults.
  Goal(std::string_view optimize, std::string_view method);

  /// What a plan is ranked by: its time, or its rotations with time to break a tie.
  double score(double rotations, double ciphertextsSent, double seconds) const {
    return countsRotations ? rotations + 4 * ciphertextsSent + seconds / (1 + seconds) : seconds;
  }

  bool countsRotations;
  Method method = Method::Auto;
  Prices prices;
};

/// Cuts an offset's column into a multiple of `stride` and a remainder, one of which is the baby step.
struct Split {
  uint32_t stride = 1;
  bool isRemainderBaby = true, isRowBaby = true;

  uint32_t baby(uint32_t offset, uint32_t columns) const {
    uint32_t column = offset & (columns - 1), remainder = column % stride;
    return (isRemainderBaby ? remainder : column - remainder) | (isRowBaby ? offset & columns : 0);
  }
};

/// What becomes of a layer's results.
struct Purpose {
  enum class Kind {
    /// Further steps use them, at `secondsEach` a ciphertext.
    Operands,
    /// As `Operands`, and many times over, so they are folded until they repeat through the slots.
    Broadcast,
    Answers,
    /// Answers whose folds are left to the parties' shares.
    Shares,
  };

  Kind kind;
  double secondsEach = 0;
  /// Prefers `placeAlike`.
  bool avoidsMasks = false;
};

struct Mapping {
  /// A term's offset is from its row's spot here, less `shift`. The result is `shift` slots further on.
  Placement placement;
  uint32_t shift = 0;
  /// The bits of an offset that folds cover.
  uint32_t fold = 0;
  Split split = {};
  double score = 0;
  /// As in `Sources`, for its ciphertexts.
  uint32_t replicas = 0;

  Spot resultOf(size_t row, Slots slots) const {
    return {placement.spots[row].ciphertext, slots.add(placement.spots[row].slot, shift)};
  }
  std::vector<Spot> results(Slots slots) const {
    std::vector<Spot> spots;
    for (size_t row = 0; row < placement.spots.size(); ++row)
      spots.push_back(resultOf(row, slots));
    return spots;
  }
};

/// The best that scores under `bound`, if any does.
std::optional<Mapping> chooseMapping(const Rows &rows, const Sources &sources, const Scalars &scalars, const Goal &goal,
                                     const Purpose &purpose, double bound);

/// The layouts of the inputs that the method allows, the likeliest first. `hints` are sizes that a channel may have.
std::vector<Channels> channelsToTry(std::span<const uint32_t> inputs, std::span<const size_t> arrays,
                                    std::span<const size_t> hints, std::span<const LinearForm *const> forms,
                                    const Scalars &scalars, Method method);

/// What the inputs add to a score.
double scoreOfInputs(const Sources &sources, const Goal &goal);

/// The limbs at which times are estimated, before the parameters are known.
double nominalLimbs(uint32_t degree);

} // namespace quatrain::he
