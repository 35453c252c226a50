#include "runtime/net/link/socket.h"

#include "runtime/net/link/users.h"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sstream>
#include <sys/socket.h>
#include <system_error>
#include <thread>
#include <unistd.h>
#include <vector>

namespace quatrain::link {
namespace {

using namespace std::chrono_literals;

constexpr int socketFlags = SOCK_NONBLOCK | SOCK_CLOEXEC;

std::string reason(int code) { return std::generic_category().message(code); }
bool mustWait(int code) { return code == EAGAIN || code == EINTR; }

struct Endpoint {
  sockaddr_storage storage{};
  socklen_t size = sizeof(storage);

  sockaddr *raw() { return reinterpret_cast<sockaddr *>(&storage); }
  template <typename Family> Family as() const {
    Family address;
    std::memcpy(&address, &storage, sizeof(address));
    return address;
  }
  bool isLoopback() const {
    if (storage.ss_family == AF_INET)
      return ntohl(as<sockaddr_in>().sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
    in6_addr host = as<sockaddr_in6>().sin6_addr;
    return IN6_IS_ADDR_LOOPBACK(&host) || (IN6_IS_ADDR_V4MAPPED(&host) && host.s6_addr[12] == IN_LOOPBACKNET);
  }
  std::string text() {
    char host[NI_MAXHOST], port[NI_MAXSERV];
    if (storage.ss_family == AF_UNIX ||
        getnameinfo(raw(), size, host, sizeof(host), port, sizeof(port), NI_NUMERICHOST | NI_NUMERICSERV) != 0)
      return "unknown";
    return (storage.ss_family == AF_INET6 ? "[" + std::string(host) + "]" : host) + ":" + port;
  }
};

std::pair<std::string, std::string> splitAddress(const std::string &address) {
  size_t colon = address.rfind(':');
  std::string host = address.substr(0, colon), port = colon == std::string::npos ? "" : address.substr(colon + 1);
  bool isBracketed = host.starts_with('[') && host.ends_with(']');
  if (isBracketed)
    host = host.substr(1, host.size() - 2);
  uint16_t number;
  auto [end, error] = std::from_chars(port.data(), port.data() + port.size(), number);
  if (error != std::errc() || end != port.data() + port.size() || host.empty() ||
      host.find('\0') != std::string::npos || (!isBracketed && host.find(':') != std::string::npos))
    throw Refused("`" + address + "` is not an address: write HOST:PORT, or [HOST]:PORT for IPv6");
  return {host, port};
}

/// The reach is checked on the very endpoints that are then used, so a name cannot change its meaning in between.
std::vector<Endpoint> resolve(const std::string &address, Reach reach) {
  auto [host, port] = splitAddress(address);
  addrinfo hints{}, *found = nullptr;
  hints.ai_socktype = SOCK_STREAM;
  hints.ai_flags = AI_NUMERICSERV;
  if (int code = getaddrinfo(host.c_str(), port.c_str(), &hints, &found))
    throw Unavailable("cannot resolve `" + host + "`: " + gai_strerror(code));
  std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);
  std::vector<Endpoint> endpoints;
  for (; found; found = found->ai_next) {
    Endpoint &endpoint = endpoints.emplace_back();
    endpoint.size = found->ai_addrlen;
    std::memcpy(&endpoint.storage, found->ai_addr, found->ai_addrlen);
  }
  if (reach == Reach::Loopback && !std::ranges::all_of(endpoints, &Endpoint::isLoopback))
    throw Refused("a clear link is allowed only on loopback, and `" + address +
                  "` is not: give --psk or --cert, or accept the risk with --insecure");
  return endpoints;
}

void enable(const Socket &socket, int level, int option) {
  int on = 1;
  setsockopt(socket.nativeHandle(), level, option, &on, sizeof(on));
}

/// Returns 0, or the error that kept `socket` from connecting.
int tryToConnect(Socket &socket, Endpoint endpoint, Clock::time_point deadline) {
  socket = Socket(::socket(endpoint.storage.ss_family, SOCK_STREAM | socketFlags, 0));
  if (!socket.isOpen())
    return errno;
  enable(socket, SOL_SOCKET, SO_REUSEADDR);
  if (::connect(socket.nativeHandle(), endpoint.raw(), endpoint.size) != 0 && errno != EINPROGRESS)
    return errno;
  while (!socket.wait(false, true, deadline)) {
    if (Clock::now() >= deadline)
      return ETIMEDOUT;
    Watch::checkpoint();
  }
  int code = 0;
  socklen_t size = sizeof(code);
  getsockopt(socket.nativeHandle(), SOL_SOCKET, SO_ERROR, &code, &size);
  // With nobody listening on a local port, the kernel may pick that port as the source and join the socket to itself.
  return code == 0 && socket.localAddress() == socket.peerAddress() ? ECONNREFUSED : code;
}

constexpr const char *betweenUsers =
    "a clear link joins only processes of one user, so give both sides --psk or --cert";

/// Nothing has been sent yet, so a stranger learns nothing.
void requireSameUser(const Socket &socket, const std::string &address, Clock::time_point deadline) {
  UserQuery query;
  for (auto pause = 50us;; pause = std::min<std::chrono::microseconds>(2 * pause, 10ms)) {
    PeerUser user = query.ofPeer(socket);
    if (user == PeerUser::Same)
      return;
    if (user == PeerUser::Other || query.isListenerForeign(socket))
      throw Refused("another user listens at " + address + ": " + betweenUsers);
    if (user == PeerUser::Gone)
      throw PeerGone();
    if (Clock::now() >= deadline)
      throw PeerSilent("the peer at " + address + " did not accept the connection within the timeout");
    std::this_thread::sleep_for(pause);
    Watch::checkpoint();
  }
}

} // namespace

Shortage::Shortage(int code) : Unavailable("cannot open a socket: " + reason(code)) {}

bool isShortage(int code) { return code == EMFILE || code == ENFILE || code == ENOBUFS || code == ENOMEM; }

Socket &Socket::operator=(Socket &&other) noexcept {
  std::swap(descriptor, other.descriptor);
  std::swap(droppedWrites, other.droppedWrites);
  std::swap(maker, other.maker);
  return *this;
}

std::pair<Socket, Socket> Socket::pair() {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | socketFlags, 0, ends) != 0)
    throw Unavailable("cannot open a pair of sockets: " + reason(errno));
  return {Socket(ends[0]), Socket(ends[1])};
}

