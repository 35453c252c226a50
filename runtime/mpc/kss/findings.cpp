#include "runtime/mpc/kss/findings.h"

#include "model/error.h"
#include "runtime/core/taint.h"

#include <algorithm>

namespace quatrain::kss {

void Findings::decode(Copy &copy, std::span<const Block> labels, const Blocks &trailer) {
  size_t commitmentBlocks = layout.claimedBits.size() * Layout::commitmentPairBlocks;
  uint8_t *own = bits.data() + copy.number * layout.outputBits;
  for (size_t bit = 0; bit < labels.size(); ++bit)
    own[bit] = colorOf(labels[bit]) ^ bitAt(std::span(trailer).subspan(commitmentBlocks), bit);

  Finding &finding = ofCopy[copy.number];
  finding.keysAreCommitted = 1;
  Blocks keys;
  for (uint64_t bit : layout.claimedBits) {
    size_t claimed = keys.size();
    keys.push_back(copy.outputKey(claimed, labels[bit]));
    finding.keysAreCommitted &=
        isOneOfPair(copy.commitToKey(claimed, keys.back()), &trailer[claimed * Layout::commitmentPairBlocks], own[bit]);
  }
  finding.joinedKeys = copy.joinKeys(keys);
  finding.keyCommitments = copy.digestKeyCommitments(std::span(trailer).first(commitmentBlocks));
}

void Findings::requireNoFault(const Bits &isEvaluated) const {
  static constexpr std::pair<Fault, const char *> causes[] = {
      {FalseSeed, "a copy's seed is not the one that it committed to"},
      {WrongCircuit, "a checked copy is not the circuit of the program"},
      {NotAsCommitted, "a copy is not the one that it committed to"},
      {BadOpening, "its input labels are not those that it committed to"},
      {WrongOffer, "an oblivious transfer gave a wrong label"},
  };
  uint8_t faults = 0;
  for (const Finding &finding : ofCopy)
    faults |= finding.faults;
  for (auto [fault, cause] : causes)
    if (madePublic(faults & fault))
      throw BadPeer(std::string("the peer has cheated: ") + cause);

  const Block &hash = ofCopy[std::ranges::find(isEvaluated, 1) - isEvaluated.begin()].inputHash;
  for (uint32_t copy = 0; copy < layout.copies; ++copy)
    if (isEvaluated[copy] && !madePublic(areEqual(ofCopy[copy].inputHash, hash)))
      throw BadPeer("the peer has cheated: it gave different inputs to different copies");
}

Bits Findings::majority(const Bits &isEvaluated) const {
  SecretVector<uint32_t> votes(layout.outputBits);
  for (uint32_t copy = 0; copy < layout.copies; ++copy)
    for (size_t bit = 0; bit < votes.size(); ++bit)
      votes[bit] += bits[copy * layout.outputBits + bit] & isEvaluated[copy];
  Bits winners(votes.size());
  std::ranges::transform(votes, winners.begin(), [&](uint32_t count) { return (layout.evaluated / 2 - count) >> 31; });
  return winners;
}

uint8_t Findings::vouchesFor(uint32_t copy, const Bits &outputs) const {
  uint8_t vouches = ofCopy[copy].keysAreCommitted;
  for (uint64_t bit : layout.claimedBits)
    vouches &= bits[copy * layout.outputBits + bit] ^ outputs[bit] ^ 1;
  return vouches;
}

} // namespace quatrain::kss
