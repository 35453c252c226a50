#pragma once

#include "runtime/core/digest.h"
#include "runtime/core/openssl.h"
#include "runtime/core/secrets.h"
#include "runtime/net/link/security.h"

#include <openssl/ssl.h>

namespace quatrain::link {

struct TlsSettings {
  Owned<SSL_CTX, SSL_CTX_free> context;
  bool usesSharedKey = false;
  Secret<Digest> sharedKey;
  /// If not empty, the only keys that a peer may have.
  std::vector<PublicKey> pinnedKeys;
  /// The same for any two settings that accept the same peers.
  Digest accepted{};
};

/// Nothing if there is no certificate, or its key is not Ed25519.
std::optional<PublicKey> keyIn(const X509 *certificate);

/// See `Security::start`.
std::unique_ptr<Stream> startTls(std::shared_ptr<const TlsSettings> settings, Socket socket, Side side);

} // namespace quatrain::link
