// Hashes of data that comes in pieces.
#pragma once

#include "runtime/core/digest.h"
#include "runtime/core/openssl.h"

#include <openssl/evp.h>

namespace quatrain {

class Hasher {
public:
  explicit Hasher(const EVP_MD *algorithm = EVP_sha256());
  /// A long piece passes `Watch` checkpoints.
  void update(std::string_view bytes);
  /// Ends the hash, whose digest has that size.
  template <size_t Size = sizeof(Digest)> std::array<uint8_t, Size> finish() {
    std::array<uint8_t, Size> digest;
    ensure(EVP_MD_CTX_get_size(context.get()) == Size && EVP_DigestFinal_ex(context.get(), digest.data(), nullptr));
    return digest;
  }

private:
  Owned<EVP_MD_CTX, EVP_MD_CTX_free> context;
};

} // namespace quatrain
