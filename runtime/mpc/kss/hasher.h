// SHA-256 for the protocol's commitments, of which a run makes millions.
#pragma once

#include "runtime/core/block.h"
#include "runtime/core/digest.h"
#include "runtime/core/openssl.h"

#include <openssl/evp.h>
#include <span>

namespace quatrain::kss {

/// The first byte of each hash, which keeps one use apart from the others.
enum class Purpose : uint8_t {
  Copy,
  Seed,
  Opening,
  InputLabel,
  OutputKey,
  KeyCommitment,
  AllKeys,
  AllKeyCommitments,
  Stream,
  CoinCommitment,
  Coin,
  Nonce,
};

class Hasher {
public:
  Hasher();

  /// `salt` is public, and unique to the copy or the run.
  Hasher &start(Purpose purpose, const Block &salt, uint64_t index = 0);
  Hasher &add(std::span<const std::byte> bytes);
  Hasher &add(std::span<const Block> blocks) { return add(std::as_bytes(blocks)); }
  Hasher &add(const Block &block) { return add(std::span(&block, 1)); }
  Digest finish();
  /// The first half of the digest, for a key.
  Block finishKey() { return loadBlock(finish().data()); }

  Digest of(Purpose purpose, const Block &salt, uint64_t index, const Block &block) {
    return start(purpose, salt, index).add(block).finish();
  }

private:
  Owned<EVP_MD_CTX, EVP_MD_CTX_free> context;
};

/// 1 if the bytes are equal, and else 0, in constant time.
uint8_t areSame(const void *first, const void *second, size_t count);
inline uint8_t areSame(const Digest &first, const Digest &second) { return areSame(&first, &second, sizeof(first)); }

} // namespace quatrain::kss
