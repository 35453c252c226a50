// Base oblivious transfers of random keys: Masny and Rindal's, on P-256.
#pragma once

#include "runtime/core/block.h"
#include "runtime/core/digest.h"
#include "runtime/core/secrets.h"
#include "runtime/net/link/link.h"

namespace quatrain::ot {

/// As many as a block has bits.
constexpr size_t baseCount = 128;

/// The receiver sends two uncompressed points for each transfer, and the sender one.
constexpr size_t pointSize = 65, baseTraffic = baseCount * 3 * pointSize;

/// The keys for choices 0 and 1 of each transfer in turn. `linkId` is unique to the link, and both sides know it.
SecretVector<Block> sendBase(link::Link &link, const Digest &linkId);

/// For each bit of `choices`, the key that it chooses.
SecretVector<Block> receiveBase(link::Link &link, const Digest &linkId, const Block &choices);

} // namespace quatrain::ot
