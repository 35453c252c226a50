#include "runtime/net/link/lobby.h"

#include "runtime/net/link/frames.h"

#include <algorithm>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>

namespace quatrain::link {
namespace {

using namespace std::chrono_literals;

/// A peer speaks as soon as it has connected, and its handshake then takes one round trip.
constexpr auto timeToSpeak = 100ms, timeToShakeHands = 1000ms, crowdedWait = 10ms;

size_t lobbyCapacity() {
  constexpr rlim_t most = 1024;
  rlimit descriptors{};
  getrlimit(RLIMIT_NOFILE, &descriptors);
  return std::clamp<rlim_t>(descriptors.rlim_cur / 2, 1, most);
}

/// `poll` calls the socket readable only once it has so many bytes, or has ended.
void wakeAt(const Socket &socket, int bytes) {
  setsockopt(socket.nativeHandle(), SOL_SOCKET, SO_RCVLOWAT, &bytes, sizeof(bytes));
}

} // namespace

Lobby::Lobby(Listener &listener, Security security, Seconds timeout)
    : listener(listener), security(std::move(security)), timeout(timeout), capacity(lobbyCapacity()) {}

Lobby::Arrival Lobby::next() {
  for (;; Watch::checkpoint()) {
    awaitEvents();
    for (auto guest = guests.begin(); guest != guests.end(); ++guest) {
      Arrival arrival;
      try {
        if (!advance(*guest))
          continue;
        arrival.stream = std::move(guest->stream);
      } catch (const Error &) {
        arrival.failure = std::current_exception();
      }
      arrival.peer = std::move(guest->peer);
      guests.erase(guest);
      return arrival;
    }
    admit();
  }
}

void Lobby::awaitEvents() {
  std::vector<pollfd> requests;
  for (const Guest &guest : guests)
    requests.push_back(
        {guest.stream->socket.nativeHandle(), short(guest.stream->waitsToWrite() ? POLLOUT : POLLIN), 0});
  if (!isCrowded)
    requests.push_back({listener.nativeHandle(), POLLIN, 0});
  poll(requests.data(), requests.size(), static_cast<int>((isCrowded ? crowdedWait : Watch::interval).count()));
  for (auto request = requests.begin(); Guest &guest : guests)
    guest.isReady = request++->revents != 0;
}

bool Lobby::advance(Guest &guest) {
  if (guest.isReady) {
    if (!std::exchange(guest.hasSpoken, true)) {
      wakeAt(guest.stream->socket, 1);
      guest.safeUntil = Clock::now() + timeToShakeHands;
    }
    if (guest.stream->shakeHands())
      return true;
  }
  if (Clock::now() >= guest.deadline)
    throw PeerSilent("the peer did not finish its handshake within " + describe(timeout));
  return false;
}

void Lobby::admit() {
  isCrowded = false;
  // The bound gives those inside their turn during a flood.
  for (size_t round = 0; round < capacity && !isCrowded && listener.isCalled(); ++round) {
    try {
      if (guests.size() == capacity && !evict()) {
        isCrowded = true;
      } else if (Socket socket = listener.tryToAccept(); socket.isOpen()) {
        // A clear peer's first frame is this long, and a TLS client's first record is longer.
        wakeAt(socket, sizeof(FrameHeader));
        guests.push_back({socket.peerAddress(), security.start(std::move(socket), Side::Listening),
                          Clock::now() + timeToSpeak, deadlineAfter(timeout)});
      }
    } catch (const Shortage &) {
      isCrowded = !evict();
    }
  }
}

bool Lobby::evict() {
  auto idlest = std::ranges::min_element(guests, {}, &Guest::safeUntil);
  if (idlest == guests.end() || Clock::now() < idlest->safeUntil)
    return false;
  guests.erase(idlest);
  return true;
}

} // namespace quatrain::link
