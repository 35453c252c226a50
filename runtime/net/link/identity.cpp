#include "runtime/net/link/identity.h"

#include "model/error.h"
#include "runtime/core/files.h"
#include "runtime/core/openssl.h"

#include <algorithm>
#include <gmpxx.h>
#include <openssl/err.h>
#include <openssl/pem.h>

namespace quatrain::link {
namespace {

constexpr std::string_view keyPrefix = "ed25519:";
constexpr size_t base64Size = 44, longestFile = 1 << 16;

using Seed = std::array<unsigned char, 32>;
/// What stands before the seed in the PKCS #8 of every Ed25519 key that has no attributes.
constexpr unsigned char derPrefix[] = {0x30, 0x2e, 2, 1, 0, 0x30, 5, 6, 3, 0x2b, 0x65, 0x70, 4, 0x22, 4, 0x20};

EVP_PKEY *keyOf(const Seed &seed) {
  return ensure(EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, nullptr, seed.data(), seed.size()));
}

/// Whether the point's order divides 8. On -x² + y² = 1 + d x² y², with d = -121665/121666, orders 1 and 2 have y² = 1
/// and order 4 has y = 0. A point of order 8 doubles to y = 0, so it has x² = -y², and then d y⁴ + 2 y² - 1 = 0.
bool hasSmallOrder(PublicKey key) {
  key.back() &= 0x7f;
  mpz_class y;
  mpz_import(y.get_mpz_t(), key.size(), -1, 1, 0, 0, key.data());
  const mpz_class square = y * y, prime = (mpz_class(1) << 255) - 19;
  return y * (square - 1) * (121666 * (2 * square - 1) - 121665 * square * square) % prime == 0;
}

} // namespace

std::string publicKeyText(const PublicKey &key) {
  unsigned char digits[base64Size + 1];
  EVP_EncodeBlock(digits, key.data(), static_cast<int>(key.size()));
  return std::string(keyPrefix) + reinterpret_cast<const char *>(digits);
}

PublicKey parsePublicKey(std::string_view text) {
  PublicKey key{};
  if (unsigned char padded[base64Size / 4 * 3]{}; text.size() == keyPrefix.size() + base64Size) {
    EVP_DecodeBlock(padded, reinterpret_cast<const unsigned char *>(&text[keyPrefix.size()]), base64Size);
    std::copy_n(padded, key.size(), key.begin());
  }
  if (text != publicKeyText(key))
    throw Refused("it is not what `quatrain identity` prints: `ed25519:` and 44 characters of Base64");
  if (hasSmallOrder(key))
    throw Refused("it is a point of small order, for which anyone can sign");
  return key;
}

Identity::Identity(EVP_PKEY *owned) : key(owned, EVP_PKEY_free) {}

Identity Identity::generate() {
  Secret<Seed> seed;
  fillRandom(std::as_writable_bytes(std::span(seed.value)));
  return Identity(keyOf(seed.value));
}

Identity Identity::load(const std::string &path) {
  InputFile file(path, "identity");
  std::string_view text = file.bytes().substr(0, longestFile);
  Owned<BIO, BIO_free> source(ensure(BIO_new_mem_buf(text.empty() ? "" : text.data(), static_cast<int>(text.size()))));
  // `PEM_read_bio_PrivateKey` would leave copies of the key in freed memory. The callback keeps OpenSSL from asking for
  // a password on the terminal.
  unsigned char *der = nullptr;
  long size = 0;
  auto noPassword = [](char *, int, int, void *) { return -1; };
  bool isRead = PEM_bytes_read_bio_secmem(&der, &size, nullptr, PEM_STRING_PKCS8INF, source.get(), noPassword, nullptr);
  ERR_clear_error();
  Secret<Seed> seed;
  bool isKey = isRead && size == sizeof(derPrefix) + sizeof(Seed) && std::equal(derPrefix, std::end(derPrefix), der);
  if (isKey)
    std::copy_n(der + sizeof(derPrefix), sizeof(Seed), seed.value.begin());
  if (isRead)
    OPENSSL_secure_clear_free(der, size);
  if (!isKey)
    throw Refused("it is not an Ed25519 private key in PEM, with no password; `quatrain identity` makes one");
  return Identity(keyOf(seed.value));
}

void Identity::save(const std::string &path) const {
  Owned<BIO, BIO_free> memory(ensure(BIO_new(BIO_s_secmem())));
  ensure(PEM_write_bio_PrivateKey(memory.get(), key.get(), nullptr, nullptr, 0, nullptr, nullptr));
  char *text = nullptr;
  auto size = static_cast<size_t>(BIO_get_mem_data(memory.get(), &text));
  OutputFile file(path, "identity", size, OutputFile::Readers::Owner);
  file.write({text, size});
  file.finish();
}

PublicKey Identity::publicKey() const {
  PublicKey result;
  size_t size = result.size();
  ensure(EVP_PKEY_get_raw_public_key(key.get(), result.data(), &size));
  return result;
}

} // namespace quatrain::link
