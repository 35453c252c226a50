// Which user of this machine is at the other end of a loopback connection, by Linux's sock_diag(7).
#pragma once

#include "runtime/net/link/socket.h"

namespace quatrain::link {

enum class PeerUser {
  Same,
  Other,
  /// The peer's listener has not accepted the connection yet.
  Pending,
  /// The peer has closed its socket.
  Gone,
};

/// It holds a descriptor, so that a query needs none. All of it may throw `Unavailable`.
class UserQuery {
public:
  UserQuery();

  /// The user of the other end of a TCP connection within this machine.
  PeerUser ofPeer(const Socket &connection);
  /// Whether another user listens at the address that `connection` has reached.
  bool isListenerForeign(const Socket &connection);

private:
  Socket kernel;
};

} // namespace quatrain::link
