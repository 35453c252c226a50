// Reads the recipe of a `System`, and which of its variables are wires. Throws `Refused`.
#pragma once

#include "model/constraints/system.h"

#include <array>

namespace quatrain::constraints {

/// No step of the compiler's makes more variables or takes more combinations.
constexpr uint64_t largestStep = 1 << 20;

/// What comes ahead of a step's combinations.
struct StepHeader {
  explicit StepHeader(Decoder &in)
      : kind(StepKind(in.number(uint64_t(StepKind::InputLimb)))), numberCount(in.number(numbers.size())) {
    for (size_t index = 0; index < numberCount; ++index)
      numbers[index] = in.number();
    combinationCount = in.number(largestStep);
  }

  StepKind kind;
  /// Those that it lacks are 0.
  std::array<uint64_t, 4> numbers = {};
  size_t numberCount, combinationCount;
};

/// Calls `visit(wire, variable)` for each wire. The variable need not exist.
template <typename Visit> void forEachWire(const System &system, Visit visit) {
  Decoder differences(system.wireVariables);
  for (uint64_t wire = 0, variable = 0; wire < system.header.wires; ++wire)
    visit(wire, variable += static_cast<uint64_t>(differences.signedNumber()));
}

} // namespace quatrain::constraints
