// What the evaluator learns from each copy, and what it concludes from all of them.
#pragma once

#include "runtime/mpc/kss/copy.h"

namespace quatrain::kss {

/// The ways in which a copy can be bad, as bits.
enum Fault : uint8_t { FalseSeed = 1, WrongCircuit = 2, WrongOffer = 4, BadOpening = 8, NotAsCommitted = 16 };

/// `fault` unless `isGood`, in constant time.
inline uint8_t unless(uint8_t isGood, Fault fault) { return fault & ~spread(isGood)[0]; }

/// Only `faults` has a meaning for a copy that was checked.
struct Finding {
  Block inputHash;
  /// What opens the copy's nonce, if the generator's output is the one that this copy gives.
  Block joinedKeys;
  Digest keyCommitments;
  uint8_t keysAreCommitted;
  uint8_t faults;
};

class Findings {
public:
  explicit Findings(const Layout &layout)
      : ofCopy(layout.copies), bits(layout.copies * layout.outputBits), layout(layout) {}

  /// Decodes a copy's outputs from their active labels. Threads may do so for different copies.
  void decode(Copy &copy, std::span<const Block> labels, const Blocks &trailer);

  /// Throws `BadPeer` if any copy has a fault, or if the evaluated ones disagree on the hash of the generator's input.
  void requireNoFault(const Bits &isEvaluated) const;
  /// Bit by bit. It takes no notice of a disagreement, which could depend on the evaluator's input.
  Bits majority(const Bits &isEvaluated) const;
  /// Whether the copy gave these outputs to the generator, and with the keys that it has committed to.
  uint8_t vouchesFor(uint32_t copy, const Bits &outputs) const;

  SecretVector<Finding> ofCopy;
  /// The outputs of each copy in turn.
  Bits bits;

private:
  const Layout &layout;
};

} // namespace quatrain::kss
