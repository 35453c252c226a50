// How a link is protected: not at all, or by TLS 1.3.
#pragma once

#include "runtime/core/digest.h"
#include "runtime/net/link/stream.h"

#include <memory>
#include <vector>

namespace quatrain::link {

enum class Side { Listening, Connecting };

struct TlsSettings;

/// Immutable, and safe to share between threads. The constructors throw `Refused`.
class Security {
public:
  static Security none(Reach reach = Reach::Loopback);
  /// An external pre-shared key, of 16 to 1,024 random bytes, with ECDHE.
  static Security sharedKey(std::span<const std::byte> key);
  /// Certificates both ways, from PEM files. The peer's must chain to `authority`, and be for `peerName`.
  static Security certificates(const std::string &certificate, const std::string &key, const std::string &authority,
                               const std::string &peerName);
  /// Ed25519 keys both ways, each in a self-signed certificate. The peer's must be one of `peers`, and nothing else in
  /// its certificate counts.
  static Security pinned(const Identity &identity, std::vector<PublicKey> peers);

  Reach reach() const { return allowed; }

  /// The same for any two that accept the same peers. Nothing without TLS.
  std::optional<Digest> acceptedPeers() const;

  /// A stream whose handshake is still to do.
  std::unique_ptr<Stream> start(Socket socket, Side side) const;
  /// Does the handshake, if there is one, within `timeout`. Throws `Refused` if either side rejects the other's
  /// credentials, but a connecting side may learn that its own were rejected only at its first read.
  std::unique_ptr<Stream> secure(Socket socket, Side side, Seconds timeout) const;

private:
  Security(Reach allowed, std::shared_ptr<const TlsSettings> tls) : allowed(allowed), tls(std::move(tls)) {}

  Reach allowed;
  std::shared_ptr<const TlsSettings> tls;
};

} // namespace quatrain::link
