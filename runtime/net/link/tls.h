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
  /// The same for any two settings that accept the same peers.
  Digest accepted{};
};

/// See `Security::start`.
std::unique_ptr<Stream> startTls(std::shared_ptr<const TlsSettings> settings, Socket socket, Side side);

} // namespace quatrain::link
