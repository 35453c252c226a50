#pragma once

#include "runtime/core/digest.h"
#include "runtime/core/openssl.h"
#include "runtime/core/secrets.h"
#include "runtime/link/security.h"

#include <openssl/ssl.h>

namespace quatrain::link {

struct TlsSettings {
  Owned<SSL_CTX, SSL_CTX_free> context;
  bool usesSharedKey = false;
  Secret<Digest> sharedKey;
};

/// See `Security::secure`.
std::unique_ptr<Stream> startTls(std::shared_ptr<const TlsSettings> settings, Socket socket, Side side,
                                 Seconds timeout);

} // namespace quatrain::link
