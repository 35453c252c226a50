// What the compiler weighs homomorphic work against. They are fixed, as those of `he::TimeModel` are.
#pragma once

namespace quatrain::gazelle {

/// One AND gate or one oblivious transfer, with its 32 bytes over a link of 1 Gbit/s.
constexpr double gateSeconds = 0.32e-6;

/// One bit that a circuit releases.
constexpr double releaseSeconds = 0.08e-6;

} // namespace quatrain::gazelle
