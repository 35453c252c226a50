// Hashes of data that comes in pieces, and the stream from which a ceremony draws its points.
#pragma once

#include "runtime/core/digest.h"
#include "runtime/core/openssl.h"

#include <openssl/evp.h>

#include <string_view>

namespace quatrain::groth16 {

class Hasher {
public:
  enum Algorithm { Sha256, Blake2b512 };

  explicit Hasher(Algorithm algorithm);
  void update(std::string_view bytes);
  /// Ends the hash.
  std::string digest();

private:
  Owned<EVP_MD_CTX, EVP_MD_CTX_free> context;
};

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
