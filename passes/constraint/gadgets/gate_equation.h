// The one constraint that pins a Boolean function of three bits.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

namespace quatrain::constraints {

/// Coefficients of 1, the three inputs and the output.
using Linear = std::array<long, 5>;

/// For inputs that are 0 or 1, `a * b = c` has exactly one solution for the output, in any field of prime order above
/// 100: it is linear in the output, with a small coefficient that is never 0.
struct GateEquation {
  Linear a, b, c;
};

/// Bit `i` of `table` is the output where input `k` is bit `k` of `i`. There is none only for some functions that one
/// input can decide alone, such as the AND of three bits.
const std::optional<GateEquation> &gateEquation(uint8_t table);

} // namespace quatrain::constraints
