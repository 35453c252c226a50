// Authenticated encryption between ranks. docs/guide/cluster.md gives the protocol.
#pragma once

#include "runtime/net/cluster/transport.h"

#include <memory>
#include <string_view>

namespace quatrain::cluster {

/// Agrees on a fresh key with all other ranks, which must give the same `secret`, and gives a transport that encrypts
/// under it. Throws `Refused` if a rank has another secret. The transport throws `BadPeer` for a message that was
/// changed, replayed or reordered. `clear` must outlive it.
std::unique_ptr<Transport> encrypted(Transport &clear, std::string_view secret, const Transport::Wait &wait);

} // namespace quatrain::cluster
