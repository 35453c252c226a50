// The pseudorandom generator (PRG) of every protocol.
#pragma once

#include "runtime/core/block.h"
#include "runtime/core/openssl.h"

#include <array>
#include <openssl/evp.h>
#include <span>

namespace quatrain {

/// AES in counter mode. A counter is 16 bytes, and counts from the last. Stored keys rely on the output.
class Prg {
public:
  /// AES-128.
  explicit Prg(const Block &key, const Block &counter = {});
  /// AES-256.
  explicit Prg(const std::array<uint8_t, 32> &key);

  void seek(const Block &counter);
  void xorInto(std::span<Block> blocks);
  void fill(std::span<std::byte> bytes);

private:
  Prg(const EVP_CIPHER *cipher, const void *key, const Block &counter);
  void encrypt(void *out, const void *in, size_t size);

  Owned<EVP_CIPHER_CTX, EVP_CIPHER_CTX_free> context;
};

} // namespace quatrain
