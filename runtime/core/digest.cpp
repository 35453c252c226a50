#include "runtime/core/digest.h"

#include "runtime/core/openssl.h"

#include <openssl/evp.h>

namespace quatrain {

Digest sha256(std::initializer_list<std::string_view> parts) {
  Owned<EVP_MD_CTX, EVP_MD_CTX_free> context(ensure(EVP_MD_CTX_new()));
  ensure(EVP_DigestInit_ex(context.get(), EVP_sha256(), nullptr));
  for (std::string_view part : parts)
    ensure(EVP_DigestUpdate(context.get(), part.data(), part.size()));
  Digest digest;
  ensure(EVP_DigestFinal_ex(context.get(), digest.data(), nullptr));
  return digest;
}

namespace {

constexpr std::string_view hexDigits = "0123456789abcdef";

}

std::string toHex(const Digest &digest) {
  std::string text;
  for (uint8_t byte : digest)
    text += {hexDigits[byte >> 4], hexDigits[byte & 15]};
  return text;
}

std::optional<Digest> digestFromHex(std::string_view text) {
  Digest digest;
  if (text.size() != 2 * digest.size() || text.find_first_not_of(hexDigits) != text.npos)
    return std::nullopt;
  for (size_t i = 0; i < digest.size(); ++i)
    digest[i] = hexDigits.find(text[2 * i]) << 4 | hexDigits.find(text[2 * i + 1]);
  return digest;
}

} // namespace quatrain
