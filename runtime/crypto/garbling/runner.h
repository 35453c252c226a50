// Runs a program's kernels over labels, for a garbler or an evaluator.
#pragma once

#include "runtime/core/secrets.h"
#include "runtime/crypto/garbling/circuit.h"
#include "runtime/vm/domain.h"

#include <optional>

namespace quatrain::garbling {

/// Puts an operand into the slots from `slot` on, with `copies` blocks for each bit, and gives the slot after them.
Block *loadOperand(vm::Value operand, Block *slot, size_t copies = 1);

/// The lanes of an `Apply` to buffers are garbled so many at a time, gate by gate, so that their ANDs fill the AES
/// pipeline. The tables follow that order, so this is part of the wire protocol.
constexpr uint32_t interleavedLanes = 8;

/// A protocol adds where the tables go, and the inputs and outputs.
class Runner : public vm::Domain {
public:
  /// The most bytes that a runner of these kernels holds.
  static uint64_t memory(std::span<const vm::Kernel> kernels);

protected:
  /// The kernels have passed the verifier, and outlive the runner.
  explicit Runner(std::span<const vm::Kernel> kernels);

  void startRun(const Block &hashSeed);
  /// Garbles or evaluates the gates, with `engine`, `keys` and `slots`.
  virtual void runPiece(const Piece &piece) = 0;

  const Engine &engine;
  KeyStream keys{};
  /// The garbler keeps its offset in `vm::oneSlot`.
  SecretVector<Block> slots;

private:
  void apply(uint32_t kernel, std::span<const vm::Value> operands, std::span<const vm::Value> results) final;
  void applyToLanes(uint32_t kernel, size_t lanes, std::span<const vm::Vector> operands,
                    std::span<const vm::Vector> results) final;
  void run(const Circuit &circuit);

  std::span<const vm::Kernel> kernels;
  std::vector<Circuit> circuits;
  /// Each is made when it is first needed.
  std::vector<std::optional<Circuit>> interleaved;
  uint64_t gatesDone = 0;
};

} // namespace quatrain::garbling
