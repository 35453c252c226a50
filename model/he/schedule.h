// What the compiler leaves of a program's encrypted work: the packing, the steps on ciphertexts, and the parameters.
#pragma once

#include "model/encoding.h"
#include "model/he/recipe.h"
#include "model/he/sizes.h"
#include "model/he/slots.h"
#include "model/modulus.h"

namespace quatrain::he {

/// `count` slots from `slot` on take the recipe's values `offset`, `offset + step`, ..., counted from a base.
struct Run {
  uint32_t slot, count, offset;
  int32_t step;
  auto operator<=>(const Run &) const = default;
};
/// In the order of the slots. Those that it leaves out are 0.
using Pattern = std::vector<Run>;

/// Which of the recipe's values each slot holds. The diagonals of a convolution share a few patterns.
struct Packing {
  uint32_t pattern = 0, base = 0;
  auto operator<=>(const Packing &) const = default;
};

constexpr uint32_t none = UINT32_MAX;

struct Operand {
  /// An earlier step.
  uint32_t step;
  /// In a `Combine`, its multiplier: a packing or else, for all slots alike, one of the recipe's values or else 1.
  uint32_t packing = none, scalar = none;
  auto operator<=>(const Operand &) const = default;
};

/// As `Evaluator` does them.
struct Step {
  enum class Kind : uint8_t {
    /// The query's ciphertext number `argument`.
    Input,
    /// With no operand it has every limb. Unless `argument` is `none`, that packing is added.
    Combine,
    Multiply,
    /// By the rotation `argument`. The steps on one operand share its decomposition.
    SwitchKey,
    Extend,
    Divide,
  };

  Kind kind;
  std::vector<Operand> operands = {};
  uint32_t argument = none;
  auto operator<=>(const Step &) const = default;
};

struct Answer {
  uint32_t step;
  /// The `Given` values that it sets. Each is the sum of the slots that name it.
  Packing results;
  uint32_t floodBits = 0;
};

/// One trip from the client to the server and back.
struct Layer {
  /// What it packs is of this stage at the latest, and its results are of the next.
  uint32_t stage = 0;
  std::vector<Packing> inputs;
  std::vector<Step> steps;
  std::vector<Answer> answers;
};

struct Schedule {
  Parameters parameters;
  Recipe recipe;
  uint32_t stageCount = 0;
  std::vector<Pattern> patterns;
  std::vector<Packing> packings;
  std::vector<Layer> layers;

  /// Calls `visit(slot, value)` for each slot that is named.
  template <typename Visit> void forEachSlot(Packing packing, Visit visit) const {
    for (const Run &run : patterns[packing.pattern])
      for (uint32_t index = 0; index < run.count; ++index)
        visit(run.slot + index, packing.base + run.offset + index * uint32_t(run.step));
  }
};

struct CiphertextShape {
  Base base;
  uint32_t parts = 2;
  bool operator==(const CiphertextShape &) const = default;
};

/// Of a step whose operands have those `shapes`. Throws `Refused` if they do not suit it.
CiphertextShape shapeOf(const Parameters &parameters, const Step &step, std::span<const CiphertextShape> shapes);
std::vector<CiphertextShape> shapesOf(const Parameters &parameters, const Layer &layer);
KeySet keysOf(const Schedule &schedule);

/// Throws `Refused` unless the schedule is safe to run, whoever wrote it.
RecipeOrder verify(const Schedule &schedule);

} // namespace quatrain::he
