// TCP: addresses, listening and connecting. An address is `host:port` or `[v6]:port`.
#pragma once

#include "model/error.h"
#include "model/watch.h"
#include "runtime/core/process.h"

#include <atomic>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>

namespace quatrain::link {

/// Whether a peer may be anywhere, or must be on this machine and run as the same user.
enum class Reach { Loopback, Anywhere };

/// The peer has let the timeout pass.
struct PeerSilent : Unavailable {
  using Unavailable::Unavailable;
};

/// The system has no descriptor or buffer for another socket just now. `code` is an `errno`.
struct Shortage : Unavailable {
  explicit Shortage(int code);
};
bool isShortage(int code);

/// A non-blocking socket, which never raises SIGPIPE.
class Socket {
public:
  Socket() = default;
  explicit Socket(int descriptor) : descriptor(descriptor) {}
  Socket(Socket &&other) noexcept { *this = std::move(other); }
  Socket &operator=(Socket &&other) noexcept;
  ~Socket() { close(); }

  /// Two sockets joined to each other, with no address.
  static std::pair<Socket, Socket> pair();

  /// The bytes read, which are 0 if none are there yet; or nothing once the peer has gone.
  std::optional<size_t> read(std::span<std::byte> bytes);
  /// The bytes written, which are 0 if there is no room yet. Once the peer has gone they are dropped, so that what it
  /// said last can still be read. If `moreFollows`, they may wait for the next write and share its packet.
  size_t write(std::span<const std::byte> bytes, bool moreFollows = false);
  bool hasDroppedWrites() const { return droppedWrites; }

  /// Waits until a read or a write, as asked, may make progress; or for `Watch::interval`, or until `deadline`.
  /// Returns false if it is the time that ended the wait.
  bool wait(bool toRead, bool toWrite, Clock::time_point deadline) const;

  std::string localAddress() const;
  std::string peerAddress() const;
  bool isOpen() const { return descriptor >= 0; }
  int nativeHandle() const { return descriptor; }
  /// In a forked child, it leaves the connection as it is for the parent.
  void close();

private:
  int descriptor = -1;
  bool droppedWrites = false;
  MakingProcess maker;
};

/// Within `Reach::Loopback` it drops the connections of other users, and goes on listening.
class Listener {
public:
  Listener(const std::string &address, Reach reach);

  /// Throws `Unavailable` after `timeout`, or once the listener is closed.
  Socket accept(Seconds timeout);
  /// Whether a connection waits. Throws `Unavailable` once the listener is closed.
  bool isCalled() const;
  /// Does not wait, and gives a closed socket if it has no peer to give. Throws `Shortage`.
  Socket tryToAccept();
  int nativeHandle() const { return socket.nativeHandle(); }
  /// Numeric, and with the real port.
  const std::string &address() const { return bound; }
  uint16_t port() const;
  /// Refuses further peers. Another thread may be in `accept`. In a forked child, it leaves the parent listening.
  void close();

private:
  Socket socket;
  const Reach reach;
  std::string bound;
  std::atomic<bool> isClosed = false, hasDroppedStranger = false;
  MakingProcess maker;
};

/// Tries again until `timeout` has passed, and then throws `Unavailable`. Within `Reach::Loopback` it waits until the
/// listener has accepted, and throws `Refused` if that is another user's.
Socket connect(const std::string &address, Reach reach, Seconds timeout);

/// Throws `Refused` if it is not an address.
uint16_t portOf(const std::string &address);

/// Whether all that the address resolves to is loopback. It sends nothing to the address.
bool isLoopback(const std::string &address);

/// Throws `Refused` if the address is out of reach. It sends nothing to the address.
void requireReach(const std::string &address, Reach reach);

/// `timeout` from now. Any timeout, an infinite one too, gives a valid time.
Clock::time_point deadlineAfter(Seconds timeout);

/// Such as "1.5 s".
std::string describe(Seconds duration);

} // namespace quatrain::link