std::optional<size_t> Socket::read(std::span<std::byte> bytes) {
  ssize_t count = recv(descriptor, bytes.data(), bytes.size(), 0);
  if (count > 0)
    return count;
  return count < 0 && mustWait(errno) ? std::optional<size_t>(0) : std::nullopt;
}

size_t Socket::write(std::span<const std::byte> bytes, bool moreFollows) {
  ssize_t count = send(descriptor, bytes.data(), bytes.size(), MSG_NOSIGNAL | (moreFollows ? MSG_MORE : 0));
  if (count >= 0)
    return count;
  if (mustWait(errno))
    return 0;
  droppedWrites = true;
  return bytes.size();
}

bool Socket::wait(bool toRead, bool toWrite, Clock::time_point deadline) const {
  pollfd request{descriptor, static_cast<short>((toRead ? POLLIN : 0) | (toWrite ? POLLOUT : 0)), 0};
  auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
  return poll(&request, 1, static_cast<int>(std::clamp(left, 0ms, Watch::interval).count())) > 0;
}

std::string Socket::localAddress() const {
  Endpoint endpoint;
  return getsockname(descriptor, endpoint.raw(), &endpoint.size) == 0 ? endpoint.text() : "unknown";
}

std::string Socket::peerAddress() const {
  Endpoint endpoint;
  return getpeername(descriptor, endpoint.raw(), &endpoint.size) == 0 ? endpoint.text() : "unknown";
}

void Socket::close() {
  if (!isOpen())
    return;
  // Closing with bytes unread would reset the connection, and lose what we wrote last.
  std::byte unread[4096];
  for (int round = 0; round < 64 && maker.isThisOne() && read(unread).value_or(0) > 0;)
    ++round;
  ::close(std::exchange(descriptor, -1));
}

