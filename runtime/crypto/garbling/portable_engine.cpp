#include "runtime/core/openssl.h"
#include "runtime/crypto/garbling/half_gates.h"

#include <openssl/evp.h>

namespace quatrain::garbling {
namespace {

/// OpenSSL's AES, given a new key for each half gate.
class OpensslCipher {
public:
  using Pair = SplitPair;

  explicit OpensslCipher(KeyStream &keys) : keys(keys) {}

  template <int N> void hash(Pair (&blocks)[N]) {
    hashSide(blocks, &Pair::first);
    hashSide(blocks, &Pair::second);
  }

private:
  template <int N> void hashSide(Pair (&blocks)[N], Block Pair::*side) {
    Block key = keys.seed ^ Block{keys.tweak++, 0}, texts[N];
    for (int index = 0; index < N; ++index)
      texts[index] = blocks[index].*side;
    auto *bytes = reinterpret_cast<unsigned char *>(texts);
    int written = 0;
    ensure(EVP_EncryptInit_ex2(context(), nullptr, reinterpret_cast<unsigned char *>(&key), nullptr, nullptr));
    ensure(EVP_EncryptUpdate(context(), bytes, &written, bytes, sizeof(texts)));
    for (int index = 0; index < N; ++index)
      blocks[index].*side ^= texts[index];
  }

  static EVP_CIPHER_CTX *context() {
    thread_local const auto owned = [] {
      Owned<EVP_CIPHER_CTX, EVP_CIPHER_CTX_free> made(ensure(EVP_CIPHER_CTX_new()));
      ensure(EVP_EncryptInit_ex2(made.get(), EVP_aes_128_ecb(), nullptr, nullptr, nullptr));
      return made;
    }();
    return owned.get();
  }

  KeyStream &keys;
};

} // namespace

constinit const Engine portableEngine = makeEngine<OpensslCipher>("portable");

} // namespace quatrain::garbling
