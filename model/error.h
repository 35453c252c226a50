// The ways in which the runtime fails. Each maps onto an exit status, and no message holds a secret.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>

namespace quatrain {

class Error : public std::runtime_error {
public:
  Error(int status, const std::string &message) : std::runtime_error(message), status(status) {}
  int status;
};

/// A file, an input, an address or a peer's credentials: trying again cannot help.
struct Refused : Error {
  explicit Refused(const std::string &message) : Error(1, message) {}
};

/// The peer has cleanly ended its session, but this side wants more from it.
struct PeerFinished : Refused {
  PeerFinished() : Refused("the peer has ended its session: it has fewer runs to do than this side") {}
};

/// A check of the program failed. Only a run in the clear knows the site.
struct RunFailed : Error {
  explicit RunFailed(std::optional<uint32_t> site = std::nullopt)
      : Error(3, "the run failed: a check in the program did not hold"), site(site) {}
  std::optional<uint32_t> site;
};

/// The peer broke the protocol, or what it sent is noise.
struct BadPeer : Error {
  explicit BadPeer(const std::string &message) : Error(3, message) {}
};

/// A well-formed proof does not verify, or a witness does not satisfy its circuit.
struct BadProof : Error {
  explicit BadProof(const std::string &message) : Error(3, message) {}
};

/// The surroundings failed: the network, a timeout, memory.
struct Unavailable : Error {
  explicit Unavailable(const std::string &message) : Error(4, message) {}
};

/// The link ended with no goodbye.
struct PeerGone : Unavailable {
  PeerGone() : Unavailable("the peer closed the link unexpectedly") {}
};

} // namespace quatrain