Listener::Listener(const std::string &address, Reach reach) : reach(reach) {
  int code = 0;
  for (Endpoint endpoint : resolve(address, reach)) {
    socket = Socket(::socket(endpoint.storage.ss_family, SOCK_STREAM | socketFlags, 0));
    if (socket.isOpen()) {
      enable(socket, SOL_SOCKET, SO_REUSEADDR);
      if (bind(socket.nativeHandle(), endpoint.raw(), endpoint.size) == 0 &&
          listen(socket.nativeHandle(), SOMAXCONN) == 0) {
        bound = socket.localAddress();
        return;
      }
    }
    // If the next endpoint of a busy name were taken, peers could reach either server.
    if (code = errno; code == EADDRINUSE)
      break;
  }
  throw Unavailable("cannot listen on " + address + ": " + reason(code));
}

uint16_t Listener::port() const { return portOf(bound); }

Socket Listener::accept(Seconds timeout) {
  for (Clock::time_point deadline = deadlineAfter(timeout);; Watch::checkpoint()) {
    if (Socket peer = isCalled() ? tryToAccept() : Socket(); peer.isOpen())
      return peer;
    if (Clock::now() >= deadline)
      throw Unavailable("no peer connected to " + bound + " within " + describe(timeout) +
                        (hasDroppedStranger ? std::string(", but for another user: ") + betweenUsers : ""));
    socket.wait(true, false, deadline);
  }
}

bool Listener::isCalled() const {
  if (isClosed)
    throw Unavailable("the listener is closed");
  return socket.wait(true, false, Clock::now());
}

Socket Listener::tryToAccept() {
  // This comes first, so that a shortage leaves the peer waiting.
  auto query = reach == Reach::Loopback ? std::make_optional<UserQuery>() : std::nullopt;
  Socket peer(accept4(socket.nativeHandle(), nullptr, nullptr, socketFlags));
  if (!peer.isOpen()) {
    if (isShortage(errno))
      throw Shortage(errno);
    return {};
  }
  if (PeerUser user = query ? query->ofPeer(peer) : PeerUser::Same; user != PeerUser::Same) {
    if (user == PeerUser::Other)
      hasDroppedStranger = true;
    return {};
  }
  enable(peer, IPPROTO_TCP, TCP_NODELAY);
  return peer;
}

void Listener::close() {
  isClosed = true;
  // The descriptor stays open, so that a thread in `accept` cannot meet a stranger under the same number.
  if (maker.isThisOne())
    shutdown(socket.nativeHandle(), SHUT_RDWR);
}

Socket connect(const std::string &address, Reach reach, Seconds timeout) {
  const Clock::time_point deadline = deadlineAfter(timeout);
  const std::vector<Endpoint> endpoints = resolve(address, reach);
  for (auto pause = 2ms;; pause = std::min(2 * pause, Watch::interval)) {
    int code = 0;
    for (const Endpoint &endpoint : endpoints) {
      // An endpoint that never answers must leave time for the others.
      Socket socket;
      code = tryToConnect(socket, endpoint, std::min(deadline, deadlineAfter(timeout / endpoints.size())));
      if (code == 0) {
        if (reach == Reach::Loopback)
          requireSameUser(socket, address, deadline);
        enable(socket, IPPROTO_TCP, TCP_NODELAY);
        return socket;
      }
    }
    if (Clock::now() >= deadline)
      throw Unavailable("cannot connect to " + address + " within " + describe(timeout) + ": " + reason(code));
    std::this_thread::sleep_for(pause);
    Watch::checkpoint();
  }
}

uint16_t portOf(const std::string &address) { return std::stoi(splitAddress(address).second); }

bool isLoopback(const std::string &address) {
  return std::ranges::all_of(resolve(address, Reach::Anywhere), &Endpoint::isLoopback);
}

void requireReach(const std::string &address, Reach reach) { resolve(address, reach); }

Clock::time_point deadlineAfter(Seconds timeout) {
  constexpr Seconds decades{1e9};
  Seconds bounded = timeout > Seconds::zero() ? std::min(timeout, decades) : Seconds::zero();
  return Clock::now() + std::chrono::duration_cast<Clock::duration>(bounded);
}

std::string describe(Seconds duration) {
  std::ostringstream text;
  text << duration.count() << " s";
  return text.str();
}

} // namespace quatrain::link
