// A kernel in the form that an engine runs.
#pragma once

#include "runtime/crypto/garbling/engine.h"

#include <span>

namespace quatrain::garbling {

/// The tables of one piece are one message, so this is part of the wire protocol.
constexpr uint32_t maxPieceAnds = 1024;

class Circuit {
public:
  /// The kernel has passed the verifier.
  explicit Circuit(const vm::Kernel &kernel);
  /// Not copied, since the pieces point into it.
  Circuit(Circuit &&) = default;

  /// Each but the last has `maxPieceAnds` AND gates.
  std::span<const Piece> pieces() const { return cut; }

private:
  std::vector<vm::Gate> gates;
  std::vector<Stretch> stretches;
  std::vector<Piece> cut;
};

/// The slots that the largest of the kernels needs.
uint32_t mostSlots(std::span<const vm::Kernel> kernels);

/// How many gates of one kind the kernel has.
uint64_t countGates(const vm::Kernel &kernel, vm::GateKind kind);

} // namespace quatrain::garbling
