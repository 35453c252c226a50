// Where a server's connections wait until they have finished their handshake, so that idle ones take no thread.
#pragma once

#include "runtime/net/link/security.h"

#include <list>

namespace quatrain::link {

/// It takes at most half of the process's descriptors. When it is full, or the process has no descriptor left, a new
/// connection replaces the one that has had the longest to finish. One thread at a time may use it.
class Lobby {
public:
  /// The listener outlives it. `timeout` bounds a connection's stay.
  Lobby(Listener &listener, Security security, Seconds timeout);

  /// A secured stream, or why a connection did not become one.
  struct Arrival {
    std::string peer;
    std::unique_ptr<Stream> stream;
    std::exception_ptr failure;
  };

  /// Waits for as long as it takes. Throws `Unavailable` once the listener is closed.
  Arrival next();

private:
  struct Guest {
    std::string peer;
    std::unique_ptr<Stream> stream;
    /// It keeps its place until the first of these times, and loses it at the second.
    Clock::time_point safeUntil, deadline;
    bool hasSpoken = false, isReady = false;
  };

  void awaitEvents();
  /// Whether the guest's handshake is done.
  bool advance(Guest &guest);
  void admit();
  bool evict();

  Listener &listener;
  const Security security;
  const Seconds timeout;
  const size_t capacity;
  std::list<Guest> guests;
  /// Set while a connection waits at the listener for room.
  bool isCrowded = false;
};

} // namespace quatrain::link
