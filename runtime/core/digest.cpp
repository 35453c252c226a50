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

} // namespace quatrain
