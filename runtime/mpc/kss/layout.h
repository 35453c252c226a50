// The wires that enter and leave a copy, and the size of each of its messages. All follow from the program.
#pragma once

#include "model/payloads/kss.h"
#include "model/vm/program.h"
#include "runtime/core/block.h"
#include "runtime/core/digest.h"

#include <optional>

namespace quatrain::kss {

constexpr int32_t generatorParty = 0, evaluatorParty = 1;

/// The random bits that end the generator's input, and make its hash uniform.
constexpr uint64_t saltBits = 263;

struct Layout : Parameters {
  /// Throws `Refused` for a program that gives an output twice.
  explicit Layout(const vm::Program &program);

  /// An output port, or the verdict, among the bits that a copy gives.
  struct Output {
    int32_t recipient;
    uint64_t first, count;
  };

  uint64_t andGates = 0;
  /// How often a copy runs each kernel.
  std::vector<uint64_t> kernelRuns;
  /// How many bits each party feeds.
  uint64_t fedBits[2] = {};
  /// One for each port, and then the verdict's. It is empty for one that is not on wires.
  std::vector<std::optional<Output>> outputs;
  uint64_t outputBits = 0;
  /// The output bits that the generator learns, and those of them that only it does, which travel under a pad.
  std::vector<uint64_t> claimedBits, paddedBits;

  /// What it feeds, the pad, and the salt.
  uint64_t generatorWires() const { return fedBits[generatorParty] + paddedBits.size() + saltBits; }
  uint64_t encodedBlocks() const { return (fedBits[evaluatorParty] + encodedBlockBits - 1) / encodedBlockBits; }
  /// What it feeds, masked, and then the mask of each block.
  uint64_t evaluatorWires() const { return fedBits[evaluatorParty] + encodedBlocks() * maskBits; }
  uint64_t transfers() const { return evaluatorWires() + (priority == Priority::Time ? copies : 0); }

  // A copy's messages, in their order and in blocks. The tables come between the header and the trailer.
  uint64_t offerBlocks() const { return 2 * evaluatorWires(); }
  uint64_t openingBlocks() const { return generatorWires() + 1; }
  uint64_t headerBlocks() const { return generatorWires() * commitmentPairBlocks + 1; }
  uint64_t trailerBlocks() const { return claimedBits.size() * commitmentPairBlocks + (outputBits + 127) / 128; }
  /// What opens an evaluated copy's keys at the end: for each claimed bit, a key and the other key's commitment.
  uint64_t keyOpeningBlocks() const { return claimedBits.size() * (1 + digestBlocks); }

  static constexpr uint64_t digestBlocks = sizeof(Digest) / sizeof(Block), commitmentPairBlocks = 2 * digestBlocks;
};

} // namespace quatrain::kss
