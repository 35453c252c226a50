// The handle of a session.
#pragma once

#include "runtime/c/handles.h"
#include "runtime/session/session.h"

#include <sys/socket.h>
#include <thread>

namespace quatrain::c {

/// Carries bytes between a socket and the caller's functions, so that links and TLS see only a socket.
class Bridge {
public:
  Bridge(const quatrain_transport &transport, link::Socket end)
      : transport(transport), socket(std::move(end)), outward([this] { carryOut(); }),
        inward([this](const std::stop_token &stop) { carryIn(stop); }) {}

private:
  static constexpr size_t bufferBytes = 1 << 16;
  static constexpr int waitMs = 20;

  /// Until the link's end of the socket closes, so that its last words are not lost.
  void carryOut() {
    std::byte buffer[bufferBytes];
    while (std::optional<size_t> count = socket.read(buffer)) {
      if (*count == 0) {
        socket.wait(true, false, Clock::time_point::max());
      } else if (transport.send(transport.context, buffer, *count) != 0) {
        shutdown(socket.nativeHandle(), SHUT_RD);
        return;
      }
    }
  }

  void carryIn(const std::stop_token &stop) {
    std::byte buffer[bufferBytes];
    while (!stop.stop_requested()) {
      ptrdiff_t count = transport.receive(transport.context, buffer, bufferBytes, waitMs);
      if (count < 0 || count > static_cast<ptrdiff_t>(bufferBytes))
        break;
      for (std::span<const std::byte> left(buffer, count); !left.empty() && !stop.stop_requested();) {
        left = left.subspan(socket.write(left));
        if (!left.empty())
          socket.wait(false, true, Clock::time_point::max());
      }
    }
    shutdown(socket.nativeHandle(), SHUT_WR);
  }

  const quatrain_transport transport;
  link::Socket socket;
  std::jthread outward, inward;
};

} // namespace quatrain::c

struct quatrain_session {
  std::shared_ptr<const quatrain::c::Described> described;
  int32_t party = 0;
  /// Outlives the session, whose socket it waits on.
  std::optional<quatrain::c::Bridge> bridge;
  std::optional<quatrain::Session> session;
};
