// Transfers of random keys that are safe against a cheating peer: the extension, with SoftSpokenOT's check.
#pragma once

#include "runtime/crypto/ot/extension.h"

namespace quatrain::ot {

/// The bytes of one call for `count` transfers, in both directions.
constexpr uint64_t checkedTraffic(uint64_t count) {
  return (paddedRows(count) + baseCount + 1 + baseCount + 1) * sizeof(Block);
}

/// The product in GF(2^128), modulo x^128 + x^7 + x^2 + x + 1, with bit i for x^i. In constant time.
Block fieldProduct(Block a, Block b);

class CheckedSender {
public:
  /// Does the base transfers.
  CheckedSender(link::Link &link, const Digest &linkId) : link(link), linkId(linkId), extension(link, linkId) {}
  /// The keys for choices 0 and 1 of each transfer in turn. After `BadPeer` the sender must not be used again, since
  /// each failed check can tell the receiver a bit of its secret.
  SecretVector<Block> transfer(size_t count);

private:
  link::Link &link;
  Digest linkId;
  ExtensionSender extension;
  uint64_t done = 0;
};

class CheckedReceiver {
public:
  /// Does the base transfers.
  CheckedReceiver(link::Link &link, const Digest &linkId) : link(link), linkId(linkId), extension(link, linkId) {}
  /// The key that each choice, a byte of 0 or 1, picks.
  SecretVector<Block> transfer(std::span<const uint8_t> choices);

private:
  link::Link &link;
  Digest linkId;
  ExtensionReceiver extension;
  uint64_t done = 0;
};

} // namespace quatrain::ot
