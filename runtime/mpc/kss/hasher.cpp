#include "runtime/mpc/kss/hasher.h"

#include <cstring>
#include <openssl/crypto.h>

namespace quatrain::kss {

Hasher::Hasher() : context(ensure(EVP_MD_CTX_new())) {
  ensure(EVP_DigestInit_ex2(context.get(), EVP_sha256(), nullptr));
}

Hasher &Hasher::start(Purpose purpose, const Block &salt, uint64_t index) {
  // With no algorithm named, OpenSSL keeps the one that it has, and saves a look-up that costs more than the hash.
  ensure(EVP_DigestInit_ex2(context.get(), nullptr, nullptr));
  std::byte prefix[1 + sizeof(salt) + sizeof(index)] = {static_cast<std::byte>(purpose)};
  storeBlock(prefix + 1, salt);
  std::memcpy(prefix + 1 + sizeof(salt), &index, sizeof(index));
  return add(prefix);
}

Hasher &Hasher::add(std::span<const std::byte> bytes) {
  ensure(EVP_DigestUpdate(context.get(), bytes.data(), bytes.size()));
  return *this;
}

Digest Hasher::finish() {
  Digest digest;
  ensure(EVP_DigestFinal_ex(context.get(), digest.data(), nullptr));
  return digest;
}

uint8_t areSame(const void *first, const void *second, size_t count) {
  return CRYPTO_memcmp(first, second, count) == 0;
}

} // namespace quatrain::kss
