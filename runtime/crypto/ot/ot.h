// Correlated oblivious transfer (OT), which is the one kind that protocols ask for.
//
// For each choice bit r, the sender gets a row q and the receiver t = q ^ r * delta, where delta is the sender's secret
// for the whole link. Both sides extend by the same amounts in turn, each a multiple of `baseCount`.
#pragma once

#include "runtime/crypto/ot/base.h"

namespace quatrain::ot {

enum class Adversary { SemiHonest, Malicious };

constexpr uint64_t paddedRows(uint64_t count) { return (count + baseCount - 1) / baseCount * baseCount; }

class Sender {
public:
  virtual ~Sender() = default;
  /// After `BadPeer` the sender must not be used again, since each failed check can tell the receiver a bit of delta.
  virtual void extend(std::span<Block> rows) = 0;
  virtual const Block &delta() const = 0;
};

class Receiver {
public:
  virtual ~Receiver() = default;
  /// `choices` has a bit for each row. Against a semi-honest sender it only sends, so it can run ahead of the peer.
  virtual void extend(std::span<const Block> choices, std::span<Block> rows) = 0;
};

/// These two do the base OTs. A garbler may give its free-XOR offset as `delta`, and use the rows as labels.
std::unique_ptr<Sender> makeSender(Adversary adversary, link::Link &link, const Digest &linkId,
                                   const Block &delta = randomValue<Block>());
std::unique_ptr<Receiver> makeReceiver(Adversary adversary, link::Link &link, const Digest &linkId);

/// The bytes of one `extend` for `count` rows, in both directions.
uint64_t traffic(Adversary adversary, uint64_t count);

} // namespace quatrain::ot
