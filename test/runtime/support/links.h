// Two parties on two threads, joined inside this process.
#pragma once

#include "runtime/net/link/link.h"

#include <future>

namespace quatrain::test {

/// Long enough that no loaded machine reaches it.
constexpr Seconds patient{120};
/// For tests in which it is meant to pass.
constexpr Seconds hasty{0.2};

template <typename Work> auto inBackground(Work work) { return std::async(std::launch::async, std::move(work)); }

inline std::unique_ptr<link::Link> clearLink(link::Socket socket, Seconds timeout = patient) {
  return std::make_unique<link::Link>(std::make_unique<link::Stream>(std::move(socket)), timeout);
}

struct LinkPair {
  explicit LinkPair(Seconds timeout = patient) {
    auto [left, right] = link::Socket::pair();
    first = clearLink(std::move(left), timeout);
    second = clearLink(std::move(right), timeout);
  }
  std::unique_ptr<link::Link> first, second;
};

inline void writeAll(link::Socket &socket, std::string_view bytes) {
  while (!bytes.empty()) {
    socket.wait(false, true, link::deadlineAfter(patient));
    bytes.remove_prefix(socket.write(std::as_bytes(std::span(bytes))));
  }
}

/// Waits for some bytes. They are empty once the peer has gone.
inline std::string readSome(link::Socket &socket) {
  std::string bytes(1 << 16, 0);
  std::optional<size_t> count;
  while ((count = socket.read(std::as_writable_bytes(std::span(bytes)))) == 0)
    socket.wait(true, false, link::deadlineAfter(patient));
  return bytes.substr(0, count.value_or(0));
}

} // namespace quatrain::test
