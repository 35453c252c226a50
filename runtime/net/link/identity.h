// An Ed25519 key, by which a member of a roster proves who it is.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <openssl/types.h>
#include <string>
#include <string_view>

namespace quatrain::link {

using PublicKey = std::array<uint8_t, 32>;

/// `ed25519:` and the key in Base64.
std::string publicKeyText(const PublicKey &key);
/// Throws `Refused` for any other text, which it does not quote, and for a key that anyone could sign for.
PublicKey parsePublicKey(std::string_view text);

/// Immutable, and safe to share between threads. The private key is wiped with its last copy.
class Identity {
public:
  static Identity generate();
  /// From unencrypted PKCS #8 in PEM. Throws `Refused`.
  static Identity load(const std::string &path);
  /// A new file is for its owner alone.
  void save(const std::string &path) const;

  PublicKey publicKey() const;
  EVP_PKEY *nativeHandle() const { return key.get(); }

private:
  explicit Identity(EVP_PKEY *owned);

  std::shared_ptr<EVP_PKEY> key;
};

} // namespace quatrain::link
