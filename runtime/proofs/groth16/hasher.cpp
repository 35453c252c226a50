#include "runtime/proofs/groth16/hasher.h"

#include "model/watch.h"

#include <algorithm>

namespace quatrain::groth16 {

Hasher::Hasher(Algorithm algorithm) : context(ensure(EVP_MD_CTX_new())) {
  ensure(EVP_DigestInit_ex(context.get(), algorithm == Sha256 ? EVP_sha256() : EVP_blake2b512(), nullptr));
}

void Hasher::update(std::string_view bytes) {
  constexpr size_t piece = 1 << 24;
  for (size_t done = 0; done < bytes.size(); done += piece) {
    if (done > 0)
      Watch::checkpoint();
    ensure(EVP_DigestUpdate(context.get(), bytes.data() + done, std::min(piece, bytes.size() - done)));
  }
}

std::string Hasher::digest() {
  unsigned char bytes[EVP_MAX_MD_SIZE];
  unsigned size = 0;
  ensure(EVP_DigestFinal_ex(context.get(), bytes, &size));
  return {bytes, bytes + size};
}

SeededStream::SeededStream(std::string_view seed) : context(ensure(EVP_CIPHER_CTX_new())) {
  unsigned char key[32], counterAndNonce[16] = {};
  // The seed's words are big-endian, and the cipher's are little-endian.
  for (size_t i = 0; i < sizeof(key); ++i)
    key[i] = seed.at(i ^ 3);
  ensure(EVP_EncryptInit_ex(context.get(), EVP_chacha20(), nullptr, key, counterAndNonce));
}

uint32_t SeededStream::next32() {
  uint32_t word = 0;
  auto *bytes = reinterpret_cast<unsigned char *>(&word);
  int written = 0;
  ensure(EVP_EncryptUpdate(context.get(), bytes, &written, bytes, sizeof(word)));
  return word;
}

uint64_t SeededStream::next64() {
  uint64_t high = next32();
  return high << 32 | next32();
}

} // namespace quatrain::groth16
