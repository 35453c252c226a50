#include "runtime/core/system.h"

#include <gmp.h>
#include <openssl/crypto.h>

namespace quatrain {

std::vector<std::string> cpuFeatures() {
  std::vector<std::string> features;
#ifdef __x86_64__
  if (__builtin_cpu_supports("aes"))
    features.emplace_back("aes");
  if (__builtin_cpu_supports("avx2"))
    features.emplace_back("avx2");
  if (__builtin_cpu_supports("vaes"))
    features.emplace_back("vaes");
#endif
  return features;
}

std::map<std::string, std::string> libraryVersions() {
  return {{"openssl", OpenSSL_version(OPENSSL_VERSION_STRING)}, {"gmp", gmp_version}};
}

} // namespace quatrain
