// The stream from which a ceremony draws its points.
#pragma once

#include "runtime/core/openssl.h"

#include <openssl/evp.h>

#include <string_view>

namespace quatrain::groth16 {

/// ChaCha20, keyed and read as snarkjs does it.
class SeededStream {
public:
  /// Takes the first 32 bytes of the seed.
  explicit SeededStream(std::string_view seed);
  uint32_t next32();
  uint64_t next64();

private:
  Owned<EVP_CIPHER_CTX, EVP_CIPHER_CTX_free> context;
};

} // namespace quatrain::groth16
