// The points at which a party could leave the protocol. An honest one has no `Deviation`; tests play cheats with one.
#pragma once

#include "runtime/core/block.h"

#include <functional>
#include <span>

namespace quatrain::kss {

enum class Point {
  // The generator's, for one copy.
  /// Its packed input bits, before it commits to them.
  Input,
  /// The seed that it gives for a check.
  Seed,
  /// The offset, and then the labels for 0 from which it garbles the evaluator's wires.
  Garbling,
  Offers,
  /// What it sends, after it has committed.
  Opening,
  Header,
  Tables,
  Trailer,
  SealedNonce,
  KeyOpening,
  // The evaluator's.
  /// The generator's output, packed.
  Claim,
  /// For one copy, whether it was evaluated and the key that shows so.
  Evidence,
  /// Whether the nonces were sound, and so it goes on. A forger goes on whatever they were.
  NonceVerdict,
};

/// May change the blocks. Several threads may call it at once.
using Deviation = std::function<void(Point point, uint32_t copy, std::span<Block> blocks)>;

} // namespace quatrain::kss
