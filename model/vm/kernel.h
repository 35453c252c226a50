// A kernel: a flat Boolean circuit of bounded size, scheduled for a pipelined block cipher.
#pragma once

#include <cstdint>
#include <vector>

namespace quatrain::vm {

/// A slot holds either a wire (a label) or a bit that every party knows (all bits of the slot set, or all clear).
enum class GateKind : uint8_t {
  /// Bitwise XOR of two slots: of two wires, or of two known bits. Free.
  Xor,
  /// Bitwise AND of two slots: of a known bit with a wire, or with another known bit. Free.
  Mask,
  /// AND of two wires: the only gate that costs cryptography.
  And,
};

struct Gate {
  uint32_t left, right, out;
  bool operator==(const Gate &) const = default;
};

/// Consecutive gates of one kind. Free gates run in order. The gates of an `And` run are independent: none reads or
/// writes a slot that another of them writes, and none writes a slot that it reads.
struct GateRun {
  GateKind kind;
  uint32_t count;
  bool operator==(const GateRun &) const = default;
};

/// All bits clear: both the wire 0 and the known bit 0.
constexpr uint32_t zeroSlot = 0;
/// The wire 1. XOR with it negates a wire, and masking it turns a known bit into a wire.
constexpr uint32_t oneSlot = 1;
/// The known bit 1.
constexpr uint32_t knownOneSlot = 2;
constexpr uint32_t firstInputSlot = 3;

/// The input bits fill the slots from `firstInputSlot` up. Gates may overwrite those, but never the three constants.
struct Kernel {
  uint32_t slotCount = firstInputSlot;
  uint32_t inputCount = 0;
  std::vector<Gate> gates;
  std::vector<GateRun> runs;
  /// The slot of each result bit, always a wire.
  std::vector<uint32_t> outputs;
  bool operator==(const Kernel &) const = default;
};

} // namespace quatrain::vm
